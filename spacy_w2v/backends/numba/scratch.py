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
TOP = 16  # the tree's heaviest nodes
LOW, SELF, HIGH, COUNT, SPARE = range(5)


class Scratch(NamedTuple):
    """One thread's buffers. A tile's targets are its negatives, then its positives."""

    frame: Table  # (5, TILE) each position's window [LOW, HIGH), place in the span and weight
    # (2 * blocks, 2): for each block of positions, its negatives and its positives; and for each
    # block of targets, its positions and nothing. Each is a first and a last.
    spans: Array
    reverse_spans: Array
    hidden: Table  # (TILE, width) the mean of each bag
    rows: Array  # (targets,) the targets' rows in the output table
    vectors: Table  # (targets, width) copies of rows
    scores: Table  # (targets, TILE) scores, and later errors
    weights: Table  # (targets, TILE)
    queue: Array  # the next tile's rows
    firsts: Array  # where each row begins among some keys
    # For CBOW, in dealt order.
    windows: Array  # (3, TILE) the first rows of `frame`, as integers
    products: Array  # (TILE, width) the gradient of `hidden`, in bfloat16
    running: Table  # (rows, a panel) sums along the span
    # For the hierarchical softmax, one word at a time.
    gradient: Table  # (TILE, width) the gradient of `hidden`
    members: Array  # (TILE + 1,) the positions that it pairs with
    nodes: Array  # (2, depth) its path's, and the next word's
    labels: Table  # (3, depth) the same, and then the numbers from 0
    turns: Table  # (TILE, depth) each pairing's scores, and later errors
    ones: Table  # (TOP, TILE) the part of the heaviest nodes' weights that has the label 1
    numbers: Array  # (TILE,) from 0
