"""The Triton program that ends a step of word2vec."""

import triton
import triton.language as tl

from spacy_w2v.backends.triton.rows import read_rows, write_rows


@triton.jit(do_not_specialize=["turn"])
def apply_sums(
    weights: tl.tensor,
    operands: tl.tensor,
    sums: tl.tensor,
    paces: tl.tensor,
    listed: tl.tensor,
    counts: tl.tensor,
    turn: tl.int32,
    rate: tl.float32,
    clip: tl.float32,
    DIM: tl.constexpr,
    WIDTH: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    """Clip, apply and clear the sums of the listed rows, and renew their float16 copies."""
    columns, count = tl.arange(0, COLUMNS), tl.load(counts + turn)
    first = tl.program_id(0) * ROWS
    while first < count:
        places = first + tl.arange(0, ROWS)
        live = places < count
        rows = tl.load(listed + places, live, other=0)
        total = read_rows(sums, rows, columns, WIDTH)
        new = read_rows(weights, rows, columns, DIM)
        scale = rate * clip * tl.load(paces + rows)
        new += total * (scale / tl.maximum(tl.sqrt(tl.sum(total * total, 1)), clip))[:, None]
        write_rows(weights, rows, live, columns, new, DIM)
        write_rows(operands, rows, live, columns, new, WIDTH)
        write_rows(sums, rows, live, columns, tl.zeros_like(total), WIDTH)
        first += tl.num_programs(0) * ROWS
