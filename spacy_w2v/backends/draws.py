"""Arrays and seeded random numbers on the device that trains.

The sampler is written once, in the operations that numpy and torch share. These two classes
hold the few that they spell differently.
"""

from typing import Any

import numpy as np

from spacy_w2v.backends.batch import Array


class NumpyDraws:
    """Draws for the numba kernel, which then needs no torch."""

    def __init__(self, key: tuple[int, ...]) -> None:
        self.xp: Any = np
        self.device = "cpu"
        self._generator = np.random.default_rng(key)

    def uniform(self, count: int) -> Array:
        return self._generator.random(count, dtype=np.float32)

    def integers(self, low: int, high: int, count: int) -> Array:
        return self._generator.integers(low, high, count, dtype=np.int32)

    def permutation(self, count: int) -> Array:
        return self._generator.permutation(count).astype(np.int32)

    def take(self, table: Array, indices: Array) -> Array:
        return table.take(indices)

    def repeat(self, values: Array, counts: Array) -> Array:
        return values.repeat(counts)


class TorchDraws:
    """Draws for the torch and Triton kernels."""

    def __init__(self, key: tuple[int, ...], device: str) -> None:
        import torch

        self.xp: Any = torch
        self.device = device
        seed = int(np.random.SeedSequence(key).generate_state(1, np.uint64)[0])
        self._source = {"generator": torch.Generator(device).manual_seed(seed), "device": device}

    def uniform(self, count: int) -> Array:
        return self.xp.rand(count, dtype=self.xp.float32, **self._source)

    def integers(self, low: int, high: int, count: int) -> Array:
        return self.xp.randint(low, high, (count,), dtype=self.xp.int32, **self._source)

    def permutation(self, count: int) -> Array:
        return self.xp.randperm(count, dtype=self.xp.int32, **self._source)

    def take(self, table: Array, indices: Array) -> Array:
        return table[indices]

    def repeat(self, values: Array, counts: Array) -> Array:
        return values.repeat_interleave(counts)


Draws = NumpyDraws | TorchDraws
