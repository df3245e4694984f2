"""Training in several processes under torchrun.

In each round every rank trains its own chunks from the same weights. The ranks then scale their
changes as `blend` says, and add them up. Once a run is under way, that sum travels while the next
round trains.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from itertools import count
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from spacy_w2v.backends.batch import Array, Batch
from spacy_w2v.backends.torch.word2vec import members_of
from spacy_w2v.backends.word2vec import Word2Vec
from spacy_w2v.errors import InputError, LostRankError
from spacy_w2v.training.distributed.blend import Blend
from spacy_w2v.training.distributed.changes import Changes
from spacy_w2v.training.distributed.team import Team

TRANSPORTS = {"cpu": "gloo", "cuda": "nccl"}
PATIENCE = timedelta(minutes=10)  # with a rank that neither answers nor closes its connection
_groups = count()


class Ranks(Team):
    """This process's part in a job. Every rank must make the same calls."""

    def __init__(self, device: str) -> None:
        self.rank, self.size, self.device = dist.get_rank(), dist.get_world_size(), device
        self.travelling: list[tuple[Tensor | None, Tensor, Any]] = []  # rows, sums and their work

    def gathered(self, value: Any) -> list[Any]:
        values = [None] * self.size
        with _talking():
            dist.all_gather_object(values, value)
        return values

    def begin(self, state: list[Array], model: Word2Vec) -> None:
        rows, kept = len(state[0]), model.job.kept
        self.blend = Blend(kept, model.noise, model.rule, model.bags, rows, self.device)
        self.sides = [Changes(torch.as_tensor(table), side) for side, table in enumerate(state)]
        self.words = torch.zeros(len(kept), dtype=torch.bool, device=self.device)
        self.negatives = torch.zeros_like(self.words)
        for side in self.sides:
            with _talking():
                dist.broadcast(side.agreed, 0)
        self.undo()

    def note(self, batch: Batch) -> None:
        for marks, rows in ((self.words, batch.words), (self.negatives, batch.negatives)):
            marks.index_fill_(0, torch.as_tensor(rows).flatten().long(), True)

    def exchange(self, totals: list[float], rate: float, share: float, late: bool) -> list[float]:
        moments = self.blend.moments(*(side.table for side in self.sides)) / self.size
        sums, own = torch.tensor(totals, dtype=torch.float64, device=self.device), self._touched()
        ranks = [marks.half() for marks in own]
        for tensor in (sums, moments, *ranks):
            _add_up(tensor)
        self.blend.survey(moments, rate, share, late)
        packed = [
            side.packed(marks, counts.float(), self.blend)
            for side, marks, counts in zip(self.sides, own, ranks, strict=True)
        ]
        summed = sums.tolist()
        self.settle()
        with _talking():
            self.travelling = [(*one, dist.all_reduce(one[1], async_op=True)) for one in packed]
        if not late:
            self.settle()
        return summed

    def _touched(self) -> list[Tensor]:
        """Which input and output rows this rank's batches have had since the last time."""
        inputs, outputs = self.words.clone(), self.words | self.negatives
        if self.blend.bags:
            buckets = members_of(self.blend.bags, inputs.nonzero()[:, 0])[0]
            inputs = inputs.new_zeros(len(self.sides[0].table)).index_fill_(0, buckets, True)
        self.words.zero_()
        self.negatives.zero_()
        return [inputs, outputs]

    def settle(self) -> None:
        with _talking():
            for *_, work in self.travelling:
                work.wait()
        for side, (rows, sums, _) in zip(self.sides, self.travelling, strict=False):
            side.add(rows, sums)
        self.travelling = []

    def scale(self, tables: list[Array], factors: Array) -> None:
        super().scale([*tables, *(side.agreed for side in self.sides)], factors)

    def undo(self) -> None:
        self.travelling = []
        for side in self.sides:
            side.table.copy_(side.agreed)


def _add_up(tensor: Tensor) -> None:
    with _talking():
        dist.all_reduce(tensor)


@contextmanager
def _talking() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise
    except RuntimeError as error:  # gloo raises nothing narrower
        reason = str(error).strip().partition("\n")[0].rpartition("] ")[2][:100]
        raise LostRankError(
            f"Rank {os.environ['RANK']} lost touch with another rank, which has stopped or died "
            f"({reason}). Mend any error that it gave, and run the job again with --resume."
        ) from None


@contextmanager
def joined(device: str, workers: int) -> Iterator[Ranks]:
    """Join the job, unless the caller has."""
    kind, threads, own = (
        torch.device(device).type,
        torch.get_num_threads(),
        not dist.is_initialized(),
    )
    if kind not in TRANSPORTS:
        raise InputError(f"Several ranks need CPUs or CUDA GPUs, not {device}. Use --device cpu.")
    if kind == "cuda":
        torch.cuda.set_device(device)
    if own:
        with _talking():
            store, rank, size = next(dist.rendezvous("env://", timeout=PATIENCE))
            # torchrun's store outlives a group, and still holds its ranks' old addresses.
            name = f"spacy_w2v {os.getenv('TORCHELASTIC_RESTART_COUNT')} {next(_groups)}"
            where: Any = {"store": dist.PrefixStore(name, store), "rank": rank, "world_size": size}
            dist.init_process_group(TRANSPORTS[kind], timeout=PATIENCE, **where)
    torch.set_num_threads(workers)
    try:
        yield Ranks(device)
    except BaseException:
        # NCCL's orderly end would wait for ranks that are waiting for this one.
        if own and kind == "cuda" and (group := dist.group.WORLD):
            group.abort()
        raise
    finally:
        torch.set_num_threads(threads)
        if own:
            dist.destroy_process_group()
