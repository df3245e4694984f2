"""Ending a step on numba: from its slots to the weights. With subwords, also its beginning."""

import numpy as np

from spacy_w2v.backends.batch import BUCKET_ROOM, Array, Bags, Table
from spacy_w2v.backends.numba.blocks import BLOCK, OPTIONS, F, fetch, inlined, pasted
from spacy_w2v.backends.numba.rows import accumulate
from spacy_w2v.backends.numba.plan import Plan
from spacy_w2v.backends.numba.scratch import HANDS, TILE, TOP, Scratch
from spacy_w2v.backends.numba.simd import (
    GROUP,
    LANES,
    load,
    prefetch,
    prefetch_to_write,
    store,
    total,
    zeros,
)
from spacy_w2v.host.jit import compiled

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


@pasted
def apply_slots(plan: Plan, rate: F, keys: Array, s: Scratch) -> None:
    """Sum each row's slots, clip the sum and add it to the row. Rows past the weights are words
    that have subwords; their sums go back to their first slots, for their buckets."""
    weights, slots, summed, firsts, zero = plan.weights, plan.slots, s.hidden, s.firsts, zeros(1)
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
            first = firsts[np.uint64(run)]
            coming = keys[np.uint64(firsts[np.uint64(min(run + ROWS_AHEAD, count - 1))])] >> HALF
            prefetch(plan.paces.ctypes.data + 4 * coming)
            _sum_slots(summed, slots, keys, first, firsts[np.uint64(run + 1)])
            squares, address = zero, weights.ctypes.data + coming * weights.strides[0]
            for column in range(0, weights.shape[1], LANES):
                prefetch_to_write(address + 4 * column)
                value = load(summed, 0, column, zero)
                squares = squares + value * value
            row = keys[np.uint64(first)] >> HALF
            scale = plan.clip / max(np.sqrt(total(squares)), plan.clip)
            if row < len(weights):
                scale *= rate * plan.paces[np.uint64(row)]
                for column in range(0, weights.shape[1], LANES):
                    change = load(summed, 0, column, zero) * scale
                    store(weights, row, column, load(weights, row, column, zero) + change)
            else:
                for column in range(0, weights.shape[1], LANES):
                    change = load(summed, 0, column, zero) * (scale / BUCKET_ROOM)
                    store(slots, keys[first] & LOWER, column, change)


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
