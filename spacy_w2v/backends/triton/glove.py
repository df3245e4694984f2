"""GloVe on Triton: one pass sums each row's gradients, and a second applies AdaGrad to them."""

from typing import Any

import torch
import triton
import triton.language as tl

from spacy_w2v.backends.batch import Table
from spacy_w2v.backends.glove import Counts
from spacy_w2v.backends.torch.glove import TorchGlove
from spacy_w2v.backends.triton.rows import add_rows, read_rows, stamped_cells
from spacy_w2v.backends.triton.word2vec import APPLY_FLOATS, LAUNCH


@triton.jit(
    do_not_specialize=["count", "words", "stamp"],
    do_not_specialize_on_alignment=["rows", "others", "logs", "factors", "losses"],
)
def sum_errors(
    weights: tl.tensor,
    sums: tl.tensor,
    stamps: tl.tensor,
    rows: tl.tensor,
    others: tl.tensor,
    logs: tl.tensor,
    factors: tl.tensor,
    losses: tl.tensor,
    count: tl.int32,
    words: tl.int32,
    stamp: tl.int32,
    DIM: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    """The contexts' rows follow the `words` rows of the words."""
    entries, columns = tl.program_id(0) * ROWS + tl.arange(0, ROWS), tl.arange(0, COLUMNS)
    live = entries < count
    i = tl.load(rows + entries, live, other=0).to(tl.int64)
    j = tl.load(others + entries, live, other=0).to(tl.int64) + words
    word = read_rows(weights, i, live, columns, DIM)
    context = read_rows(weights, j, live, columns, DIM)
    misses = tl.sum(word * context, 1) - tl.load(logs + entries, live, other=0.0)
    errors = tl.load(factors + entries, live, other=0.0) * misses
    tl.store(losses + entries, errors * misses * 0.5, live)
    add_rows(sums, i, live, columns, errors[:, None] * context, DIM)
    add_rows(sums, j, live, columns, errors[:, None] * word, DIM)
    tl.store(stamps + i, stamp, live)
    tl.store(stamps + j, stamp, live)


@triton.jit(do_not_specialize=["words", "stamp"])
def apply_adagrad(
    weights: tl.tensor,
    sums: tl.tensor,
    stamps: tl.tensor,
    squares: tl.tensor,
    rates: tl.tensor,
    words: tl.int32,
    stamp: tl.int32,
    DIM: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    cells, mask = stamped_cells(stamps, 2 * words, stamp, DIM, ROWS, COLUMNS)
    own_rates = rates + (cells // DIM >= words) * DIM + tl.arange(0, COLUMNS)[None, :]
    steps = tl.load(sums + cells, mask, other=0.0) * tl.load(own_rates, mask, other=0.0)
    total = tl.load(squares + cells, mask, other=1.0) + steps * steps
    tl.store(squares + cells, total, mask)
    tl.store(weights + cells, tl.load(weights + cells, mask) - steps / tl.sqrt(total), mask)
    tl.store(sums + cells, tl.zeros_like(steps), mask)


class TritonGlove(TorchGlove):
    def __init__(self, vectors: Table, device: str, step: int) -> None:
        super().__init__(vectors, device, step)
        self.sums = torch.zeros_like(self.weights)
        self.stamps = self.weights.new_zeros(self.weights.shape[:2], dtype=torch.int32)
        self.stamp = 0

    def step(self, batch: Counts, rates: torch.Tensor, losses: torch.Tensor) -> None:
        self.stamp += 1
        with torch.cuda.device_of(self.weights):
            for kernel, grid, arguments in self.launches(batch, rates, losses):
                kernel[grid](*arguments, **LAUNCH)

    def launches(self, batch: Counts, rates: torch.Tensor, losses: torch.Tensor) -> list[Any]:
        (_, words, width), count = self.weights.shape, len(losses)
        padded = 1 << (width - 1).bit_length()
        rows, tables = APPLY_FLOATS // padded, (self.weights, self.sums, self.stamps)
        last = (words, self.stamp, width, rows, padded)
        return [
            (sum_errors, (-(-count // rows),), (*tables, *batch, losses, count, *last)),
            (apply_adagrad, (-(-2 * words // rows),), (*tables, self.squares, rates, *last)),
        ]
