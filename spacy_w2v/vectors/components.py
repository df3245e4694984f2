"""Centring, and removing the directions that all vectors share (Mu and Viswanath, 2018)."""

import numpy as np

from spacy_w2v.errors import InputError
from spacy_w2v.vectors.queries import check_count
from spacy_w2v.vectors.record import Matrix

ROWS_AT_ONCE = 16_384


def centered(matrix: Matrix, components: int) -> Matrix:
    """A copy with a mean of zero and nothing along its first principal components."""
    result = np.asarray(matrix) - matrix.mean(0, np.float64).astype(np.float32)
    remove_components(result, components)
    return result


def remove_components(matrix: Matrix, count: int) -> None:
    """Project out the first right singular vectors, in place."""
    check_count("components", count, least=0)
    if not count:
        return
    if count >= min(matrix.shape):
        raise InputError(
            f"Removing {count} components from {len(matrix):,} vectors of {matrix.shape[1]} "
            "dimensions would leave nothing. Remove fewer."
        )
    parts = [matrix[first : first + ROWS_AT_ONCE] for first in range(0, len(matrix), ROWS_AT_ONCE)]
    gram = sum((part.T @ part).astype(np.float64) for part in parts)
    top = np.linalg.eigh(gram)[1][:, -count:].astype(np.float32)
    for part in parts:
        part -= (part @ top) @ top.T
