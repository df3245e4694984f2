"""GloVe's batches: entries from all over the file of counts, in a new order each epoch."""

from typing import Any

import numpy as np

from spacy_w2v.corpus.store import Runs
from spacy_w2v.kernels.glove import Counts
from spacy_w2v.models.batches import block_order
from spacy_w2v.models.cooccurrence import ENTRY, Cooccurrences

WEIGHT_POWER = 0.75
LONGEST_RUN, FEWEST_RUNS = 128, 16_384  # entries read at once; a small file has shorter runs
# GloVe learns nothing from a count of zero. In prose, a third of the pairs that come of shuffling
# the entries' columns have a count. Where under this share has, as in baskets or logs, the zeros
# are what tells groups apart, so each entry is joined by such a pair with the count UNSEEN.
LEAST_SEEN, UNSEEN = 0.25, 0.1


def share_seen(counts: Cooccurrences, words: int) -> float:
    """The chance that one entry's row and another's column have a count."""
    totals: Any = sum(np.bincount(part["row"], minlength=words) for part in counts.parts())
    shares = (totals / totals.sum()).astype(np.float32)
    return sum(float(shares[part["row"]] @ shares[part["column"]]) for part in counts.parts())


class CountSampler:
    """A chunk is some runs of the file, of which it takes one entry from each in turn."""

    def __init__(
        self,
        counts: Cooccurrences,
        x_max: float,
        seed: int,
        has_zeros: bool,
        chunk_size: int,
        threads: int,
    ) -> None:
        self.x_max, self.seed, self.has_zeros = x_max, seed, has_zeros
        self.runs = Runs(counts.path, ENTRY, min(LONGEST_RUN, max(1, counts.size // FEWEST_RUNS)))
        self.chunks = -(-counts.size // (chunk_size * threads)) * threads

    def batch(self, epoch: int, chunk: int) -> Counts:
        chosen = block_order(self.seed, epoch, len(self.runs))[chunk :: self.chunks]
        runs = self.runs[chosen]
        rows, columns, values = (runs[name].T.ravel() for name in ("row", "column", "value"))
        if len(self.runs) - 1 in chosen:  # the last run may be short
            rows, columns, values = (array[values > 0] for array in (rows, columns, values))
        logs = np.log(values)
        weights = np.exp(WEIGHT_POWER * np.minimum(logs - np.float32(np.log(self.x_max)), 0))
        seen = Counts(rows, columns, logs, weights)
        if not self.has_zeros:
            return seen
        others = np.random.default_rng((self.seed, epoch, chunk)).permutation(columns)
        unseen = Counts(rows, others, np.full_like(logs, np.log(UNSEEN)), weights)
        return Counts(*(np.stack(pair, 1).ravel() for pair in zip(seen, unseen, strict=True)))
