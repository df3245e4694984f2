"""Keeping the commonest rows, with every other word led to the nearest of them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from spacy_w2v.errors import InputError, check_count
from spacy_w2v.vectors.frequencies import shares
from spacy_w2v.vectors.matrix import Matrix
from spacy_w2v.vectors.nearest import nearest
from spacy_w2v.vectors.table import VectorTable
from spacy_w2v.vocab.lexicon import Lexicon

WORDS_AT_ONCE = 1 << 16


@dataclass(frozen=True)
class PruningCost:
    """What pruning changed. Similarities are cosines between old and new vectors."""

    kept: int
    remapped: int
    text_share: float  # of running text that the remapped words make up
    mean_similarity: float | None
    worst: list[tuple[str, str, float]]  # a word, the word whose vector it took, their cosine


def prune(
    vectors: VectorTable, count: int, counts: Mapping[str, float] | None, device: Any
) -> tuple[Lexicon, Matrix, PruningCost]:
    check_count("rows", count)
    if count >= len(vectors):
        return vectors.lexicon, vectors.matrix, PruningCost(len(vectors), 0, 0.0, None, [])
    share, words = shares(vectors, counts), vectors.words
    order = np.argsort(-share, kind="stable")
    # A row of zeros, as for padding, is no stand-in for a word and needs none itself.
    kept, has_vector = order[:count], vectors.filled
    usable, dropped = np.flatnonzero(has_vector[kept]), order[count:][has_vector[order[count:]]]
    if not (len(usable) and len(dropped)):
        raise InputError("The rows to keep, or all the others, are zeros. Choose another number.")
    matrix, norms = np.asarray(vectors.matrix[kept[usable]]), vectors.norms[kept[usable]]
    parts = [
        nearest(matrix, norms, vectors.unit(part)[:, None], 1, device=device)
        for part in np.split(dropped, range(WORDS_AT_ONCE, len(dropped), WORDS_AT_ONCE))
    ]
    targets, cosines = (np.concatenate(side)[:, 0] for side in zip(*parts, strict=True))
    targets, places = usable[targets], np.full(len(vectors), -1)
    places[kept], places[dropped] = np.arange(count), targets
    place = places.tolist()
    others = vectors.lexicon.spellings | {words[row]: row for row in dropped.tolist()}
    lexicon = replace(
        vectors.lexicon,
        words=[words[row] for row in kept.tolist()],
        unranked=False,
        counts=None if vectors.counts is None else vectors.counts[kept],
        spellings={key: place[row] for key, row in others.items() if place[row] >= 0},
    )
    worst = [
        (words[dropped[at]], lexicon.words[targets[at]], float(cosines[at]))
        for at in np.argsort(cosines, kind="stable")[:5]
    ]
    lost = float(share[dropped].sum())
    cost = PruningCost(count, len(dropped), lost, float(cosines.mean()), worst)
    return lexicon, np.asarray(vectors.matrix[kept]), cost
