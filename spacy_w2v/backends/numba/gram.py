"""AᵀA times a block of vectors, for a sparse A. SciPy would take two passes, at a third of the
speed, since it does not know the block's width."""

from concurrent.futures import Executor
from typing import Any

import numpy as np

from spacy_w2v.backends.batch import Array
from spacy_w2v.backends.numba.blocks import aligned
from spacy_w2v.backends.numba.simd import GROUP, load, store, zero_groups
from spacy_w2v.host.jit import compiled

PANEL = 2 * GROUP  # columns, which fill a cache line


@compiled(nogil=True, _nrt=False)
def add_gram(starts: Array, columns: Array, values: Array, vectors: Array, sums: Array) -> None:
    """Add what the rows between `starts` give. `vectors` and `sums` are `PANEL` wide."""
    for row in range(len(starts) - 1):
        cells = range(np.uint64(starts[row]), np.uint64(starts[row + 1]))
        image = zero_groups(2)
        for cell in cells:
            image = image + load(vectors, columns[cell], 0, image) * values[cell]
        for cell in cells:
            store(
                sums, columns[cell], 0, load(sums, columns[cell], 0, image) + image * values[cell]
            )


def gram(matrix: Any, parts: list[slice], pool: Executor, vectors: Array) -> Array:
    """For a CSR `matrix`, whose `parts` are summed in order, and whole panels of `vectors`."""
    images, panel = [], aligned(len(vectors), PANEL)

    def image(part: slice) -> Array:
        starts, sums = matrix.indptr[part.start : part.stop + 1], aligned(*panel.shape)
        add_gram(starts, matrix.indices, matrix.data, panel, sums)
        return sums

    for columns in np.hsplit(vectors, vectors.shape[1] // PANEL):
        panel[:] = columns
        images.append(sum(pool.map(image, parts)))
    return np.hstack(images)
