"""How much to take of the sum of the changes that several ranks made to a row, from one start.

Along a direction of curvature k, a row that is visited n times at some rate covers the share
1 - exp(-x) of the way to its best value, where x = rate * n * k. Had m ranks taken turns, that is
what they would have done. Side by side each covers 1 - exp(-x / m), so their sum is scaled by

    (1 - exp(-x)) / (m * (1 - exp(-x / m)))

which sums for rare rows and averages for frequent ones. The curvature follows the second moment of
the other table's vectors. It is a hundred times greater along their mean than along most other
directions, so the `STEEPEST` directions have scales of their own.

Changes that arrive a round late would overshoot, as the next round makes them again. Then no round
may cover more than a share g of the way, and the numerator is g * (1 - exp(-x / g)).

No simpler rule will do. With eight ranks the plain sum learns nothing, and a mean over the ranks
that changed a row loses over a third of the analogies.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import embedding_bag

from spacy_w2v.backends.batch import BUCKET_VISIT, Bags, Rule
from spacy_w2v.backends.torch.word2vec import members_of

STEEPEST, SAMPLE = 3, 4096  # directions; and the rows that a second moment is taken from
# The curvature of input and of output rows, for each context and unit of second moment, keyed by
# `Rule.cbow`. Chosen on 8 ranks; at under half of these, rows overshoot and quality collapses.
STIFFNESS = {False: (1.4, 1.4), True: (0.7, 0.1)}
LATE_GAIN = 0.7
Frequencies = NDArray[np.float64]


def scales(efforts: Tensor, ranks: Tensor, gain: float = 1.0) -> Tensor:
    """The formula above, for x, m and g."""
    efforts = efforts.clamp(min=1e-6)
    return gain * torch.expm1(-efforts / gain) / (ranks * torch.expm1(-efforts / ranks))


class Blend:
    """`kept` is how often an epoch trains on each word, and `noise` its chance as a negative."""

    def __init__(
        self,
        kept: Frequencies,
        noise: Frequencies,
        rule: Rule,
        bags: Bags | None,
        rows: int,
        device: str,
    ) -> None:
        self.stiffness = [unit * (rule.window + 1) for unit in STIFFNESS[rule.cbow]]
        inputs = kept
        if bags:
            inputs = BUCKET_VISIT * bags.spread(kept, rows)
        visits = inputs, kept + kept.sum() * noise
        self.visits = [torch.tensor(some, dtype=torch.float32, device=device) for some in visits]
        quantiles = (np.arange(SAMPLE) + 0.5) / SAMPLE
        picks = (np.searchsorted(some.cumsum(), quantiles * some.sum()) for some in (kept, noise))
        self.words, self.targets = (torch.tensor(some, device=device) for some in picks)
        self.bags = bags and Bags(*(torch.from_numpy(array).to(device) for array in bags))

    def moments(self, inputs: Tensor, outputs: Tensor) -> Tensor:
        """(2, dim, dim): the second moment of what input rows meet, and of what output rows do."""
        if self.bags:
            members, _, firsts = members_of(self.bags, self.words)
            words = embedding_bag(members, inputs, firsts)
        else:
            words = inputs[self.words]
        met = torch.stack([outputs[self.targets], words])
        return met.mT @ met / SAMPLE

    def survey(self, moments: Tensor, rate: float, share: float, late: bool = False) -> None:
        """Prepare for a round that ended with these `moments`, and was a `share` of an epoch."""
        self.share, self.directions, self.curvatures = share, [], []
        self.gain = LATE_GAIN if late else 1.0
        for moment, stiffness in zip(moments.nan_to_num(0, 0, 0), self.stiffness, strict=True):
            values, vectors = (part.float() for part in torch.linalg.eigh(moment.double()))
            count = min(STEEPEST, len(values) - 1)
            rest = len(values) - count
            values = torch.cat([values[:rest].mean(0, keepdim=True), values[rest:]])
            self.directions.append(vectors.T[rest:].contiguous())
            self.curvatures.append(values * (rate * stiffness))

    def scaled(self, side: int, rows: Tensor, changes: Tensor, ranks: Tensor) -> Tensor:
        """Scale in place the changes to these rows of a table, which so many `ranks` changed."""
        visits, directions = self.visits[side][rows] * self.share, self.directions[side]
        factors = scales(
            visits.maximum(ranks)[:, None] * self.curvatures[side], ranks[:, None], self.gain
        )
        factors, directions = factors.to(changes), directions.to(changes)
        steep = (changes @ directions.T) * (factors[:, 1:] - factors[:, :1])
        return changes.mul_(factors[:, :1]).addmm_(steep, directions)
