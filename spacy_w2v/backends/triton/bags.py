"""Triton programs for subwords: from buckets to a step's words, and from their gradients back."""

import triton
import triton.language as tl

from spacy_w2v.backends.triton.rows import add_rows, read_rows


@triton.jit(
    do_not_specialize=["overhang", "length"], do_not_specialize_on_alignment=["words", "starts"]
)
def mark_words(
    marks: tl.tensor,
    words: tl.tensor,
    starts: tl.tensor,
    overhang: tl.int32,
    length: tl.int32,
    SIDE: tl.constexpr,
) -> None:
    """Mark one block of the words that are a tile's inputs."""
    places = tl.program_id(1) * SIDE + tl.arange(0, SIDE)
    live = places < length
    rows = tl.load(words + tl.load(starts + tl.program_id(0)) - overhang + places, live, other=0)
    tl.store(marks + rows, 1, live)


@triton.jit(do_not_specialize=["turn"])
def visit_bags(
    buckets: tl.tensor,
    bucket_marks: tl.tensor,
    words: tl.tensor,
    bounds: tl.tensor,
    members: tl.tensor,
    listed: tl.tensor,
    counts: tl.tensor,
    turn: tl.int32,
    clip: tl.float32,
    room: tl.float32,
    BACKWARD: tl.constexpr,
    WIDTH: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    """Set each listed word to the mean of its buckets; or going backward, clip it, add it to each
    of them, mark them and clear it."""
    columns, place, count = tl.arange(0, COLUMNS), tl.program_id(0), tl.load(counts + turn)
    while place < count:
        word = tl.load(listed + place).to(tl.int64)
        first, last = tl.load(bounds + word), tl.load(bounds + word + 1)
        cells, size = words + word * WIDTH + columns, last - first
        total = tl.zeros((COLUMNS,), tl.float32)
        if BACKWARD:
            change = tl.load(cells, columns < WIDTH, other=0.0)
            change *= clip / tl.maximum(tl.sqrt(tl.sum(change * change)), clip) / room
        while first < last:
            places = first + tl.arange(0, ROWS)
            live = places < last
            rows = tl.load(members + places, live, other=0)
            if BACKWARD:
                changes = tl.broadcast_to(change[None, :], (ROWS, COLUMNS))
                add_rows(buckets, rows, live, columns, changes, WIDTH)
                tl.store(bucket_marks + rows, 1, live)
            else:
                vectors = read_rows(buckets, rows, columns, WIDTH).to(tl.float32)
                total += tl.sum(tl.where(live[:, None], vectors, 0.0), 0)
            first += ROWS
        tl.debug_barrier()  # every thread has read the word before any overwrites it
        tl.store(cells, (total / size).to(words.dtype.element_ty), columns < WIDTH)
        place += tl.num_programs(0)
