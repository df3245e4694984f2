"""Moving rows between the tables and a tile's buffers, on numba."""

import numpy as np

from spacy_w2v.backends.batch import Array, Table
from spacy_w2v.backends.numba.blocks import F, called, inlined
from spacy_w2v.backends.numba.simd import LANES, load, store, zeros


@called
def gather(out: Table, table: Table, rows: Array) -> None:
    """out[:len(rows)] = table[rows]"""
    for i in range(len(rows)):
        row = rows[i]
        for column in range(0, table.shape[1], LANES):
            store(out, i, column, load(table, row, column, zeros(1)))


@inlined
def _accumulate(
    out: Table,
    i: int,
    kept: F,
    scale: F,
    factors: Array,
    table: Table,
    rows: Array,
    column: int,
    zero: Array,
) -> None:
    """`accumulate` for as many columns as the vector `zero` holds."""
    sums = zero
    for k in range(np.uint64(len(rows))):
        row = load(table, rows[k], column, zero)
        sums = sums + (row if factors is None else row * factors[k])
    store(out, i, column, load(out, i, column, zero) + sums * scale if kept else sums * scale)


@inlined
def accumulate(
    out: Table, i: int, kept: F, scale: F, factors: Array, table: Table, rows: Array
) -> None:
    """out[i] = kept * out[i] + scale * factors @ table[rows], where `kept` is 0 or 1.

    Factors of None are all 1.
    """
    column, width = 0, out.shape[1]
    while width - column >= 6 * LANES:
        _accumulate(out, i, kept, scale, factors, table, rows, column, zeros(6))
        column += 6 * LANES
    while width - column >= 2 * LANES:
        _accumulate(out, i, kept, scale, factors, table, rows, column, zeros(2))
        column += 2 * LANES
    if column < width:
        _accumulate(out, i, kept, scale, factors, table, rows, column, zeros(1))
