"""Dense pieces of the numba step, each sized to fit the processor's vector registers.

Rows are a multiple of `LANES` wide. Blocks are `BLOCK` rows high, and may run past the rows
that the caller needs, so buffers have that many to spare. Indices in inner loops are unsigned,
which spares numba's test for negative ones.
"""

import numpy as np
from numba import njit

from spacy_w2v.backends.batch import Array, Table
from spacy_w2v.backends.numba.scratch import TILE
from spacy_w2v.backends.numba.simd import LANES, REGISTERS, load, prefetch, store, totals, zeros

BLOCK = 4
CACHE_LINE = 64
PANEL = 4 if REGISTERS > 16 else 3  # registers across a block of sums
NARROW_PANEL = PANEL - 1
# Wide rows are multiplied a strip at a time, which stays in the L1 cache.
STRIP = -(-96 // (PANEL * LANES)) * PANEL * LANES
F = np.float32

# Without reference counting (`_nrt`), handing an array to a function costs nothing.
OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
inlined = njit(forceinline=True, no_cpython_wrapper=True, **OPTIONS)


def aligned(rows: int, width: int) -> Table:
    """A matrix of zeros that starts on a cache line, padded to a multiple of `LANES` columns."""
    width = -(-width // LANES) * LANES
    memory = np.zeros(rows * width + CACHE_LINE // 4, F)
    skip = -memory.ctypes.data % CACHE_LINE // 4
    return memory[skip : skip + rows * width].reshape(rows, width)


@inlined
def enqueue(queue: Array, table: Table, rows: Array) -> None:
    """Push the rows' cache lines on a stack of addresses, whose height is `queue[0]`."""
    height, lines = queue[0], -(-table.strides[0] // CACHE_LINE)
    for i in range(len(rows)):
        address = table.ctypes.data + rows[i] * table.strides[0]
        for line in range(lines):
            queue[np.uint64(height + 1 + line)] = address + line * CACHE_LINE
        height += lines
    queue[0] = height


@inlined
def fetch_ahead(queue: Array, lines: int) -> None:
    """Prefetch a few queued lines. Asking for a whole tile's at once would stall the core."""
    height = queue[0]
    if height >= lines:
        queue[0] = height - lines
        for line in range(lines):
            prefetch(queue[np.uint64(height - line)])


@inlined
def dots(scores: Table, targets: Table, j: int, hidden: Table, i: int, queue: Array) -> None:
    """scores[j:j+2, i:i+4] = targets[j:j+2] @ hidden[i:i+4].T"""
    a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = zero = zeros(1)
    for column in range(0, hidden.shape[1], LANES):
        a, b = load(targets, j, column, zero), load(targets, j + 1, column, zero)
        h0, h1 = load(hidden, i, column, zero), load(hidden, i + 1, column, zero)
        h2, h3 = load(hidden, i + 2, column, zero), load(hidden, i + 3, column, zero)
        a0, a1, a2, a3 = a0 + a * h0, a1 + a * h1, a2 + a * h2, a3 + a * h3
        b0, b1, b2, b3 = b0 + b * h0, b1 + b * h1, b2 + b * h2, b3 + b * h3
    fetch_ahead(queue, 2 + hidden.shape[1] // STRIP)
    first, second = totals(a0, a1, a2, a3), totals(b0, b1, b2, b3)
    for k in range(BLOCK):
        scores[np.uint64(j), np.uint64(i + k)] = first[k]
    for k in range(BLOCK):
        scores[np.uint64(j + 1), np.uint64(i + k)] = second[k]


@inlined
def _panel(
    out: Table, i: int, factors: Table, rows: Table, spans: Array, column: int, zero: Array
) -> None:
    """`combine` for as many columns as the vector `zero` holds."""
    s0 = s1 = s2 = s3 = zero
    for first, last in spans:
        for k in range(np.uint64(first), np.uint64(last)):
            row = load(rows, k, column, zero)
            s0 = s0 + row * factors[np.uint64(i), k]
            s1 = s1 + row * factors[np.uint64(i + 1), k]
            s2 = s2 + row * factors[np.uint64(i + 2), k]
            s3 = s3 + row * factors[np.uint64(i + 3), k]
    store(out, i, column, s0)
    store(out, i + 1, column, s1)
    store(out, i + 2, column, s2)
    store(out, i + 3, column, s3)


@inlined
def combine(
    out: Table, i: int, factors: Table, rows: Table, spans: Array, columns: Array, queue: Array
) -> None:
    """out[i:i+4] = factors[i:i+4, k] @ rows[k], over k in a tuple of (first, last) spans, within
    one (first, last) span of columns."""
    column, width = columns
    while column < width:
        left = (width - column) // LANES
        # One register alone keeps too few sums in flight, so narrow panels may finish instead.
        if left >= PANEL and (left % NARROW_PANEL or left >= PANEL * NARROW_PANEL):
            _panel(out, i, factors, rows, spans, column, zeros(PANEL))
            column += PANEL * LANES
        elif left >= NARROW_PANEL:
            _panel(out, i, factors, rows, spans, column, zeros(NARROW_PANEL))
            column += NARROW_PANEL * LANES
        else:
            _panel(out, i, factors, rows, spans, column, zeros(1))
            column += LANES
        fetch_ahead(queue, LANES // 2)


@inlined
def near(first: int, last: int, reach: int) -> tuple[int, int]:
    """The tile's positions within reach of the words from `first` to `last`."""
    return max(0, first - reach), max(0, min(TILE, last + 1 + reach))
