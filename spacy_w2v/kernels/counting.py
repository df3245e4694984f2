"""Counting co-occurrences a row at a time, in an array as long as the vocabulary.

`tokens` holds rows, with a negative number between texts and at both ends.
"""

import numpy as np
from numba import njit

from spacy_w2v.kernels.batch import Array
from spacy_w2v.kernels.simd import prefetch

AHEAD = 8  # positions


@njit(nogil=True, cache=True)
def find_positions(tokens: Array, first: int, starts: Array, positions: Array) -> None:
    """Fill `positions` with those of the words from `first` on, each word's from its `starts`."""
    ends = starts.copy()
    for position in range(len(tokens)):
        word = np.uint64(tokens[position] - first)
        if word < np.uint64(len(ends)):
            positions[ends[word]] = position
            ends[word] += 1


@njit(nogil=True, cache=True)
def add_windows(
    tokens: Array, positions: Array, weights: Array, row: Array, seen: Array, count: int
) -> int:
    """Add `weights` by distance to `row` for the words near each position. Those met for the
    first time are listed in `seen` from `count` on; its new length is returned."""
    for number in range(len(positions)):
        coming = tokens.ctypes.data + 4 * positions[min(number + AHEAD, len(positions) - 1)]
        prefetch(coming - 32)
        prefetch(coming + 32)
        for side in (-1, 1):
            at = positions[number]
            for weight in weights:
                at += side
                word = tokens[np.uint64(at)]
                if word < 0:
                    break
                seen[np.uint64(count)] = word
                count += row[np.uint64(word)] == 0
                row[np.uint64(word)] += weight
    return count


@njit(nogil=True, cache=True)
def take_row(word: int, row: Array, seen: Array, entries: Array) -> None:
    """Move the cells `seen` from `row` to `entries`."""
    for number, other in enumerate(seen):
        entry = entries[number]
        entry["row"], entry["column"], entry["value"] = word, other, row[other]
        row[other] = 0


@njit(nogil=True, cache=True)
def count_rows(
    tokens: Array, positions: Array, starts: Array, first: int, weights: Array, buffers: Array
) -> int:
    """Count the words from `first` on, whose `positions` lie between their `starts`. Returns the
    number of entries."""
    row, seen, entries = buffers
    size = 0
    for word in range(len(starts) - 1):
        own = positions[starts[word] : starts[word + 1]]
        count = add_windows(tokens, own, weights, row, seen, 0)
        take_row(first + word, row, seen[:count], entries[size:])
        size += count
    return size
