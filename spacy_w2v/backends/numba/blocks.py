"""Dense pieces of the numba step, each sized to fit the processor's vector registers.

Rows are a multiple of `LANES` wide. Blocks are `BLOCK` rows high, and may run past the rows
that the caller needs, so buffers have that many to spare. Indices in inner loops are unsigned,
which spares numba's test for negative ones.
"""

from typing import Any

import numpy as np
from numba import njit
from numba.extending import register_jitable

from spacy_w2v.backends.batch import Array, Table
from spacy_w2v.backends.numba.scratch import TILE
from spacy_w2v.backends.numba.simd import (
    LANES,
    REGISTERS,
    load,
    prefetch,
    prefetch_to_write,
    store,
    totals,
    zeros,
)

BLOCK = 4
CACHE_LINE = 64
PANEL = 4 if REGISTERS > 16 else 3  # registers across a block of sums
NARROW_PANEL = PANEL - 1
SLOTS_AHEAD = 32
F = np.float32

# Without reference counting (`_nrt`), handing an array to a function costs nothing.
OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
# Helpers are compiled within their callers. Under `njit`, each would also be compiled again for
# every constant that it is given.
inlined = register_jitable(forceinline=True, **OPTIONS)
called = register_jitable(**OPTIONS)
# One that calls large helpers is pasted in as source, which saves compiling those once more.
pasted = njit(inline="always", **OPTIONS)


def aligned(rows: int, width: int, dtype: Any = F) -> Array:
    """A matrix of zeros that starts on a cache line, padded to a multiple of `LANES` columns."""
    width = -(-width // LANES) * LANES
    memory = np.zeros(rows * width + CACHE_LINE, dtype)
    skip = -memory.ctypes.data % CACHE_LINE // memory.itemsize
    return memory[skip : skip + rows * width].reshape(rows, width)


@called
def enqueue(queue: Array, table: Table, rows: Array) -> None:
    """Push the rows on a stack of addresses. queue[0] is its height, and queue[1] a row's size."""
    height = queue[0]
    for i in range(len(rows)):
        queue[np.uint64(height + 2 + i)] = table.ctypes.data + rows[i] * table.strides[0]
    queue[0], queue[1] = height + len(rows), table.strides[0]


@inlined
def fetch(address: int, size: int) -> None:
    for line in range(address, address + size, CACHE_LINE):
        prefetch(line)


@inlined
def claim(table: Array, row: int, rows: int) -> None:
    """Fetch rows that will be written. They may lie past the table's end."""
    address = table.ctypes.data + row * table.strides[0]
    for line in range(address, address + rows * table.strides[0], CACHE_LINE):
        prefetch_to_write(line)


@inlined
def fetch_ahead(queue: Array) -> None:
    """Prefetch a queued row. Asking for a whole tile's at once would stall the core."""
    height = queue[0]
    if height:
        queue[0] = height - 1
        fetch(queue[np.uint64(height + 1)], queue[1])


@called
def dots(scores: Table, targets: Table, hidden: Table, spans: Array, queue: Array) -> None:
    """scores[j, i] = targets[j] . hidden[i], for the j in the two spans of i's block."""
    zero = zeros(1)
    for span in range(2 * TILE // BLOCK):
        i = np.uint64(span // 2 * BLOCK)
        for j in range(spans[span, 0], spans[span, 1], 2):
            a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = zero
            for column in range(0, hidden.shape[1], LANES):
                a, b = load(targets, j, column, zero), load(targets, j + 1, column, zero)
                h0, h1 = load(hidden, i, column, zero), load(hidden, i + 1, column, zero)
                h2, h3 = load(hidden, i + 2, column, zero), load(hidden, i + 3, column, zero)
                a0, a1, a2, a3 = a0 + a * h0, a1 + a * h1, a2 + a * h2, a3 + a * h3
                b0, b1, b2, b3 = b0 + b * h0, b1 + b * h1, b2 + b * h2, b3 + b * h3
            store(scores, j, i, totals(a0, a1, a2, a3))
            store(scores, j + 1, i, totals(b0, b1, b2, b3))
            if j & 2:
                fetch_ahead(queue)


@inlined
def _panel(
    out: Array,
    i: int,
    factors: Table,
    across: int,
    rows: Table,
    spans: Array,
    column: int,
    zero: Array,
) -> None:
    """`multiply` for one block of rows, and as many columns as the vector `zero` holds."""
    s0 = s1 = s2 = s3 = zero
    down = TILE + 1 - across
    for span in range(i // BLOCK * 2, i // BLOCK * 2 + 2):
        first, last = spans[np.uint64(span), 0], spans[np.uint64(span), 1]
        at = i * down + first * across
        for k in range(np.uint64(first), np.uint64(last)):
            row = load(rows, k, column, zero)
            s0 = s0 + row * factors[0, np.uint64(at)]
            s1 = s1 + row * factors[0, np.uint64(at + down)]
            s2 = s2 + row * factors[0, np.uint64(at + 2 * down)]
            s3 = s3 + row * factors[0, np.uint64(at + 3 * down)]
            at += across
    store(out, i, column, s0)
    store(out, i + 1, column, s1)
    store(out, i + 2, column, s2)
    store(out, i + 3, column, s3)


@called
def multiply(
    out: Array, count: int, factors: Table, across: int, rows: Table, spans: Array, queue: Array
) -> None:
    """out[i] = factors[i, k] @ rows[k] for `count` rows, over the k in the two spans of i's block.

    `factors` is TILE wide. `across` is 1, or TILE to read it transposed.
    """
    column, width = 0, rows.shape[1]
    while column < width:
        left = (width - column) // LANES
        # One register alone keeps too few sums in flight, so narrow panels may finish instead.
        is_wide = left >= PANEL and (left % NARROW_PANEL > 0 or left >= PANEL * NARROW_PANEL)
        size = PANEL if is_wide else NARROW_PANEL if left >= NARROW_PANEL else 1
        for i in range(0, count, BLOCK):
            if size == PANEL:
                _panel(out, i, factors, across, rows, spans, column, zeros(PANEL))
            elif size == NARROW_PANEL:
                _panel(out, i, factors, across, rows, spans, column, zeros(NARROW_PANEL))
            else:
                _panel(out, i, factors, across, rows, spans, column, zeros(1))
            fetch_ahead(queue)
            if column == 0:
                claim(out, i + SLOTS_AHEAD, BLOCK)
        column += size * LANES


@inlined
def near(first: int, last: int, reach: int) -> tuple[int, int]:
    """The tile's positions within reach of the words from `first` to `last`."""
    return max(0, first - reach), max(0, min(TILE, last + 1 + reach))
