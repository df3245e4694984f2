"""The hierarchical softmax on numba.

A tile's words share few nodes, so each word's path is multiplied with its own positions alone,
straight from the table. The `TOP` nodes are on most paths of every thread; their gradients are
summed over the tile, so that the cores seldom exchange them.
"""

import numpy as np

from spacy_w2v.backends.batch import Array, Table
from spacy_w2v.backends.numba.blocks import BLOCK, F, enqueue, fetch_ahead, inlined, near
from spacy_w2v.backends.numba.losses import errors_of
from spacy_w2v.backends.numba.rows import accumulate, add_clipped, clear, pace_of
from spacy_w2v.backends.numba.scratch import TILE, TOP, Scratch
from spacy_w2v.backends.numba.simd import LANES, load, store, total, totals, zeros

LABELS, PRESENT = TILE, TILE + 1  # the rows of `turns` after its pairings


@inlined
def _lay_out(s: Scratch, path: Array) -> int:
    """Unpack a path, and return its depth. Past that, nodes are the root with no weight."""
    depth = 0
    for level in range(len(path)):
        turn = path[level]
        s.nodes[level], s.turns[LABELS, level] = max(turn >> 1, 0), turn & 1
        s.turns[PRESENT, level] = turn >= 0
        depth += turn >= 0
    return depth


@inlined
def _score(s: Scratch, outputs: Table, pairing: int, i: int, depth: int) -> None:
    """turns[pairing, :depth] = outputs[nodes[:depth]] @ hidden[i]"""
    for level in range(0, depth, BLOCK):
        a, b, c, d = s.nodes[level], s.nodes[level + 1], s.nodes[level + 2], s.nodes[level + 3]
        s0 = s1 = s2 = s3 = zero = zeros(1)
        for column in range(0, outputs.shape[1], LANES):
            h = load(s.hidden, i, column, zero)
            s0 = s0 + h * load(outputs, a, column, zero)
            s1 = s1 + h * load(outputs, b, column, zero)
            s2 = s2 + h * load(outputs, c, column, zero)
            s3 = s3 + h * load(outputs, d, column, zero)
        sums = totals(s0, s1, s2, s3)
        for k in range(BLOCK):
            s.turns[np.uint64(pairing), np.uint64(level + k)] = sums[k]
        fetch_ahead(s.queue, 4)


@inlined
def walk_paths(
    s: Scratch,
    outputs: Table,
    paths: Array,
    count: int,
    band: tuple[int, int],
    step: tuple[F, F, Array],
) -> F:
    """Fill `gradient`, update the nodes of the first `count` targets, and return the loss."""
    (offset, reach), (rate, clip, paces), top = band, step, s.top[: len(outputs)]
    loss = zero = zeros(1)
    clear(s.gradient, TILE)
    clear(s.vectors, TOP)
    for j in range(count):
        pairings, mass = 0, F(0)
        first, last = near(j - offset, j - offset, reach)
        for i in range(first, last):
            s.members[pairings] = i
            pairings, mass = pairings + (s.weights[j, i] > 0), mass + s.weights[j, i]
        if j + 1 < count:
            later = 0
            for turn in paths[s.rows[j + 1]]:
                s.nodes[later] = turn >> 1
                later += turn >= 2 * TOP
            enqueue(s.queue, outputs, s.nodes[:later])
        depth = _lay_out(s, paths[s.rows[j]]) if pairings else 0
        for pairing in range(pairings):
            _score(s, outputs, pairing, s.members[pairing], depth)
        for pairing in range(pairings):
            weight = s.weights[j, s.members[pairing]]
            for level in range(0, depth, LANES):
                weights = load(s.turns, PRESENT, level, zero) * weight
                labels = load(s.turns, LABELS, level, zero)
                errors, losses = errors_of(load(s.turns, pairing, level, zero), weights, labels)
                store(s.turns, pairing, level, errors)
                loss = loss + losses
        for pairing in range(pairings):
            errors = s.turns[pairing]
            accumulate(s.gradient, s.members[pairing], F(1), errors, outputs, s.nodes[:depth])
        members, scale = s.members[:pairings], rate * min(F(1), clip / mass)  # for wide windows
        for level in range(depth):
            node, errors = s.nodes[level], s.turns[:, level]
            if node < TOP:
                accumulate(s.vectors, node, F(1), errors, s.hidden, members)
            else:
                accumulate(outputs, node, scale * pace_of(paces, node), errors, s.hidden, members)
            fetch_ahead(s.queue, 3)
    add_clipped(outputs, top, s.vectors, rate, clip, paces, None)
    return total(loss)
