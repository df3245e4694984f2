"""Reading and adding to rows, and listing those that a step has touched."""

import torch
import triton
import triton.language as tl

from spacy_w2v.backends.triton.launches import Launch

FLOATS = 2048  # of the rows that a program has at once, where it works row by row
MARKS = 2048  # for each program that lists them
PROGRAMS = 16  # on each multiprocessor, for work that is shared out from a list


@triton.jit
def read_rows(
    table: tl.tensor, rows: tl.tensor, columns: tl.tensor, WIDTH: tl.constexpr
) -> tl.tensor:
    cells = table + rows.to(tl.int64)[:, None] * WIDTH + columns[None, :]
    return tl.load(cells, (columns < WIDTH)[None, :], other=0.0)


@triton.jit
def write_rows(
    table: tl.tensor,
    rows: tl.tensor,
    live: tl.tensor,
    columns: tl.tensor,
    values: tl.tensor,
    WIDTH: tl.constexpr,
) -> None:
    cells = table + rows.to(tl.int64)[:, None] * WIDTH + columns[None, :]
    tl.store(cells, values.to(table.dtype.element_ty), live[:, None] & (columns < WIDTH)[None, :])


@triton.jit
def add_rows(
    table: tl.tensor,
    rows: tl.tensor,
    live: tl.tensor,
    columns: tl.tensor,
    values: tl.tensor,
    WIDTH: tl.constexpr,
) -> None:
    cells = table + rows.to(tl.int64)[:, None] * WIDTH + columns[None, :]
    mask = live[:, None] & (columns < WIDTH)[None, :]
    tl.atomic_add(cells, values, mask, sem="relaxed")


@triton.jit(do_not_specialize=["turn"])
def list_marked(
    marks: tl.tensor,
    listed: tl.tensor,
    counts: tl.tensor,
    turn: tl.int32,
    MARKS: tl.constexpr,
) -> None:
    """List the marked rows and clear their marks. Their number goes to `counts[turn]`, and the
    other count is cleared for the next step."""
    rows = tl.program_id(0) * MARKS + tl.arange(0, MARKS)
    marked = tl.load(marks + rows).to(tl.int32)
    first = tl.atomic_add(counts + turn, tl.sum(marked), sem="relaxed")
    tl.store(listed + first + tl.cumsum(marked, 0) - 1, rows, marked != 0)
    tl.store(marks + rows, tl.zeros((MARKS,), tl.int8))
    tl.store(counts + 1 - turn, 0)


class Touched:
    """The rows that a step touches. Programs mark them, a byte each, and `listing` gathers them, so
    that whatever follows costs what those rows cost."""

    def __init__(self, size: int, device: torch.device) -> None:
        self.turn = 0
        self.marks = torch.zeros(-(-size // MARKS) * MARKS, dtype=torch.int8, device=device)
        self.rows = torch.zeros(size, dtype=torch.int32, device=device)
        self.counts = torch.zeros(2, dtype=torch.int32, device=device)
        gpu = torch.cuda.get_device_properties(device) if device.type == "cuda" else None
        self.programs = gpu.multi_processor_count * PROGRAMS if gpu else 2

    def listing(self) -> Launch:
        """The launch that lists them."""
        self.turn = 1 - self.turn
        arguments = self.marks, self.rows, self.counts, self.turn, MARKS
        return Launch(list_marked, (len(self.marks) // MARKS,), arguments)

    @property
    def listed(self) -> tuple[torch.Tensor, torch.Tensor, int]:
        """The arguments by which a program reads the latest list."""
        return self.rows, self.counts, self.turn
