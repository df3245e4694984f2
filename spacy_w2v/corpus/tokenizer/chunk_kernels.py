"""The two loops that touch every character or token of a corpus."""

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.host.jit import compiled

IS_SPACE = np.array([chr(code).isspace() for code in range(0x3001)])  # none lies beyond
MIX = np.uint64(0x9E3779B97F4A7C15)


@compiled()
def find_chunks(
    text: NDArray[np.uint32], table: NDArray[np.int64], found: NDArray[np.int64]
) -> int:
    """Look up each run between white space, and return how many there are.

    `text` ends in white space. `table` is an open-addressed hash table whose first column holds
    64-bit hashes, which stand for their strings as they do in spaCy; new ones are entered. Each
    chunk's column of `found` gets its start, its end, its row in the table, and 1 if it is new.
    """
    count = start = 0
    state = MIX
    for place in range(len(text)):
        code = text[place]
        if code >= len(IS_SPACE) or not IS_SPACE[code]:
            state = (state ^ code) * MIX
            state ^= state >> np.uint64(29)
            continue
        if place > start:
            found[0, count], found[1, count] = start, place
            found[2, count] = np.int64(state * MIX) | 1
            count += 1
        state, start = MIX, place + 1
    # In a loop of their own, the lookups' cache misses overlap.
    mask = len(table) - 1
    for chunk in range(count):
        key = found[2, chunk]
        row = (key >> 32) & mask
        while table[row, 0] != key and table[row, 0]:
            row = (row + 1) & mask
        found[2, chunk], found[3, chunk] = row, table[row, 0] == 0
        table[row, 0] = key
    return count


@compiled()
def expand(spans: NDArray[np.int64], store: NDArray[np.int32], out: NDArray[np.int32]) -> None:
    """Lay runs of `store` end to end. A span is its run's start << 32 | its length."""
    filled = 0
    for span in spans:
        for place in range(span >> 32, (span >> 32) + (span & 0xFFFFFFFF)):
            out[filled] = store[place]
            filled += 1
