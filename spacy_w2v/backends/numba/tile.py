"""One tile's gradients, on numba.

A tile's rows are copied into small buffers, where its scores and both gradients are banded
matrix products. The `span` is the tile's words together with their windows' overhang.
"""

from math import copysign
from typing import Any

import numpy as np

from spacy_w2v.backends.batch import Array, Table
from spacy_w2v.backends.numba.bags import average_windows, spread_windows
from spacy_w2v.backends.numba.blocks import (
    BLOCK,
    F,
    dots,
    enqueue,
    fetch,
    inlined,
    multiply,
    near,
    pasted,
)
from spacy_w2v.backends.numba.hierarchical import top_errors, walk_paths, weigh_top
from spacy_w2v.backends.numba.losses import logistic, normalise, share_errors
from spacy_w2v.backends.numba.plan import Plan
from spacy_w2v.backends.numba.positions import average_weighted, spread_weighted
from spacy_w2v.backends.numba.rows import gather
from spacy_w2v.backends.numba.scratch import (
    COUNT,
    GROUPS,
    HANDS,
    HIGH,
    LOW,
    SELF,
    SPARE,
    TILE,
    TOP,
    Scratch,
)
from spacy_w2v.backends.numba.simd import GROUP, load, prefetch, store, total, zero_groups
from spacy_w2v.backends.numba.slots import FIRST_SLOT, LENGTH, OFFSET, dealt, whole_blocks


@inlined
def _copies(s: Scratch, own: Array) -> F:
    """The mean, over a tile's positions, of their word's copies in the tile."""
    others = zero = zero_groups(GROUPS)
    for i in range(TILE):
        s.frame[SPARE, i] = own[i]
    words = load(s.frame, SPARE, 0, zero)
    for i in range(TILE):
        others = others + min(copysign(words - s.frame[SPARE, i], 1.0), 1.0)
    return F(TILE) - total(others) / F(TILE)


