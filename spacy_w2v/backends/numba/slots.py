"""Where a step's gradients wait, on numba.

Each tile writes its gradients to slots of its own: rows of bfloat16, first for its inputs and then
for its targets. A key is a row of the weights in its upper half and a slot in its lower, so sorted
keys list each row's slots in an order that depends on the batch alone.
"""

import numpy as np

from spacy_w2v.backends.batch import Array, Bags
from spacy_w2v.backends.numba.blocks import BLOCK, OPTIONS, inlined
from spacy_w2v.backends.numba.scratch import HANDS, TILE, TOP
from spacy_w2v.backends.numba.simd import GROUP, prefetch
from spacy_w2v.host.jit import compiled

HALF, LOWER = 32, (1 << 32) - 1
# A tile's layout: its first slot, its offset in its span and that one's length, and its lone keys.
FIRST_SLOT, OFFSET, LENGTH, FIRST_LONE, LAST_LONE = range(5)
NEVER_LONE = 4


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
    first_rows: tuple[int, int, int, int],
    per_step: int,
    layout: Array,
    keys: Array,
    bounds: Array,
) -> int:
    """Fill in each tile's layout, each step's keys unsorted, and the bounds between those.

    Returns the most slots that a step needs. `first_rows` are those of the inputs, the outputs
    and the offsets, and the one after those.
    """
    words, before, after, starts, negatives, paths = batch
    inputs, outputs, offsets, past = first_rows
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
            row = inputs + words[np.uint64(first) + i]
            keys[np.uint64(count) + i] = _key(row, slot + np.int64(i))
        for row in range(offsets, past):
            keys[count + length] = _key(row, slot + length)
            length += 1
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
        layout[tile, LAST_LONE] = count  # the end of all its keys, until they are split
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


@compiled(nogil=True, **OPTIONS)
def split_lone(keys: Array, first: int, last: int, layout: Array, seen: Array, lone: Array) -> int:
    """Among a step's unsorted keys, move those whose row has no other to the end, and return where
    they begin. No other tile reads such a row, so its own can change it at once.

    `layout` is that of the step's tiles. `seen` has a zero for each row, before and after, and
    NEVER_LONE for each word with subwords. `lone` is spare room.
    """
    for place in range(np.uint64(first), np.uint64(last)):
        row = np.uint64(keys[place] >> HALF)
        seen[row] |= 1 << (seen[row] & 1)  # 1 for once, and 3 for more
    shared, count, begin = first, 0, first
    for tile in range(len(layout)):
        layout[tile, FIRST_LONE], end = count, layout[tile, LAST_LONE]
        for place in range(np.uint64(begin), np.uint64(end)):
            key = keys[np.uint64(shared)] = lone[np.uint64(count)] = keys[place]
            is_lone = seen[np.uint64(key >> HALF)] == 1
            shared, count = shared + 1 - is_lone, count + is_lone
        layout[tile, LAST_LONE], begin = count, end
    for place in range(np.uint64(count)):
        keys[np.uint64(shared) + place] = lone[place]
    for place in range(np.uint64(first), np.uint64(last)):
        seen[np.uint64(keys[place] >> HALF)] &= NEVER_LONE
    for tile in range(len(layout)):
        layout[tile, FIRST_LONE] += shared
        layout[tile, LAST_LONE] += shared
    return shared
