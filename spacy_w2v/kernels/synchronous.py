"""What the torch and Triton back ends share: many tiles a step, from the same weights.

A step sums each row's gradients over its tiles, clips the sum, and only then changes the
tables. Without the clip, frequent rows diverge. Both back ends take the same steps, so torch
on a CPU predicts the quality that a GPU gives.
"""

from abc import ABC, abstractmethod

import torch

from spacy_w2v.kernels.batch import Batch, Rule, Table, Tiling

SIDE = 64  # a tile with its windows' overhang, and its negatives, each fill one block of this
CLIP = 10.0  # the largest norm of a row's gradient in one step


def tiling_for(rule: Rule) -> Tiling:
    """Tiles leave room in a block for the overhang, unless that would halve them."""
    tile = SIDE - 2 * rule.window if 4 * rule.window <= SIDE else SIDE
    return Tiling(tile, SIDE, SIDE)


class SynchronousKernel(ABC):
    """`step` is the number of positions that see the same weights."""

    def __init__(self, inputs: Table, rule: Rule, device: str, step: int) -> None:
        self.rule, self.tiling, self.clip, self.positions = rule, tiling_for(rule), CLIP, step
        self.inputs = torch.from_numpy(inputs).to(device, copy=True)
        self.outputs = torch.zeros_like(self.inputs)

    @abstractmethod
    def step(self, batch: Batch, rate: float, totals: torch.Tensor) -> None:
        """Take one step, and add each tile's loss and positive weight to `totals` (tiles, 2)."""

    def update(self, batch: Batch, first_rate: float, last_rate: float) -> tuple[float, float]:
        tiles, per_step = len(batch.starts), max(1, self.positions // self.tiling.tile)
        totals = self.inputs.new_zeros(tiles, 2)
        for first in range(0, tiles, per_step):
            rate = first_rate + (last_rate - first_rate) * first / tiles
            self.step(batch.tiles(first, per_step), rate, totals[first:])
        loss, pairings = totals.sum(0).tolist()
        return loss, pairings

    def tables(self) -> tuple[Table, Table]:
        return self.inputs.cpu().numpy(), self.outputs.cpu().numpy()
