"""Keeping a GPU fed: a file's runs on the card or on their way to it, and batches drawn ahead."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from spacy_w2v.host.machine import free_memory

RESIDENT_SHARE = 1 / 3  # of the card's free memory
BYTES_AT_ONCE = 1 << 26
AHEAD = 3  # batches, each with a thread; one thread copies about a billion tokens a second


class DeviceRuns:
    """The rows of a memory map of int32, as tensors. They stay on the card if it has ample room."""

    def __init__(self, runs: NDArray[np.int32], device: str) -> None:
        self.runs, self.device, self.resident = runs, device, None
        if runs.nbytes < RESIDENT_SHARE * free_memory(device):
            resident = torch.empty(runs.shape, dtype=torch.int32, device=device)
            size = BYTES_AT_ONCE // runs[0].nbytes
            for first in range(0, len(runs), size):
                resident[first : first + size] = self[np.arange(len(runs))[first : first + size]]
            self.resident = resident

    def __len__(self) -> int:
        return len(self.runs)

    def __getitem__(self, numbers: NDArray[np.int64]) -> torch.Tensor:
        if self.resident is not None:
            return self.resident.index_select(0, torch.tensor(numbers, device=self.device))
        shape, pinned = (len(numbers), *self.runs.shape[1:]), self.device.startswith("cuda")
        some = torch.empty(shape, dtype=torch.int32, pin_memory=pinned)
        self.runs.take(numbers, 0, some.numpy(), "clip")  # "raise" would copy twice
        return some.to(self.device, non_blocking=True)


class ReadAhead:
    """A sampler whose next batches are drawn on another stream while the present one trains.

    This process takes every `stride`th chunk. A batch must not be dropped before its work is done.
    """

    def __init__(self, sampler: Any, device: str, epochs: int, stride: int = 1) -> None:
        self.sampler, self.chunks, self.epochs, self.stride = (
            sampler,
            sampler.chunks,
            epochs,
            stride,
        )
        self.pool = ThreadPoolExecutor(AHEAD)
        self.coming: dict[tuple[int, int], Future[Any]] = {}
        self.stream = torch.cuda.Stream(device, priority=-1)
        torch.cuda.synchronize(device)  # the sampler's tables were sent on the usual stream

    def batch(self, epoch: int, chunk: int) -> Any:
        self.sampler.chunks, wanted = self.chunks, [(epoch, chunk)]
        for _ in range(AHEAD):
            chunk += self.stride
            if chunk >= self.chunks:
                epoch, chunk = epoch + 1, chunk % self.stride
            wanted += [(epoch, chunk)] * (epoch < self.epochs)
        self.coming = {
            place: self.coming.get(place) or self.pool.submit(self._drawn, *place)
            for place in wanted
        }
        return self.coming.pop(wanted[0]).result()

    def _drawn(self, epoch: int, chunk: int) -> Any:
        with torch.cuda.stream(self.stream):
            batch = self.sampler.batch(epoch, chunk)
            self.stream.synchronize()
        return batch
