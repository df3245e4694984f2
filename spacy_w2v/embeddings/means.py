"""The loop that averages each text's rows."""

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.host.jit import compiled
from spacy_w2v.vectors.matrix import Matrix


@compiled(nogil=True, error_model="numpy", _nrt=False)  # counting references costs more than a row
def average_rows(
    rows: NDArray[np.int32], table: Matrix, further: Matrix, weights: Matrix, means: Matrix
) -> None:
    """Write the mean of each text's rows, each times its weight if it has one.

    A text ends at -1 or with the array, and lower numbers are skipped. Rows past the `table` are
    among the `further` ones.
    """
    place = 0
    for text in range(len(means)):
        mean, count = means[text], 0  # iterating over `means` would hide that a row is contiguous
        for column in range(len(mean)):
            mean[column] = 0
        while place < len(rows) and rows[place] != -1:
            row = rows[place]
            place += 1
            if row >= 0:
                vector = table[row] if row < len(table) else further[row - len(table)]
                weight = weights[row] if row < len(weights) else np.float32(1)
                for column in range(len(mean)):
                    mean[column] += weight * vector[column]
                count += 1
        place += 1
        share = np.float32(1) / np.float32(max(count, 1))
        for column in range(len(mean)):
            mean[column] *= share
