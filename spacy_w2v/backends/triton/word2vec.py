"""Skip-gram and CBOW on Triton: a program per tile sums gradients; a second pass applies them.

With subwords, each word in a step is first averaged from its rows, once, and its summed gradient
is handed back to them afterwards.
"""

from typing import Any, NamedTuple

import torch

from spacy_w2v.backends.batch import Bags, Batch, Rule, Table
from spacy_w2v.backends.torch.queued import Queued
from spacy_w2v.backends.torch.synchronous import BUCKET_ROOM, SIDE, SynchronousKernel
from spacy_w2v.backends.triton.bags import mark_words, visit_bags
from spacy_w2v.backends.triton.rows import Touched
from spacy_w2v.backends.triton.tile import sum_gradients
from spacy_w2v.backends.triton.update import apply_sums

# Steps of more positions than this have their loss measured only once in so many.
SMALL_STEP, MEASURED = 16_384, 16


class Variant(NamedTuple):
    columns: int = 128
    warps: int = 4
    registers: int | None = None
    copy: bool = True
    half_sums: bool = False
    apply_floats: int = 2048
    apply_warps: int = 4


class TritonKernel(SynchronousKernel):
    def __init__(
        self,
        inputs: Table,
        rule: Rule,
        device: str,
        step: int,
        bags: Bags | None = None,
        variant: Variant = Variant(),
    ) -> None:
        super().__init__(inputs, rule, device, step, bags)
        (rows, dim), self.variant, self.copied = self.weights.shape, variant, -1
        self.sums = self.weights.new_zeros(
            rows, -(-dim // 8) * 8, dtype=torch.float16 if variant.half_sums else torch.float32
        )
        self.operands = (
            torch.zeros_like(self.sums, dtype=torch.float16) if variant.copy else self.weights
        )
        self.steps, self.every = 0, MEASURED if step > SMALL_STEP else 1
        self.touched = Touched(rows, self.weights.device)
        self.input_side, self.output_side = zip(
            self.operands.split(self.sizes), self.sums.split(self.sizes)
        )
        self.words = tuple(map(torch.zeros_like, self.output_side)) if bags else self.input_side
        self.touched_words = Touched(self.sizes[1], self.weights.device) if bags else self.touched

    def queue(self, batch: Batch, first_rate: float, last_rate: float) -> Queued:
        if self.variant.copy and self.copied != self.weights._version:
            self.operands[:, : self.weights.shape[1]] = self.weights
            self.copied = self.weights._version
        self.steps = 0
        with torch.cuda.device_of(self.weights):  # Triton launches on the current device
            return super().queue(batch, first_rate, last_rate)

    def step(self, batch: Batch, rate: float, totals: torch.Tensor) -> None:
        self.launch(batch, rate, totals, measures=self.steps % self.every == 0)
        self.steps += 1

    def launch(
        self, batch: Batch, rate: float, totals: torch.Tensor, measures: bool = False
    ) -> None:
        for kernel, grid, arguments, options in self.launches(batch, rate, totals, measures):
            kernel[grid](*arguments, **options, enable_fp_fusion=True)

    def launches(
        self, batch: Batch, rate: float, totals: torch.Tensor, measures: bool = False
    ) -> list[Any]:
        """Each of a step's kernels with its grid, arguments and options."""
        rule, tile, variant, touched = self.rule, self.tiling.tile, self.variant, self.touched
        (tiles, shared), width = batch.negatives.shape, self.sums.shape[1]
        blocks = -(-(tile + 2 * batch.reach) // SIDE)
        parts = max(shared // SIDE, 1 if rule.cbow else blocks)
        levels = 1 if batch.paths is None else batch.paths.shape[1]
        padded = max(16, 1 << (width - 1).bit_length())
        summing = (
            *(*self.words, *self.output_side, touched.marks),
            *(batch.words, batch.before, batch.after, batch.starts),
            # Any tensor of the right type stands in for one that the loss never reads.
            batch.negatives if shared else batch.words,
            touched.rows if batch.paths is None else batch.paths,
            self.paces if batch.log_noise is None else batch.log_noise,
            *(totals, self.sizes[0], batch.reach, shared),
            *(rule.negative / max(shared, 1), rule.taper, measures, tile, rule.loss),
            *(blocks * rule.cbow, bool(self.bags), width, min(variant.columns, padded), SIDE),
        )
        options = {"num_warps": variant.warps, "num_stages": 1, "maxnreg": variant.registers}
        launches: list[Any] = [(sum_gradients, (tiles, parts, levels), summing, options)]
        if self.bags:
            words, overhang = self.touched_words, batch.reach * rule.cbow
            marking = (words.marks, batch.words, batch.starts, overhang, tile + 2 * overhang, SIDE)
            listing, shape = words.listing(), (width, max(1, 1024 // padded), padded)
            rest, grid = (*self.bags, *words.listed, self.clip, BUCKET_ROOM), (2 * words.programs,)
            forward, backward = (
                (
                    visit_bags,
                    grid,
                    (
                        self.input_side[back],
                        touched.marks,
                        self.words[back],
                        *rest,
                        bool(back),
                        *shape,
                    ),
                    {"num_warps": 1},
                )
                for back in range(2)
            )
            launches = [
                (mark_words, (tiles, blocks if rule.cbow else 1), marking, {"num_warps": 2}),
                listing,
                forward,
                *launches,
                backward,
            ]
        launches.append(touched.listing())
        applying = (
            *(
                self.weights,
                self.operands,
                self.sums,
                self.paces,
                *touched.listed,
                float(rate),
                self.clip,
            ),
            *(
                self.weights.shape[1],
                width,
                max(1, variant.apply_floats // padded),
                padded,
                variant.copy,
            ),
        )
        return [
            *launches,
            (apply_sums, (touched.programs,), applying, {"num_warps": variant.apply_warps}),
        ]
