"""Values for the settings left unset, from the corpus's size and word counts."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.corpus.store import Corpus
from spacy_w2v.errors import InputError
from spacy_w2v.models.distributions import kept_counts
from spacy_w2v.training.settings import Settings

BY_METHOD = {
    "skipgram": {"window": 6, "negative": 8, "learning_rate": 0.05, "use": "input"},
    "cbow": {"window": 8, "negative": 10, "learning_rate": 0.075, "use": "sum"},
}
MIN_COUNTS = ((1_000_000, 5), (100_000, 3), (10_000, 2), (0, 1))  # from this many tokens on
# The first threshold that keeps this share of the tokens is taken. The one that suits a large
# vocabulary would throw away nearly all of a text with a small one.
SAMPLES, LEAST_KEPT = (5e-5, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 0.0), 0.4
# Small corpora need more passes: 8 at 20M tokens, in proportion to size ** -0.25.
FEWEST_EPOCHS, MOST_EPOCHS = 3, 100


def completed(settings: Settings, corpus: Corpus) -> Settings:
    min_count = settings.min_count or next(n for size, n in MIN_COUNTS if corpus.size >= size)
    if corpus.counts[0] < min_count:
        raise InputError(
            f"No word is seen min_count = {min_count} times; the commonest is seen "
            f"{corpus.counts[0]:,} times. Lower --min-count, or give more text."
        )
    epochs = round(8 * (20e6 / corpus.size) ** 0.25)
    derived = {
        **BY_METHOD[settings.method],
        "min_count": min_count,
        "sample": _sample(corpus.counts[corpus.counts >= min_count]),
        "epochs": min(max(epochs, FEWEST_EPOCHS), MOST_EPOCHS),
    }
    unset = {name: value for name, value in derived.items() if getattr(settings, name) is None}
    return replace(settings, **unset)


def _sample(counts: NDArray[np.int64]) -> float:
    least = LEAST_KEPT * counts.sum()
    return next(sample for sample in SAMPLES if kept_counts(counts, sample).sum() >= least)
