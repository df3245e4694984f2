"""What the torch and Triton back ends share: many tiles a step, from the same weights.

Both take the same steps, so torch on a CPU predicts the quality that a GPU gives.
"""

from abc import abstractmethod

import torch

from spacy_w2v.backends.batch import BUCKET_ROOM, Array, Bags, Batch, Rule, Table, Tiling
from spacy_w2v.backends.torch.queued import Queued, QueuingKernel

SIDE = 64  # a tile with its windows' overhang, and its negatives, each fill one block of this
CLIP = 10.0  # the largest norm of a row's gradient in one step


def tiling_for(rule: Rule) -> Tiling:
    """Tiles leave room in a block for the overhang, unless that would halve them."""
    tile = SIDE - 2 * rule.window if 4 * rule.window <= SIDE else SIDE
    return Tiling(tile, SIDE, SIDE)


class SynchronousKernel(QueuingKernel):
    """`step` is the number of positions that see the same weights."""

    def __init__(
        self, inputs: Table, rule: Rule, device: str, step: int, bags: Bags | None = None
    ) -> None:
        self.rule, self.tiling, self.clip, self.positions = rule, tiling_for(rule), CLIP, step
        self.bags = bags and Bags(*(torch.from_numpy(array).to(device) for array in bags))
        self.sizes = len(inputs), len(bags.bounds) - 1 if bags else len(inputs), rule.offsets
        # The tables lie in one tensor, so that one launch can change them all.
        self.weights = torch.zeros(sum(self.sizes), inputs.shape[1], device=device)
        self.inputs, self.outputs, self.offsets = self.weights.split(self.sizes)
        self.offsets.fill_(1)
        self.inputs.copy_(torch.from_numpy(inputs))
        self.paces = self.weights.new_ones(len(self.weights))  # factors on the rows' rates
        self.paces[: len(inputs)] = BUCKET_ROOM if bags else 1

    @abstractmethod
    def step(self, batch: Batch, rate: float, totals: torch.Tensor) -> None:
        """Take one step, and add each tile's loss and positive weight to `totals` (tiles, 2)."""

    def queue(self, batch: Batch, first_rate: float, last_rate: float) -> Queued:
        tiles, per_step = len(batch.starts), max(1, self.positions // self.tiling.tile)
        totals = self.inputs.new_zeros(tiles, 2)
        for first in range(0, tiles, per_step):
            rate = first_rate + (last_rate - first_rate) * first / tiles
            self.step(batch.tiles(first, per_step), rate, totals[first:])
        return Queued(totals.sum(0), batch)

    def freeze(self, side: int, frozen: Array) -> None:
        """Keep these rows of the input (0) or output (1) table as they are."""
        self.paces.split(self.sizes)[side].copy_(torch.from_numpy(~frozen))

    def state(self) -> list[Array]:
        return [table for table in self.weights.split(self.sizes) if len(table)]

    def tables(self) -> tuple[Table, Table]:
        return self.inputs.cpu().numpy(), self.outputs.cpu().numpy()
