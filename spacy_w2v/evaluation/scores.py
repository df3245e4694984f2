"""`evaluate` and `compare`: analogy accuracy, and rank correlation with people's ratings."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, partial
from itertools import compress
from typing import Any, Unpack

import numpy as np

from spacy_w2v.embeddings.word_vectors import WordVectors, require_vectors
from spacy_w2v.errors import InputError, NotInstalledError, warn
from spacy_w2v.evaluation.datasets import Benchmark, Pairs, benchmarks
from spacy_w2v.evaluation.measures import (
    is_enough,
    resampled_questions,
    resamples,
    statistic,
    weighted,
)
from spacy_w2v.evaluation.outcomes import Values, Vocabulary
from spacy_w2v.evaluation.results import Comparison, Difference, Part, Score, Scores
from spacy_w2v.settings.declarations import among, with_defaults
from spacy_w2v.settings.scoring import BenchmarkSettings, ScoringSettings
from spacy_w2v.settings.signatures import shows_settings

ANALOGY_WORDS = 30_000
SIMILARITY_WORDS = 300_000
FEWEST_TO_RESAMPLE = 10


Sets = Mapping[str, WordVectors] | Iterable[tuple[str, WordVectors]]


@shows_settings
def evaluate(vectors: WordVectors, **settings: Unpack[ScoringSettings]) -> Scores:
    """Scores on Google's analogies, WordSim-353, SimLex-999 and your files."""
    return compare({"": vectors}, **settings)[""]


@shows_settings
def compare(sets: Sets, **settings: Unpack[ScoringSettings]) -> Comparison:
    """Each named set's scores, also on the items that all of them cover."""
    settings = with_defaults(ScoringSettings, settings)
    restrict_vocab, case_sensitive = settings["restrict_vocab"], settings["case_sensitive"]
    chosen = benchmarks(among(BenchmarkSettings, settings))
    case = "kept" if case_sensitive else "ignored"
    limits = {
        name: restrict_vocab or (SIMILARITY_WORDS if isinstance(one, Pairs) else ANALOGY_WORDS)
        for name, one in chosen.items()
    }
    outcomes, used = {}, {}
    for label, vectors in named(sets):
        kind = Vocabulary if restrict_vocab else Vocabulary.commonest
        within = cache(partial(kind, vectors, case_sensitive=case_sensitive))
        outcomes[label] = {name: within(limits[name]).outcomes(chosen[name]) for name in chosen}
        used[label] = {name: within(limits[name]).limit for name in chosen}
    scores = Comparison({label: Scores() for label in outcomes})
    for name, benchmark in chosen.items():
        values = {label: outcomes[label][name] for label in outcomes}
        for label, score in _scores(benchmark, values, case).items():
            scores[label][name] = replace(score, limit=used[label][name])
    return scores


def compare_if_possible(sets: Sets, **settings: Unpack[ScoringSettings]) -> Comparison:
    """`compare`, where scores are an extra that the lack of benchmarks must not stop."""
    try:
        return compare(sets, **settings)
    except NotInstalledError as error:
        warn(f"There are no scores. {error}.")
        return Comparison({label: Scores() for label, _ in named(sets)})


def named(sets: Sets) -> Iterable[tuple[str, WordVectors]]:
    for pair in sets.items() if isinstance(sets, Mapping) else sets:
        if not (isinstance(pair, tuple) and len(pair) == 2):
            raise InputError('Name each set of vectors, as in {"ours": ours, "glove": glove}.')
        require_vectors(pair[1])
        yield pair


def _part(benchmark: Benchmark, values: Values, among: Any) -> Part:
    covered = among & ~np.isnan(values)
    score = statistic(values[covered], _ratings(benchmark, covered))
    count, total = int(covered.sum()), int(among.sum())
    return Part(score if is_enough(count, total) else None, count, total)


def _ratings(benchmark: Benchmark, among: Any) -> Values | None:
    return np.array(benchmark.ratings)[among] if isinstance(benchmark, Pairs) else None


def _scores(benchmark: Benchmark, outcomes: dict[str, Values], case: str) -> dict[str, Score]:
    every = np.ones(len(benchmark.items), bool)
    labels = np.array([] if isinstance(benchmark, Pairs) else benchmark.categories)
    categories = {name: labels == name for name in dict.fromkeys(labels.tolist()) if name}
    scores = {
        label: Score(
            **vars(_part(benchmark, values, every)),
            limit=0,
            case=case,
            categories={name: _part(benchmark, values, some) for name, some in categories.items()},
        )
        for label, values in outcomes.items()
    }
    if len(scores) < 2:
        return scores
    shared = ~np.isnan([*outcomes.values()]).any(0)
    ratings = _ratings(benchmark, shared)
    items = [*compress(benchmark.items, np.atleast_1d(shared))]
    draws = resampled_questions(items) if ratings is None else resamples(len(items))
    drawn = [
        [weighted(values[shared], ratings, weights) for values in outcomes.values()]
        for weights in (draws if len(items) >= FEWEST_TO_RESAMPLE else ())
    ]
    samples = np.concatenate(drawn, 1) if drawn else np.empty((len(scores), 0))
    earlier: dict[str, tuple[float, Values]] = {}
    for (label, values), sample in zip(outcomes.items(), samples, strict=True):
        part = _part(benchmark, np.where(shared, values, np.nan), every)
        scores[label] = replace(scores[label], shared=part)
        if part.score is not None:
            for other, (score, others) in earlier.items():
                scores[label].differences[other] = _difference(part.score - score, sample - others)
            earlier[label] = part.score, sample
    return scores


def _difference(difference: float, resampled: Values) -> Difference:
    resampled = resampled[~np.isnan(resampled)]
    low, high = np.percentile(resampled, [2.5, 97.5]).tolist() if len(resampled) else (None, None)
    return Difference(difference, low, high)
