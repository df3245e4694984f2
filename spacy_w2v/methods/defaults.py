"""Defaults that follow from the corpus."""

import numpy as np

from spacy_w2v.corpus.store import Corpus
from spacy_w2v.settings.training import Settings
from spacy_w2v.vocab.distributions import keep_probabilities

MIN_COUNTS = ((1_000_000, 5), (100_000, 3), (10_000, 2), (0, 1))  # from this many tokens on
# The threshold that suits a large vocabulary would throw away nearly all of a text with a small
# one. So the first is taken that leaves most words alone and keeps this share of the tokens. No
# word counts for more than LARGEST_VOTE of those, or a filler would keep itself unthinned.
SAMPLES, LEAST_KEPT = (5e-5, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 0.0), 0.4
LARGEST_VOTE = 0.01
# Common words carry the grammar, which a small corpus cannot spare: from so many tokens on, the
# least threshold.
LEAST_SAMPLES = ((15_000_000, 5e-5), (5_000_000, 3e-4), (0, 1e-3))
USUAL_DECAY, MOST_DECAY = 1.5, 3.0
FEWEST_EPOCHS, MOST_EPOCHS = 3, 100


def min_count_for(corpus: Corpus) -> int:
    return next(count for size, count in MIN_COUNTS if corpus.size >= size)


def smallness(corpus: Corpus) -> float:
    """1 at 20M tokens, and in proportion to size ** -0.25."""
    return (20e6 / corpus.size) ** 0.25


def epochs_for(usual: int, corpus: Corpus, settings: Settings) -> int:
    """Small corpora need more passes than are `usual`."""
    return min(max(round(usual * smallness(corpus)), FEWEST_EPOCHS), MOST_EPOCHS)


def decay_for(corpus: Corpus, settings: Settings) -> float:
    """The less text, the more rare words overfit."""
    return round(min(USUAL_DECAY * smallness(corpus) ** 2, MOST_DECAY), 1)


def sample_for(corpus: Corpus, settings: Settings) -> float:
    counts = corpus.counts[corpus.counts >= settings["min_count"]]
    votes = np.minimum(counts, LARGEST_VOTE * counts.sum())

    def is_mild(sample: float) -> bool:
        kept = keep_probabilities(counts, sample)
        return bool(np.median(kept) == 1 and np.average(kept, weights=votes) >= LEAST_KEPT)

    least = next(sample for size, sample in LEAST_SAMPLES if corpus.size >= size)
    return next(filter(is_mild, SAMPLES[SAMPLES.index(least) :]))