@inlined
def _frame(s: Scratch, plan: Plan, tile: int, scale: F, window: Table) -> None:
    """For skip-gram, lay out a tile's windows, with their weights times `scale`."""
    frame, zero, start = s.frame, zero_groups(GROUPS), plan.starts[tile]
    before, after = plan.before[start:], plan.after[start:]
    offset, length = plan.layout[tile, OFFSET], plan.layout[tile, LENGTH]
    slope = -scale * plan.taper
    for block in range(TILE // BLOCK):
        least, most = length, 0
        for i in range(np.uint64(block * BLOCK), np.uint64(block * BLOCK + BLOCK)):
            place = offset + np.int64(i)
            low, high = place - before[i], place + after[i] + 1
            frame[LOW, i], frame[SELF, i], frame[HIGH, i] = low, place, high
            least, most = min(least, low), max(most, high)
        _pair(s.spans, block, (0, 0), (least, most))
    counts, lows, highs = zero, load(frame, LOW, 0, zero), load(frame, HIGH, 0, zero)
    for j in range(length):
        distance = copysign(load(frame, SELF, 0, zero) - j, 1.0)
        inside = (lows - (j + 1)) * (zero + j - highs) * distance  # at least 1 for a context
        weight = min(max(inside, 0.0), 1.0) * ((distance - 1.0) * slope + scale)
        store(window, j, 0, weight)
        counts = counts + weight
    store(frame, COUNT, 0, counts)


@inlined
def _pair(spans: Array, block: int, first: tuple[int, int], second: tuple[int, int]) -> None:
    at = np.uint64(2 * block)
    spans[at, 0], spans[at, 1] = first
    at = np.uint64(2 * block + 1)
    spans[at, 0], spans[at, 1] = second


@inlined
def _deal(s: Scratch, plan: Plan, tile: int, shared: int, scale: F) -> None:
    """For CBOW, lay out the windows in dealt order, and pair each position with its own word."""
    start, offset = plan.starts[tile], plan.layout[tile, OFFSET]
    for i in range(TILE):
        at, own, row = np.uint64(start + dealt(i)), offset + dealt(i), np.uint64(shared + i)
        s.windows[LOW, i], s.windows[SELF, i] = own - plan.before[at], own
        s.windows[HIGH, i], s.rows[row] = own + plan.after[at] + 1, plan.words[at]
        store(s.weights, row, 0, zero_groups(GROUPS))
        s.frame[COUNT, i] = s.weights[row, i] = scale if plan.before[at] + plan.after[at] else F(0)


@inlined
def _pair_blocks(s: Scratch, shared: int, cbow: bool, count: int, band: tuple[int, int]) -> None:
    """Fill in both tables of spans, for `count` targets. In a tree, all of them are `shared`."""
    offset, reach = band
    size = shared // HANDS
    for block in range(TILE // BLOCK):
        if count == shared:
            _pair(s.spans, block, (0, shared), (0, 0))
        elif cbow:
            first, own = block * BLOCK // GROUP * size, shared + block * BLOCK
            _pair(s.spans, block, (first, first + size), (own, own + BLOCK))
        else:
            low, high = s.spans[2 * block + 1, 0], s.spans[2 * block + 1, 1]
            _pair(s.spans, block, (0, shared), (shared + low, shared + high))
    for j in range(0, count, BLOCK):
        if j >= shared:
            first = j - shared - offset
            positions = near(first, min(j + BLOCK, count) - 1 - shared - offset, reach)
        elif cbow and count > shared:
            positions = j // size * GROUP, j // size * GROUP + GROUP
        else:
            positions = 0, TILE
        _pair(s.reverse_spans, j // BLOCK, positions, (0, 0))


@pasted
def _errors(
    s: Scratch,
    shared: int,
    length: int,
    band: tuple[int, int],
    log_noise: Array,
    measures: bool,
    others: Any,
) -> F:
    """Turn the scores into errors, and return the loss if it `measures` that.

    The positives come from `length` words, among which the tile's own lie at `band`: an offset
    and a reach. `log_noise` is empty unless the loss is the sampled softmax.
    """
    (offset, reach), loss = band, F(0)
    for i in range(0, TILE, GROUP):
        # Whole blocks of targets are multiplied, so their unpaired scores must become 0.
        first = max(0, offset + i - reach) // BLOCK * BLOCK
        last = min(length, whole_blocks(offset + i + GROUP + reach))
        noise = s.spans[2 * i // BLOCK, 0], s.spans[2 * i // BLOCK, 1]
        positives = shared + first, shared + last
        if others is not None and len(log_noise):
            normalise(s, log_noise, noise, positives, i)
        else:
            loss += logistic(s.scores, s.weights, F(0), noise, i, measures)
        loss += logistic(s.scores, s.weights, F(1), positives, i, measures)
        if others is not None and len(log_noise):
            share_errors(s, noise, positives, i)
    return loss


@pasted
def fetch_tile(s: Scratch, plan: Plan, paths: Array, tile: int) -> None:
    """Queue a tile's rows, and ask for the words of the next."""
    words, later = plan.words, 4 * plan.starts[min(tile + 1, len(plan.starts) - 1)]
    for shift in range(-32, 4 * TILE + 64, 64):
        prefetch(words.ctypes.data + later + shift)
        prefetch(plan.before.ctypes.data + later + shift)
        prefetch(plan.after.ctypes.data + later + shift)
    start, first = plan.starts[tile], plan.starts[tile] - plan.layout[tile, OFFSET]
    own, span = words[start : start + TILE], words[first : first + plan.layout[tile, LENGTH]]
    if paths is not None:
        for word in span:
            fetch(paths.ctypes.data + word * paths.strides[0], paths.strides[0])
    else:
        enqueue(s.queue, plan.outputs, plan.negatives[tile])
        enqueue(s.queue, plan.outputs, own if plan.cbow else span)
    enqueue(s.queue, plan.inputs, span if plan.cbow else own)


@pasted
def sum_tile(s: Scratch, plan: Plan, paths: Array, offsets: Array, others: Any, tile: int) -> None:
    """Write a tile's gradients to its slots, and its totals to the plan."""
    cbow, start = plan.cbow, plan.starts[tile]
    shared = plan.negatives.shape[1] if paths is None else TOP
    offset, length = plan.layout[tile, OFFSET], plan.layout[tile, LENGTH]
    own, span = plan.words[start : start + TILE], plan.words[start - offset :][:length]
    scale = min(F(1), plan.most_copies / _copies(s, own))
    slots = plan.slots[plan.layout[tile, FIRST_SLOT] :]
    if others is not None and cbow:
        _deal(s, plan, tile, shared, scale)
        if offsets is None:
            average_windows(s.hidden, plan.inputs, span, s.windows, s.running)
            target_slots = slots[whole_blocks(length) :]
        else:
            average_weighted(s, plan.inputs, span, offsets)
            target_slots = slots[whole_blocks(length + len(offsets)) :]
        paired, band, back = TILE, (0, 0), s.products
    else:
        _frame(s, plan, tile, scale, s.weights[shared:])
        gather(s.hidden, plan.inputs, own)
        for j in range(length):
            s.rows[shared + j] = span[j]
        paired, band, back, target_slots = length, (offset, plan.reach), slots, slots[TILE:]
    counts, measures = load(s.frame, COUNT, 0, zero_groups(GROUPS)), tile % plan.every == 0
    if paths is not None:
        weigh_top(s, paths, paired)
        gather(s.vectors, plan.outputs, s.numbers[: min(TOP, len(paths))])
        count = TOP
    else:
        weights = counts * (plan.negative * (HANDS if cbow else 1) / shared)
        for j in range(shared):
            s.rows[j] = plan.negatives[tile, j]
            store(s.weights, j, 0, weights)
        gather(s.vectors, plan.outputs, s.rows[: shared + paired])
        count = shared + paired
    _pair_blocks(s, shared, cbow, count, band)
    dots(s.scores, s.vectors, s.hidden, s.spans, s.queue)
    if paths is not None:
        loss = top_errors(s)
    else:
        loss = _errors(s, shared, paired, band, plan.log_noise, measures, others)
    multiply(back, TILE, s.scores, TILE, s.vectors, s.spans, s.queue)
    multiply(target_slots, count, s.scores, 1, s.hidden, s.reverse_spans, s.queue)
    if paths is not None:
        gather(s.gradient, back, s.numbers)
        loss += walk_paths(s, plan.outputs, paths, paired, band, target_slots)
        gather(back, s.gradient, s.numbers)
    if measures:
        plan.totals[tile, 0], plan.totals[tile, 1] = loss, total(counts)
    if offsets is not None:
        spread_weighted(s, slots, plan.inputs, span, offsets)
    elif others is not None and cbow:
        spread_windows(slots, length, back, s.windows, s.running)
