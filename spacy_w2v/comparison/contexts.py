"""Each use of a word as a vector: the mean of the words around it, in one space for both sides."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.comparison.sides import Split
from spacy_w2v.corpus.store import END, Corpus
from spacy_w2v.embeddings.means import average_rows
from spacy_w2v.embeddings.sentences import NO_WEIGHTS
from spacy_w2v.embeddings.text_rows import NO_ROW
from spacy_w2v.vectors.frequencies import sif_weights
from spacy_w2v.vectors.matrix import Matrix, lengths, parts, read_only

WINDOW, TOKENS_AT_ONCE, SURVEYED = 5, 1 << 20, 400_000
OFFSETS = np.array([*range(-WINDOW, 0), *range(1, WINDOW + 1), 0])  # the last is for END
MOST_USES = 2000  # on a word's smaller side; of more, a sample is taken
COMMON = 1e-4  # a context word with this share of the text has half its weight
# How alike a word's uses within one group are taken to be. A group's weight cannot pass 1 / this,
# so one book's hero does not speak for a whole side.
KINSHIP = 0.1


@dataclass(frozen=True)
class Uses:
    """One word's uses, summed up for each group that has any."""

    groups: NDArray[np.intp]
    weights: Matrix  # (groups,)
    means: Matrix  # (groups, dim)
    places: NDArray[np.int64]  # of the uses, among the corpus's tokens
    contexts: Matrix  # (uses, dim)


class Contexts:
    def __init__(self, corpus: Corpus, split: Split, counts: Any, matrix: Matrix) -> None:
        self.split, self.tokens, self.bounds = split, corpus.blocks.reshape(-1), corpus.bounds()
        self.counts = counts  # from `side_counts`
        self.table = read_only(_whitened(matrix, self.counts.sum(0)[: len(matrix)] / corpus.size))
        # What all of a side's words share, such as its spelling or its quotes, is no word's change.
        # So the direction in which the sides differ as wholes is left out.
        places = np.unique(np.linspace(0, self.bounds[-1] - 1, SURVEYED).astype(np.int64))
        contexts, groups = self._around(places[self.tokens[places] != END])
        first, second = (contexts[split.is_second[groups] == side] for side in (0, 1))
        drift = first.sum(0) / max(len(first), 1) - second.sum(0) / max(len(second), 1)
        drift /= lengths(drift)
        self.table = read_only(self.table - np.outer(self.table @ drift, drift))

    def index(self, words: NDArray[np.intp], seed: int) -> None:
        """Find the uses of these words. Both sides are sampled at one rate."""
        rates, draw = np.zeros(self.counts.shape[1] + 1, np.float32), np.random.default_rng(seed)
        rates[words] = MOST_USES / self.counts[:, words].min(0)
        found = []
        for part in parts(len(self.tokens), TOKENS_AT_ONCE):
            chances = rates[self.tokens[part]]
            found.append(
                part.start + np.flatnonzero(draw.random(len(chances), np.float32) < chances)
            )
        places = np.concatenate(found)
        self.places = places[np.argsort(self.tokens[places], kind="stable")]
        self.firsts = np.append(0, np.bincount(self.tokens[places], minlength=len(rates)).cumsum())

    def _around(self, places: Any) -> tuple[Matrix, Any]:
        """Each place's context, and its group."""
        texts = self.bounds.searchsorted(places, "right") - 1
        near = places[:, None] + OFFSETS
        rows = self.tokens.take(near, mode="clip")
        is_outside = (near < self.bounds[texts, None]) | (near >= self.bounds[texts + 1, None] - 1)
        rows[is_outside | (rows >= len(self.table))], rows[:, -1] = NO_ROW, END
        contexts = np.empty((len(places), self.table.shape[1]), np.float32)
        average_rows(rows.reshape(-1), self.table, self.table, NO_WEIGHTS, contexts)
        contexts /= lengths(contexts)[:, None]
        return contexts, self.split.groups[texts]

    def uses(self, word: int) -> Uses:
        from scipy.sparse import csr_array

        places = self.places[self.firsts[word] : self.firsts[word + 1]]
        contexts, owners = self._around(places)
        order = np.argsort(owners, kind="stable")
        groups, firsts, sizes = np.unique(owners[order], return_index=True, return_counts=True)
        shares = np.repeat(1 / sizes, sizes).astype(np.float32)
        means = csr_array((shares, order, np.append(firsts, len(order)))) @ contexts
        weights = (sizes / (1 + KINSHIP * (sizes - 1))).astype(np.float32)
        return Uses(groups, weights, means, places, contexts)

    def side_of(self, places: Any) -> Any:
        return self.split.is_second[
            self.split.groups[self.bounds.searchsorted(places, "right") - 1]
        ]

    def passage(self, place: int, reach: int) -> Any:
        """The tokens within reach of a place, in its text."""
        text = self.bounds.searchsorted(place, "right") - 1
        return self.tokens[
            max(place - reach, self.bounds[text]) : min(
                place + reach + 1, self.bounds[text + 1] - 1
            )
        ]


def side_counts(corpus: Corpus, split: Split) -> NDArray[np.int64]:
    """(2, words)"""
    tokens, bounds = corpus.blocks.reshape(-1), corpus.bounds()
    second, sides = np.zeros(len(corpus.counts) + 1, np.int64), split.is_second[split.groups]
    for part in parts(bounds[-1], TOKENS_AT_ONCE):
        sizes = np.diff(bounds.clip(part.start, part.stop))
        np.add.at(second, tokens[: bounds[-1]][part][np.repeat(sides, sizes)], 1)
    return np.stack([corpus.counts - second[:-1], second[:-1]])


def _whitened(matrix: Matrix, shares: Any) -> Matrix:
    """Weighted as SIF does, and turned so that contexts vary alike in every direction."""
    weights = sif_weights(shares, COMMON)
    unit = matrix / lengths(matrix)[:, None]
    rows = (unit - np.average(unit, 0, shares * weights)) * weights[:, None]
    sizes, axes = np.linalg.eigh((rows.T * shares) @ rows)
    whitened: Matrix = (rows @ (axes / np.sqrt(sizes + 1e-3 * sizes[-1] + 1e-30))).astype(
        np.float32
    )
    return whitened
