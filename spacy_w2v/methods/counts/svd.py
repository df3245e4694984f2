"""The one truncated SVD of the count models, from the eigenvectors of A Aᵀ on A's shorter side.

Large matrices take block Lanczos, with full reorthogonalisation. ARPACK gives the same values, but
it reads the whole matrix for each single vector, which takes most of its time.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise

import numpy as np
from scipy.sparse import csc_array, csr_array
from threadpoolctl import threadpool_limits

from spacy_w2v.backends.job import Job
from spacy_w2v.errors import InputError, warn
from spacy_w2v.vectors.matrix import Matrix

DENSE_UP_TO = 1000  # rows on the shorter side, besides four for each dimension
SMALLEST = 1e-4  # of the largest singular value; float32 cannot tell less from zero
TOLERANCE = 1e-2  # on each eigenvector's relative residual; a value's error is about its square
BLOCK = 16  # vectors; a block is a multiple of this, and so of the kernel's `PANEL`
PARTS = 8  # of the rows, for any number of threads, so that the sums have one order
Product = Callable[[Matrix], Matrix]


def _too_wide(dim: int, rank: int, shape: tuple[int, int], how: str) -> InputError:
    remedy = f"Lower --dim to {rank:,}, or give more" if rank else "Give more"
    return InputError(
        f"dim is {dim}, but the {shape[0]:,} x {shape[1]:,} matrix has rank {how}{rank:,}. "
        f"{remedy} texts, one on each line."
    )


def check_width(dim: int, shape: tuple[int, int]) -> None:
    if dim > min(shape):
        raise _too_wide(dim, min(shape), shape, "at most ")


def factors(job: Job, matrix: csr_array | csc_array) -> tuple[Matrix, Matrix, Matrix]:
    job.progress.stage("factorising")
    return truncated_svd(matrix, job.settings["dim"], job.settings["workers"])


def truncated_svd(
    matrix: csr_array | csc_array, dim: int, workers: int
) -> tuple[Matrix, Matrix, Matrix]:
    """U, the `dim` largest singular values in falling order, and V."""
    check_width(dim, matrix.shape)
    if not matrix.nnz:
        raise _too_wide(dim, 0, matrix.shape, "")
    is_wide, size = matrix.shape[0] < matrix.shape[1], min(matrix.shape)
    tall = (matrix.T if is_wide else matrix).tocsr()
    cuts = tall.indptr.searchsorted(np.linspace(0, tall.nnz, PARTS + 1)[1:-1]).tolist()
    parts = [slice(*span) for span in pairwise([0, *cuts, tall.shape[0]])]
    is_empty = np.ones(size, bool)
    is_empty[tall.indices] = False
    with ThreadPoolExecutor(workers) as pool, threadpool_limits(1):  # idle BLAS threads spin
        if size <= DENSE_UP_TO + 4 * dim:
            whole = sum((tall[part].T @ tall[part].astype(np.float64)).toarray() for part in parts)
            short = np.ascontiguousarray(np.linalg.eigh(whole)[1][:, -dim:], np.float32)
        else:
            from spacy_w2v.backends.numba.gram import gram

            short = _lanczos(partial(gram, tall, parts, pool), size, dim)
        short[is_empty] = 0  # or rounding would give them a direction
        long = np.concatenate([*pool.map(lambda part: tall[part] @ short, parts)])
    values = np.sqrt(np.einsum("ij,ij->j", long, long, dtype=np.float64)).astype(np.float32)
    rank, order = int((values > SMALLEST * values.max()).sum()), np.argsort(-values)
    if rank < dim:
        raise _too_wide(dim, rank, matrix.shape, "")
    signs = np.sign(short[np.abs(short).argmax(0), np.arange(dim)])  # either sign would do
    short *= signs
    long *= signs / values
    short, long = short.take(order, 1), long.take(order, 1)
    return (short, values[order], long) if is_wide else (long, values[order], short)


def _lanczos(gram: Product, size: int, dim: int) -> Matrix:
    """The `dim` top eigenvectors of a symmetric matrix that `gram` multiplies by."""
    draw, width = np.random.default_rng(0), BLOCK * max(1, round(dim / 8 / BLOCK))
    most = min(size, DENSE_UP_TO + 16 * dim) // width * width
    basis, projected = np.empty((most, size), np.float32), np.zeros((most, most))
    noise = draw.standard_normal((size, width), np.float32)
    block, next_check = _orthonormal(noise), 2 * dim
    for last in range(width, most + 1, width):
        new, known = slice(last - width, last), basis[:last]
        basis[new] = block.T
        image = gram(block)
        recent = slice(max(0, last - 2 * width), last)  # the rest are orthogonal to the image
        projected[recent, new] = overlaps = basis[recent] @ image
        image -= basis[recent].T @ overlaps
        if last >= next_check or last == most:
            values, vectors = np.linalg.eigh(projected[:last, :last], "U")
            values, vectors = values[-dim:], vectors[:, -dim:].astype(np.float32)
            residuals = np.abs((image.T @ image @ vectors[new] * vectors[new]).sum(0)) ** 0.5
            if (residuals <= TOLERANCE * np.maximum(values, SMALLEST * values[-1])).all():
                return np.matmul(known.T, vectors)
            next_check = last + last // 12
        # Noise at the level of rounding keeps the block whole once the matrix's range is used up.
        image += np.roll(noise, last, 0) * (1e-6 * projected[0, 0] / size**0.5).astype(np.float32)
        block = _orthonormal(image)
        block = _orthonormal(block - known.T @ (known @ block))
    warn(f"The SVD stopped at {most:,} directions before it settled, so it is approximate.")
    return np.matmul(known.T, vectors)


def _orthonormal(columns: Matrix) -> Matrix:
    """By Cholesky, in float64 since it squares the columns' condition number."""
    wide = columns.astype(np.float64)
    products = wide.T @ wide
    products[np.diag_indices(len(products))] *= 1 + 1e-13
    return (wide @ np.linalg.inv(np.linalg.cholesky(products)).T).astype(np.float32)
