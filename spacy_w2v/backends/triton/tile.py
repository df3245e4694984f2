"""The Triton program that sums one tile's gradients.

Every product is between blocks of SIDE rows and at most COLUMNS columns, so shared memory does
not grow with the width. Rows that fit one block are read once, and wider ones twice. A tile whose
span or negatives exceed one block is split into parts, and with the hierarchical softmax each
level of the tree has programs of its own.
"""

import triton
import triton.language as tl

from spacy_w2v.backends.triton.rows import add_rows, read_rows

BY_OFFSET = tl.constexpr(-1)  # in place of a bag's blocks, where each offset has its own weights


@triton.jit
def _dot(left: tl.tensor, right: tl.tensor, total: tl.tensor = None) -> tl.tensor:
    """total + left @ right, summed in float32."""
    return tl.dot(left.to(tl.float16), right.to(tl.float16), total)


@triton.jit
def _sigmoid(scores: tl.tensor) -> tl.tensor:
    """A GPU has one instruction for each of these functions, and none for a division."""
    root = tl.rsqrt(1.0 + tl.exp2(scores * -1.4426950408889634))
    return root * root


@triton.jit
def _softplus(scores: tl.tensor) -> tl.tensor:
    return tl.maximum(scores, 0.0) + tl.log(1.0 + tl.exp(-tl.abs(scores)))


@triton.jit
def _span(frame: tl.tuple, block: tl.tensor, SIDE: tl.constexpr) -> tl.tuple:
    """One block of the tile's span: its rows, which are in use, and their (position, word)
    weights as contexts."""
    words, left, right, tile, reach, taper = frame
    places = block * SIDE + tl.arange(0, SIDE) - reach
    live = places < tile + reach
    distance = places.to(tl.float32)[None, :] - tl.arange(0, SIDE).to(tl.float32)[:, None]
    inside = (distance >= -left[:, None]) & (distance <= right[:, None]) & (distance != 0)
    window = tl.where(inside, (1.0 + taper) - tl.abs(distance) * taper, 0.0)
    return tl.load(words + places, live, other=0), live, window


@triton.jit
def _shifted(bag: tl.tuple, offset: tl.tensor, columns: tl.tensor, WIDTH: tl.constexpr) -> tl.tuple:
    """Each position's word at an offset, whether that is a context, and the offset's weights."""
    own, offsets, words, left, right = bag[1], bag[4], bag[2][0], bag[2][1], bag[2][2]
    distance = tl.zeros_like(left) + offset
    present = (distance >= -left) & (distance <= right) & (distance != 0)
    near = tl.load(words + tl.arange(0, own.shape[0]) + offset, present, other=0)
    return near, present, tl.load(offsets + offset * WIDTH + columns, columns < WIDTH, other=0.0)


@triton.jit
def _hidden(
    bag: tl.tuple, columns: tl.tensor, BLOCKS: tl.constexpr, WIDTH: tl.constexpr
) -> tl.tensor:
    """Some columns of the mean of each position's bag."""
    inputs, own, frame, counts = bag[0], bag[1], bag[2], bag[3]
    if BLOCKS == BY_OFFSET:
        hidden = tl.zeros((own.shape[0], columns.shape[0]), tl.float32)
        offset = -frame[4]
        while offset <= frame[4]:
            near, present, weights = _shifted(bag, offset, columns, WIDTH)
            rows = read_rows(inputs, near, columns, WIDTH).to(tl.float32)
            hidden += tl.where(present[:, None], rows, 0.0) * weights[None, :]
            offset += 1
        hidden *= (1.0 / tl.maximum(counts, 1.0))[:, None]
    elif BLOCKS:
        hidden = tl.zeros((own.shape[0], columns.shape[0]), tl.float32)
        for block in range(BLOCKS):
            span, _, window = _span(frame, block, own.shape[0])
            hidden = _dot(window, read_rows(inputs, span, columns, WIDTH), hidden)
        hidden *= (1.0 / tl.maximum(counts, 1.0))[:, None]
    else:
        hidden = read_rows(inputs, own, columns, WIDTH)
    return hidden.to(tl.float16)


