"""Work that a GPU has been given, so that the host can give it more before it waits."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable
from typing import Any

import torch

from spacy_w2v.backends.engine import Draw, Totals
from spacy_w2v.host.threads import in_order


class Queued:
    """A batch's totals on their way to the host. The batch is held until its work is done."""

    def __init__(self, totals: torch.Tensor, batch: Any) -> None:
        self.totals, self.batch = totals.to("cpu", non_blocking=totals.is_cuda), batch
        self.done = (
            torch.cuda.current_stream(totals.device).record_event() if totals.is_cuda else None
        )

    def result(self) -> Totals:
        if self.done:
            self.done.synchronize()
        loss, pairings = self.totals.tolist()
        return loss, pairings


class QueuingKernel(ABC):
    weights: torch.Tensor

    @abstractmethod
    def queue(self, batch: Any, first_rate: float, last_rate: float) -> Queued:
        """Begin what `update` does, without waiting for the device."""

    def update(self, batch: Any, first_rate: float, last_rate: float) -> Totals:
        return self.queue(batch, first_rate, last_rate).result()

    def updates(self, draws: Iterable[Draw]) -> Generator[Totals]:
        """A GPU is given the next batch before the host waits for the last."""
        yield from in_order((self.queue(*draw()) for draw in draws), int(self.weights.is_cuda))
