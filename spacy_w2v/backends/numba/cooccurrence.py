"""Counting co-occurrences a row at a time, in an array as long as the vocabulary.

`tokens` holds rows, with a negative number between texts and at both ends.
"""

import numpy as np

from spacy_w2v.backends.batch import Array
from spacy_w2v.backends.numba.simd import prefetch
from spacy_w2v.host.jit import compiled

AHEAD = 8  # positions
STRETCH = 5  # subsampling widens a window at most so many times


@compiled(nogil=True)
def find_positions(tokens: Array, first: int, starts: Array, positions: Array) -> None:
    """Fill `positions` with those of the words from `first` on, each word's from its `starts`."""
    ends = starts.copy()
    for position in range(len(tokens)):
        word = np.uint64(tokens[position] - first)
        if word < np.uint64(len(ends)):
            positions[ends[word]] = position
            ends[word] += 1


@compiled(nogil=True)
def add_windows(
    tokens: Array,
    positions: Array,
    weights: Array,
    keep: Array,
    row: Array,
    seen: Array,
    count: int,
) -> int:
    """Add `weights` by distance to `row` for the words near each position. Those met for the
    first time are listed in `seen` from `count` on; its new length is returned.

    With `keep`, a word counts by its chance of surviving subsampling, and adds only that much to
    the distance of the words beyond it.
    """
    window = len(weights)
    for number in range(len(positions)):
        coming = tokens.ctypes.data + 4 * positions[min(number + AHEAD, len(positions) - 1)]
        prefetch(coming - 32)
        prefetch(coming + 32)
        for side in (-1, 1):
            at, between = positions[number], 0.0
            for step in range(window if keep is None else STRETCH * window):
                at += side
                word = tokens[np.uint64(at)]
                if word < 0 or between >= window:
                    break
                if keep is None:
                    weight = weights[np.uint64(step)]
                else:
                    whole = int(between)
                    near, far = weights[whole], weights[whole + 1] if whole + 1 < window else 0.0
                    weight = (near + (far - near) * (between - whole)) * keep[np.uint64(word)]
                    between += keep[np.uint64(word)]
                seen[np.uint64(count)] = word
                count += row[np.uint64(word)] == 0 and weight > 0
                row[np.uint64(word)] += weight
    return count


@compiled(nogil=True)
def take_row(word: int, keep: Array, row: Array, seen: Array, entries: Array) -> None:
    """Move the cells `seen` from `row` to `entries`."""
    scale = 1.0 if keep is None else keep[word]
    for number, other in enumerate(seen):
        entry = entries[number]
        entry["row"], entry["column"], entry["value"] = word, other, row[other] * scale
        row[other] = 0


@compiled(nogil=True)
def count_rows(
    tokens: Array,
    positions: Array,
    starts: Array,
    first: int,
    weights: Array,
    keep: Array,
    buffers: Array,
) -> int:
    """Count the words from `first` on, whose `positions` lie between their `starts`. Returns the
    number of entries."""
    row, seen, entries = buffers
    size = 0
    for word in range(len(starts) - 1):
        own = positions[starts[word] : starts[word + 1]]
        count = add_windows(tokens, own, weights, keep, row, seen, 0)
        take_row(first + word, keep, row, seen[:count], entries[size:])
        size += count
    return size
