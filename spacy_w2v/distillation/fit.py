"""Fitting words' rows so that each sentence's sum points where the teacher's vector for it does.

A word's row is its weight times its direction. First one small network gives every word's row from
its features, which carries over to words that no sampled sentence has.
Then each word's direction gets a correction of its own, by ridge regression.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity, gelu, normalize

from spacy_w2v.distillation.least_squares import Sums, ridge
from spacy_w2v.vectors.frequencies import sif_weights
from spacy_w2v.vectors.matrix import parts

BATCH, PASSES, MOST_STEPS, HIDDEN = 512, 3, 1000, 384
GAIN = 8  # brings the values of a unit vector nearer to 1
MAP_RATE, NETWORK_RATE, OWN_RATE = 2e-3, 3e-3, 2e-2
PENALTY, RIDGE_STEPS = 1.0, 8
# The weights that best rebuild the teacher's vectors let a sentence's main word drown the rest.
# To this power they are better for comparing sentences.
FLATTENING = 0.7


class Student(nn.Module):
    """`features` start with the teacher's vector for the word alone, and `shares` are of text.
    Untrained, it gives that vector and the root of SIF's weight."""

    def __init__(self, features: Tensor, shares: Tensor, width: int, seed: int) -> None:
        super().__init__()
        self.features, self.rarity = features, (shares.log()[:, None] + 12) / 3
        self.usual = sif_weights(shares).log() / 2
        self.map = nn.Parameter(torch.eye(features.shape[1], width))
        self.own = nn.Parameter(torch.zeros(len(features)))
        draw, size = torch.Generator().manual_seed(seed), features.shape[1] + 1
        self.hidden = nn.Parameter((torch.rand(size, HIDDEN, generator=draw) * 2 - 1) / size**0.5)
        self.output = nn.Parameter(torch.zeros(HIDDEN, 1 + width))

    def forward(self, words: Any, summed: Callable[[Tensor], Tensor] = lambda rows: rows) -> Tensor:
        """The words' rows, or their sums. Summing comes before the wide products."""
        features = self.features[words]
        hidden = gelu(torch.cat([features * GAIN, self.rarity[words]], 1) @ self.hidden)
        weights = (self.usual[words] + self.own[words] + hidden @ self.output[:, 0] / 2).exp()[
            :, None
        ]
        return (
            summed(features * weights) @ self.map
            + summed(hidden * weights) @ self.output[:, 1:] / GAIN
        )


def fitted(
    features: Tensor, shares: Tensor, bags: Any, targets: Tensor, seed: int
) -> tuple[Tensor, Tensor]:
    """Each word's direction and weight. `bags` counts each sentence's words, in a CSR matrix."""
    student = Student(features, shares, targets.shape[1], seed).to(features.device)
    _descend(student, bags, targets, seed)
    with torch.no_grad():
        rows = torch.cat([student(part) for part in parts(len(features))])
        rows *= features.any(1, keepdim=True)
        weights, directions = rows.norm(dim=1), normalize(rows, out=rows)
        weights = (weights / weights[weights > 0].median()).where(weights > 0, 1)
        if len(targets):
            directions += _corrections(directions, weights, bags, targets)
    return directions, weights**FLATTENING


def _descend(student: Student, bags: Any, targets: Tensor, seed: int) -> None:
    """A few sentences get few steps, and so change little."""
    steps, draw = min(PASSES * len(targets) // BATCH, MOST_STEPS), np.random.default_rng(seed)
    optimizer = torch.optim.Adam(
        [
            {"params": [student.map], "lr": MAP_RATE},
            {"params": [student.hidden, student.output], "lr": NETWORK_RATE},
            {"params": [student.own], "lr": OWN_RATE},
        ]
    )
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, steps)
    for _ in range(steps):
        chosen = draw.integers(len(targets), size=BATCH)
        words = np.unique((some := bags[chosen]).indices)
        sums = student(words, Sums(some[:, words], targets.device))
        optimizer.zero_grad()
        (-cosine_similarity(sums, targets[chosen]).mean()).backward()
        optimizer.step()
        schedule.step()


def _corrections(directions: Tensor, weights: Tensor, bags: Any, targets: Tensor) -> Tensor:
    """Each sum is scaled to the mean length of the sums' projections on their targets."""
    weighted = bags.multiply(weights.cpu().numpy()).tocsr()
    sums = Sums(weighted, directions.device)(directions)
    lengths = sums.norm(dim=1, keepdim=True)
    scales = cosine_similarity(sums, targets).mean().abs() / lengths.where(lengths > 0, 1)
    scaled = weighted.multiply(scales.cpu().numpy()).tocsr()
    return ridge(scaled, targets - sums * scales, PENALTY, RIDGE_STEPS)
