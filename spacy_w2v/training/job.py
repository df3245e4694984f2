"""What every way of training is given, and what it gives back."""

from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.corpus.store import Corpus
from spacy_w2v.kernels.batch import Array, Bags, Rule, Table
from spacy_w2v.lexicon import Lexicon
from spacy_w2v.models.cooccurrence import Cooccurrences, counted, kept_tokens
from spacy_w2v.models.distributions import keep_probabilities
from spacy_w2v.training.continuing import Start
from spacy_w2v.training.settings import Settings
from spacy_w2v.training.team import Team
from spacy_w2v.vectors.record import Items
from spacy_w2v.vectors.subwords import Hashing
from spacy_w2v.vectors.tree import huffman_paths

FREE = ("workers", "device", "init")  # settings that may differ between a run and its sequel


@dataclass(frozen=True)
class Learned:
    inputs: Table
    outputs: Table
    losses: list[float] = field(default_factory=list)
    values: Table | None = None  # singular values
    items: Items | None = None


@dataclass(frozen=True)
class Job:
    """A corpus, the words that get a vector, and complete settings."""

    corpus: Corpus
    lexicon: Lexicon
    settings: Settings
    start: Start | None
    team: Team
    scratch: Path | None = None  # for large temporary files; the system's folder if unset

    @property
    def used(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self.settings).items() if value is not None}

    @property
    def identity(self) -> dict[str, Any]:
        """What must agree between a checkpoint and its sequel, and between ranks."""
        return {
            "corpus": self.corpus.fingerprint,
            "spelling": self.corpus.spelling,
            "start": self.start and self.start.fingerprint,
            **{name: value for name, value in self.used.items() if name not in FREE},
        }

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        return np.array(self.corpus.counts[: len(self.lexicon.words)])

    @property
    def rule(self) -> Rule:
        settings = self.settings
        return Rule(
            settings.method == "cbow", settings.window, settings.negative or 0, settings.loss
        )

    @property
    def hashing(self) -> Hashing | None:
        if self.start:
            return self.start.hashing
        s = self.settings
        return Hashing(s.buckets, s.min_n, s.max_n, s.hashes) if s.subwords else None

    @cached_property
    def bags(self) -> Bags | None:
        return Bags(*self.hashing.rows(self.lexicon.words)) if self.hashing else None

    @cached_property
    def paths(self) -> Array:
        return huffman_paths(self.counts) if self.settings.loss == "hierarchical" else None

    def random_tables(self, count: int, reach: float) -> Table:
        """(count, words or buckets, dim), uniform within reach / dim of zero."""
        shape = (count, self.settings.buckets or len(self.counts), self.settings.dim)
        tables = np.random.default_rng(self.settings.seed).random(shape, np.float32)
        tables -= 0.5
        tables *= 2 * reach / self.settings.dim
        return tables

    def cooccurrences(self) -> AbstractContextManager[Cooccurrences]:
        """GloVe weights a context by 1 / distance, and PPMI as skip-gram does."""
        settings, words = self.settings, len(self.counts)
        distances = np.arange(1, settings.window + 1)
        weights = (
            1 / distances if settings.method == "glove" else 1 - (distances - 1) / settings.window
        )
        keep = keep_probabilities(self.counts, settings.sample) if settings.sample else None
        text, budget = kept_tokens(self.corpus, words), settings.memory << 20
        return counted(text, words, weights, budget, settings.workers, self.scratch, keep)
