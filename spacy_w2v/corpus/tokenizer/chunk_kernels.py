"""The loops that touch every character or token of a corpus.

A string's key is a 64-bit hash, which stands for it as it does in spaCy. A table is open-addressed,
with a key and its value in each row. No key is 0, which marks a free row.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from spacy_w2v.host.jit import compiled

Codes = NDArray[np.uint32]
Numbers = NDArray[np.int64]
IS_SPACE = np.array([chr(code).isspace() for code in range(0x3001)])  # none lies beyond
MIX = np.uint64(0x9E3779B97F4A7C15)
LOW_BITS = 0xFF
LONGEST_SHAPE = 62  # characters, so that a bit for each fits in a value


@njit(inline="always")
def _mixed(state: np.uint64, code: int) -> np.uint64:
    state = (state ^ np.uint64(code)) * MIX
    return state << np.uint64(32) | state >> np.uint64(32)


@njit(inline="always")
def _row(table: Numbers, key: int) -> int:
    """Where the key is, or would be entered."""
    row = (key >> 1) & (len(table) - 1)
    while table[row, 0] != key and table[row, 0]:
        row = (row + 1) & (len(table) - 1)
    return row


@compiled(nogil=True)
def find_chunks(text: Codes, starts: Numbers, ends: Numbers, keys: Numbers) -> int:
    """Write each run between white space, in which `text` ends, and return how many there are.

    Unsigned indices save numba's test for negative ones.
    """
    count = start = np.uint64(0)
    state = MIX
    for signed in range(len(text)):
        place = np.uint64(signed)
        if text[place] >= len(IS_SPACE) or not IS_SPACE[text[place]]:
            state = _mixed(state, text[place])
            continue
        starts[count], ends[count], keys[count] = start, place, np.int64(state) | 1
        count += np.uint64(place > start)
        state, start = MIX, place + np.uint64(1)
    return int(np.int64(count))


@compiled(nogil=True)
def look_up(keys: Numbers, table: Numbers, values: Numbers, new: Numbers) -> int:
    """Write each key's value, and return how many keys were new. The nth of those is entered with
    the value ~n, and column n of `new` gets its place among the keys and its row in the table."""
    count = 0
    for place in range(len(keys)):
        row = _row(table, keys[place])
        if not table[row, 0]:
            table[row, 0], table[row, 1] = keys[place], ~count
            new[0, count], new[1, count] = place, row
            count += 1
        values[place] = table[row, 1]
    return count


@compiled(nogil=True)
def find_shapes(
    text: Codes,
    starts: Numbers,
    ends: Numbers,
    numbers: NDArray[np.int32],
    marks: Numbers,
    kinds: Numbers,
    keys: Numbers,
    highest: Numbers,
) -> None:
    """Write the key of each chunk's shape, by `shapes.Kinds`, and its highest character."""
    for chunk in range(len(keys)):
        had = top = 0
        for place in range(starts[chunk], ends[chunk]):
            had |= marks[numbers[text[place]]] if text[place] < len(numbers) else 0
            top = max(top, text[place])
        state = MIX
        for place in range(starts[chunk], ends[chunk]):
            code = text[place]
            state = _mixed(state, kinds[had, numbers[code]] if code < len(numbers) else code)
        keys[chunk], highest[chunk] = np.int64(state) | 1, top


@compiled(nogil=True)
def cut_chunks(
    text: Codes, starts: Numbers, cuts: Numbers, special: Numbers, sizes: Numbers, tokens: Numbers
) -> int:
    """Cut chunks after each character whose bit is set in their `cuts`, and count the tokens.

    Each token's column of `tokens` gets its start, end and key. A chunk gets the size 0, and no
    tokens, if a run of its tokens is in the table `special`, or one of them is there with a value.
    """
    count = 0
    for chunk in range(len(cuts)):
        first, start, rest, is_special = count, starts[chunk], cuts[chunk], False
        while rest:
            state, place, bits, own = MIX, start, rest, 0
            while bits:
                state, place = _mixed(state, text[place]), place + 1
                if bits & 1:
                    key = np.int64(state) | 1
                    is_special |= special[_row(special, key), 0 if own else 1] != 0
                    if not own:
                        tokens[0, count], tokens[1, count], tokens[2, count] = start, place, key
                        own = place - start
                bits >>= 1
            start, rest, count = start + own, rest >> own, count + 1
        count = first if is_special else count
        sizes[chunk] = count - first
    return count


@compiled(nogil=True)
def find_borders(
    text: Codes, starts: Numbers, ends: Numbers, suspect: NDArray[np.bool_], found: Numbers
) -> int:
    """List the chunks whose last character and the next one's first are `suspect`, by low bits."""
    count = 0
    for chunk in range(len(starts) - 1):
        found[count] = chunk
        count += suspect[text[ends[chunk] - 1] & LOW_BITS, text[starts[chunk + 1]] & LOW_BITS]
    return count


@compiled(nogil=True)
def expand(spans: Numbers, store: NDArray[np.int32], out: NDArray[np.int32]) -> None:
    """Lay runs of `store` end to end. A span is its run's start << 32 | its length."""
    filled = np.uint64(0)
    for span in spans:
        for place in range(span >> 32, (span >> 32) + (span & 0xFFFFFFFF)):
            out[filled] = store[np.uint64(place)]
            filled += np.uint64(1)
