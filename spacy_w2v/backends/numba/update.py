"""Ending a step on numba: from its slots to the weights. With subwords, also its beginning."""

import numpy as np

from spacy_w2v.backends.batch import BUCKET_ROOM, Array, Table
from spacy_w2v.backends.numba.blocks import F, fetch, inlined, pasted
from spacy_w2v.backends.numba.plan import Plan
from spacy_w2v.backends.numba.rows import accumulate
from spacy_w2v.backends.numba.scratch import Scratch
from spacy_w2v.backends.numba.simd import (
    LANES,
    load,
    prefetch,
    prefetch_to_write,
    store,
    total,
    zeros,
)
from spacy_w2v.backends.numba.slots import HALF, LOWER

AHEAD, ROWS_AHEAD = 32, 16  # keys whose slots are being fetched, and rows


@inlined
def cut(keys: Array, part: int, parts: int) -> int:
    """Where a part of the sorted keys begins. No row is in two parts."""
    place = len(keys) * part // parts
    while 0 < place < len(keys) and keys[place] >> HALF == keys[place - 1] >> HALF:
        place += 1
    return place


@inlined
def _sum_slots(summed: Table, slots: Array, keys: Array, first: int, last: int) -> None:
    """summed[0] = the sum of those keys' slots, two panels at a time. The panels may overlap, and
    where a row is narrower than one, both read and write past its end."""
    zero, size, width = zeros(4), 4 * LANES, slots.shape[1]
    for column in range(0, width, 2 * size):
        end = max(0, width - size)
        left, right, a, b = min(column, end), min(column + size, end), zero, zero
        for place in range(first, last):
            coming = keys[np.uint64(min(place + AHEAD, len(keys) - 1))] & LOWER
            address = slots.ctypes.data + coming * slots.strides[0]
            for byte in (2 * left, 2 * left + size, 2 * right, 2 * right + 2 * size - 1):
                prefetch(address + byte)
            slot = keys[np.uint64(place)] & LOWER
            a, b = a + load(slots, slot, left, zero), b + load(slots, slot, right, zero)
        store(summed, 0, left, a)
        store(summed, 0, right, b)


@inlined
def _add(table: Array, row: int, source: Array, i: int, scale: F, coming: tuple[int, int]) -> F:
    """table[row] += scale * source[i], whose squared norm it returns. Meanwhile it fetches the slot
    and the row of weights at the `coming` addresses."""
    squares = zero = zeros(1)
    prefetch(coming[0])
    for column in range(0, table.shape[1], LANES):
        prefetch(coming[0] + 2 * (column + LANES) - 1)
        prefetch_to_write(coming[1] + 4 * column)
        value = load(source, i, column, zero)
        store(table, row, column, load(table, row, column, zero) + value * scale)
        squares = squares + value * value
    return total(squares)


@inlined
def _store_clipped(slots: Array, slot: int, summed: Table, clip: F) -> None:
    squares = zero = zeros(1)
    for column in range(0, summed.shape[1], LANES):
        squares = squares + load(summed, 0, column, zero) * load(summed, 0, column, zero)
    scale = clip / max(np.sqrt(total(squares)), clip) / F(BUCKET_ROOM)
    for column in range(0, summed.shape[1], LANES):
        store(slots, slot, column, load(summed, 0, column, zero) * scale)


@inlined
def apply_slots(plan: Plan, rate: F, keys: Array, s: Scratch) -> None:
    """Sum each row's slots, clip the sum and add it to the row. Rows past the weights are words
    that have subwords; their sums go back to their first slots, for their buckets."""
    weights, slots, summed, firsts, clip = plan.weights, plan.slots, s.hidden, s.firsts, plan.clip
    place = 0
    while place < len(keys):
        # Listing where the next rows begin takes no branch, and shows which to fetch.
        firsts[0], count = place, 0
        while place < len(keys) - 1 and count < len(firsts) - 1:
            place += 1
            firsts[np.uint64(count + 1)] = place
            count += keys[np.uint64(place)] >> HALF != keys[np.uint64(place - 1)] >> HALF
        if count < len(firsts) - 1:
            place, count = len(keys), count + 1
            firsts[count] = place
        for run in range(count):
            first, last = firsts[np.uint64(run)], firsts[np.uint64(run + 1)]
            row, slot = keys[np.uint64(first)] >> HALF, keys[np.uint64(first)] & LOWER
            if last - first > 1 or row >= len(weights):
                _sum_slots(summed, slots, keys, first, last)
            if row >= len(weights):
                _store_clipped(slots, slot, summed, clip)
                continue
            later_row = keys[np.uint64(firsts[np.uint64(min(run + ROWS_AHEAD, count - 1))])] >> HALF
            later_slot = keys[np.uint64(min(first + AHEAD, len(keys) - 1))] & LOWER
            prefetch(plan.paces.ctypes.data + 4 * later_row)
            coming = (
                slots.ctypes.data + later_slot * slots.strides[0],
                weights.ctypes.data + later_row * weights.strides[0],
            )
            # Few sums need the clip, so each is added whole and any excess is taken back.
            scale = rate * plan.paces[np.uint64(row)]
            if last - first > 1:
                square = _add(weights, row, summed, 0, scale, coming)
            else:
                square = _add(weights, row, slots, slot, scale, coming)
            if square > clip * clip:
                scale *= clip / np.sqrt(square) - F(1)
                if last - first > 1:
                    _add(weights, row, summed, 0, scale, coming)
                else:
                    _add(weights, row, slots, slot, scale, coming)


@pasted
def average_bags(plan: Plan, keys: Array) -> None:
    """Set each word among the keys to the mean of its buckets."""
    weights, bounds, members = plan.weights, plan.bags.bounds, plan.bags.rows
    for place in range(len(keys)):
        word = (keys[place] >> HALF) - len(weights)
        if place == 0 or keys[place] >> HALF != keys[place - 1] >> HALF:
            later = (keys[min(place + AHEAD, len(keys) - 1)] >> HALF) - len(weights)
            prefetch(members.ctypes.data + 4 * bounds[later])
            rows = members[bounds[word] : bounds[word + 1]]
            for row in rows:
                fetch(weights.ctypes.data + row * weights.strides[0], weights.strides[0])
            accumulate(plan.inputs, word, F(0), F(1) / F(len(rows)), None, weights, rows)
