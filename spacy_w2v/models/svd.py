"""The one truncated SVD of the count models."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, svds
from threadpoolctl import threadpool_limits

from spacy_w2v.errors import InputError
from spacy_w2v.vectors.record import Matrix

DENSE_UP_TO = 1 << 22  # cells
SMALLEST = 1e-5  # of the largest singular value; float32 cannot tell less from zero
TOLERANCE = 1e-2


def _too_wide(dim: int, rank: int, shape: tuple[int, int], how: str) -> InputError:
    remedy = f"Lower --dim to {rank:,}, or give more" if rank else "Give more"
    return InputError(
        f"dim is {dim}, but the {shape[0]:,} x {shape[1]:,} matrix has rank {how}{rank:,}. "
        f"{remedy} texts, one on each line."
    )


def check_width(dim: int, shape: tuple[int, int]) -> None:
    if dim > min(shape):
        raise _too_wide(dim, min(shape), shape, "at most ")


def truncated_svd(
    matrix: csr_array, dim: int, seed: int, workers: int
) -> tuple[Matrix, Matrix, Matrix]:
    """U, the `dim` largest singular values in falling order, and V."""
    check_width(dim, matrix.shape)
    if not matrix.nnz:
        raise _too_wide(dim, 0, matrix.shape, "")
    if np.prod(matrix.shape) <= DENSE_UP_TO or 2 * dim >= min(matrix.shape):
        left, values, right = np.linalg.svd(matrix.toarray(), full_matrices=False)
    else:
        left, values, right = _lanczos(matrix, dim, seed, workers)
    order = np.argsort(-values)[:dim]
    rank = int((values > SMALLEST * values.max()).sum())
    if rank < dim:
        raise _too_wide(dim, rank, matrix.shape, "")
    return np.ascontiguousarray(left[:, order]), values[order], np.ascontiguousarray(right[order].T)


def _lanczos(matrix: csr_array, dim: int, seed: int, workers: int) -> Any:
    """ARPACK, with each product shared among threads by rows."""
    cuts = matrix.indptr.searchsorted(np.linspace(0, matrix.nnz, workers + 1)[1:-1]).tolist()
    spans = [slice(*span) for span in pairwise([0, *cuts, matrix.shape[0]])]
    parts = [matrix[span] for span in spans]
    with ThreadPoolExecutor(workers) as pool, threadpool_limits(1):

        def times(vectors: Matrix) -> Matrix:
            return np.concatenate([*pool.map(lambda part: part @ vectors, parts)])

        def transposed_times(vectors: Matrix) -> Any:
            return sum(pool.map(lambda part, span: part.T @ vectors[span], parts, spans))

        operator = LinearOperator(
            matrix.shape, times, transposed_times, times, matrix.dtype, transposed_times
        )
        start = np.random.default_rng(seed).standard_normal(min(matrix.shape), np.float32)
        return svds(operator, dim, tol=TOLERANCE, v0=start)
