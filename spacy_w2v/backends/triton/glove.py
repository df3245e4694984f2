"""GloVe on Triton: one pass sums each row's gradients, and a second applies AdaGrad to them."""

import torch
import triton
import triton.language as tl

from spacy_w2v.backends.batch import Table
from spacy_w2v.backends.glove import Counts
from spacy_w2v.backends.torch.glove import TorchGlove
from spacy_w2v.backends.triton.launches import Launch, run
from spacy_w2v.backends.triton.rows import FLOATS, Touched, add_rows, read_rows, write_rows


@triton.jit(
    do_not_specialize=["count", "words"],
    do_not_specialize_on_alignment=["rows", "others", "logs", "factors", "losses"],
)
def sum_errors(
    weights: tl.tensor,
    sums: tl.tensor,
    marks: tl.tensor,
    rows: tl.tensor,
    others: tl.tensor,
    logs: tl.tensor,
    factors: tl.tensor,
    losses: tl.tensor,
    count: tl.int32,
    words: tl.int32,
    WIDTH: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    """The contexts' rows follow the `words` rows of the words."""
    entries, columns = tl.program_id(0) * ROWS + tl.arange(0, ROWS), tl.arange(0, COLUMNS)
    live = entries < count
    i = tl.load(rows + entries, live, other=0)
    j = tl.load(others + entries, live, other=0) + words
    word, context = read_rows(weights, i, columns, WIDTH), read_rows(weights, j, columns, WIDTH)
    misses = tl.sum(word * context, 1) - tl.load(logs + entries, live, other=0.0)
    errors = tl.load(factors + entries, live, other=0.0) * misses
    tl.store(losses + entries, errors * misses * 0.5, live)
    add_rows(sums, i, live, columns, errors[:, None] * context, WIDTH)
    add_rows(sums, j, live, columns, errors[:, None] * word, WIDTH)
    tl.store(marks + i, 1, live)
    tl.store(marks + j, 1, live)


@triton.jit(do_not_specialize=["turn", "words"])
def apply_adagrad(
    weights: tl.tensor,
    sums: tl.tensor,
    squares: tl.tensor,
    rates: tl.tensor,
    listed: tl.tensor,
    counts: tl.tensor,
    turn: tl.int32,
    words: tl.int32,
    WIDTH: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    """Apply and clear the sums of the listed rows."""
    columns, count = tl.arange(0, COLUMNS), tl.load(counts + turn)
    first = tl.program_id(0) * ROWS
    while first < count:
        places = first + tl.arange(0, ROWS)
        live = places < count
        rows = tl.load(listed + places, live, other=0)
        steps = read_rows(sums, rows, columns, WIDTH)
        steps *= read_rows(rates, rows >= words, columns, WIDTH)
        total = read_rows(squares, rows, columns, WIDTH) + steps * steps
        new = read_rows(weights, rows, columns, WIDTH) - steps * tl.rsqrt(tl.maximum(total, 1.0))
        write_rows(squares, rows, live, columns, total, WIDTH)
        write_rows(weights, rows, live, columns, new, WIDTH)
        write_rows(sums, rows, live, columns, tl.zeros_like(steps), WIDTH)
        first += tl.num_programs(0) * ROWS


class TritonGlove(TorchGlove):
    def __init__(self, vectors: Table, device: str, step: int) -> None:
        super().__init__(vectors, device, step)
        self.sums = torch.zeros_like(self.weights)
        self.touched = Touched(2 * vectors.shape[1], self.weights.device)

    def step(self, batch: Counts, rates: torch.Tensor, losses: torch.Tensor) -> None:
        with torch.cuda.device_of(self.weights):
            run(self.launches(batch, rates, losses))

    def launches(self, batch: Counts, rates: torch.Tensor, losses: torch.Tensor) -> list[Launch]:
        (_, words, width), count, touched = self.weights.shape, len(losses), self.touched
        columns = 1 << (width - 1).bit_length()
        rows, tables = FLOATS // columns, (self.weights, self.sums)
        shape, listing = (words, width, rows, columns), touched.listing()
        summing = (*tables, touched.marks, *batch, losses, count, *shape)
        applying = (*tables, self.squares, rates, *touched.listed, *shape)
        return [
            Launch(sum_errors, (-(-count // rows),), summing),
            listing,
            Launch(apply_adagrad, (touched.programs,), applying),
        ]
