"""`evaluate`: analogy accuracy and rank correlation with people's ratings.

The rules are gensim's. Case is ignored, with the commonest spelling standing for the rest, and
items with a word beyond the vocabulary limit are left out and counted.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.evaluation import datasets
from spacy_w2v.vectors.table import WordVectors, require_vectors

ANALOGY_WORDS = 30_000
SIMILARITY_WORDS = 300_000
QUESTIONS_AT_ONCE = 256


@dataclass(frozen=True)
class Score:
    """One benchmark's result; `score` is None when too little is covered to give one."""

    score: float | None
    covered: int
    total: int
    limit: int  # only this many of the commonest words count


def evaluate(vectors: WordVectors) -> dict[str, Score]:
    """Scores on Google's analogies, WordSim-353 and SimLex-999."""
    require_vectors(vectors)
    scores = {name: analogy_score(vectors, datasets.questions(name)) for name in datasets.ANALOGIES}
    rows = _rows_by_case(vectors, SIMILARITY_WORDS)
    for name in datasets.SIMILARITIES:
        scores[name] = _similarity_score(vectors, rows, datasets.rated_pairs(name))
    return scores


def _rows_by_case(vectors: WordVectors, limit: int) -> dict[str, int]:
    """The row for each upper-cased word; other spellings count only where no word does."""
    words = vectors.words[:limit]
    spellings = vectors.lexicon.spellings.items()
    rows = {key.upper(): row for key, row in spellings if row < limit}
    return rows | {words[row].upper(): row for row in reversed(range(len(words)))}


def analogy_score(vectors: WordVectors, questions: list[list[str]]) -> Score:
    """The share of questions whose answer is the word nearest to b - a + c, those three aside."""
    rows = _rows_by_case(vectors, ANALOGY_WORDS)
    found = np.array([[rows.get(word.upper(), -1) for word in words] for words in questions])
    found = found[(found >= 0).all(1)]
    unit = vectors.unit(slice(ANALOGY_WORDS))
    main = np.array([rows[word.upper()] for word in vectors.words[:ANALOGY_WORDS]])
    # Questions share few words, so each word's cosines are worked out once and then added.
    right = 0
    for first in range(0, len(found), QUESTIONS_AT_ONCE):
        part = found[first : first + QUESTIONS_AT_ONCE]
        asked, places = np.unique(part[:, :3], return_inverse=True)
        cosines = unit[asked] @ unit.T
        for (a, b, c), question in zip(places.reshape(-1, 3), part.tolist(), strict=True):
            scores = cosines[b] - cosines[a] + cosines[c]
            while main[best := scores.argmax()] in question[:3] and scores[best] > -np.inf:
                scores[best] = -np.inf
            right += int(main[best] == question[3])
    score = right / len(found) if len(found) else None
    return Score(score, len(found), len(questions), ANALOGY_WORDS)


def _similarity_score(
    vectors: WordVectors, rows: dict[str, int], pairs: list[tuple[str, str, float]]
) -> Score:
    """Spearman's correlation between cosines and ratings."""
    covered = [
        (rows[first.upper()], rows[second.upper()], rating)
        for first, second, rating in pairs
        if first.upper() in rows and second.upper() in rows
    ]
    score = None
    if len(covered) > 2:
        firsts, seconds, ratings = map(np.array, zip(*covered, strict=True))
        cosines = (vectors.unit(firsts) * vectors.unit(seconds)).sum(1)
        if np.ptp(cosines) and np.ptp(ratings):
            score = float(np.corrcoef(_ranks(cosines), _ranks(ratings))[0, 1])
    return Score(score, len(covered), len(pairs), SIMILARITY_WORDS)


def _ranks(values: NDArray[np.floating]) -> NDArray[np.float64]:
    """Ranks, with ties given their mean. scipy's takes longer to import than scoring takes."""
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(sizes) - (sizes - 1) / 2)[groups]
