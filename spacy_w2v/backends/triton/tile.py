"""The Triton program that sums one tile's gradients.

Every product is between blocks of SIDE rows and at most COLUMNS columns, so shared memory does
not grow with the width. A tile whose span or negatives exceed one block is split into parts,
and with the hierarchical softmax each level of the tree has programs of its own.
"""

import triton
import triton.language as tl

from spacy_w2v.backends.triton.rows import add_rows, read_rows


@triton.jit
def _dot(left: tl.tensor, right: tl.tensor, total: tl.tensor, OPERAND: tl.constexpr) -> tl.tensor:
    """total + left @ right, summed in float32."""
    return tl.dot(left.to(OPERAND), right.to(OPERAND), total, input_precision="ieee")


@triton.jit
def _span(frame: tl.tuple, block: tl.tensor, SIDE: tl.constexpr) -> tl.tuple:
    """One block of the tile's span: its rows, which are in use, and their (position, word)
    weights as contexts."""
    words, start, left, right, tile, reach, taper = frame
    places = block * SIDE + tl.arange(0, SIDE) - reach
    live = places < tile + reach
    rows = tl.load(words + start + places, live, other=0).to(tl.int64)
    distance = places[None, :] - tl.arange(0, SIDE)[:, None]
    inside = (distance >= -left[:, None]) & (distance <= right[:, None]) & (distance != 0)
    return rows, live, tl.where(inside, 1.0 - (tl.abs(distance) - 1) * taper, 0.0)


@triton.jit
def _hidden(
    inputs: tl.tensor,
    own: tl.tensor,
    live: tl.tensor,
    frame: tl.tuple,
    counts: tl.tensor,
    columns: tl.tensor,
    BLOCKS: tl.constexpr,
    CBOW: tl.constexpr,
    DIM: tl.constexpr,
    SIDE: tl.constexpr,
    OPERAND: tl.constexpr,
) -> tl.tensor:
    """Some columns of the mean of each position's bag."""
    if CBOW:
        hidden = tl.zeros((SIDE, columns.shape[0]), tl.float32)
        for block in range(BLOCKS):
            rows, used, window = _span(frame, block, SIDE)
            hidden = _dot(window, read_rows(inputs, rows, used, columns, DIM), hidden, OPERAND)
        hidden /= tl.maximum(counts, 1.0)[:, None]
    else:
        hidden = read_rows(inputs, own, live, columns, DIM)
    return hidden


@triton.jit
def _logistic(scores: tl.tensor, weights: tl.tensor, labels: tl.tensor) -> tl.tuple:
    """The errors, and their summed loss."""
    small = tl.exp(-tl.abs(scores))
    loss = weights * (tl.log(1.0 + small) + tl.maximum(scores, 0.0) - labels * scores)
    return weights * (labels - tl.where(scores > 0, 1.0, small) / (1.0 + small)), tl.sum(loss)


