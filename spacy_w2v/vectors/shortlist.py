"""Which rows can be among a query's best, from a copy of the table with one byte for each value.

A single query spends its time reading the table, and this copy is a quarter of the size. Rounding
moves a row's cosine by no more than the length of its error, so no true neighbour is left out.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.host.jit import compiled
from spacy_w2v.host.machine import cores
from spacy_w2v.vectors.matrix import Matrix, parts
from spacy_w2v.vectors.nearest import floor_of

ROUNDING = 1e-5  # more than float32 adds to a cosine's error
WORTH_A_THREAD = 1 << 23  # values


@compiled(nogil=True, fastmath=True, _nrt=False)
def _cosines(table: NDArray[np.int8], scales: Matrix, query: Matrix, out: Matrix) -> None:
    for row in range(len(table)):
        total = np.float32(0)
        for column in range(len(query)):
            total += np.float32(table[row, column]) * query[column]
        out[row] = total * scales[row]


class Shortlist:
    def __init__(self, matrix: Matrix, norms: Matrix) -> None:
        self.table, self.scales = np.empty(matrix.shape, np.int8), np.empty_like(norms)
        self.error = 0.0
        for part in parts(len(matrix), 512):
            unit = matrix[part] / norms[part, None]
            self.scales[part] = np.maximum(np.abs(unit).max(1), 1e-6) / 127
            self.table[part] = rounded = np.rint(unit / self.scales[part, None])
            unit -= rounded * self.scales[part, None]
            self.error = max(self.error, float(np.vecdot(unit, unit).max()) ** 0.5 + ROUNDING)

    def rows(self, query: Matrix, count: int, among: int) -> NDArray[np.intp]:
        """In order, those of the first rows that may be the `count` nearest to a unit vector."""
        cosines = np.empty(among, np.float32)
        threads = min(cores(), 1 + among * len(query) // WORTH_A_THREAD)
        first, *others = (
            (self.table[:among][part], self.scales[part], query, cosines[part])
            for part in parts(among, -(-among // threads))
        )
        with ThreadPoolExecutor(threads) as pool:
            jobs = [pool.submit(_cosines, *arguments) for arguments in others]
            _cosines(*first)
        for job in jobs:
            job.result()
        return np.flatnonzero(cosines >= floor_of(cosines[None], count)[0] - 2 * self.error)
