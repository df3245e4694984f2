"""Fitting words' rows so that each sentence's sum points where the teacher's vector for it does.

A word's row is its weight times its direction. First one linear map, and one small network for the
weights, are fitted for all words at once, which carries over to words that no sampled sentence has.
Then each word's direction gets a correction of its own, by ridge regression.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity, normalize

from spacy_w2v.distillation.least_squares import Sums, ridge

BATCH, PASSES, MOST_STEPS, HIDDEN = 512, 2, 1000, 64
MAP_RATE, NETWORK_RATE, OWN_RATE = 2e-3, 3e-3, 2e-2
PENALTY, RIDGE_STEPS = 1.0, 8
SIF_A = 1e-3
# The weights that best rebuild the teacher's vectors let a sentence's main word drown the rest.
# To this power they are better for comparing sentences.
FLATTENING = 0.7


class Student(nn.Module):
    """`features` start with the teacher's vector for the word alone, and `shares` are of text."""

    def __init__(self, features: Tensor, shares: Tensor, width: int, seed: int) -> None:
        super().__init__()
        self.features, self.rarity = features, (shares.log()[:, None] + 12) / 3
        self.usual = (SIF_A / (SIF_A + shares)).log() / 2
        self.map = nn.Parameter(torch.eye(features.shape[1], width))
        self.own = nn.Parameter(torch.zeros(len(features)))
        draw, size = torch.Generator().manual_seed(seed), features.shape[1] + 1
        self.hidden = nn.Parameter((torch.rand(size, HIDDEN, generator=draw) * 2 - 1) / size**0.5)
        self.output = nn.Parameter(torch.zeros(HIDDEN))

    def weights(self, words: Any) -> Tensor:
        inputs = torch.cat([self.features[words] * 8, self.rarity[words]], 1)
        learned = nn.functional.gelu(inputs @ self.hidden) @ self.output
        return (self.usual[words] + self.own[words] + learned).exp()

    def forward(self, bags: Any) -> Tensor:
        words = np.unique(bags.indices)
        weighted = self.features[words] * self.weights(words)[:, None]
        return Sums(bags[:, words], weighted.device)(weighted) @ self.map


def fitted(
    features: Tensor, shares: Tensor, bags: Any, targets: Tensor, seed: int
) -> tuple[Tensor, Tensor]:
    """Each word's direction and weight. `bags` counts each sentence's words, in a CSR matrix."""
    student = Student(features, shares, targets.shape[1], seed).to(features.device)
    _descend(student, bags, targets, seed)
    with torch.no_grad():
        directions = features @ student.map
        weights = student.weights(slice(None))
        lengths = directions.norm(dim=1)
        weights *= lengths.where(lengths > 0, 1)
        weights /= weights.median()
        directions = normalize(directions)
        if len(targets):
            directions += _corrections(directions, weights, bags, targets)
    return directions, weights**FLATTENING


def _descend(student: Student, bags: Any, targets: Tensor, seed: int) -> None:
    """A few sentences get few steps, and so change little."""
    steps, draw = min(PASSES * len(targets) // BATCH, MOST_STEPS), np.random.default_rng(seed)
    rates = {
        MAP_RATE: [student.map],
        NETWORK_RATE: [student.hidden, student.output],
        OWN_RATE: [student.own],
    }
    optimizer = torch.optim.Adam([{"params": some, "lr": rate} for rate, some in rates.items()])
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, steps)
    for _ in range(steps):
        chosen = draw.integers(len(targets), size=BATCH)
        optimizer.zero_grad()
        (-cosine_similarity(student(bags[chosen]), targets[chosen]).mean()).backward()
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