@triton.jit(
    do_not_specialize=["stamp", "reach"],
    do_not_specialize_on_alignment=["words", "before", "after", "starts", "negatives", "totals"],
)
def sum_gradients(
    inputs: tl.tensor,
    outputs: tl.tensor,
    input_sums: tl.tensor,
    output_sums: tl.tensor,
    input_stamps: tl.tensor,
    output_stamps: tl.tensor,
    words: tl.tensor,
    before: tl.tensor,
    after: tl.tensor,
    starts: tl.tensor,
    negatives: tl.tensor,
    paths: tl.tensor,
    log_noise: tl.tensor,
    totals: tl.tensor,
    stamp: tl.int32,
    tile: tl.int32,
    reach: tl.int32,
    shared: tl.int32,
    share: tl.float32,
    taper: tl.float32,
    LOSS: tl.constexpr,
    BLOCKS: tl.constexpr,
    CBOW: tl.constexpr,
    DIM: tl.constexpr,
    COLUMNS: tl.constexpr,
    SIDE: tl.constexpr,
    OPERAND: tl.constexpr,
) -> None:
    """Add one part of one tile's gradients to the sums, and stamp the rows that it touched."""
    index, part = tl.program_id(0), tl.program_id(1)
    lanes = tl.arange(0, SIDE)
    start, live = tl.load(starts + index), lanes < tile
    own = tl.load(words + start + lanes, live, other=0).to(tl.int64)
    left = tl.load(before + start + lanes, live, other=0)
    right = tl.load(after + start + lanes, live, other=0)
    frame = (words, start, left, right, tile, reach, taper)
    counts = left + right - (left * (left - 1) + right * (right - 1)) * (0.5 * taper)

    if CBOW:
        positives, paired, weight = own, part * SIDE + lanes < tile, tl.minimum(counts, 1.0)
        weights = tl.where(lanes[:, None] == part * SIDE + lanes[None, :], weight[:, None], 0.0)
    else:
        positives, paired, weights = _span(frame, part, SIDE)
        weight = counts
    labels, level = tl.full((SIDE,), 1.0, tl.float32), tl.program_id(2)
    tl.atomic_add(totals + 2 * index + 1, tl.sum(weights), level == 0, sem="relaxed")
    if LOSS == "hierarchical":
        turns = tl.load(paths + positives * tl.num_programs(2) + level, paired, other=-1)
        positives, paired, labels = (turns >> 1).to(tl.int64), turns >= 0, (turns & 1) * 1.0
        weights = tl.where(paired[None, :], weights, 0.0)
    picks = lanes if LOSS == "sampled" else part * SIDE + lanes  # a softmax needs them all
    drawn = picks < shared
    noise = tl.load(negatives + index * shared + picks, drawn, other=0).to(tl.int64)

    scores = tl.zeros((SIDE, SIDE), tl.float32)
    noise_scores = tl.zeros((SIDE, SIDE), tl.float32)
    for first in range(0, DIM, COLUMNS):
        columns = first + tl.arange(0, COLUMNS)
        hidden = _hidden(
            inputs, own, live, frame, counts, columns, BLOCKS, CBOW, DIM, SIDE, OPERAND
        )
        targets = read_rows(outputs, positives, paired, columns, DIM)
        scores = _dot(hidden, tl.trans(targets), scores, OPERAND)
        if LOSS != "hierarchical":
            targets = read_rows(outputs, noise, drawn, columns, DIM)
            noise_scores = _dot(hidden, tl.trans(targets), noise_scores, OPERAND)

    if LOSS == "sampled":
        noise_scores -= tl.load(log_noise + noise, drawn, other=1e30)[None, :]
        top = tl.max(noise_scores, 1)
        shares = tl.exp(noise_scores - top[:, None])
        total = tl.sum(shares, 1)
        scores -= tl.load(log_noise + positives)[None, :] + (top + tl.log(total))[:, None]
    errors, loss = _logistic(scores, weights, labels[None, :])
    if LOSS == "sampled":
        noise_errors = shares * (-tl.sum(errors, 1) / total)[:, None]
    elif LOSS == "negative":
        noise_weights = tl.where(drawn[None, :], weight[:, None] * share, 0.0)
        noise_errors, noise_loss = _logistic(noise_scores, noise_weights, 0.0)
        loss += noise_loss
    tl.atomic_add(totals + 2 * index, loss, sem="relaxed")

    zero = tl.zeros((SIDE, COLUMNS), tl.float32)
    for first in range(0, DIM, COLUMNS):
        columns = first + tl.arange(0, COLUMNS)
        hidden = _hidden(
            inputs, own, live, frame, counts, columns, BLOCKS, CBOW, DIM, SIDE, OPERAND
        )
        change = _dot(tl.trans(errors), hidden, zero, OPERAND)
        add_rows(output_sums, positives, paired, columns, change, DIM)
        if LOSS != "hierarchical":
            change = _dot(tl.trans(noise_errors), hidden, zero, OPERAND)
            add_rows(output_sums, noise, drawn, columns, change, DIM)
    # A loop of its own, so that the errors and their transposes are not all held at once.
    for first in range(0, DIM, COLUMNS):
        columns = first + tl.arange(0, COLUMNS)
        back = _dot(errors, read_rows(outputs, positives, paired, columns, DIM), zero, OPERAND)
        if LOSS != "hierarchical":
            back = _dot(noise_errors, read_rows(outputs, noise, drawn, columns, DIM), back, OPERAND)
        if CBOW:
            for block in range(BLOCKS):
                rows, used, window = _span(frame, block, SIDE)
                change = _dot(tl.trans(window), back, zero, OPERAND)
                add_rows(input_sums, rows, used, columns, change, DIM)
                tl.store(input_stamps + rows, stamp, used & (first == 0))
        else:
            add_rows(input_sums, own, live, columns, back, DIM)
            tl.store(input_stamps + own, stamp, live & (first == 0))
    tl.store(output_stamps + positives, stamp, paired)
    tl.store(output_stamps + noise, stamp, drawn)
