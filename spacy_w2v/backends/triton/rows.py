"""Triton programs that work row by row: applying summed gradients, and subwords' bags."""

import triton
import triton.language as tl


@triton.jit
def read_rows(
    table: tl.tensor, rows: tl.tensor, live: tl.tensor, columns: tl.tensor, DIM: tl.constexpr
) -> tl.tensor:
    mask = live[:, None] & (columns < DIM)[None, :]
    return tl.load(table + rows[:, None] * DIM + columns[None, :], mask, other=0.0)


@triton.jit
def add_rows(
    table: tl.tensor,
    rows: tl.tensor,
    live: tl.tensor,
    columns: tl.tensor,
    values: tl.tensor,
    DIM: tl.constexpr,
) -> None:
    mask = live[:, None] & (columns < DIM)[None, :]
    tl.atomic_add(table + rows[:, None] * DIM + columns[None, :], values, mask, sem="relaxed")


@triton.jit
def stamped_cells(
    stamps: tl.tensor,
    count: tl.int32,
    stamp: tl.int32,
    DIM: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> tl.tuple:
    """This program's cells of a table, and which are in rows that bear the stamp."""
    rows = tl.program_id(0).to(tl.int64) * ROWS + tl.arange(0, ROWS)
    columns = tl.arange(0, COLUMNS)
    touched = tl.load(stamps + rows, rows < count, other=0) == stamp
    return rows[:, None] * DIM + columns[None, :], touched[:, None] & (columns < DIM)[None, :]


@triton.jit(do_not_specialize=["count", "stamp"])
def apply_sums(
    weights: tl.tensor,
    sums: tl.tensor,
    stamps: tl.tensor,
    paces: tl.tensor,
    count: tl.int32,
    stamp: tl.int32,
    rate: tl.float32,
    clip: tl.float32,
    DIM: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    """Clip, apply and clear the sums of the rows that bear this step's stamp."""
    cells, mask = stamped_cells(stamps, count, stamp, DIM, ROWS, COLUMNS)
    total = tl.load(sums + cells, mask, other=0.0)
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    rates = rate * tl.load(paces + rows, rows < count, other=0.0)
    scale = rates * clip / tl.maximum(tl.sqrt(tl.sum(total * total, 1)), clip)
    tl.store(weights + cells, tl.load(weights + cells, mask) + total * scale[:, None], mask)
    tl.store(sums + cells, tl.zeros_like(total), mask)


@triton.jit(do_not_specialize=["stamp"])
def visit_bags(
    table: tl.tensor,
    table_stamps: tl.tensor,
    words: tl.tensor,
    word_stamps: tl.tensor,
    bounds: tl.tensor,
    members: tl.tensor,
    stamp: tl.int32,
    clip: tl.float32,
    room: tl.float32,
    BACKWARD: tl.constexpr,
    DIM: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    """If this program's word bears the stamp, set it to the mean of its rows of the table; or
    going backward, clip it, add it to each of them, stamp them and clear it."""
    word, columns = tl.program_id(0).to(tl.int64), tl.arange(0, COLUMNS)
    if tl.load(word_stamps + word) == stamp:
        first, last = tl.load(bounds + word), tl.load(bounds + word + 1)
        cells, size = words + word * DIM + columns, last - first
        total = tl.zeros((COLUMNS,), tl.float32)
        if BACKWARD:
            change = tl.load(cells, columns < DIM, other=0.0)
            change *= clip / tl.maximum(tl.sqrt(tl.sum(change * change)), clip) / room
        while first < last:
            places = first + tl.arange(0, ROWS)
            rows = tl.load(members + places, places < last, other=0).to(tl.int64)
            if BACKWARD:
                changes = tl.broadcast_to(change[None, :], (ROWS, COLUMNS))
                add_rows(table, rows, places < last, columns, changes, DIM)
                tl.store(table_stamps + rows, stamp, places < last)
            else:
                total += tl.sum(read_rows(table, rows, places < last, columns, DIM), 0)
            first += ROWS
        tl.debug_barrier()  # every thread has read the word before any overwrites it
        tl.store(cells, total / size, columns < DIM)
