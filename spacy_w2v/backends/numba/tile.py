"""The numba step: one tile at a time, in place.

A tile's rows are copied into small buffers, where its scores and both gradients are banded
matrix products. Each gradient row is then clipped and added to its table. The `span` is the
tile's words together with their windows' overhang.
"""

from math import copysign

import numpy as np

from spacy_w2v.backends.batch import Array, Bags, Table
from spacy_w2v.backends.numba.blocks import (
    BLOCK,
    OPTIONS,
    STRIP,
    F,
    combine,
    dots,
    enqueue,
    inlined,
    near,
)
from spacy_w2v.backends.numba.hierarchical import walk_paths
from spacy_w2v.backends.numba.losses import logistic, normalise, share_errors
from spacy_w2v.backends.numba.rows import add_clipped, gather, gather_words, pace_of
from spacy_w2v.backends.numba.scratch import COUNT, GROUPS, HANDS, HIGH, LOW, SELF, TILE, Scratch
from spacy_w2v.backends.numba.simd import GROUP, load, prefetch, store, total, zero_groups
from spacy_w2v.host.jit import compiled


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
    for i in range(0, TILE, GROUP):
        count = zero = zero_groups(1)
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
def _copies(own: Array, paces: Array) -> F:
    """The mean, over a tile's positions, of their word's copies in the tile times its pace."""
    summed = F(0)
    for i in range(TILE):
        copies = np.int32(0)
        for j in range(TILE):
            copies += own[j] == own[i]
        summed += F(copies) * pace_of(paces, own[i])
    return summed / F(TILE)


@inlined
def _average_bags(s: Scratch, length: int, own: Array, shared: int) -> None:
    """For CBOW, fill `hidden` in dealt order from the span's `vectors`, and pair each position
    with its own word."""
    zero, columns = zero_groups(GROUPS), (0, s.hidden.shape[1])
    counts = max(load(s.frame, COUNT, 0, zero), 1.0)
    for j in range(length):
        store(s.scores, j, 0, load(s.window, j, 0, zero) / counts)
    for block in range(TILE // BLOCK):
        spans = ((s.spans[block, 0], s.spans[block, 1]),)
        combine(s.gradient, block * BLOCK, s.scores.T, s.vectors, spans, columns, s.queue)
        s.spans[block, 0], s.spans[block, 1] = block * BLOCK, block * BLOCK + BLOCK
    gather(s.hidden, s.gradient, s.dealt[0])
    for i in range(TILE):
        s.rows[shared + i] = own[s.dealt[0, i]]
        store(s.weights, shared + i, 0, zero)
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
def _differentiate(
    s: Scratch, shared: int, hands: int, length: int, band: tuple[int, int], log_noise: Array
) -> F:
    """Fill `gradient`, replace the target vectors by their gradients, and return the loss.

    The positives come from `length` words, among which the tile's own lie at `band`: an offset
    and a reach. `log_noise` is empty unless the loss is the sampled softmax.
    """
    (offset, reach), count = band, shared + length
    for i in range(0, TILE, BLOCK):
        for first, last in _paired(s, i, shared, hands):
            for j in range(first, last, 2):
                dots(s.scores, s.vectors, j, s.hidden, i, s.queue)
    loss = F(0)
    for i in range(0, TILE, GROUP):
        # Whole blocks of targets are multiplied below, so their unpaired scores must become 0.
        first = max(0, offset + i - reach) // BLOCK * BLOCK
        last = (min(length, offset + i + GROUP + reach) + BLOCK - 1) // BLOCK * BLOCK
        noise, positives = (
            _paired(s, i, shared, hands)[0],
            (shared + first, min(count, shared + last)),
        )
        if len(log_noise):
            normalise(s, log_noise, noise, positives, i)
        else:
            loss += logistic(s.scores, s.weights, F(0), noise[0], noise[1], i)
        loss += logistic(s.scores, s.weights, F(1), positives[0], positives[1], i)
        if len(log_noise):
            share_errors(s, noise, positives, i)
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
                first, last = j - shared, min(j + BLOCK, count) - 1 - shared
                positions = near(first - offset, last - offset, reach)
            combine(s.vectors, j, s.scores, s.hidden, (positions,), columns, s.queue)
    return loss


@compiled(nogil=True, **OPTIONS)
def train_tiles(
    inputs: Table,
    outputs: Table,
    bags: Bags | None,
    paths: Array,
    batch: tuple[Array, Array, Array, Array, Array, int, Array],
    rule: tuple[bool, int, F, F, F, Array, Array],
    rates: tuple[float, float],
    s: Scratch,
) -> tuple[float, float]:
    """`Kernel.update`, with the batch and the rule as tuples.

    numba compiles only the branches that apply, according to whether `bags` and `paths` are None.
    """
    words, before, after, starts, negatives, reach, log_noise = batch
    cbow, negative, taper, clip, most_copies, paces, output_paces = rule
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
        own = words[start : start + TILE]
        span = words[start - before[start] : start + TILE + after[start + TILE - 1]]
        if bags is not None:
            for word in span:
                prefetch(bags.rows.ctypes.data + 4 * bags.bounds[word])
        else:
            enqueue(s.queue, inputs, span if cbow else own)
        if paths is not None:
            for word in span:
                prefetch(paths.ctypes.data + word * paths.strides[0])
        else:
            enqueue(s.queue, outputs, own if cbow else span)
        enqueue(s.queue, outputs, negatives[min(tile + 1, tiles - 1)])

        start = starts[tile]
        window = s.window if cbow else s.weights[shared:]
        offset, length = _frame(s, before[start:], after[start:], taper, window)
        own, span = words[start : start + TILE], words[start - offset : start - offset + length]
        gather_words(s.vectors if cbow else s.hidden, inputs, span if cbow else own, bags)
        if cbow:
            _average_bags(s, length, own, shared)
            paired, band = TILE, (0, 0)
        else:
            for j in range(length):
                s.rows[shared + j] = span[j]
            paired, band = length, (offset, reach)
        counts = load(s.frame, COUNT, 0, zero_groups(GROUPS))
        pairings += total(counts)
        rate = F(rates[0] + (rates[1] - rates[0]) * tile / tiles)
        rate *= min(F(1), most_copies / _copies(own, paces))
        if paths is not None:
            loss += walk_paths(s, outputs, paths, paired, band, (rate, clip, output_paces))
        else:
            for j in range(shared):
                s.rows[j] = negatives[tile, j]
                store(s.weights, j, 0, counts * (negative * hands / shared))
            targets = s.rows[: shared + paired]
            gather(s.vectors, outputs, targets)
            loss += _differentiate(s, shared, hands, paired, band, log_noise)
            add_clipped(outputs, targets, s.vectors, rate, clip, output_paces, None)
        if cbow:
            gather(s.hidden, s.gradient, s.dealt[1])
            for j in range(0, length, BLOCK):
                combine(
                    s.vectors,
                    j,
                    s.window,
                    s.hidden,
                    (near(j - offset, j - offset + BLOCK - 1, reach),),
                    (0, inputs.shape[1]),
                    s.queue,
                )
        gradients = s.vectors if cbow else s.gradient
        add_clipped(inputs, span if cbow else own, gradients, rate, clip, paces, bags)
    return loss, pairings
