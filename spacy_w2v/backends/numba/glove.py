"""GloVe on numba: one entry at a time, in place."""

import numpy as np

from spacy_w2v.backends.batch import Array, Table
from spacy_w2v.backends.glove import Counts, column_rates, with_biases
from spacy_w2v.backends.numba.blocks import CACHE_LINE, OPTIONS, F, aligned, inlined
from spacy_w2v.backends.numba.simd import GROUP, load, prefetch, root, store, total, zero_groups
from spacy_w2v.host.jit import compiled

AHEAD = 6  # entries


@inlined
def _descend(table: Table, row: int, column: int, value: Array, step: Array) -> None:
    """A row's squares follow its weights."""
    beside = column + table.shape[1] // 2
    squares = load(table, row, beside, step) + step * step
    store(table, row, beside, squares)
    store(table, row, column, value - step / root(squares))


@compiled(nogil=True, **OPTIONS)
def train_counts(inputs: Table, outputs: Table, batch: Counts, rates: Table) -> float:
    """One entry at a time, in place. Returns the summed loss."""
    rows, columns, logs, weights = batch
    zero, width, loss = zero_groups(1), inputs.shape[1] // 2, 0.0
    for entry in range(len(rows)):
        coming = min(entry + AHEAD, len(rows) - 1)
        for line in range(0, inputs.strides[0], CACHE_LINE):
            prefetch(inputs.ctypes.data + rows[coming] * inputs.strides[0] + line)
            prefetch(outputs.ctypes.data + columns[coming] * outputs.strides[0] + line)
        i, j, products = rows[entry], columns[entry], zero
        for column in range(0, width, GROUP):
            products = products + load(inputs, i, column, zero) * load(outputs, j, column, zero)
        miss = total(products) - logs[entry]
        error = weights[entry] * miss
        loss += error * miss
        for column in range(0, width, GROUP):
            word, context = load(inputs, i, column, zero), load(outputs, j, column, zero)
            _descend(inputs, i, column, word, load(rates, 0, column, zero) * error * context)
            _descend(outputs, j, column, context, load(rates, 1, column, zero) * error * word)
    return loss / 2


class NumbaGlove:
    """Any number of threads may call `update` at once."""

    def __init__(self, vectors: Table) -> None:
        _, words, self.dim = vectors.shape
        self.width = -(-(self.dim + 2) // GROUP) * GROUP  # as checkpoints have it
        self.sides = [aligned(words, 2 * self.width) for _ in range(2)]
        for side, values in zip(self.sides, with_biases(vectors), strict=True):
            side[:, : self.dim + 2], side[:, self.width :] = values, 1
        # An empty batch compiles the kernel or loads it from disk.
        self.update(Counts(*np.zeros((2, 0), np.int32), *np.zeros((2, 0), F)), 0, 0)

    def update(self, batch: Counts, first_rate: float, last_rate: float) -> tuple[float, float]:
        rates = np.zeros((2, self.width), F)
        rates[:, : self.dim + 2] = column_rates(first_rate, self.dim)
        return train_counts(*self.sides, batch, rates), len(batch.rows)

    def state(self) -> list[Array]:
        return self.sides

    def tables(self) -> tuple[Table, Table]:
        return self.sides[0][:, : self.dim].copy(), self.sides[1][:, : self.dim].copy()
