"""The pair-pattern matrix: which runs of words come between which two words.

Pairs that are joined by the same patterns, such as "X is the capital of Y", tend to be related in
the same way (Turney, 2006). Each pair has a row for either order, and so has each pattern a column.
"""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array

from spacy_w2v.backends.job import Job
from spacy_w2v.corpus.store import END, Corpus
from spacy_w2v.errors import InputError
from spacy_w2v.methods.counts.svd import factors
from spacy_w2v.methods.counts.weights import CountMatrix, positive_pmi
from spacy_w2v.methods.method import Descent, Learned, Method
from spacy_w2v.settings.training import Settings
from spacy_w2v.vectors.items import PAIR_JOINT, WordPairs

LONGEST_PATTERN = 4
PATTERN_WORDS = 2000  # the commonest; any other word in a pattern is a wildcard
BASE = PATTERN_WORDS + 2
MOST_PAIRS, MOST_PATTERNS = 50_000, 20_000
BLOCKS_AT_ONCE = 256
Keys = NDArray[np.int64]


class PairPattern(Method):
    name, bytes_per_token = "pair-pattern", 80
    defaults: ClassVar = {"window": 5, "smoothing": 0.75, "shift": 1.0, "power": 0.5}

    def check(self, settings: Settings) -> None:
        super().check(settings)
        if not 2 <= settings.get("window", 2) <= LONGEST_PATTERN + 1:
            raise InputError(
                "For pair-pattern, window must be from 2 to 5: a pattern has 1 to 4 words."
            )

    def fit(self, job: Job, descend: Descent) -> Learned:
        pairs, by_word = _matrices(job.corpus, job.lexicon.words, job.settings)
        _, values, right = factors(job, pairs.matrix)
        right *= values ** (job.settings["power"] - 1)
        reverse = np.arange(len(right)) ^ 1  # a word as Y has the patterns that it has as X, turned
        tables, items = (by_word @ right, by_word @ right[reverse]), pairs.matrix @ right
        return Learned(*tables, singular_values=values, items=WordPairs(pairs.rows, items))

    def matrix(self, job: Job) -> CountMatrix:
        return _matrices(job.corpus, job.lexicon.words, job.settings)[0]


def _matrices(
    corpus: Corpus, words: list[str], settings: Settings
) -> tuple[CountMatrix, csr_array]:
    """PPMI between the commonest pairs and patterns, and between words and those patterns."""
    size, min_count = len(words), settings["min_count"]
    seen = [*zip(*_occurrences(corpus, size, settings["window"] - 1), strict=True)]
    firsts, seconds, runs = map(np.concatenate, seen)
    patterns, pattern = _commonest(runs, MOST_PATTERNS, min_count)
    usable = pattern >= 0
    firsts, seconds, pattern = firsts[usable], seconds[usable], pattern[usable]
    lows, highs = np.minimum(firsts, seconds), np.maximum(firsts, seconds)
    pairs, pair = _commonest(lows.astype(np.int64) * size + highs, MOST_PAIRS, min_count)
    if not len(pairs):
        raise InputError(
            f"No two words come {min_count} times with a common pattern between them. Lower "
            "--min-count, or give more text."
        )

    def weighted(ahead: Any, behind: Any, among: Any, rows: int) -> csr_array:
        """Column 2p is pattern p from X to Y, and the next is the same from Y to X."""
        cells = (
            np.concatenate([ahead[among], behind[among]]),
            np.concatenate([2 * pattern[among], 2 * pattern[among] + 1]),
        )
        counts = coo_array((np.ones(len(cells[0]), np.float32), cells), (rows, 2 * len(patterns)))
        counts = counts.tocsr().tocoo()
        entries, totals = (*counts.coords, counts.data), (counts.sum(1), counts.sum(0))
        *places, values = positive_pmi(entries, totals, settings["smoothing"], settings["shift"])
        return csr_array((values, places), counts.shape)

    own = 2 * pair + (firsts > seconds)
    by_pair = weighted(own, own ^ 1, pair >= 0, 2 * len(pairs))
    ends = [(words[key // size], words[key % size]) for key in pairs.tolist()]
    rows = [PAIR_JOINT.join(order) for two in ends for order in (two, two[::-1])]
    middles = [_spelled(run, words) for run in patterns.tolist()]
    columns = [f"{a} {middle} {b}" for middle in middles for a, b in ("XY", "YX")]
    return CountMatrix(by_pair, rows, columns), weighted(firsts, seconds, slice(None), size)


def _occurrences(corpus: Corpus, words: int, longest: int) -> Iterator[tuple[Any, Any, Keys]]:
    """Two different words, and the run between them as digits in `BASE`."""
    text, step = corpus.blocks.reshape(-1), corpus.blocks[:BLOCKS_AT_ONCE].size
    for start in range(0, len(text), step):
        tokens = text[start : start + step + longest + 1]
        tokens = np.pad(tokens, (0, step + longest + 1 - len(tokens)), constant_values=END)
        is_member = (tokens >= grammar_words(words)) & (tokens < words)
        at = np.flatnonzero(is_member[:step])
        runs = np.zeros(len(at), np.int64)
        for length in range(1, longest + 1):
            goes_on = tokens[at + length] != END
            at, between = at[goes_on], tokens[at[goes_on] + length]
            digits = np.where(between < min(words, PATTERN_WORDS), between + 2, 1)
            runs = runs[goes_on] * BASE + digits
            first, second = tokens[at], tokens[at + length + 1]
            found = is_member[at + length + 1] & (first != second)
            yield first[found], second[found], runs[found]


def grammar_words(words: int) -> int:
    """So many of the commonest words make patterns, but no pairs."""
    return min(100, words // 50)


def _commonest(keys: Keys, most: int, least: int) -> tuple[Keys, NDArray[np.int32]]:
    """The commonest keys that come `least` times, and each key's place among them, or -1."""
    distinct, counts = np.unique(keys, return_counts=True)
    best = np.argsort(-counts, kind="stable")[:most]
    chosen = np.append(np.sort(distinct[best[counts[best] >= least]]), np.iinfo(np.int64).max)
    places = chosen.searchsorted(keys).astype(np.int32)
    places[chosen[places] != keys] = -1
    return chosen[:-1], places


def _spelled(run: int, words: list[str]) -> str:
    digits = [run // BASE**place % BASE for place in reversed(range(LONGEST_PATTERN))]
    return " ".join("*" if digit == 1 else words[digit - 2] for digit in digits if digit)


METHOD = PairPattern()
