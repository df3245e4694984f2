"""Centring, and removing the directions that all vectors share (Mu and Viswanath, 2018)."""

from typing import Any

import numpy as np

from spacy_w2v.errors import InputError, check_count
from spacy_w2v.vectors.matrix import Matrix, parts

ROUNDING = 1e-6  # of the largest variance, in float32 products


def centered(matrix: Matrix, filled: Any, others: list[Matrix], components: int) -> list[Matrix]:
    """Copies of the matrix and the `others`, less the mean of its `filled` rows and with nothing
    along their first principal components. Its rows of zeros stay zeros."""
    mean = (matrix.sum(0, np.float64) / max(1, filled.sum())).astype(np.float32)
    results = [np.asarray(table) - mean for table in (matrix, *others)]
    results[0][~filled] = 0
    remove_components(results[0], components, *results[1:])
    return results


def remove_components(matrix: Matrix, count: int, *others: Matrix) -> None:
    """Project the matrix's first right singular vectors out of it and the `others`, in place."""
    check_count("components", count, least=0)
    if not count:
        return
    gram = np.zeros((matrix.shape[1],) * 2)
    for part in parts(len(matrix)):
        gram += matrix[part].T @ matrix[part]
    values, vectors = np.linalg.eigh(gram)
    if values[:-count].sum() <= ROUNDING * values[-1]:
        raise InputError(
            f"Removing {count} components from {matrix.any(1).sum():,} vectors of "
            f"{matrix.shape[1]} dimensions would leave nothing. Remove fewer."
        )
    top = vectors[:, -count:].astype(np.float32)
    for table in (matrix, *others):
        for part in parts(len(table)):
            table[part] -= (table[part] @ top) @ top.T