@triton.jit
def _add_to_bags(
    sums: tl.tensor,
    bag: tl.tuple,
    live: tl.tensor,
    columns: tl.tensor,
    back: tl.tensor,
    BLOCKS: tl.constexpr,
    WIDTH: tl.constexpr,
) -> None:
    """Give each row of a position's bag the position's gradient."""
    inputs, own, frame, offset_sums = bag[0], bag[1], bag[2], bag[5]
    if BLOCKS == BY_OFFSET:
        offset = -frame[4]
        while offset <= frame[4]:
            near, present, weights = _shifted(bag, offset, columns, WIDTH)
            add_rows(sums, near, present, columns, back * weights[None, :], WIDTH)
            products = tl.where(
                present[:, None], back * read_rows(inputs, near, columns, WIDTH), 0.0
            )
            cells = offset_sums + offset * WIDTH + columns
            tl.atomic_add(cells, tl.sum(products, 0), columns < WIDTH, sem="relaxed")
            offset += 1
    elif BLOCKS:
        back = back.to(tl.float16)
        for block in range(BLOCKS):
            span, used, window = _span(frame, block, own.shape[0])
            add_rows(sums, span, used, columns, _dot(tl.trans(window), back), WIDTH)
    else:
        add_rows(sums, own, live, columns, back, WIDTH)


