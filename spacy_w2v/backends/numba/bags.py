"""CBOW's bags on numba. A window's sum is the difference of two running sums, whatever its size."""

import numpy as np

from spacy_w2v.backends.batch import Array, Table
from spacy_w2v.backends.numba.blocks import F, called, inlined
from spacy_w2v.backends.numba.scratch import HIGH, LOW, SELF, TILE
from spacy_w2v.backends.numba.simd import LANES, load, store, zeros

PANEL = 4  # registers at a time. The last panel may overlap the one before.


@inlined
def _average(
    hidden: Table, table: Table, span: Array, windows: Array, sums: Table, column: int, zero: Array
) -> None:
    running = zero
    store(sums, 0, 0, zero)
    for j in range(np.uint64(len(span))):
        running = running + load(table, span[j], column, zero)
        store(sums, j + np.uint64(1), 0, running)
    for i in range(np.uint64(TILE)):
        low, own, high = windows[LOW, i], windows[SELF, i], windows[HIGH, i]
        left = load(sums, own, 0, zero) - load(sums, low, 0, zero)
        right = load(sums, high, 0, zero) - load(sums, own + 1, 0, zero)
        store(hidden, i, column, (left + right) * (F(1) / F(max(high - low - 1, 1))))


@inlined
def _spread(
    slots: Array,
    length: int,
    gradients: Array,
    windows: Array,
    changes: Table,
    column: int,
    zero: Array,
) -> None:
    for j in range(length + 1):
        store(changes, j, 0, zero)
    for i in range(np.uint64(TILE)):
        gradient, own = load(gradients, i, column, zero), windows[SELF, i]
        for place in (windows[LOW, i], own + 1):
            store(changes, place, 0, load(changes, place, 0, zero) + gradient)
        for place in (own, windows[HIGH, i]):
            store(changes, place, 0, load(changes, place, 0, zero) - gradient)
    running = zero
    for j in range(length):
        running = running + load(changes, j, 0, zero)
        store(slots, j, column, running)


@inlined
def next_panel(column: int, width: int) -> tuple[int, int]:
    """Where the panel that covers this column begins and ends."""
    if width < PANEL * LANES or width - column == LANES:
        return column, column + LANES
    first = min(column, width - PANEL * LANES)
    return first, first + PANEL * LANES


@called
def average_windows(hidden: Table, table: Table, span: Array, windows: Array, spare: Table) -> None:
    """hidden[i] = the mean of the table's rows for the words in window i, without its own."""
    end = 0
    while end < hidden.shape[1]:
        column, end = next_panel(end, hidden.shape[1])
        if end - column == LANES:
            _average(hidden, table, span, windows, spare, column, zeros(1))
        else:
            _average(hidden, table, span, windows, spare, column, zeros(PANEL))


@called
def spread_windows(
    slots: Array, length: int, gradients: Array, windows: Array, spare: Table
) -> None:
    """slots[j] = the sum of the gradients of the windows that hold the span's word j."""
    end = 0
    while end < slots.shape[1]:
        column, end = next_panel(end, slots.shape[1])
        if end - column == LANES:
            _spread(slots, length, gradients, windows, spare, column, zeros(1))
        else:
            _spread(slots, length, gradients, windows, spare, column, zeros(PANEL))
