"""The numba step: one tile at a time, in place.

A tile's rows are copied into small buffers, where its scores and both gradients are banded
matrix products. Each gradient row is then clipped and added to its table. The `span` is the
tile's words together with their windows' overhang.
"""

from math import copysign
from typing import NamedTuple

from numba import njit

from spacy_w2v.kernels.batch import Array, Table
from spacy_w2v.kernels.blocks import (
    BLOCK,
    OPTIONS,
    STRIP,
    F,
    add_clipped,
    combine,
    dots,
    enqueue,
    gather,
    inlined,
    logistic,
)
from spacy_w2v.kernels.simd import LANES, load, prefetch, store, total, zeros

TILE = 32
REGISTERS = TILE // LANES
# In CBOW a word collects the errors of all its neighbours. If they had the same negatives the
# noise would add up, so the negatives are dealt into hands, each serving one register of
# positions that lie HANDS apart.
HANDS = REGISTERS
LOW, SELF, HIGH, COUNT = range(4)


class Scratch(NamedTuple):
    """One thread's buffers. A tile's targets are its negatives, then its positives."""

    frame: Table  # (4, TILE) each position's window [LOW, HIGH), place in the span and weight
    spans: Array  # (TILE / BLOCK, 2) the union of the windows of each block of positions
    window: Table  # (span, TILE) the weight of each word as each position's context
    hidden: Table  # (TILE, width) the mean of each bag
    gradient: Table  # (TILE, width) the gradient of `hidden`
    rows: Array  # (targets,) the targets' rows in the output table
    vectors: Table  # (targets, width) copies of rows, and later their gradients
    scores: Table  # (targets, TILE) scores, and later errors
    weights: Table  # (targets, TILE)
    dealt: Array  # (2, TILE) the positions sorted by hand, and the inverse of that order
    queue: Array  # the next tile's cache lines


