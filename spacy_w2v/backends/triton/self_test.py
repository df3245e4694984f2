"""Trying the compiled Triton kernels against the reference before they are trusted.

What Triton builds depends on its release, the GPU and the width, and tests cannot cover all. So
both kernels take a few steps on small random tables, with the very programs that will train.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch

from spacy_w2v.backends.batch import Bags, Batch
from spacy_w2v.backends.glove import Counts
from spacy_w2v.backends.torch.glove import TorchGlove
from spacy_w2v.backends.torch.word2vec import TorchKernel
from spacy_w2v.backends.triton.glove import TritonGlove
from spacy_w2v.backends.triton.word2vec import TritonKernel, Variant
from spacy_w2v.errors import BackendError

ROWS, TILES, LONGEST_BAG, RATE, OFFSET_PACE = 256, 4, 40, 0.02, 4.0
TOLERANCE = 0.02  # of the largest change; float16 operands account for about 0.001
Outcome = tuple[np.ndarray, tuple[float, float]]  # the tables' change, and an update's totals


def sound_variant(variants: list[Variant], kernel: TritonKernel, batch: Batch) -> Variant:
    """The first that agrees with the reference."""
    device, rule, bags = str(kernel.weights.device), kernel.rule, None
    batch, tables = batch.tiles(0, TILES), _tables(kernel.weights.shape[1])
    batch = replace(batch, words=batch.words % ROWS, negatives=batch.negatives % ROWS)
    if batch.paths is not None:
        batch = replace(batch, paths=batch.paths[:ROWS].fmod(2 * ROWS))
    if kernel.bags:
        bounds = np.cumsum([0, *(1 + np.arange(ROWS) % LONGEST_BAG)])
        bags = Bags(bounds, np.random.default_rng(0).integers(0, ROWS, bounds[-1], np.int32))

    def outcome(kind: Any) -> Outcome:
        small = kind(tables[0], rule, device, TILES // 2 * kernel.tiling.tile, bags)
        small.outputs.copy_(torch.from_numpy(tables[1]))
        small.every, small.paces[2 * ROWS :] = 1, OFFSET_PACE
        totals = small.update(batch, RATE, RATE)
        small.every = kernel.every  # so that steps without a loss are tried too
        small.update(batch, RATE, RATE)
        return np.stack(small.tables()) - tables, totals

    expected, errors = outcome(TorchKernel), []
    for variant in variants:
        try:
            _compare(partial(outcome, partial(TritonKernel, variant=variant)), expected, device)
            return variant
        except BackendError as error:
            errors.append(error)
    raise errors[0]


def check_glove(batch: Counts, dim: int, device: str) -> None:
    batch, tables = Counts(*(array[:ROWS] for array in batch)), _tables(dim) / 2
    batch = batch._replace(rows=batch.rows % ROWS, columns=batch.columns % ROWS)

    def outcome(kind: Any) -> Outcome:
        small = kind(tables, device, ROWS // 3)
        totals = small.update(batch, RATE, RATE)
        return np.stack(small.tables()) - tables, totals

    _compare(partial(outcome, TritonGlove), outcome(TorchGlove), device)


def _tables(dim: int) -> np.ndarray:
    return np.random.default_rng(0).normal(0, dim**-0.25, (2, ROWS, dim)).astype(np.float32)


def _compare(tried: Callable[[], Outcome], expected: Outcome, device: str) -> None:
    try:
        change, totals = tried()
    except torch.OutOfMemoryError:
        raise
    except Exception as error:  # from Triton, the C compiler that it calls, or the driver
        reason = str(error).strip().partition("\n")[0][:200]
        raise BackendError(f"Triton cannot run on {device} ({reason}).") from error
    is_close = np.abs(change - expected[0]).max() <= TOLERANCE * np.abs(expected[0]).max()
    if not (is_close and np.allclose(totals, expected[1], TOLERANCE)):
        raise BackendError(f"Triton's results on {device} differ from the reference's.")
