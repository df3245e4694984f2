"""A float32 matrix with a vector in each row, which may be mapped from the disk."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
ROWS_AT_ONCE = 16_384
USUAL_LENGTH = 3.0  # of skip-gram's vectors, which the default rates suit


def parts(rows: int, size: int = ROWS_AT_ONCE) -> Iterator[slice]:
    """Slices that cover so many rows, for work that should not copy them all."""
    return (slice(first, first + size) for first in range(0, rows, size))


def lengths(matrix: Matrix) -> Matrix:
    """Each row's length, with 1 for a row of zeros."""
    norms = np.sqrt(np.vecdot(np.asarray(matrix), np.asarray(matrix)))
    return np.where(norms == 0, np.float32(1), norms)


def not_finite(matrix: Matrix) -> Iterator[int]:
    """The rows that hold NaN or infinity."""
    for part in parts(len(matrix)):
        finite = np.isfinite(matrix[part])
        yield from () if finite.all() else (part.start + np.flatnonzero(~finite.all(1))).tolist()


def read_only(matrix: Matrix) -> Matrix:
    """An edit in place would be missed by the cached norms, and by `save` for a sum."""
    view = matrix.view()
    view.flags.writeable = False
    return view
