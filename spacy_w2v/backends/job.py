"""What every method and back end is given."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.backends.batch import Table
from spacy_w2v.corpus.store import Corpus
from spacy_w2v.io.progress import Meter
from spacy_w2v.settings.training import Settings
from spacy_w2v.vocab.distributions import kept_counts
from spacy_w2v.vocab.hashing import Hashing
from spacy_w2v.vocab.lexicon import Lexicon


@dataclass(frozen=True)
class Job:
    """A corpus, the words that get a vector, and complete settings."""

    corpus: Corpus
    lexicon: Lexicon
    settings: Settings
    progress: Meter
    hashing: Hashing | None = None  # with subwords
    ranks: int = 1  # the processes that train together
    scratch: Path | None = None  # for large temporary files; the system's folder if unset

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        return np.array(self.corpus.counts[: len(self.lexicon.words)])

    @cached_property
    def kept(self) -> NDArray[np.float64]:
        """How often an epoch trains on each word, in expectation."""
        return kept_counts(self.counts, self.settings["sample"])

    def random_tables(self, count: int, reach: float) -> Table:
        """(count, words or buckets, dim), uniform within reach / dim of zero."""
        shape = (count, self.settings.get("buckets", len(self.counts)), self.settings["dim"])
        tables = np.random.default_rng(self.settings["seed"]).random(shape, np.float32)
        tables -= 0.5
        tables *= 2 * reach / self.settings["dim"]
        return tables