@triton.jit(
    do_not_specialize=["first_output", "reach", "shared"],
    do_not_specialize_on_alignment=["words", "before", "after", "starts", "negatives", "totals"],
)
def sum_gradients(
    inputs: tl.tensor,
    input_sums: tl.tensor,
    outputs: tl.tensor,
    output_sums: tl.tensor,
    offsets: tl.tensor,
    offset_sums: tl.tensor,
    marks: tl.tensor,
    words: tl.tensor,
    before: tl.tensor,
    after: tl.tensor,
    starts: tl.tensor,
    negatives: tl.tensor,
    paths: tl.tensor,
    log_noise: tl.tensor,
    totals: tl.tensor,
    first_output: tl.int32,
    reach: tl.int32,
    shared: tl.int32,
    share: tl.float32,
    taper: tl.float32,
    MEASURE: tl.constexpr,
    TILE: tl.constexpr,
    LOSS: tl.constexpr,
    BLOCKS: tl.constexpr,
    POSITIONS: tl.constexpr,
    SUBWORDS: tl.constexpr,
    WIDTH: tl.constexpr,
    COLUMNS: tl.constexpr,
    SIDE: tl.constexpr,
) -> None:
    """Add one part of one tile's gradients to the sums, and mark the rows that it touched.

    BLOCKS is 0 for skip-gram, and for CBOW the blocks in a span. The loss is worked out only to
    MEASURE it. With POSITIONS, `offsets` and `offset_sums` point to the row of the offset 0.
    """
    NOISE: tl.constexpr = LOSS != "hierarchical"
    index, part, level = tl.program_id(0), tl.program_id(1), tl.program_id(2)
    lanes = tl.arange(0, SIDE)
    start, live = tl.load(starts + index), lanes < TILE
    own = tl.load(words + start + lanes, live, other=0)
    left = tl.load(before + start + lanes, live, other=0).to(tl.float32)
    right = tl.load(after + start + lanes, live, other=0).to(tl.float32)
    frame = (words + start, left, right, TILE, reach, taper)
    counts = left + right - (left * (left - 1) + right * (right - 1)) * (0.5 * taper)

    if BLOCKS:
        positives, paired, weight = own, part * SIDE + lanes < TILE, tl.minimum(counts, 1.0)
        weights = tl.where(lanes[:, None] == part * SIDE + lanes[None, :], weight[:, None], 0.0)
    else:
        positives, paired, weights = _span(frame, part, SIDE)
        weight = counts
    labels = tl.full((SIDE,), 1.0, tl.float32)
    if not NOISE:
        turns = tl.load(paths + positives.to(tl.int64) * tl.num_programs(2) + level, paired, -1)
        positives, paired, labels = tl.maximum(turns, 0) >> 1, turns >= 0, (turns & 1) * 1.0
        weights = tl.where(paired[None, :], weights, 0.0)
    picks = lanes if LOSS == "sampled" else part * SIDE + lanes  # a softmax needs them all
    drawn = picks < shared
    noise = tl.load(negatives + index * shared + picks, drawn, other=0)
    bag = (inputs, own, frame, counts, offsets, offset_sums)
    BAGS: tl.constexpr = BY_OFFSET if POSITIONS else BLOCKS

    # The first columns come last, and so are still at hand for their gradients.
    scores = tl.zeros((SIDE, SIDE), tl.float32)
    noise_scores = tl.zeros((SIDE, SIDE), tl.float32)
    for first in range(COLUMNS, WIDTH, COLUMNS):
        some = first + tl.arange(0, COLUMNS)
        further = _hidden(bag, some, BAGS, WIDTH)
        scores = _dot(further, tl.trans(read_rows(outputs, positives, some, WIDTH)), scores)
        noise_scores = _dot(further, tl.trans(read_rows(outputs, noise, some, WIDTH)), noise_scores)
    columns = tl.arange(0, COLUMNS)
    hidden = _hidden(bag, columns, BAGS, WIDTH)
    targets = read_rows(outputs, positives, columns, WIDTH)
    noise_targets = read_rows(outputs, noise, columns, WIDTH)
    scores = _dot(hidden, tl.trans(targets), scores)
    noise_scores = _dot(hidden, tl.trans(noise_targets), noise_scores)

    if LOSS == "sampled":
        noise_scores -= tl.load(log_noise + noise, drawn, other=1e30)[None, :]
        top = tl.max(noise_scores, 1)
        shares = tl.exp(noise_scores - top[:, None])
        total = tl.sum(shares, 1)
        scores -= tl.load(log_noise + positives)[None, :] + (top + tl.log(total))[:, None]
    noise_weights = tl.where(part * SIDE < shared, weight * share, 0.0)[:, None]
    if MEASURE:
        losses = weights * (_softplus(scores) - labels[None, :] * scores)
        if LOSS == "negative":
            losses += noise_weights * _softplus(noise_scores)
        tl.atomic_add(totals + 2 * index, tl.sum(tl.sum(losses, 1)), sem="relaxed")
        tl.store(totals + 2 * index + 1, tl.sum(weight))
    errors = weights * (labels[None, :] - _sigmoid(scores))
    if LOSS == "sampled":
        noise_errors = (shares * (-tl.sum(errors, 1) / total)[:, None]).to(tl.float16)
    else:
        noise_errors = (-noise_weights * _sigmoid(noise_scores)).to(tl.float16)
    errors = errors.to(tl.float16)

    # The inputs are done first, so that the errors and their transposes are not all held at once.
    back = _dot(errors, targets)
    if NOISE:
        back = _dot(noise_errors, noise_targets, back)
    _add_to_bags(input_sums, bag, live, columns, back, BAGS, WIDTH)
    for first in range(COLUMNS, WIDTH, COLUMNS):
        some = first + columns
        back = _dot(errors, read_rows(outputs, positives, some, WIDTH))
        if NOISE:
            back = _dot(noise_errors, read_rows(outputs, noise, some, WIDTH), back)
        _add_to_bags(input_sums, bag, live, some, back, BAGS, WIDTH)
    add_rows(output_sums, positives, paired, columns, _dot(tl.trans(errors), hidden), WIDTH)
    if NOISE:
        add_rows(output_sums, noise, drawn, columns, _dot(tl.trans(noise_errors), hidden), WIDTH)
    for first in range(COLUMNS, WIDTH, COLUMNS):
        some = first + columns
        further = _hidden(bag, some, BAGS, WIDTH)
        add_rows(output_sums, positives, paired, some, _dot(tl.trans(errors), further), WIDTH)
        if NOISE:
            add_rows(output_sums, noise, drawn, some, _dot(tl.trans(noise_errors), further), WIDTH)

    tl.store(marks + first_output + positives, 1, paired)
    tl.store(marks + first_output + noise, 1, drawn)
    if not SUBWORDS:  # whose buckets are marked as they get their words' gradients
        if BLOCKS:
            for block in range(BLOCKS):
                span, used, _ = _span(frame, block, SIDE)
                tl.store(marks + span, 1, used)
        else:
            tl.store(marks + own, 1, live)
