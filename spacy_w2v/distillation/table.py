"""From the teacher's vectors and the corpus's to one table."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import normalize

from spacy_w2v.distillation.fit import fitted
from spacy_w2v.distillation.least_squares import ridge
from spacy_w2v.vectors.matrix import USUAL_LENGTH, Matrix
from spacy_w2v.vocab.hashing import HashedRows

COMMON_WORDS = 30_000  # from which means and principal components are taken
TRUSTED_COUNT = 10  # a word that was seen so often keeps half of its own corpus vector
BUCKET_PENALTY, BUCKET_STEPS = 1e-3, 30


@dataclass(frozen=True)
class Lesson:
    """What the teacher gave. The commonest words come first."""

    words: Matrix  # zeros for a word that it cannot read
    sentences: Matrix
    bags: Any  # (sentences, words) counts, in a CSR matrix


def distilled(
    lesson: Lesson, learned: Matrix, counts: Any, settings: dict[str, Any], device: str
) -> Matrix:
    """`learned` has the corpus's vectors for the first words; `counts` has all words'."""
    share, seen = (
        settings["teacher_share"],
        torch.tensor(counts, dtype=torch.float32, device=device),
    )
    alone = _centred(torch.tensor(lesson.words, device=device))
    own = _completed(_centred(torch.tensor(learned, device=device)), alone, seen)
    targets = normalize(torch.tensor(lesson.sentences, device=device))
    shares = seen.clamp(min=1) / seen.clamp(min=1).sum()
    directions, weights = fitted(
        torch.cat([alone, own], 1), shares, lesson.bags, targets, settings["seed"]
    )
    joined = torch.cat([directions * share**0.5, own * (1 - share) ** 0.5], 1)
    common = normalize(joined[:COMMON_WORDS]).cpu().double()
    axes = torch.linalg.eigh(common.T @ common).eigenvectors.flip(1)[:, : settings["dim"]]
    table = joined @ axes.to(joined) * weights[:, None]
    lengths = table.norm(dim=1)
    return (table * (USUAL_LENGTH / lengths[lengths > 0].median())).cpu().numpy()


def _centred(rows: Tensor) -> Tensor:
    """At length 1, without what the commonest share. Rows of zeros stay zeros."""
    rows, filled = normalize(rows), rows.any(1, keepdim=True)
    mean = rows[:COMMON_WORDS].sum(0) / (filled[:COMMON_WORDS].sum() + 1)
    return normalize((rows - mean) * filled)


def _completed(own: Tensor, alone: Tensor, counts: Tensor) -> Tensor:
    """The corpus's vectors for all words. What a linear map makes of the teacher's stands in for
    those that are missing, and in part for those of rare words, which are mostly noise."""
    known = slice(min(len(own), COMMON_WORDS))
    inputs, outputs = alone[known].cpu().double(), own[known].cpu().double()
    map = torch.linalg.solve(inputs.T @ inputs + torch.eye(alone.shape[1]), inputs.T @ outputs)
    completed = normalize(alone @ map.to(alone))
    trust = (counts / (counts + TRUSTED_COUNT))[: len(own), None]
    completed[: len(own)] = normalize(completed[: len(own)].lerp(own, trust))
    return completed


def buckets_for(table: Matrix, bags: HashedRows, size: int, counts: Any, device: str) -> Matrix:
    """Subword buckets whose means give the table's rows, and the commonest words' best."""
    (bounds, rows), sizes = bags, np.diff(bags[0])
    lengths = np.linalg.norm(table, axis=1)
    # An error counts by the angle that it makes.
    heed = np.log(2 + counts) * np.divide(
        USUAL_LENGTH, lengths, np.zeros(len(table)), where=lengths > 0
    ).clip(max=10)
    heed /= np.median(heed[lengths > 0])
    means = csr_array(
        (np.repeat(heed / sizes, sizes), rows.copy(), bounds.copy()), shape=(len(table), size)
    )
    targets = torch.tensor(table * heed[:, None].astype(np.float32), device=device)
    buckets: Matrix = ridge(means, targets, BUCKET_PENALTY, BUCKET_STEPS).cpu().numpy()
    # As in training, a bucket that no word has keeps a faint random row, so any word has a vector.
    unused = np.flatnonzero(~buckets.any(1))
    buckets[unused] = (
        np.random.default_rng(0).uniform(-1, 1, (len(unused), table.shape[1])) / table.shape[1]
    )
    return buckets
