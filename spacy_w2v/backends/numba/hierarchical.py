"""The hierarchical softmax on numba.

The `TOP` nodes are on most paths, so a tile takes them as it would its negatives, in whole blocks.
Below those its words share few nodes. So the rest of each word's path is multiplied with its own
positions alone, straight from the table, and each of its nodes has a slot.
"""

from typing import Any

import numpy as np

from spacy_w2v.backends.batch import Array, Table
from spacy_w2v.backends.numba.blocks import (
    BLOCK,
    SLOTS_AHEAD,
    F,
    claim,
    fetch,
    fetch_ahead,
    inlined,
    near,
    pasted,
)
from spacy_w2v.backends.numba.losses import errors_of
from spacy_w2v.backends.numba.rows import accumulate
from spacy_w2v.backends.numba.scratch import GROUPS, TILE, TOP, Scratch
from spacy_w2v.backends.numba.simd import (
    GROUP,
    LANES,
    load,
    store,
    total,
    totals,
    zero_groups,
    zeros,
)

LEVELS = 2  # the row of `labels` that numbers them


@inlined
def weigh_top(s: Scratch, paths: Array, count: int) -> None:
    """Give the TOP nodes the weights of the `count` words that come after them."""
    zero = zero_groups(GROUPS)
    for node in range(TOP):
        store(s.weights, node, 0, zero)
        store(s.ones, node, 0, zero)
    for j in range(TOP, TOP + count):
        weights, word = load(s.weights, j, 0, zero), np.uint64(s.rows[j])
        for level in range(np.uint64(paths.shape[1])):
            turn = paths[word, level]
            if turn < 0:
                break
            if turn < 2 * TOP:
                top = turn >> 1
                store(s.weights, top, 0, load(s.weights, top, 0, zero) + weights)
                store(s.ones, top, 0, load(s.ones, top, 0, zero) + weights * (turn & 1))


@inlined
def top_errors(s: Scratch) -> F:
    """Turn the TOP nodes' scores into errors, and return their loss."""
    loss = zero = zero_groups(1)
    for node in range(TOP):
        for i in range(0, TILE, GROUP):
            weights = load(s.weights, node, i, zero)
            labels = load(s.ones, node, i, zero) / max(weights, 1e-30)
            errors, losses = errors_of(load(s.scores, node, i, zero), weights, labels)
            store(s.scores, node, i, errors)
            loss = loss + losses
    return total(loss)


@inlined
def _lay_out(nodes: Array, labels: Array, path: Array) -> Any:
    """Unpack a path's part below the top, and return its depth."""
    for level in range(np.uint64(len(path))):
        if path[level] < 2 * TOP:
            return np.int64(level)
        nodes[level], labels[level] = path[level] >> 1, path[level] & 1
    return len(path)


@inlined
def _score(s: Scratch, outputs: Table, nodes: Array, pairing: int, depth: int) -> None:
    """turns[pairing, :depth] = outputs[nodes[:depth]] @ hidden[members[pairing]]"""
    i = s.members[np.uint64(pairing)]
    for level in range(0, depth, BLOCK):
        a, b = nodes[np.uint64(level)], nodes[np.uint64(level + 1)]
        c, d = nodes[np.uint64(level + 2)], nodes[np.uint64(level + 3)]
        s0 = s1 = s2 = s3 = zero = zeros(1)
        for column in range(0, outputs.shape[1], LANES):
            h = load(s.hidden, i, column, zero)
            s0 = s0 + h * load(outputs, a, column, zero)
            s1 = s1 + h * load(outputs, b, column, zero)
            s2 = s2 + h * load(outputs, c, column, zero)
            s3 = s3 + h * load(outputs, d, column, zero)
        store(s.turns, pairing, level, totals(s0, s1, s2, s3))


@pasted
def walk_paths(
    s: Scratch, outputs: Table, paths: Array, count: int, band: tuple[int, int], slots: Array
) -> F:
    """For the nodes below the top of the `count` words, add to `gradient` and fill the `slots`.
    Returns the loss."""
    (offset, reach), slot, size = band, TOP, outputs.strides[0]
    loss = zero = zeros(1)
    later = _lay_out(s.nodes[0], s.labels[0], paths[s.rows[TOP]])
    for j in range(count):
        # Two rows take turns, so that the next word's nodes are on their way.
        depth, nodes, coming, pairings = later, s.nodes[j & 1], s.nodes[~j & 1], 0
        later = _lay_out(coming, s.labels[~j & 1], paths[s.rows[TOP + min(j + 1, count - 1)]])
        for node in coming[:later]:
            fetch(outputs.ctypes.data + node * size, size)
        fetch_ahead(s.queue)
        first, last = near(j - offset, j - offset, reach)
        for i in range(np.uint64(first), np.uint64(last)):
            s.members[np.uint64(pairings)] = i
            pairings += s.weights[np.uint64(TOP + j), i] > 0
        for pairing in range(pairings):
            _score(s, outputs, nodes, pairing, depth)
        for level in range(0, depth, LANES):
            present = min(max(zero + depth - load(s.labels, LEVELS, level, zero), 0.0), 1.0)
            labels = load(s.labels, j & 1, level, zero)
            for pairing in range(pairings):
                weights = present * s.weights[TOP + j, s.members[pairing]]
                errors, losses = errors_of(load(s.turns, pairing, level, zero), weights, labels)
                store(s.turns, pairing, level, errors)
                loss = loss + losses
        for pairing in range(pairings):
            factors = s.turns[pairing]
            accumulate(s.gradient, s.members[pairing], F(1), F(1), factors, outputs, nodes[:depth])
        for level in range(depth):
            claim(slots, slot + SLOTS_AHEAD, 1)
            accumulate(slots, slot, F(0), F(1), s.turns[:, level], s.hidden, s.members[:pairings])
            slot += 1
    return total(loss)