@inlined
def _frame(s: Scratch, before: Array, after: Array, taper: F, window: Table) -> tuple[int, int]:
    """Lay out a tile's windows. Returns the tile's offset in the span, and the span's length."""
    frame, offset, length = s.frame, 0, 0
    for i in range(TILE):
        offset = max(offset, before[i] - i)
    for block in range(TILE // BLOCK):
        least, most = offset + TILE, 0
        for i in range(block * BLOCK, block * BLOCK + BLOCK):
            low, high = offset + i - before[i], offset + i + after[i] + 1
            frame[LOW, i], frame[SELF, i], frame[HIGH, i] = low, offset + i, high
            least, most = min(least, low), max(most, high)
        s.spans[block, 0], s.spans[block, 1] = least, most
        length = max(length, most)
    for i in range(0, TILE, LANES):
        count = zero = zeros(1)
        lows, highs = load(frame, LOW, i, zero), load(frame, HIGH, i, zero)
        for j in range(length):
            distance = copysign(load(frame, SELF, i, zero) - j, 1.0)
            inside = (lows - (j + 1)) * (zero + j - highs) * distance  # at least 1 for a context
            weight = min(max(inside, 0.0), 1.0) * ((distance - 1.0) * -taper + 1.0)
            store(window, j, i, weight)
            count = count + weight
        store(frame, COUNT, i, count)
    return offset, length


@inlined
def _near(position: int, reach: int) -> tuple[int, int]:
    """The tile's positions within reach of the block of words that starts at `position`."""
    return max(0, position - reach), max(0, min(TILE, position + BLOCK + reach))


@inlined
def _average_bags(s: Scratch, inputs: Table, span: Array, own: Array, shared: int) -> None:
    """For CBOW, fill `hidden` in dealt order, and pair each position with its own word."""
    zero = zeros(REGISTERS)
    gather(s.vectors, inputs, span)
    counts = max(load(s.frame, COUNT, 0, zero), 1.0)
    for j in range(len(span)):
        store(s.scores, j, 0, load(s.window, j, 0, zero) / counts)
    for block in range(TILE // BLOCK):
        spans = ((s.spans[block, 0], s.spans[block, 1]),)
        combine(
            s.gradient, block * BLOCK, s.scores.T, s.vectors, spans, (0, inputs.shape[1]), s.queue
        )
        s.spans[block, 0], s.spans[block, 1] = block * BLOCK, block * BLOCK + BLOCK
    gather(s.hidden, s.gradient, s.dealt[0])
    for i in range(TILE):
        s.rows[shared + i] = own[s.dealt[0, i]]
        s.weights[shared + i, i] = min(s.frame[COUNT, s.dealt[0, i]], F(1))
    for i in range(TILE):
        s.frame[COUNT, i] = s.weights[shared + i, i]


@inlined
def _paired(s: Scratch, i: int, shared: int, hands: int) -> tuple[Array, Array]:
    """The negatives and the positives that the block of positions from `i` on pairs with."""
    size = shared // hands
    first = i * hands // TILE * size
    low, high = s.spans[i // BLOCK, 0], s.spans[i // BLOCK, 1]
    return (first, first + size), (shared + low, shared + high)


@inlined
def _differentiate(s: Scratch, shared: int, hands: int, count: int, offset: int, reach: int) -> F:
    """Fill `gradient`, replace the `count` target vectors by their gradients, return the loss."""
    for i in range(0, TILE, BLOCK):
        for first, last in _paired(s, i, shared, hands):
            for j in range(first, last, 2):
                dots(s.scores, s.vectors, j, s.hidden, i, s.queue)
    loss = F(0)
    for i in range(0, TILE, LANES):
        first, last = _paired(s, i, shared, hands)[0]
        loss += logistic(s.scores, s.weights, first, last, i, 0.0)
        # Whole blocks of targets are multiplied below, so their unpaired scores must become 0.
        first = shared + max(0, offset + i - reach) // BLOCK * BLOCK
        last = min(count, shared + (offset + i + LANES + reach + BLOCK - 1) // BLOCK * BLOCK)
        loss += logistic(s.scores, s.weights, first, last, i, 1.0)
    width = s.hidden.shape[1]
    strips = max(1, width // STRIP)
    for strip in range(strips):
        columns = strip * STRIP, width if strip == strips - 1 else (strip + 1) * STRIP
        for i in range(0, TILE, BLOCK):
            spans = _paired(s, i, shared, hands)
            combine(s.gradient, i, s.scores.T, s.vectors, spans, columns, s.queue)
        for j in range(0, count, BLOCK):
            if j < shared:
                first = j * hands // shared * (TILE // hands)
                positions = (first, first + TILE // hands)
            else:
                positions = _near(j - shared - offset, reach)
            combine(s.vectors, j, s.scores, s.hidden, (positions,), columns, s.queue)
    return loss


@njit(nogil=True, cache=True, **OPTIONS)
def train_tiles(
    inputs: Table,
    outputs: Table,
    batch: tuple[Array, Array, Array, Array, Array, int],
    rule: tuple[bool, int, F, F, Array],
    rates: tuple[float, float],
    s: Scratch,
) -> tuple[float, float]:
    """`Kernel.update`, with the batch and the rule as tuples."""
    words, before, after, starts, negatives, reach = batch
    cbow, negative, taper, clip, paces = rule
    tiles, shared = negatives.shape
    hands = HANDS if cbow else 1
    loss = pairings = 0.0
    for tile in range(tiles):
        # Ask for the words of the tile after next, and queue the rows of the next.
        for array in (words, before, after):
            for shift in (-reach, TILE // 4, 3 * TILE // 4, TILE + reach):
                prefetch(array.ctypes.data + 4 * (starts[min(tile + 2, tiles - 1)] + shift))
        start = starts[min(tile + 1, tiles - 1)]
        s.queue[0] = 0
        enqueue(s.queue, outputs if cbow else inputs, words[start : start + TILE])
        span = words[start - before[start] : start + TILE + after[start + TILE - 1]]
        enqueue(s.queue, inputs if cbow else outputs, span)
        enqueue(s.queue, outputs, negatives[min(tile + 1, tiles - 1)])

        start = starts[tile]
        window = s.window if cbow else s.weights[shared:]
        offset, length = _frame(s, before[start:], after[start:], taper, window)
        own, span = words[start : start + TILE], words[start - offset : start - offset + length]
        if cbow:
            _average_bags(s, inputs, span, own, shared)
            count, band = shared + TILE, (0, 0)
        else:
            gather(s.hidden, inputs, own)
            for j in range(length):
                s.rows[shared + j] = span[j]
            count, band = shared + length, (offset, reach)
        counts = load(s.frame, COUNT, 0, zeros(REGISTERS))
        for j in range(shared):
            s.rows[j] = negatives[tile, j]
            store(s.weights, j, 0, counts * (negative * hands / shared))

        gather(s.vectors, outputs, s.rows[:count])
        loss += _differentiate(s, shared, hands, count, band[0], band[1])
        pairings += total(counts)

        rate = F(rates[0] + (rates[1] - rates[0]) * tile / tiles)
        add_clipped(outputs, s.rows[:count], s.vectors, rate, clip, paces)
        if cbow:
            gather(s.hidden, s.gradient, s.dealt[1])
            for j in range(0, length, BLOCK):
                combine(
                    s.vectors,
                    j,
                    s.window,
                    s.hidden,
                    (_near(j - offset, reach),),
                    (0, inputs.shape[1]),
                    s.queue,
                )
        add_clipped(
            inputs, span if cbow else own, s.vectors if cbow else s.gradient, rate, clip, paces
        )
    return loss, pairings
