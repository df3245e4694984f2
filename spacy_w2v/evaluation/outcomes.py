"""What vectors make of each item of a benchmark, under gensim's rules.

Where case is ignored, the commonest spelling stands for the rest. An item with a word beyond the
vocabulary limit, or with a vector of zeros, is not covered, except that subwords give a vector to
any word of a pair.
"""

from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.embeddings.word_vectors import WordVectors
from spacy_w2v.evaluation.datasets import Benchmark, Pairs
from spacy_w2v.vectors.matrix import lengths
from spacy_w2v.vocab.folding import Folding

COSINES_AT_ONCE = 1 << 24
Values = NDArray[np.float64]


class Vocabulary:
    """The first `limit` words of some vectors, as a benchmark looks them up."""

    def __init__(self, vectors: WordVectors, limit: int, case_sensitive: bool) -> None:
        self.vectors, self.words, lexicon = vectors, vectors.words[:limit], vectors.lexicon
        self.fold = Folding.of(lexicon.tokenization.lang, not case_sensitive)
        self.limit, self.filled = limit, vectors.filled[:limit]
        # Other spellings count only where no word does.
        exact = case_sensitive and lexicon.folded  # then `King` has no row of its own
        spellings = [
            (key, row)
            for key, row in lexicon.spellings.items()
            if row < limit and not (exact and key != lexicon.fold(key))
        ]
        words = zip(reversed(self.words), reversed(range(len(self.words))), strict=True)
        filled = self.filled.tolist()
        self.rows = {self.fold(key): row for key, row in chain(spellings, words) if filled[row]}

    @classmethod
    def commonest(cls, vectors: WordVectors, count: int, case_sensitive: bool) -> "Vocabulary":
        """The commonest `count` words, or all if nothing shows which those are."""
        ranked = vectors.commonest_first()
        if ranked is None:
            return cls(vectors, max(count, len(vectors)), case_sensitive)
        return cls(ranked, count, case_sensitive)

    def outcomes(self, benchmark: Benchmark) -> Values:
        """Each pair's cosine, or 1 or 0 for a right or wrong answer; NaN where not covered."""
        row_of = cache(lambda word: self.rows.get(self.fold(word), -1))
        rows = np.array([[*map(row_of, item)] for item in benchmark.items])
        covered, values = (rows >= 0).all(1), np.full(len(rows), np.nan)
        if isinstance(benchmark, Pairs):
            values[covered] = self.vectors.unit(rows[covered]).prod(1).sum(1)
            for number in np.flatnonzero(~covered) if self.vectors.subwords else ():
                first, second = map(self._direction, benchmark.items[number], rows[number])
                values[number] = first @ second
        elif covered.any():
            values[covered] = self._answers(rows[covered, :3]) == rows[covered, 3]
        return values

    def _direction(self, word: str, row: int) -> NDArray[np.floating]:
        if row >= 0:
            return self.vectors.unit(row)
        word = self.fold(word)
        known = word in self.vectors
        return self.vectors.direction(word) if known else np.full(self.vectors.dim, np.nan)

    def _answers(self, questions: NDArray[np.intp]) -> NDArray[np.intp]:
        """The word nearest to b - a + c, those three aside; -1 if there is no other.

        Questions share few words, so each word's cosines are worked out once and then added.
        """
        unit = self.vectors.unit(slice(len(self.words)))
        main = [self.rows.get(self.fold(word), -1) for word in self.words]
        blank = np.flatnonzero(~self.filled)
        answers, scores = [], np.empty(len(unit), np.float32)
        for part in _runs(questions, max(3, COSINES_AT_ONCE // len(unit))):
            asked, places = np.unique(part, return_inverse=True)
            cosines = unit[asked] @ unit.T
            for (a, b, c), given in zip(places.reshape(-1, 3).tolist(), part.tolist(), strict=True):
                np.subtract(cosines[b], cosines[a], out=scores)
                scores += cosines[c]
                scores[given] = scores[blank] = -np.inf
                while main[best := scores.argmax()] in given and scores[best] > -np.inf:
                    scores[best] = -np.inf
                answers.append(main[best] if scores[best] > -np.inf else -1)
        return np.array(answers)


def _runs(questions: NDArray[np.intp], most_words: int) -> list[NDArray[np.intp]]:
    """Runs of questions that each have at most so many distinct words."""
    cuts: list[int] = []
    words: set[int] = set()
    for number, question in enumerate(questions.tolist()):
        words.update(question)
        if len(words) > most_words:
            cuts.append(number)
            words = set(question)
    return np.split(questions, cuts)


def sentence_cosines(vectors: WordVectors, benchmark: Pairs) -> Values:
    """NaN for a pair in which a sentence has no known word."""
    means, is_empty = vectors.embedder.means(chain.from_iterable(benchmark.items))
    means /= lengths(means)[:, None]
    cosines = np.vecdot(means[::2], means[1::2])
    return np.where(is_empty[::2] | is_empty[1::2], np.nan, cosines.astype(float))
