"""The shape of a tile on numba, and one thread's buffers for it."""

from typing import NamedTuple

from spacy_w2v.backends.batch import Array, Table
from spacy_w2v.backends.numba.simd import GROUP

TILE = 32
GROUPS = TILE // GROUP
# In CBOW a word collects the errors of all its neighbours. If they had the same negatives the
# noise would add up, so the negatives are dealt into hands, each serving one group of
# positions that lie HANDS apart.
HANDS = GROUPS
TOP = 32  # the tree's heaviest nodes
LOW, SELF, HIGH, COUNT, SPARE = range(5)


class Scratch(NamedTuple):
    """One thread's buffers. A tile's targets are its negatives, then its positives."""

    frame: Table  # (5, TILE) each position's window [LOW, HIGH), place in the span and weight
    spans: Array  # (TILE / BLOCK, 2) the union of the windows of each block of positions
    window: Table  # (span, TILE) the weight of each word as each position's context
    hidden: Table  # (TILE, width) the mean of each bag
    gradient: Table  # (TILE, width) the gradient of `hidden`
    rows: Array  # (targets,) the targets' rows in the output table
    vectors: Table  # (targets, width) copies of rows, and later their gradients
    scores: Table  # (targets, TILE) scores, and later errors
    weights: Table  # (targets, TILE)
    dealt: Array  # (2, TILE) the positions sorted by hand, and the inverse of that order
    queue: Array  # the next tile's cache lines
    # For the hierarchical softmax, one word at a time.
    members: Array  # (TILE + 1,) the positions that it pairs with
    nodes: Array  # (depth,)
    turns: Table  # (TILE + 2, depth) each pairing's scores and later errors, then two more rows
    top: Array  # (TOP,) the numbers from 0
