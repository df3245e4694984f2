"""Skip-gram and CBOW on Triton: a program per tile sums gradients; a second pass applies them.

With subwords, each word in a step is first averaged from its rows, once, and its summed gradient
is handed back to them afterwards.
"""

from typing import NamedTuple

import torch

from spacy_w2v.backends.batch import BUCKET_ROOM, Bags, Batch, Rule, Table
from spacy_w2v.backends.torch.queued import Queued
from spacy_w2v.backends.torch.synchronous import SIDE, SynchronousKernel
from spacy_w2v.backends.triton.bags import mark_words, visit_bags
from spacy_w2v.backends.triton.launches import Launch, run
from spacy_w2v.backends.triton.rows import FLOATS, Touched
from spacy_w2v.backends.triton.tile import sum_gradients
from spacy_w2v.backends.triton.update import apply_sums

# Steps of more positions than this have their loss measured only once in so many.
SMALL_STEP, MEASURED = 16_384, 16
ALIGNMENT = 8  # columns, so that float16 rows can be read 16 bytes at a time


class Variant(NamedTuple):
    """The shape of the tile's program."""

    columns: int  # of a block
    warps: int


class Side(NamedTuple):
    """A table's float16 copy, which tiles read, and its summed gradients."""

    operands: torch.Tensor
    sums: torch.Tensor


NARROW = Variant(128, 4)


class TritonKernel(SynchronousKernel):
    """Products take float16 operands; weights and sums are float32."""

    def __init__(
        self,
        inputs: Table,
        rule: Rule,
        device: str,
        step: int,
        bags: Bags | None = None,
        variant: Variant = NARROW,
    ) -> None:
        super().__init__(inputs, rule, device, step, bags)
        (rows, self.dim), self.variant, place = self.weights.shape, variant, self.weights.device
        self.width = -(-self.dim // ALIGNMENT) * ALIGNMENT
        self.columns = max(16, 1 << (self.width - 1).bit_length())
        self.sums = self.weights.new_zeros(rows, self.width)
        self.operands, self.copied = torch.zeros_like(self.sums, dtype=torch.float16), -1
        parts = self.operands.split(self.sizes), self.sums.split(self.sizes)
        self.input_side, self.output_side, offsets = map(Side, *parts)
        self.middle = (
            Side(*(part[rule.window :] for part in offsets)) if rule.positions else self.input_side
        )
        self.words = Side(*map(torch.zeros_like, self.output_side)) if bags else self.input_side
        self.touched = Touched(rows, place)
        self.touched_words = Touched(self.sizes[1], place) if bags else self.touched
        self.steps, self.every = 0, MEASURED if step > SMALL_STEP else 1

    def queue(self, batch: Batch, first_rate: float, last_rate: float) -> Queued:
        # torch counts its own writes to the weights, as from a checkpoint or the other ranks.
        if self.copied != self.weights._version:
            self.operands[:, : self.dim], self.copied = self.weights, self.weights._version
        self.steps = 0
        with torch.cuda.device_of(self.weights):  # Triton launches on the current device
            return super().queue(batch, first_rate, last_rate)

    def step(self, batch: Batch, rate: float, totals: torch.Tensor) -> None:
        self.launch(batch, rate, totals, measures=self.steps % self.every == 0)
        self.steps += 1

    def launch(self, batch: Batch, rate: float, totals: torch.Tensor, measures: bool) -> None:
        if self.rule.positions:
            self.touched.marks[sum(self.sizes[:2]) : len(self.weights)] = 1
        run(self.launches(batch, rate, totals, measures))

    def launches(
        self, batch: Batch, rate: float, totals: torch.Tensor, measures: bool = False
    ) -> list[Launch]:
        launches, touched = [self._summing(batch, totals, measures)], self.touched
        if self.bags:
            listing = [self._marking(batch), self.touched_words.listing()]
            launches = [*listing, self._visiting(False), *launches, self._visiting(True)]
        launches.append(touched.listing())
        applying = (
            *(self.weights, self.operands, self.sums, self.paces, *touched.listed),
            *(float(rate), self.clip, self.dim, self.width, FLOATS // self.columns, self.columns),
        )
        return [*launches, Launch(apply_sums, (touched.programs,), applying)]

    def _summing(self, batch: Batch, totals: torch.Tensor, measures: bool) -> Launch:
        rule, tile, (tiles, shared) = self.rule, self.tiling.tile, batch.negatives.shape
        blocks = -(-(tile + 2 * batch.reach) // SIDE)
        parts = max(shared // SIDE, 1 if rule.cbow else blocks)
        levels = 1 if batch.paths is None else batch.paths.shape[1]
        arguments = (
            *(*self.words, *self.output_side, *self.middle, self.touched.marks),
            *(batch.words, batch.before, batch.after, batch.starts),
            # Any tensor of the right type stands in for one that the loss never reads.
            batch.negatives if shared else batch.words,
            self.touched.rows if batch.paths is None else batch.paths,
            self.paces if batch.log_noise is None else batch.log_noise,
            *(totals, self.sizes[0], batch.reach, shared, rule.negative / max(shared, 1)),
            *(rule.taper, measures, tile, rule.loss, blocks * rule.cbow, rule.positions),
            *(bool(self.bags), self.width, min(self.variant.columns, self.columns), SIDE),
        )
        return Launch(sum_gradients, (tiles, parts, levels), arguments, self.variant.warps)

    def _marking(self, batch: Batch) -> Launch:
        overhang = batch.reach * self.rule.cbow
        length = self.tiling.tile + 2 * overhang
        arguments = self.touched_words.marks, batch.words, batch.starts, overhang, length, SIDE
        return Launch(mark_words, (len(batch.starts), -(-length // SIDE)), arguments, warps=2)

    def _visiting(self, backward: bool) -> Launch:
        """Forward, between the operands of buckets and words; backward, between their sums."""
        assert self.bags
        arguments = (
            *(self.input_side[backward], self.touched.marks, self.words[backward], *self.bags),
            *(*self.touched_words.listed, self.clip, BUCKET_ROOM, backward, self.width),
            *(FLOATS // 2 // self.columns, self.columns),
        )
        return Launch(visit_bags, (2 * self.touched.programs,), arguments, warps=1)
