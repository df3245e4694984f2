"""How common each word is, for sampling, weighting and pruning."""

from collections.abc import Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.errors import InputError
from spacy_w2v.lexicon import Lexicon

if TYPE_CHECKING:
    from spacy_w2v.vectors.table import WordVectors

NOISE_POWER = 0.75
TOP, JUDGED = 100, 2000  # so many first words are compared with so many of the rest
SHORTER, STANDARD_ERRORS = 0.7, 4


def noise_shares(counts: NDArray[np.int64]) -> NDArray[np.float64]:
    """The chance of each word being drawn as a negative."""
    mass = counts.astype(np.float64) ** NOISE_POWER
    return mass / mass.sum()


def shares(vectors: "WordVectors", counts: Mapping[Any, float] | None) -> NDArray[np.float64]:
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


def looks_ranked(lexicon: Lexicon) -> bool:
    """Whether the words show that they are in order of frequency.

    A language's commonest words are far shorter than the rest, and are sorted neither by spelling
    nor by length. Keys with digits say nothing, since numbering also starts short.
    """
    words, cut = lexicon.words, min(TOP, len(lexicon.words) // 5)
    top, rest = (
        [word for word in some if not any(map(str.isdigit, word))]
        for some in (words[:cut], words[cut :: len(words) // JUDGED + 1])
    )
    if lexicon.unranked or min(len(top), len(rest)) < 10:
        return False
    for key in (str, str.lower, len):
        if np.mean([key(a) <= key(b) for a, b in pairwise(top + rest[: len(top)])]) > 0.9:  # type: ignore[operator]
            return False
    first, others = np.mean([*map(len, top)]), np.array([*map(len, rest)])
    margin = STANDARD_ERRORS * others.std() / len(top) ** 0.5
    return bool(first < min(SHORTER * others.mean(), others.mean() - margin))
