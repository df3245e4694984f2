"""Where a step's gradients wait, on numba.

Each tile writes its gradients to slots of its own: rows of bfloat16, first for its inputs and then
for its targets. A key is a row of the weights in its upper half and a slot in its lower, so sorted
keys list each row's slots in an order that depends on the batch alone.
"""

import numpy as np

from spacy_w2v.backends.batch import BUCKET_ROOM, Array, Bags, Table
from spacy_w2v.backends.numba.blocks import BLOCK, OPTIONS, F, fetch, inlined, pasted
from spacy_w2v.backends.numba.rows import accumulate
from spacy_w2v.backends.numba.scratch import HANDS, TILE, TOP, Plan, Scratch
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

HALF, LOWER = 32, (1 << 32) - 1
FIRST_SLOT, OFFSET, LENGTH = range(3)  # a tile's layout; the last two are those of its span
AHEAD, ROWS_AHEAD = 32, 16  # keys whose slots are being fetched, and rows


@inlined
def whole_blocks(rows: int) -> int:
    return (rows + BLOCK - 1) // BLOCK * BLOCK


@inlined
def _key(row: int, slot: int) -> int:
    return (row << HALF) + slot


@inlined
def dealt(place: int) -> int:
    """In CBOW, the position at this place when the tile is sorted by hand."""
    return place % GROUP * HANDS + place // GROUP


@compiled(nogil=True, **OPTIONS)
def list_slots(
    batch: tuple[Array, Array, Array, Array, Array, Array],
    cbow: bool,
    first_rows: tuple[int, int],
    per_step: int,
    layout: Array,
    keys: Array,
    bounds: Array,
) -> int:
    """Fill in each tile's layout, each step's keys unsorted, and the bounds between those.

    Returns the most slots that a step needs. `first_rows` are those of the inputs and the outputs.
    """
    words, before, after, starts, negatives, paths = batch
    inputs, outputs = first_rows
    fixed = min(TOP, len(paths)) if len(paths) else negatives.shape[1]  # targets that come first
    count = slot = most = 0
    for tile in range(len(starts)):
        start, offset, end = starts[tile], 0, 0
        for ahead in range(-8, TILE + 16, 16):
            later = 4 * (starts[min(tile + 4, len(starts) - 1)] + ahead)
            prefetch(words.ctypes.data + later)
            prefetch(before.ctypes.data + later)
            prefetch(after.ctypes.data + later)
        for i in range(TILE):
            at = np.uint64(start + i)
            offset, end = max(offset, before[at] - i), max(end, i + 1 + after[at])
        slot *= tile % per_step > 0
        layout[tile, FIRST_SLOT], layout[tile, OFFSET] = slot, offset
        layout[tile, LENGTH] = offset + end
        first, length = (start - offset, offset + end) if cbow else (start + 0, TILE)
        for i in range(np.uint64(length)):
            keys[np.uint64(count) + i] = _key(
                inputs + words[np.uint64(first) + i], slot + np.int64(i)
            )
        count, slot = count + length, slot + whole_blocks(length)
        for i in range(np.uint64(fixed)):
            row = np.int64(i) if len(paths) else negatives[np.uint64(tile), i]
            keys[np.uint64(count) + i] = _key(outputs + row, slot + np.int64(i))
        count, slot = count + fixed, slot + (TOP if len(paths) else fixed)
        for j in range(TILE if cbow else offset + end):
            word = words[np.uint64(start + (dealt(j) if cbow else j - offset))]
            if not len(paths):
                keys[np.uint64(count)] = _key(outputs + word, slot)
                count, slot = count + 1, slot + 1
                continue
            for level in range(paths.shape[1]):
                if paths[word, level] < 2 * TOP:
                    break
                keys[np.uint64(count)] = _key(outputs + (paths[word, level] >> 1), slot)
                count, slot = count + 1, slot + 1
        slot = whole_blocks(slot)
        bounds[tile // per_step + 1], most = count, max(most, slot)
    return most


@compiled(nogil=True, **OPTIONS)
def list_buckets(keys: Array, first_word: int, bags: Bags, found: Array) -> int:
    """From a step's sorted keys, those that lead each bucket to its words' first slots.

    Returns their number, and writes as many as `found` has room for.
    """
    count, previous = 0, first_word - 1
    for key in keys:
        if key >> HALF > previous:
            previous = key >> HALF
            first, last = bags.bounds[previous - first_word], bags.bounds[previous - first_word + 1]
            if count + last - first <= len(found):
                for place in range(first, last):
                    found[count + place - first] = _key(bags.rows[place], key & LOWER)
            count += last - first
    return count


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
            row, scale = (
                keys[np.uint64(first)] >> HALF,
                plan.clip / max(np.sqrt(total(squares)), plan.clip),
            )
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
