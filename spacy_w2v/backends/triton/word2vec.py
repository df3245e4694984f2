"""Skip-gram and CBOW on Triton: a program per tile sums gradients; a second pass applies them.

With subwords, each word in a step is first averaged from its rows, once, and its summed gradient
is handed back to them afterwards.
"""

from itertools import chain
from typing import Any, NamedTuple

import torch
import triton.language as tl

from spacy_w2v.backends.batch import Bags, Batch, Rule, Table
from spacy_w2v.backends.torch.synchronous import BUCKET_ROOM, SIDE, SynchronousKernel
from spacy_w2v.backends.torch.word2vec import tile_words
from spacy_w2v.backends.triton.rows import apply_sums, visit_bags
from spacy_w2v.backends.triton.tile import sum_gradients

# Chosen from the compiler's reports, to fit the 64 KB of shared memory on sm_75 and to run two
# programs on each of sm_90's multiprocessors. No GPU has timed them.
COLUMNS = 32
APPLY_FLOATS = 4096
BAG = 32  # rows of a bag at once
LAUNCH = {"num_warps": 4, "num_stages": 1}


class Side(NamedTuple):
    """A table, its summed gradients, and the last step that touched each row."""

    weights: torch.Tensor
    sums: torch.Tensor
    stamps: torch.Tensor


class TritonKernel(SynchronousKernel):
    """Products take float16 operands unless `exact`; weights and sums are always float32."""

    def __init__(
        self,
        inputs: Table,
        rule: Rule,
        device: str,
        step: int,
        bags: Bags | None = None,
        *,
        exact: bool = False,
    ) -> None:
        super().__init__(inputs, rule, device, step, bags)
        self.operand, self.stamp = tl.float32 if exact else tl.float16, 0
        self.sums = torch.zeros_like(self.weights)
        self.stamps = torch.zeros_like(self.paces, dtype=torch.int32)
        parts = (whole.split(self.sizes) for whole in (self.weights, self.sums, self.stamps))
        self.input_side, self.output_side = map(Side._make, zip(*parts, strict=True))
        self.words = Side(*map(torch.zeros_like, self.output_side)) if bags else self.input_side

    def update(self, batch: Batch, first_rate: float, last_rate: float) -> tuple[float, float]:
        with torch.cuda.device_of(self.weights):  # Triton launches on the current device
            return super().update(batch, first_rate, last_rate)

    def step(self, batch: Batch, rate: float, totals: torch.Tensor) -> None:
        self.stamp += 1
        if self.bags:
            self.words.stamps[tile_words(batch, self.rule, self.tiling.tile)[0]] = self.stamp
        for kernel, grid, arguments in self.launches(batch, rate, totals):
            kernel[grid](*arguments, **LAUNCH)

    def launches(self, batch: Batch, rate: float, totals: torch.Tensor) -> list[Any]:
        """Each of a step's kernels with its grid and arguments."""
        rule, tile, dim = self.rule, self.tiling.tile, self.inputs.shape[1]
        tiles, shared = batch.negatives.shape
        blocks = -(-(tile + 2 * batch.reach) // SIDE)
        parts = max(shared // SIDE, 1 if rule.cbow else blocks)
        padded = 1 << (dim - 1).bit_length()
        summing = (
            *chain(*zip(self.words, self.output_side, strict=True)),
            *(batch.words, batch.before, batch.after, batch.starts),
            # Any tensor of the right type stands in for one that the loss never reads.
            batch.negatives if shared else batch.words,
            batch.words if batch.paths is None else batch.paths,
            self.weights if batch.log_noise is None else batch.log_noise,
            *(totals, self.stamp, tile, batch.reach, shared, rule.negative / max(shared, 1)),
            *(rule.taper, rule.loss),
            *(blocks if rule.cbow else 1, rule.cbow, dim, COLUMNS, SIDE, self.operand),
        )
        count, rows = self.stamps.numel(), APPLY_FLOATS // padded
        applying = (
            *(self.weights, self.sums, self.stamps, self.paces, count, self.stamp, rate, self.clip),
            *(dim, rows, padded),
        )
        levels = 1 if batch.paths is None else batch.paths.shape[1]
        launches: list[Any] = [(sum_gradients, (tiles, parts, levels), summing)]
        if self.bags:
            grid, buckets, shape = self.sizes[1:], self.input_side, (dim, min(rows, BAG), padded)
            rest = (self.words.stamps, *self.bags, self.stamp, self.clip, BUCKET_ROOM)
            forward = (buckets.weights, buckets.stamps, self.words.weights, *rest, False, *shape)
            backward = (buckets.sums, buckets.stamps, self.words.sums, *rest, True, *shape)
            launches = [(visit_bags, grid, forward), *launches, (visit_bags, grid, backward)]
        return [*launches, (apply_sums, (-(-count // rows),), applying)]
