"""Training in several processes under torchrun.

In each round every rank trains its own chunks from the same weights. The ranks then add up their
changes to each row that any of them changed, and scale the sum as `blend` says.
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

from spacy_w2v.backends.batch import Array
from spacy_w2v.backends.word2vec import Word2Vec
from spacy_w2v.errors import InputError, LostRankError
from spacy_w2v.training.distributed.blend import Blend
from spacy_w2v.training.distributed.team import Team

TRANSPORTS = {"cpu": "gloo", "cuda": "nccl"}
FLOATS_AT_ONCE = {"cpu": 1 << 18, "cuda": 1 << 26}
PATIENCE = timedelta(minutes=10)  # with a rank that neither answers nor closes its connection
_groups = count()


class Ranks(Team):
    """This process's part in a job. Every rank must make the same calls."""

    def __init__(self, device: str) -> None:
        self.rank, self.size, self.device = dist.get_rank(), dist.get_world_size(), device
        self.tables: list[Tensor] = []
        self.agreed: list[Tensor] = []  # the tables as they stood after the last round

    def gathered(self, value: Any) -> list[Any]:
        values = [None] * self.size
        with _talking():
            dist.all_gather_object(values, value)
        return values

    def begin(self, state: list[Array], model: Word2Vec) -> None:
        rows, kept = len(state[0]), model.job.kept
        self.blend = Blend(kept, model.noise, model.rule, model.bags, rows, self.device)
        self.tables = [torch.as_tensor(table) for table in state]
        self.agreed = [t.clone(memory_format=torch.contiguous_format) for t in self.tables]
        self.changes = torch.empty_like(max(self.agreed, key=len), dtype=torch.float16)
        for agreed in self.agreed:
            with _talking():
                dist.broadcast(agreed, 0)
        self.undo()

    def undo(self) -> None:
        for table, agreed in zip(self.tables, self.agreed, strict=True):
            table.copy_(agreed)

    def exchange(self, totals: list[float], rate: float, share: float) -> list[float]:
        moments = self.blend.moments(*self.tables) / self.size
        sums = torch.tensor(totals, dtype=torch.float64, device=self.device)
        _add_up(sums)
        _add_up(moments)
        self.blend.survey(moments, rate, share)
        for side in range(2):
            self._merge(side)
        return sums.tolist()

    def _merge(self, side: int) -> None:
        """Changes travel as float16. Work is done in parts that stay in the cache."""
        table, agreed = self.tables[side], self.agreed[side]
        size = FLOATS_AT_ONCE[table.device.type] // table.shape[1]
        changes, ranks = self.changes[: len(table)], table.new_empty(len(table))
        parts = (whole.split(size) for whole in (table, agreed, changes, ranks))
        for new, old, change, rank in zip(*parts, strict=True):
            difference = new - old
            change.copy_(difference)
            rank.copy_(torch.linalg.vector_norm(difference, dim=1) != 0)
        _add_up(ranks)
        rows = ranks.nonzero()[:, 0]
        sent = changes[: len(rows)]
        for some, part in zip(rows.split(size), sent.split(size), strict=True):
            part.copy_(changes.index_select(0, some))  # rows only move up
        _add_up(sent)
        for some, part in zip(rows.split(size), sent.split(size), strict=True):
            new = self.blend.scaled(side, some, part.float(), ranks[some])
            new += agreed.index_select(0, some)
            agreed.index_copy_(0, some, new)
            table.index_copy_(0, some, new)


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
        if own and kind == "cuda":  # NCCL's orderly end would wait for ranks that wait for this one
            dist.group.WORLD.abort()
        raise
    finally:
        torch.set_num_threads(threads)
        if own:
            dist.destroy_process_group()
