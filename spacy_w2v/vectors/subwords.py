"""Vectors for any word, as the mean of the rows that its character n-grams hash to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spacy_w2v.vectors.matrix import Matrix
from spacy_w2v.vocab.hashing import HashedRows, Hashing

FLOATS_AT_ONCE = 1 << 18


@dataclass(frozen=True)
class Subwords:
    """A table of hash buckets, which are no words."""

    hashing: Hashing
    table: Matrix  # (buckets, dim)

    def vectors(self, words: Sequence[str]) -> Matrix:
        """A row for each word, whose case is taken as it is."""
        return self.means(self.hashing.rows(words))

    def means(self, bags: HashedRows) -> Matrix:
        """Bags of one size are averaged together. An empty one gives zeros."""
        (bounds, rows), table = bags, np.asarray(self.table)
        sizes, dim = np.diff(bounds), table.shape[1]
        means = np.zeros((len(sizes), dim), np.float32)
        for size in np.unique(sizes[sizes > 0]).tolist():
            alike, step = np.flatnonzero(sizes == size), max(1, FLOATS_AT_ONCE // (size * dim))
            for first in range(0, len(alike), step):
                some = alike[first : first + step]
                means[some] = table[rows[bounds[some] + np.arange(size)[:, None]]].mean(0)
        return means
