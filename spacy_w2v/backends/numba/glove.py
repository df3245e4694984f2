"""GloVe on numba: one entry at a time, in place.

Words are dealt into CLASSES, which cuts the matrix into a square of cells. The cells on one of its
wrapped diagonals share no row and no column, so threads can take them side by side (Gemulla and
others, 2011). A chunk's phases are its diagonals.
"""

from typing import NamedTuple

import numpy as np

from spacy_w2v.backends.batch import Array, Table
from spacy_w2v.backends.engine import Totals
from spacy_w2v.backends.glove import Counts, column_rates, with_biases
from spacy_w2v.backends.numba.blocks import CACHE_LINE, OPTIONS, F, aligned, inlined
from spacy_w2v.backends.numba.crew import CrewKernel, finish, publish, read_task, take
from spacy_w2v.backends.numba.simd import (
    GROUP,
    load,
    prefetch_to_write,
    root,
    store,
    total,
    zero_groups,
)
from spacy_w2v.host.jit import compiled

AHEAD = 6  # entries
CLASSES, PARTS_PER_THREAD = 32, 4


class Plan(NamedTuple):
    phases: int
    entries: Counts  # sorted by cell
    bounds: Array  # between the cells
    rates: Table  # (2, width)
    losses: Array  # each entry's, doubled


@inlined
def _cell(batch: Counts, entry: int) -> int:
    row, column = batch.rows[entry], batch.columns[entry]
    return (column - row) % CLASSES * CLASSES + row % CLASSES


@compiled(nogil=True, **OPTIONS)
def sort_by_cell(batch: Counts, entries: Counts, bounds: Array) -> None:
    """A counting sort, which keeps the order within a cell. `bounds` starts as zeros."""
    for entry in range(len(batch.rows)):
        bounds[_cell(batch, entry) + 2] += 1
    for cell in range(2, len(bounds)):
        bounds[cell] += bounds[cell - 1]
    for entry in range(len(batch.rows)):
        cell = _cell(batch, entry) + 1
        place, bounds[cell] = bounds[cell], bounds[cell] + 1
        entries.rows[place], entries.columns[place] = batch.rows[entry], batch.columns[entry]
        entries.logs[place], entries.weights[place] = batch.logs[entry], batch.weights[entry]


@inlined
def _descend(table: Table, row: int, column: int, value: Array, step: Array) -> None:
    """A row's squares follow its weights."""
    beside = column + table.shape[1] // 2
    squares = load(table, row, beside, step) + step * step
    store(table, row, beside, squares)
    store(table, row, column, value - step / root(squares))


@inlined
def _train(inputs: Table, outputs: Table, plan: Plan, first: int, last: int) -> None:
    (rows, columns, logs, weights), rates = plan.entries, plan.rates
    zero, width = zero_groups(1), inputs.shape[1] // 2
    for entry in range(first, last):
        coming = min(entry + AHEAD, last - 1)
        for line in range(0, inputs.strides[0], CACHE_LINE):
            prefetch_to_write(inputs.ctypes.data + rows[coming] * inputs.strides[0] + line)
            prefetch_to_write(outputs.ctypes.data + columns[coming] * outputs.strides[0] + line)
        i, j, products = rows[entry], columns[entry], zero
        for column in range(0, width, GROUP):
            products = products + load(inputs, i, column, zero) * load(outputs, j, column, zero)
        miss = total(products) - logs[entry]
        error = weights[entry] * miss
        plan.losses[entry] = error * miss
        for column in range(0, width, GROUP):
            word, context = load(inputs, i, column, zero), load(outputs, j, column, zero)
            _descend(inputs, i, column, word, load(rates, 0, column, zero) * error * context)
            _descend(outputs, j, column, context, load(rates, 1, column, zero) * error * word)


@compiled(nogil=True, **OPTIONS)
def train_counts(
    board: Array, own: Plan, turn: int, is_new: bool, home: int, inputs: Table, outputs: Table
) -> None:
    """`CrewKernel.work`"""
    if is_new:
        publish(board, turn, own)
    while True:
        task = take(board, turn, home)
        if task < 0:
            return
        plan, diagonal, part, parts = read_task(board, task, own)
        bounds = plan.bounds[diagonal * CLASSES :]
        first, last = bounds[CLASSES * part // parts], bounds[CLASSES * (part + 1) // parts]
        _train(inputs, outputs, plan, first, last)
        finish(board, task)


class NumbaGlove(CrewKernel):
    def __init__(self, vectors: Table, threads: int = 1) -> None:
        _, words, self.dim = vectors.shape
        self.width = -(-(self.dim + 2) // GROUP) * GROUP  # as checkpoints have it
        self.sides = [aligned(words, 2 * self.width) for _ in range(2)]
        for side, values in zip(self.sides, with_biases(vectors), strict=True):
            side[:, : self.dim + 2], side[:, self.width :] = values, 1
        parts = min(CLASSES, threads * PARTS_PER_THREAD) if threads > 1 else 1
        empty = Counts(*np.zeros((2, 0), np.int32), *np.zeros((2, 0), F))
        super().__init__(min(threads, parts), parts, empty)

    def plan(self, batch: Counts, first_rate: float, last_rate: float) -> Plan:
        rates = np.zeros((2, self.width), F)
        rates[:, : self.dim + 2] = column_rates(first_rate, self.dim)
        entries, bounds = Counts(*map(np.empty_like, batch)), np.zeros(CLASSES**2 + 2, np.int64)
        sort_by_cell(batch, entries, bounds)
        return Plan(CLASSES, entries, bounds, rates, np.zeros_like(batch.logs))

    def work(self, plan: Plan, turn: int, is_new: bool, home: int) -> None:
        train_counts(self.board, plan, turn, is_new, home, *self.sides)

    def totals(self, plan: Plan) -> Totals:
        return float(plan.losses.sum()) / 2, len(plan.losses)

    def state(self) -> list[Array]:
        return self.sides

    def tables(self) -> tuple[Table, Table]:
        return self.sides[0][:, : self.dim].copy(), self.sides[1][:, : self.dim].copy()
