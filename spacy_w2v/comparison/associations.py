"""`axis` and `weat`: what words are associated with."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import batched, combinations
from math import comb
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from spacy_w2v.embeddings.word_vectors import WordVectors, require_vectors
from spacy_w2v.errors import InputError, warn
from spacy_w2v.io.frames import Results
from spacy_w2v.io.inputs import PathLike
from spacy_w2v.io.tables.word_lists import entries
from spacy_w2v.vectors.intervals import Estimate
from spacy_w2v.vectors.matrix import Matrix
from spacy_w2v.vectors.table import Word, checked_word
from spacy_w2v.vocab.lexicon import as_word

MOST_SPLITS, CELLS_AT_ONCE = 200_000, 1 << 22
ROUNDING = 1e-6
WordList = PathLike | Iterable[Word]


class Place(NamedTuple):
    word: str
    score: float  # the cosine with the axis: positive toward the pairs' second words
    low: float | None  # of its 95% interval
    high: float | None


class Places(Results[Place]):
    """In the order in which the words were given."""

    columns = Place._fields
    pairs: list[tuple[str, str]]  # that made the axis
    missing: list[str]  # words and pairs' words without a vector


def axis(
    vectors: WordVectors, pairs: Iterable[tuple[Word, Word]], words: Word | Iterable[Word]
) -> Places:
    """Place `words` on the mean direction from the first words of the `pairs` to the second."""
    require_vectors(vectors)
    words = [*dict.fromkeys(map(checked_word, words if as_word(words) is None else [words]))]  # type: ignore[arg-type]
    ends = [_pair(pair) for pair in pairs]
    if not (ends and words):
        raise InputError("An axis needs a pair and words, as in: --pair he:she nurse soldier")
    places = Places()
    places.pairs = [pair for pair in ends if all(word in vectors for word in pair)]
    places.missing = _missing(vectors, [*(word for pair in ends for word in pair), *words])
    for word in ends[0] if not places.pairs else words[:1] * ({*words} <= {*places.missing}):
        vectors.direction(word)  # raises, with close spellings
    if places.missing:
        warn(f"Left out, as they have no vector: {', '.join(map(repr, places.missing))}.")
    words = [word for word in words if word in vectors]
    scores, *replicated = (
        _along(one, places.pairs, words) for one in (vectors, *vectors.replicates)
    )
    if np.isnan(scores).any():
        raise InputError("The pairs cancel out, and give no direction. Give each from A to B.")
    for number, word in enumerate(words):
        found = Estimate.of(float(scores[number]), [some[number] for some in replicated], 1)
        places.append(Place(word, found.value, found.low, found.high))
    return places


def _pair(pair: Any) -> tuple[str, str]:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise InputError(f"A pair is two words, as in he:she; got {pair!r:.60}.")
    return checked_word(pair[0]), checked_word(pair[1])


def _missing(vectors: WordVectors, words: list[str]) -> list[str]:
    return [word for word in dict.fromkeys(words) if word not in vectors]


def _units(vectors: WordVectors, words: Iterable[str]) -> Matrix:
    """With NaN for a word that these vectors lack, as a replicate may."""
    lacking = np.full(vectors.dim, np.nan, np.float32)
    return np.array([vectors.direction(word) if word in vectors else lacking for word in words])


def _along(vectors: WordVectors, pairs: list[tuple[str, str]], words: list[str]) -> Any:
    firsts, seconds = (_units(vectors, side) for side in zip(*pairs, strict=True))
    direction = np.nansum(seconds - firsts, 0)
    length = np.linalg.norm(direction)
    return _units(vectors, words) @ direction / (length if length > ROUNDING else np.nan)


@dataclass(frozen=True)
class Weat:
    """Positive figures say that the first targets go with the first attributes."""

    effect_size: float
    low: float | None  # of its 95% interval
    high: float | None
    statistic: float
    p_value: float  # one-sided, over splits of the target words
    splits: int  # all of them if `exact`, and otherwise so many at random
    exact: bool
    sizes: list[int]  # of the four lists, without the words that are `missing`
    missing: list[str]


def weat(
    vectors: WordVectors,
    targets: tuple[WordList, WordList],
    attributes: tuple[WordList, WordList],
    *,
    encoding: str = "utf-8",
) -> Weat:
    """The Word Embedding Association Test (Caliskan, Bryson and Narayanan, 2017).

    `targets` and `attributes` are each two lists of words, or files with a word on each line.
    """
    require_vectors(vectors)
    if any(isinstance(two, str) or len(two) != 2 for two in (targets, attributes)):
        raise InputError("targets and attributes are each two lists of words, or two files.")
    given = [_listed(vectors, one, encoding) for one in (*targets, *attributes)]
    lists = [[word for word in words if word in vectors] for words in given]
    for name, words, known in zip(
        ("first targets", "second targets", "first attributes", "second attributes"),
        given,
        lists,
        strict=True,
    ):
        if not known:
            raise InputError(f"None of the {name} has a vector: {words[:5]}. Give other words.")
    leanings, size = _leanings(vectors, lists), len(lists[0])
    if not leanings.std() > ROUNDING:
        raise InputError(
            "Every target leans the same, so there is no effect to size. Check the lists."
        )
    replicated = [_effect(_leanings(one, lists), size) for one in vectors.replicates]
    effect = Estimate.of(_effect(leanings, size), replicated)
    observed, splits = leanings[:size].sum(), comb(len(leanings), size)
    reached = sum(int((sums >= observed - 1e-9).sum()) for sums in _split_sums(leanings, size))
    exact = splits <= MOST_SPLITS
    return Weat(
        *(effect.value, effect.low, effect.high, float(observed - leanings[size:].sum())),
        reached / splits if exact else (reached + 1) / (MOST_SPLITS + 1),
        *(min(splits, MOST_SPLITS), exact, [*map(len, lists)]),
        _missing(vectors, [word for words in given for word in words]),
    )


def _listed(vectors: WordVectors, given: Any, encoding: str) -> list[str]:
    """A word counts once, however often and in whatever case it is listed."""
    if isinstance(given, str | os.PathLike):
        given = [word for _, word in entries(Path(given), encoding)]
    distinct: dict[Any, str] = {}
    for word in map(checked_word, given):
        distinct.setdefault(word if (row := vectors.find(word)) is None else row, word)
    return [*distinct.values()]


def _leanings(vectors: WordVectors, lists: list[list[str]]) -> Any:
    """Each target's mean cosine with the first attributes, less that with the second."""
    first, second = (
        np.ma.masked_invalid(_units(vectors, words)).mean(0, float).filled(np.nan)
        for words in lists[2:]
    )
    return _units(vectors, lists[0] + lists[1]) @ (first - second)


def _effect(leanings: Any, size: int) -> float:
    known = np.ma.masked_invalid(leanings)
    return float(np.ma.filled((known[:size].mean() - known[size:].mean()) / known.std(), np.nan))


def _split_sums(leanings: Any, size: int) -> Iterator[Any]:
    """The sum of the first part, for each split."""
    step, draw = max(1, CELLS_AT_ONCE // len(leanings)), np.random.default_rng(0)
    if comb(len(leanings), size) <= MOST_SPLITS:
        for some in batched(combinations(leanings.tolist(), size), step):
            yield np.sum(some, 1)
        return
    for first in range(0, MOST_SPLITS, step):
        copies = np.tile(leanings, (min(step, MOST_SPLITS - first), 1))
        yield draw.permuted(copies, axis=1)[:, :size].sum(1)
