"""How common each word is, for weighting and pruning."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.errors import InputError
from spacy_w2v.vectors.table import VectorTable
from spacy_w2v.vocab.ranking import looks_ranked


def shares(vectors: VectorTable, counts: Mapping[Any, float] | None) -> NDArray[np.float64]:
    """Each row's share of running text: by `counts`, by the vectors' own, or by Zipf's law."""
    vectors.require_words()
    weights = np.zeros(len(vectors))
    if counts is not None:
        for word, count in counts.items():
            if (row := vectors.find(word)) is not None:
                weights[row] += count
        if not (weights.any() and (weights >= 0).all()):
            raise InputError("counts must give some of these words a positive count.")
    elif vectors.counts is not None:
        weights += vectors.counts
    elif not looks_ranked(vectors.lexicon):
        raise InputError(
            "These vectors have no counts, and nothing shows that their commonest words come "
            "first. Give counts: --counts TEXT, or in Python counts={word: count}."
        )
    else:
        weights += 1 / np.arange(1, len(vectors) + 1)
    return weights / weights.sum()


def sif_weights(shares: Any, halfway: float = 1e-3) -> Any:
    """A word whose share of text is `halfway` weighs half as much as a rare one."""
    return halfway / (halfway + shares)
