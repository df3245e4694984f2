"""Trying the compiled Triton kernels against the reference before they are trusted.

What Triton builds depends on its release, the GPU and the width, and tests cannot cover all.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from spacy_w2v.backends.batch import Bags, Batch, Rule
from spacy_w2v.backends.torch.glove import TorchGlove
from spacy_w2v.backends.torch.word2vec import TorchKernel
from spacy_w2v.backends.triton.glove import TritonGlove
from spacy_w2v.backends.triton.word2vec import TritonKernel
from spacy_w2v.errors import BackendError

ROWS, TILES, LONGEST_BAG = 256, 4, 40
TOLERANCE = 0.02  # of the largest change; float16 operands account for about 0.001


def check_triton(batch: Batch, rule: Rule, dim: int, device: str, subwords: bool) -> None:
    """Take one step on a few of the batch's tiles with both kernels, on small random tables."""
    batch = batch.tiles(0, TILES)
    batch = replace(batch, words=batch.words % ROWS, negatives=batch.negatives % ROWS)
    if batch.paths is not None:
        batch = replace(batch, paths=batch.paths[:ROWS].fmod(2 * ROWS))
    tables, bags = _tables(dim), None
    if subwords:
        bounds = np.cumsum([0, *(1 + np.arange(ROWS) % LONGEST_BAG)])
        bags = Bags(bounds, np.random.default_rng(0).integers(0, ROWS, bounds[-1], np.int32))

    def change(kind: Any) -> np.ndarray:
        kernel = kind(tables[0], rule, device, len(batch.words), bags)
        kernel.outputs.copy_(torch.from_numpy(tables[1]))
        kernel.update(batch, 1, 1)
        return np.stack(kernel.tables()) - tables

    _compare(change, TorchKernel, TritonKernel, device)


def check_triton_glove(batch: Any, dim: int, device: str) -> None:
    """The same for some of a batch of `Counts`."""
    batch = batch._make(array[:ROWS] for array in batch)
    batch, tables = (
        batch._replace(rows=batch.rows % ROWS, columns=batch.columns % ROWS),
        _tables(dim),
    )

    def change(kind: Any) -> np.ndarray:
        kernel = kind(tables, device, ROWS)
        kernel.update(batch, 0.1, 0.1)
        return np.stack(kernel.tables()) - tables

    _compare(change, TorchGlove, TritonGlove, device)


def _tables(dim: int) -> np.ndarray:
    return np.random.default_rng(0).normal(0, dim**-0.25, (2, ROWS, dim)).astype(np.float32)


def _compare(change: Callable[[Any], np.ndarray], reference: Any, tried: Any, device: str) -> None:
    expected = change(reference)
    try:
        found = change(tried)
    except torch.OutOfMemoryError:
        raise
    except Exception as error:  # from Triton, the C compiler that it calls, or the driver
        reason = str(error).strip().partition("\n")[0][:200]
        raise BackendError(f"Triton cannot run on {device} ({reason}).") from error
    if not np.abs(found - expected).max() <= TOLERANCE * np.abs(expected).max():
        raise BackendError(f"Triton's results on {device} differ from the reference's.")
