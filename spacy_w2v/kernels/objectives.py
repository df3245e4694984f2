"""What the hierarchical and sampled softmaxes add to the numba step; see `batch`."""

import math

from spacy_w2v.kernels.batch import Array, Table
from spacy_w2v.kernels.blocks import decay, enqueue, inlined
from spacy_w2v.kernels.scratch import REGISTERS, SPARE, Scratch
from spacy_w2v.kernels.simd import LANES, load, store, zeros

CACHED_NODES = 8  # the nodes nearest the root, which a tile uses too often to ask for each time
Span = tuple[int, int]


@inlined
def _depth(path: Array) -> int:
    depth = 0
    for turn in path:
        depth += turn >= 0
    return depth


@inlined
def enqueue_paths(s: Scratch, outputs: Table, paths: Array, words: Array) -> None:
    count = 0
    for word in words:
        for turn in paths[word]:
            s.rows[count] = turn >> 1
            count += turn >= 2 * CACHED_NODES
    enqueue(s.queue, outputs, s.rows[:count])


@inlined
def expand_paths(s: Scratch, paths: Array, length: int) -> None:
    """Replace the first `length` targets by their paths' nodes, in place from the last back."""
    for j in range(length):
        s.firsts[j + 1] = s.firsts[j] + _depth(paths[s.rows[j]])
    for j in range(length - 1, -1, -1):
        path, weights = paths[s.rows[j]], load(s.weights, j, 0, zeros(REGISTERS))
        for target in range(s.firsts[j], s.firsts[j + 1]):
            turn = path[target - s.firsts[j]]
            s.rows[target], s.labels[target], s.owners[target] = turn >> 1, turn & 1, j
            store(s.weights, target, 0, weights)


@inlined
def normalise(s: Scratch, log_noise: Array, noise: Span, positives: Span, i: int) -> None:
    """For one register of positions, turn the negatives' scores into their softmax, and shift the
    positives' scores by its normaliser."""
    total = zero = zeros(1)
    top = zero - 1e30
    for j in range(noise[0], noise[1]):
        top = max(top, load(s.scores, j, i, zero) - log_noise[s.rows[j]])
    for j in range(noise[0], noise[1]):
        share = decay(top - load(s.scores, j, i, zero) + log_noise[s.rows[j]])
        store(s.scores, j, i, share)
        total = total + share
    inverse = (zero + 1.0) / total
    for j in range(noise[0], noise[1]):
        store(s.scores, j, i, load(s.scores, j, i, zero) * inverse)
    store(s.frame, SPARE, 0, total)
    for lane in range(LANES):
        s.frame[SPARE, lane] = math.log(s.frame[SPARE, lane])
    shift = top + load(s.frame, SPARE, 0, zero)
    for j in range(positives[0], positives[1]):
        store(s.scores, j, i, load(s.scores, j, i, zero) - shift - log_noise[s.rows[j]])


@inlined
def share_errors(s: Scratch, noise: Span, positives: Span, i: int) -> None:
    total = zero = zeros(1)
    for j in range(positives[0], positives[1]):
        total = total - load(s.scores, j, i, zero)
    for j in range(noise[0], noise[1]):
        store(s.scores, j, i, load(s.scores, j, i, zero) * total)
