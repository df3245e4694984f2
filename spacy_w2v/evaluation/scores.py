"""`evaluate` and `compare`: analogy accuracy, and rank correlation with people's ratings."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, partial
from itertools import compress
from typing import Any, Unpack

import numpy as np

from spacy_w2v.embeddings.word_vectors import WordVectors, require_vectors
from spacy_w2v.errors import InputError, NotInstalledError, warn
from spacy_w2v.evaluation import classifiers
from spacy_w2v.evaluation.benchmarks import benchmarks, labelled_task
from spacy_w2v.evaluation.datasets import Answers, Benchmark, Pairs, Questions
from spacy_w2v.evaluation.measures import (
    accuracy_interval,
    is_enough,
    middle,
    resampled_questions,
    resamples,
    statistic,
    weighted,
)
from spacy_w2v.evaluation.outcomes import Values, Vocabulary, sentence_cosines
from spacy_w2v.evaluation.results import Baseline, Comparison, Difference, Part, Score, Scores
from spacy_w2v.evaluation.tasks import SentencePairs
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
    chosen = benchmarks(asked := among(BenchmarkSettings, settings))
    task = labelled_task(asked)
    outcomes: dict[str, dict[str, Values]] = {}
    rules: dict[str, dict[str, Any]] = {}
    for label, vectors in named(sets):
        kind = Vocabulary if restrict_vocab else Vocabulary.commonest
        within = cache(partial(kind, vectors, case_sensitive=case_sensitive))
        found, used = outcomes.setdefault(label, {}), rules.setdefault(label, {})
        for name, one in chosen.items():
            if isinstance(one, SentencePairs):
                found[name] = sentence_cosines(vectors, one)
                continue
            limit = SIMILARITY_WORDS if isinstance(one, Pairs) else ANALOGY_WORDS
            vocabulary = within(restrict_vocab or limit)
            found[name], used[name] = vocabulary.outcomes(one), (vocabulary.limit, case_sensitive)
        if task:
            found |= zip(classifiers.NAMES, classifiers.by_vectors(vectors, task), strict=True)
        rules[label] = dict.fromkeys(found, (None, not vectors.lexicon.folded)) | used
    tfidf = {}
    if task:
        tfidf = dict(zip(classifiers.NAMES, classifiers.by_tfidf(task), strict=True))
        chosen |= dict.fromkeys(tfidf, Answers(task.test))
    scores = Comparison({label: Scores() for label in outcomes})
    for name, benchmark in chosen.items():
        values = {label: outcomes[label][name] for label in outcomes}
        for label, score in _scores(benchmark, values).items():
            limit, is_kept = rules[label][name]
            score = replace(score, limit=limit, case="kept" if is_kept else "ignored")
            if limit is None and score.score is not None:
                score = _with_intervals(score, benchmark, values[label], tfidf.get(name))
            scores[label][name] = score
    return scores


def compare_if_possible(sets: Sets, **settings: Unpack[ScoringSettings]) -> Comparison:
    """`compare`, where scores are an extra that the lack of benchmarks must not stop."""
    try:
        return compare(sets, **settings)
    except NotInstalledError as error:
        warn(f"There are no scores. {error}")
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


def _scores(benchmark: Benchmark, outcomes: dict[str, Values]) -> dict[str, Score]:
    every = np.ones(len(benchmark.items), bool)
    labels = np.array(benchmark.categories if isinstance(benchmark, Questions) else [])
    categories = {name: labels == name for name in dict.fromkeys(labels.tolist()) if name}
    scores = {
        label: Score(
            **vars(_part(benchmark, values, every)),
            limit=None,
            case="",
            categories={name: _part(benchmark, values, some) for name, some in categories.items()},
        )
        for label, values in outcomes.items()
    }
    if len(scores) < 2:
        return scores
    shared = ~np.isnan([*outcomes.values()]).any(0)
    ratings = _ratings(benchmark, shared)
    items = [*compress(benchmark.items, np.atleast_1d(shared))]
    draws = (
        resampled_questions(items) if isinstance(benchmark, Questions) else resamples(len(items))
    )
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


def _with_intervals(
    score: Score, benchmark: Benchmark, values: Values, tfidf: Values | None
) -> Score:
    covered = ~np.isnan(values)
    if covered.sum() < FEWEST_TO_RESAMPLE:
        return score
    if tfidf is None:
        ratings, draws = _ratings(benchmark, covered), resamples(covered.sum())
        drawn = [weighted(values[covered], ratings, weights) for weights in draws]
        return replace(score, interval=middle(np.concatenate(drawn)))
    leads = [weighted(values - tfidf, None, weights) for weights in resamples(len(values))]
    lead = _difference(float((values - tfidf).mean()), np.concatenate(leads))
    baseline = Baseline(float(tfidf.mean()), accuracy_interval(tfidf), lead)
    return replace(score, interval=accuracy_interval(values), tfidf=baseline)


def _difference(difference: float, resampled: Values) -> Difference:
    return Difference(difference, *(middle(resampled) or (None, None)))
