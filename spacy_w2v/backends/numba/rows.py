"""Moving rows between the tables and a tile's buffers, on numba."""

import numpy as np
from numba import njit

from spacy_w2v.backends.batch import Array, Bags, Table
from spacy_w2v.backends.numba.blocks import BLOCK, CACHE_LINE, F, inlined
from spacy_w2v.backends.numba.simd import LANES, load, prefetch, store, totals, zeros


@inlined
def gather(out: Table, table: Table, rows: Array) -> None:
    """out[:len(rows)] = table[rows]"""
    for i in range(len(rows)):
        row = rows[i]
        for column in range(0, table.shape[1], LANES):
            store(out, i, column, load(table, row, column, zeros(1)))


@inlined
def _add_row(table: Table, row: int, changes: Table, i: int, scale: F) -> None:
    zero = zeros(1)
    for column in range(0, table.shape[1], LANES):
        change = load(changes, i, column, zero) * scale
        store(table, row, column, load(table, row, column, zero) + change)


@inlined
def clear(table: Table, rows: int) -> None:
    for row in range(rows):
        for column in range(0, table.shape[1], LANES):
            store(table, row, column, zeros(1))


@inlined
def _accumulate(
    out: Table,
    i: int,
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
    store(out, i, column, load(out, i, column, zero) + sums * scale)


@inlined
def accumulate(out: Table, i: int, scale: F, factors: Array, table: Table, rows: Array) -> None:
    """out[i] += scale * factors @ table[rows]; with factors of None, the rows' sum."""
    column, width = 0, out.shape[1]
    while width - column >= 6 * LANES:
        _accumulate(out, i, scale, factors, table, rows, column, zeros(6))
        column += 6 * LANES
    while width - column >= 2 * LANES:
        _accumulate(out, i, scale, factors, table, rows, column, zeros(2))
        column += 2 * LANES
    if column < width:
        _accumulate(out, i, scale, factors, table, rows, column, zeros(1))


@njit(inline="always")  # without reference counts, no call can return an array
def _bag(bags: Bags, word: int) -> Array:
    return bags.rows[bags.bounds[word] : bags.bounds[word + 1]]


@inlined
def gather_words(out: Table, table: Table, words: Array, bags: Bags | None) -> None:
    """out[i] = the mean of the rows of words[i]. Without bags, a word is its own row."""
    if bags is None:
        gather(out, table, words)
        return
    clear(out, len(words))
    for i in range(len(words)):
        for row in _bag(bags, words[min(i + 1, len(words) - 1)]):
            for line in range(0, table.strides[0], CACHE_LINE):
                prefetch(table.ctypes.data + row * table.strides[0] + line)
        rows = _bag(bags, words[i])
        accumulate(out, i, F(1) / F(len(rows)), None, table, rows)


@inlined
def pace_of(paces: Array, row: int) -> F:
    """The last of `paces` serves all later rows."""
    return paces[np.uint64(min(row, len(paces) - 1))]


@inlined
def add_clipped(
    table: Table, rows: Array, gradients: Table, rate: F, clip: F, paces: Array, bags: Bags | None
) -> None:
    """table[rows[i]] += rate * pace * gradients[i], with each gradient's norm cut to `clip`.

    With `bags`, each row in the bag gets the change.
    """
    zero = zeros(1)
    for i in range(0, len(rows), BLOCK):
        s0 = s1 = s2 = s3 = zero
        for column in range(0, table.shape[1], LANES):
            g0, g1 = load(gradients, i, column, zero), load(gradients, i + 1, column, zero)
            g2, g3 = load(gradients, i + 2, column, zero), load(gradients, i + 3, column, zero)
            s0, s1, s2, s3 = s0 + g0 * g0, s1 + g1 * g1, s2 + g2 * g2, s3 + g3 * g3
        squares = totals(s0, s1, s2, s3)
        for k in range(min(BLOCK, len(rows) - i)):
            row = rows[i + k]
            scale = rate * pace_of(paces, row)
            if squares[k] > clip * clip:
                scale *= clip / np.sqrt(squares[k])
            if bags is not None:
                for member in _bag(bags, row):
                    _add_row(table, member, gradients, i + k, scale)
            else:
                _add_row(table, row, gradients, i + k, scale)
