"""Trying the compiled Triton kernels against the reference before they are trusted.

What Triton builds depends on its release, the GPU and the width, and tests cannot cover all.
"""

from dataclasses import replace

import numpy as np
import torch

from spacy_w2v.errors import TritonError
from spacy_w2v.kernels.batch import Batch, Rule
from spacy_w2v.kernels.gpu import TritonKernel
from spacy_w2v.kernels.reference import TorchKernel

ROWS, TILES = 256, 4
TOLERANCE = 0.02  # of the largest change; float16 operands account for about 0.001


def check_triton(batch: Batch, rule: Rule, dim: int, device: str) -> None:
    """Take one step on a few of the batch's tiles with both kernels, on small random tables."""
    batch = batch.tiles(0, TILES)
    batch = replace(batch, words=batch.words % ROWS, negatives=batch.negatives % ROWS)
    tables = np.random.default_rng(0).normal(0, dim**-0.25, (2, ROWS, dim)).astype(np.float32)

    def change(kernel: TorchKernel | TritonKernel) -> np.ndarray:
        kernel.outputs.copy_(torch.from_numpy(tables[1]))
        kernel.update(batch, 1, 1)
        return np.stack(kernel.tables()) - tables

    expected = change(TorchKernel(tables[0], rule, device, len(batch.words)))
    try:
        found = change(TritonKernel(tables[0], rule, device, len(batch.words)))
    except torch.OutOfMemoryError:
        raise
    except Exception as error:  # from Triton, the C compiler that it calls, or the driver
        reason = str(error).strip().partition("\n")[0][:200]
        raise TritonError(f"Triton cannot run on {device} ({reason}).") from error
    if not np.abs(found - expected).max() <= TOLERANCE * np.abs(expected).max():
        raise TritonError(f"Triton's results on {device} differ from the reference's.")
