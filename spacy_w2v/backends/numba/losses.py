"""Losses on numba: the logistic step, and what the sampled softmax adds to it; see `batch`."""

import math

from spacy_w2v.backends.batch import Array, Table
from spacy_w2v.backends.numba.blocks import F, called, inlined
from spacy_w2v.backends.numba.scratch import SPARE, Scratch
from spacy_w2v.backends.numba.simd import GROUP, load, store, total, zero_groups, zeros_like

Span = tuple[int, int]


@inlined
def decay(size: Array) -> Array:
    """exp(-size) for a vector of sizes from 0 up, within 1e-4, by a polynomial."""
    x = min(size, 16.0) * (-1 / 16)
    small = (((x * (1 / 25) + 1 / 6) * x + 1 / 2) * x + 1.0) * x + 1.0
    for _ in range(4):
        small = small * small
    return small


@inlined
def errors_of(score: Array, weight: Array, label: Array) -> tuple[Array, Array]:
    """A vector of errors and one of losses. `label` is a vector or a number.

    Polynomials stand in for exp and log; both results are within 1e-4 of the exact ones.
    """
    zero, size = zeros_like(score), math.copysign(score, 1.0)
    small = decay(size)
    log = small * -0.01741
    for coefficient in (0.08269, -0.19036, 0.31575, -0.49737, 0.99985):
        log = (log + coefficient) * small  # ends as log(1 + small)
    above_half = math.copysign((zero + 1.0) / (small + 1.0) - 0.5, score)
    loss = weight * (log + (size + score) * 0.5 - score * label)
    return weight * (zero - 0.5 + label - above_half), loss


@called
def logistic(scores: Table, weights: Table, label: F, span: Span, i: int, measures: bool) -> F:
    """Turn the span's scores[:, i:i+GROUP] into errors, in place. Returns their loss if it
    `measures` that."""
    loss = zero = zero_groups(1)
    for j in range(span[0], span[1] if measures else 0):
        loss = loss + errors_of(load(scores, j, i, zero), load(weights, j, i, zero), label)[1]
    for j in range(span[0], span[1]):
        store(
            scores, j, i, errors_of(load(scores, j, i, zero), load(weights, j, i, zero), label)[0]
        )
    return total(loss)


@inlined
def normalise(s: Scratch, log_noise: Array, noise: Span, positives: Span, i: int) -> None:
    """For one group of positions, turn the negatives' scores into their softmax, and shift the
    positives' scores by its normaliser."""
    summed = zero = zero_groups(1)
    top = zero - 1e30
    for j in range(noise[0], noise[1]):
        top = max(top, load(s.scores, j, i, zero) - log_noise[s.rows[j]])
    for j in range(noise[0], noise[1]):
        share = decay(top - load(s.scores, j, i, zero) + log_noise[s.rows[j]])
        store(s.scores, j, i, share)
        summed = summed + share
    inverse = (zero + 1.0) / summed
    for j in range(noise[0], noise[1]):
        store(s.scores, j, i, load(s.scores, j, i, zero) * inverse)
    store(s.frame, SPARE, 0, summed)
    for lane in range(GROUP):
        s.frame[SPARE, lane] = math.log(s.frame[SPARE, lane])
    shift = top + load(s.frame, SPARE, 0, zero)
    for j in range(positives[0], positives[1]):
        store(s.scores, j, i, load(s.scores, j, i, zero) - shift - log_noise[s.rows[j]])


@inlined
def share_errors(s: Scratch, noise: Span, positives: Span, i: int) -> None:
    summed = zero = zero_groups(1)
    for j in range(positives[0], positives[1]):
        summed = summed - load(s.scores, j, i, zero)
    for j in range(noise[0], noise[1]):
        store(s.scores, j, i, load(s.scores, j, i, zero) * summed)
