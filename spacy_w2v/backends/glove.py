"""GloVe's step (Pennington, Socher and Manning, 2014), and its batches.

For a count x of words i and j, the loss is f(x) * (w_i . c_j + b_i + d_j - log x)^2 / 2, with
f(x) = min(1, x / x_max)^0.75. The biases are two further columns, [w_i, b_i, 1] and [c_j, 1, d_j],
so that the score is one product, and each column has a rate: 0 for the ones and 1 for the biases.
As in the authors' program, AdaGrad sums the squares of steps, starting from 1:

    step = rate * gradient;  squares += step^2;  weight -= step / sqrt(squares)

An epoch takes entries from all over the file of counts, in a new order.
"""

import math
import os
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.backends.batch import Array, Table
from spacy_w2v.backends.cooccurrences import ENTRY, Cooccurrences
from spacy_w2v.backends.draws import Draws, NumpyDraws
from spacy_w2v.backends.sampler import block_order
from spacy_w2v.corpus.store import Runs

CPU_COUNTS, GPU_COUNTS = 1 << 18, 1 << 22  # entries in a chunk
WEIGHT_POWER = 0.75
LONGEST_RUN, FEWEST_RUNS = 128, 16_384  # entries read at once; a small file has shorter runs
# GloVe learns nothing from a count of zero. In prose, a third of the pairs that come of shuffling
# the entries' columns have a count. Where under this share has, as in baskets or logs, the zeros
# are what tells groups apart, so each entry is joined by such a pair with the count UNSEEN.
LEAST_SEEN, UNSEEN = 0.25, 0.1


class Counts(NamedTuple):
    """Entries of the co-occurrence matrix, in training order."""

    rows: Array  # int32
    columns: Array
    logs: Array  # log x, in float32
    weights: Array  # f(x)


def with_biases(vectors: Table) -> Table:
    """From (2, words, dim) to (2, words, dim + 2)."""
    ones = np.broadcast_to(np.eye(2, dtype=np.float32)[::-1, None], (2, vectors.shape[1], 2))
    return np.ascontiguousarray(np.concatenate([vectors, ones], 2))


def column_rates(rate: float, dim: int) -> Table:
    """(2, dim + 2)"""
    return np.concatenate([np.full((2, dim), rate, np.float32), np.eye(2, dtype=np.float32)], 1)


def _share_seen(counts: Cooccurrences, words: int) -> float:
    """The chance that one entry's row and another's column have a count."""
    totals: Any = sum(np.bincount(part["row"], minlength=words) for part in counts.parts())
    shares = (totals / totals.sum()).astype(np.float32)
    return sum(float(shares[part["row"]] @ shares[part["column"]]) for part in counts.parts())


class CountSampler:
    """A chunk is some runs of the file, of which it takes one entry from each in turn."""

    def __init__(self, counts: Cooccurrences, words: int, x_max: float, seed: int) -> None:
        self.x_max, self.seed, self.size, self.path = x_max, seed, counts.size, counts.path
        self.has_zeros = _share_seen(counts, words) < LEAST_SEEN
        self.length = min(LONGEST_RUN, max(1, counts.size // FEWEST_RUNS))
        self.runs: Any = Runs(counts.path, np.dtype("<i4"), 3 * self.length)
        self.draws: Callable[[tuple[int, ...]], Draws] = NumpyDraws

    def mapped(self) -> NDArray[np.int32]:
        """The runs as a memory map, for which the file's last run is filled up with zeros."""
        os.truncate(self.path, len(self.runs) * self.length * ENTRY.itemsize)
        return np.asarray(np.memmap(self.path, "<i4", "r")).reshape(len(self.runs), -1)

    def divided(self, entries: int) -> Self:
        """Cut an epoch into chunks of at most so many entries."""
        self.chunks = -(-self.size // entries)
        return self

    def batch(self, epoch: int, chunk: int) -> Counts:
        draw = self.draws((self.seed, epoch, chunk))
        chosen = block_order(self.seed, epoch, len(self.runs))[chunk :: self.chunks]
        xp, runs = draw.xp, self.runs[chosen]
        rows, columns, values = (runs[:, field::3].T.flatten() for field in range(3))
        values = values.view(xp.float32)
        if len(self.runs) - 1 in chosen:  # the last run may be short
            rows, columns, values = (array[values > 0] for array in (rows, columns, values))
        logs = xp.log(values)
        weights = xp.exp(WEIGHT_POWER * (logs - math.log(self.x_max)).clip(max=0))
        seen = Counts(rows, columns, logs, weights)
        if not self.has_zeros:
            return seen
        others = draw.take(columns, draw.permutation(len(columns)))
        unseen = Counts(rows, others, xp.full_like(logs, math.log(UNSEEN)), weights)
        return Counts(*(xp.stack(pair, 1).ravel() for pair in zip(seen, unseen, strict=True)))
