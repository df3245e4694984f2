"""What every kernel is given, and what it must do with it.

A batch is a run of words cut into tiles of consecutive positions. Each position pairs a bag of
input rows with some target rows, and each pairing has a label and a weight:

    model       bag            targets with label 1     the n negatives, with label 0
    skip-gram   its own word   its contexts, weight w   weight sum(w) * negative / n
    CBOW        its contexts   its own word, weight 1   weight negative / n

A context at distance d has w = 1 - (d - 1) * taper. A position without contexts has no
pairings. With h the mean of the bag and s = h . target,

    loss  = weight * (log(1 + exp(s)) - label * s)
    error = weight * (label - sigmoid(s))

The target's gradient is error * h. Every row of the bag receives the whole of error * target,
as in word2vec.c (Mikolov and others, 2013, arXiv:1310.4546).

That is negative sampling. The other losses change it thus:

    hierarchical  No negatives. Each target gives way to the nodes on its word's path, labelled
                  with the turns taken.
    sampled       With Q the chance of drawing a word, c = s - log Q. A positive's s becomes its
                  c - log(sum of exp(c) over the negatives), and the negatives have no loss of
                  their own: they share the positives' summed error, negated, by softmax(c).
    softmax       No negatives. A positive's loss is weight * -log softmax(h . all targets).

With subwords, a word in a bag stands for the mean of its own input rows, which are hash buckets.
Each of them receives the word's whole gradient, as in fastText.

With `positions`, CBOW multiplies each context's row by the weights for its offset, dimension by
dimension, before the mean (Mikolov and others, 2018, arXiv:1712.09405). The row's gradient is the
bag's times those weights, and theirs is the bag's times the row. They start at 1, and are the rows
of a third table, from the offset -window on.

A step sums each row's gradients over many tiles, clips the sum, and only then changes the tables.
Without the clip, frequent rows diverge.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# A numpy array for numba; a tensor on the training device for torch and Triton.
Array = Any
Table = NDArray[np.float32]

# With subwords the clip holds for words. A bucket adds up many words' gradients, and may be so many
# times longer. Its sum is kept that much smaller, and its pace greater, so that one clip serves.
BUCKET_ROOM = 4.0
BUCKET_VISIT = 0.3  # a bucket is only one of a word's rows, so a visit counts for less


@dataclass(frozen=True)
class Batch:
    """Positions to train on. Arrays of rows and positions are int32.

    The three arrays over positions are padded with positions that have no contexts, so that a
    kernel may read from `reach` before any tile's start to `reach` after its end.
    """

    words: Array  # (positions,) the row of each word
    before: Array  # (positions,) how many positions to the left are contexts
    after: Array  # (positions,) how many to the right
    starts: Array  # (tiles,) each tile's first position, in training order
    negatives: Array  # (tiles, N) rows that a tile's positions share
    reach: int  # the largest of `before` and `after`
    # Over the vocabulary, for the losses that need them.
    paths: Array = None  # (rows, depth) 2 * node + label for each turn, then -1
    log_noise: Array = None  # (rows,) log Q, in float32

    def tiles(self, first: int, count: int) -> "Batch":
        """A view of some of the tiles."""
        part = slice(first, first + count)
        return replace(self, starts=self.starts[part], negatives=self.negatives[part])


class Bags(NamedTuple):
    """With subwords, word w's input rows are `rows[bounds[w]:bounds[w + 1]]`; never none."""

    bounds: Array  # (words + 1,) int64
    rows: Array  # int32

    def spread(self, values: Array, buckets: int) -> Array:
        """For each bucket, the sum of its words' values."""
        return np.bincount(self.rows, values.repeat(np.diff(self.bounds)), buckets)


@dataclass(frozen=True)
class Rule:
    """The model's constants."""

    cbow: bool
    window: int
    negative: int  # negatives per positive pairing, in expectation; if sampled, per position
    loss: str = "negative"
    positions: bool = False

    @property
    def offsets(self) -> int:
        """The rows of the third table. That of the offset 0 has no use."""
        return (2 * self.window + 1) * self.positions

    @property
    def taper(self) -> float:
        """Skip-gram weights each context by the chance that a random radius would reach it.

        The expected gradient is unchanged and its noise falls. CBOW's gradient is not linear
        in its contexts, so its radii are drawn instead. So are those of the hierarchical softmax,
        whose cost is all in its contexts.
        """
        return 0.0 if self.cbow or self.loss == "hierarchical" else 1 / self.window


@dataclass(frozen=True)
class Tiling:
    """The shape of batch that a kernel works on."""

    tile: int  # positions in a tile
    least_negatives: int  # the smallest N
    multiple: int  # N is a multiple of this
    hands: int = 1  # position i has the negatives in part i % hands of its tile's N
