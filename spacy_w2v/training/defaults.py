"""Which settings each method has, and values for those left unset."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.corpus.store import Corpus
from spacy_w2v.errors import InputError
from spacy_w2v.models.distributions import keep_probabilities
from spacy_w2v.training.settings import Settings
from spacy_w2v.vectors.record import has_contexts

# The settings that each method has besides the common ones. None is derived from the corpus.
PREDICTING = {"loss": "negative", "sample": None, "epochs": None}
PPMI = {"smoothing": 0.75, "shift": 1.0, "power": 0.5}
BY_METHOD: dict[str, dict[str, Any]] = {
    "skipgram": PREDICTING | {"window": 6, "negative": 8, "learning_rate": 0.05, "use": "input"},
    "cbow": PREDICTING | {"window": 8, "negative": 10, "learning_rate": 0.075, "use": "sum"},
    "glove": {"window": 15, "sample": 0.0, "epochs": None, "learning_rate": 0.05, "use": "sum"}
    | {"x_max": 10.0, "memory": 512},
    "ppmi": PPMI | {"window": 5, "power": 0.4, "sample": None, "memory": 512, "use": "input"},
    "lsa": {"power": 0.5, "use": "input"},
    "pair-pattern": PPMI | {"window": 5, "use": "input"},
}
BY_LOSS: dict[tuple[str, str], dict[str, Any]] = {
    ("skipgram", "hierarchical"): {"learning_rate": 0.025},
    ("cbow", "hierarchical"): {"learning_rate": 0.05, "use": "input"},
    ("skipgram", "sampled"): {"negative": 48, "learning_rate": 0.025},
    ("cbow", "sampled"): {"negative": 16, "learning_rate": 0.04},
}
SUBWORDS = {"subwords": True, "min_n": None, "max_n": None, "buckets": None, "hashes": 2}
N_GRAMS = 4, 5
BUCKETS_PER_WORD, FEWEST_BUCKETS, MOST_BUCKETS = 2, 20_000, 500_000
COMMON = {"method", "dim", "min_count", "seed", "backend", "device", "workers", "init", "freeze"}
DIM = 100
MIN_COUNTS = ((1_000_000, 5), (100_000, 3), (10_000, 2), (0, 1))  # from this many tokens on
# The threshold that suits a large vocabulary would throw away nearly all of a text with a small
# one. So the first is taken that leaves most words alone and keeps this share of the tokens. No
# word counts for more than LARGEST_VOTE of those, or a filler would keep itself unthinned.
SAMPLES, LEAST_KEPT = (5e-5, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 0.0), 0.4
LARGEST_VOTE = 0.01
# Small corpora need more passes: 8 at 20M tokens (GloVe 15), in proportion to size ** -0.25.
FEWEST_EPOCHS, MOST_EPOCHS = 3, 100


def defaults_of(settings: Settings) -> dict[str, Any]:
    """The method's and the loss's own settings, with their defaults."""
    own = BY_METHOD[settings.method]
    if "loss" in own and settings.subwords:
        own = own | SUBWORDS | {"use": "input"}
    if "loss" not in own or settings.loss in (None, "negative"):
        return own
    own = own | BY_LOSS.get((settings.method, settings.loss), {})
    return {k: value for k, value in own.items() if k != "negative" or settings.loss == "sampled"}


def check_combination(settings: Settings) -> None:
    """Refuse a setting that would have no effect, or that the method cannot honour."""
    own, method, loss = defaults_of(settings), settings.method, settings.loss
    if settings.init and ("loss" not in own or loss == "hierarchical"):
        raise InputError("init needs skipgram or cbow, with any loss but hierarchical.")
    if settings.freeze and not settings.init:
        raise InputError("freeze keeps earlier vectors as they are. Name them with --init.")
    for name, value in asdict(settings).items():
        if value is not None and name not in COMMON and name not in own:
            if name in SUBWORDS and "loss" in own:
                raise InputError(f"{name} applies to subwords only. Pass --subwords.")
            owner = f"loss {loss}" if name in BY_METHOD[method] else f"method {method}"
            raise InputError(f"{name} does not apply to the {owner}. Leave it unset.")
    if settings.use not in (None, "input") and not has_contexts(asdict(settings)):
        raise InputError("This model's second table has no word vectors. Leave use unset.")
    if settings.subwords and settings.use not in (None, "input"):
        raise InputError("Subwords give input vectors only. Leave use unset.")
    if settings.min_n and settings.max_n and settings.min_n > settings.max_n:
        raise InputError(f"min_n is {settings.min_n}, which is above max_n. Lower it.")
    if loss == "sampled" and settings.negative not in (None, *range(4, 65, 4)):
        raise InputError("For the sampled softmax, negative must be a multiple of 4 up to 64.")
    if method == "glove" and (settings.learning_rate or 0) > 1:
        raise InputError("With such a rate GloVe's steps are noise. Lower --learning-rate to 1.")
    if method == "pair-pattern" and settings.window not in (None, 2, 3, 4, 5):
        raise InputError(
            "For pair-pattern, window must be from 2 to 5: a pattern has 1 to 4 words."
        )


def completed(settings: Settings, corpus: Corpus) -> Settings:
    min_count = settings.min_count or next(n for size, n in MIN_COUNTS if corpus.size >= size)
    if corpus.counts[0] < min_count:
        raise InputError(
            f"No word is seen min_count = {min_count} times; the commonest is seen "
            f"{corpus.counts[0]:,} times. Lower --min-count, or give more text."
        )
    smallness = (20e6 / corpus.size) ** 0.25
    epochs = round((15 if settings.method == "glove" else 8) * smallness)
    counts = corpus.counts[corpus.counts >= min_count]
    by_size = {
        "sample": _sample(counts),
        "min_n": min(N_GRAMS[0], settings.max_n or N_GRAMS[0]),
        "max_n": max(N_GRAMS[1], settings.min_n or N_GRAMS[1]),
        "buckets": min(
            max(round(BUCKETS_PER_WORD * len(counts), -4), FEWEST_BUCKETS), MOST_BUCKETS
        ),
        "epochs": min(max(epochs, FEWEST_EPOCHS), MOST_EPOCHS),
    }
    own = defaults_of(settings).items()
    derived = {name: by_size[name] if value is None else value for name, value in own}
    derived |= {"min_count": min_count, "dim": DIM}
    if settings.init and not settings.freeze:  # or a small corpus would undo what was learned
        derived["learning_rate"] = round(derived["learning_rate"] / max(1, smallness), 4)
    unset = {name: value for name, value in derived.items() if getattr(settings, name) is None}
    return replace(settings, **unset)


def _sample(counts: NDArray[np.int64]) -> float:
    votes = np.minimum(counts, LARGEST_VOTE * counts.sum())

    def is_mild(sample: float) -> bool:
        kept = keep_probabilities(counts, sample)
        return bool(np.median(kept) == 1 and np.average(kept, weights=votes) >= LEAST_KEPT)

    return next(filter(is_mild, SAMPLES))
