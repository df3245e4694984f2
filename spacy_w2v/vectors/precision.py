"""Tables stored in 16 or 8 bits for each value. Wheels carry a copy of this file.

Such a table is a NumPy array of records, one for each row: a float32 `scale`, and the `values` that
it multiplies. So rows of any length keep their directions equally well.
"""

from pathlib import Path
from typing import Any

import numpy as np

PACKED = "packed.npy"
LARGEST_INT8 = 127  # the range is symmetric


def row_type(precision: str, dim: int) -> np.dtype[Any]:
    return np.dtype([("scale", "<f4"), ("values", np.dtype(precision).newbyteorder("<"), (dim,))])


def packed(matrix: Any, precision: str) -> Any:
    """In float16 the scale is a power of two, which rounds nothing."""
    rows = np.zeros(len(matrix), row_type(precision, matrix.shape[1]))
    largest = np.abs(matrix).max(1)
    if precision == "int8":
        rows["scale"] = largest / LARGEST_INT8
    else:
        rows["scale"] = np.ldexp(np.float32(1), np.frexp(largest)[1] - 1)
    scaled = matrix / np.where(rows["scale"] > 0, rows["scale"], np.float32(1))[:, None]
    rows["values"] = (
        scaled.round().clip(-LARGEST_INT8, LARGEST_INT8) if precision == "int8" else scaled
    )
    return rows


def unpacked(table: Any) -> Any:
    """The float32 matrix of a table at any precision."""
    if not table.dtype.names:
        return table
    table = np.asarray(table)
    return np.multiply(table["values"], table["scale"][:, None], dtype=np.float32)


def unpack_into(vocab: Any, folder: Path) -> None:
    """Give a spaCy vocab the packed table that lies in its folder in place of `vectors`."""
    from thinc.api import get_current_ops

    vocab.vectors.data = get_current_ops().asarray(unpacked(np.load(folder / PACKED)))
