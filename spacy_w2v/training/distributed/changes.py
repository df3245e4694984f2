"""One rank's changes to one table, on their way to being added to all the others'."""

from typing import Any

import torch
from torch import Tensor

from spacy_w2v.training.distributed.blend import Blend

FLOATS_AT_ONCE = {"cpu": 1 << 18, "cuda": 1 << 26}  # on a CPU, what stays in the cache
SCALED_AS = {"cpu": torch.float32, "cuda": torch.float16}  # whichever is quicker there
DENSE = 0.5  # where more of the rows were touched, picking them out costs more than it saves


class Changes:
    """`agreed` is the same on all ranks, and `table` equals it at the start of each round."""

    def __init__(self, table: Tensor, side: int) -> None:
        self.table, self.side = table, side
        self.agreed = table.clone(memory_format=torch.contiguous_format)
        self.size = max(1, FLOATS_AT_ONCE[table.device.type] // table.shape[1])

    def packed(self, own: Tensor, ranks: Tensor, blend: Blend) -> tuple[Tensor | None, Tensor]:
        """The rows that so many `ranks` touched, or None for all, and this rank's scaled changes to
        them as float16. Its `own` rows are put back as agreed."""
        rows, mine = ranks.nonzero()[:, 0], own.nonzero()[:, 0]
        is_dense = len(rows) > DENSE * len(ranks)
        places = mine if is_dense else torch.searchsorted(rows, mine)
        shape = len(ranks if is_dense else rows), self.table.shape[1]
        sent = self.table.new_zeros(shape, dtype=torch.float16)
        for some, where in zip(mine.split(self.size), places.split(self.size), strict=True):
            new, old = self.table.index_select(0, some), self.agreed.index_select(0, some)
            change = torch.sub(
                new, old, out=torch.empty_like(new, dtype=SCALED_AS[new.device.type])
            )
            self.table.index_copy_(0, some, old)
            sent.index_copy_(0, where, blend.scaled(self.side, some, change, ranks[some]).half())
        return None if is_dense else rows, sent

    def add(self, rows: Any, sums: Tensor) -> None:
        """Take in what all ranks `packed`, summed."""
        if rows is None:
            self.table.copy_(self.agreed.add_(sums))
            return
        for some, part in zip(rows.split(self.size), sums.split(self.size), strict=True):
            new = self.agreed.index_select(0, some).add_(part)
            self.agreed.index_copy_(0, some, new)
            self.table.index_copy_(0, some, new)
