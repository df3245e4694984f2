"""CBOW's bags on numba, where each offset has weights of its own."""

import numpy as np

from spacy_w2v.backends.batch import Array, Table
from spacy_w2v.backends.numba.bags import PANEL, next_panel
from spacy_w2v.backends.numba.blocks import F, called, inlined
from spacy_w2v.backends.numba.scratch import HIGH, LOW, SELF, TILE, Scratch
from spacy_w2v.backends.numba.simd import LANES, load, store, zeros


@inlined
def _average(
    s: Scratch, table: Table, span: Array, offsets: Table, column: int, zero: Array
) -> None:
    for j in range(np.uint64(len(span))):
        store(s.running, j, 0, load(table, span[j], column, zero))
    for i in range(np.uint64(TILE)):
        low, own, high = s.windows[LOW, i], s.windows[SELF, i], s.windows[HIGH, i]
        summed, shift = zero, len(offsets) // 2 - own
        for other in range(low, high - 1):
            j = other + (other >= own)
            summed = summed + load(s.running, j, 0, zero) * load(offsets, j + shift, column, zero)
        store(s.hidden, i, column, summed * (F(1) / F(max(high - low - 1, 1))))


@inlined
def _spread(
    s: Scratch, slots: Array, table: Table, span: Array, offsets: Table, column: int, zero: Array
) -> None:
    """`s.running` has the span's rows, their gradients, and then those of the offsets."""
    sums, length = s.running, len(span)
    for j in range(np.uint64(length)):
        store(sums, j, 0, load(table, span[j], column, zero))
    for j in range(length, 2 * length + len(offsets)):
        store(sums, j, 0, zero)
    for i in range(np.uint64(TILE)):
        gradient, own = load(s.products, i, column, zero), s.windows[SELF, i]
        for other in range(s.windows[LOW, i], s.windows[HIGH, i] - 1):
            j = other + (other >= own)
            offset = j - own + len(offsets) // 2
            of_word, of_offset = length + j, 2 * length + offset
            weights, row = load(offsets, offset, column, zero), load(sums, j, 0, zero)
            store(sums, of_word, 0, load(sums, of_word, 0, zero) + gradient * weights)
            store(sums, of_offset, 0, load(sums, of_offset, 0, zero) + gradient * row)
    for j in range(length + len(offsets)):
        store(slots, j, column, load(sums, length + j, 0, zero))


@called
def average_weighted(s: Scratch, table: Table, span: Array, offsets: Table) -> None:
    """`average_windows`, with each row times its offset's weights."""
    end = 0
    while end < table.shape[1]:
        column, end = next_panel(end, table.shape[1])
        if end - column == LANES:
            _average(s, table, span, offsets, column, zeros(1))
        else:
            _average(s, table, span, offsets, column, zeros(PANEL))


@called
def spread_weighted(s: Scratch, slots: Array, table: Table, span: Array, offsets: Table) -> None:
    """From `s.products` to the slots of the span's words, and after them those of the offsets."""
    end = 0
    while end < table.shape[1]:
        column, end = next_panel(end, table.shape[1])
        if end - column == LANES:
            _spread(s, slots, table, span, offsets, column, zeros(1))
        else:
            _spread(s, slots, table, span, offsets, column, zeros(PANEL))
