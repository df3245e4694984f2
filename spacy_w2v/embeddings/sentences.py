"""Vectors for sentences and documents: weighted means of their known words' vectors.

SIF (Arora, Liang and Ma, 2017) weights a word by a / (a + p), where p is its share of text.
"""

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from itertools import batched
from typing import Any

import numpy as np

from spacy_w2v.corpus.store import END
from spacy_w2v.embeddings.means import average_rows
from spacy_w2v.embeddings.text_rows import Piece, TextRows
from spacy_w2v.errors import InputError, check_count, warn
from spacy_w2v.host.machine import cores
from spacy_w2v.vectors.components import remove_components
from spacy_w2v.vectors.frequencies import shares, sif_weights
from spacy_w2v.vectors.items import Hit, Hits
from spacy_w2v.vectors.matrix import Matrix, lengths, read_only
from spacy_w2v.vectors.table import VectorTable
from spacy_w2v.vocab.tokens import checked_sequence

TEXTS_FOR_THREADS, SEARCHED_AT_ONCE = 2048, 16_384
NO_WEIGHTS = np.zeros(0, np.float32)


class Embedder:
    """Kept with its vectors, so that each call gains from the texts that came before."""

    def __init__(self, vectors: VectorTable) -> None:
        self.vectors, self.rows = vectors, TextRows(vectors)
        self.table = read_only(np.ascontiguousarray(vectors.matrix))

    def mean(self, text: str) -> Matrix:
        """`embed` for one string, with its defaults."""
        if not (rows := self.rows.of_short(text)):
            return self.embed([text])[0]
        means = np.empty((1, self.vectors.dim), np.float32)
        average_rows(np.array(rows, np.int32), self.table, self.table, NO_WEIGHTS, means)
        return means[0]

    def means(self, texts: Iterable[Any], share: Any = None) -> tuple[Matrix, Any]:
        """A row for each text, and which texts have no known word. With each word's `share` of
        text it weights them by SIF, and those that only subwords have count as rare."""
        pieces: Iterable[Piece] = self.rows.of_texts(texts)
        if not isinstance(texts, list | tuple):
            pieces = [*pieces]
        count = len(texts) if isinstance(texts, list | tuple) else sum(one.texts for one in pieces)
        means, is_empty = np.empty((count, self.vectors.dim), np.float32), np.empty(count, bool)
        usual = NO_WEIGHTS if share is None else sif_weights(share).astype(np.float32)

        def average(piece: Piece, first: int) -> None:
            further = (
                read_only(self.vectors.composed(piece.composed)) if piece.composed else self.table
            )
            part = slice(first, first + piece.texts)
            average_rows(piece.rows, self.table, further, usual, means[part])
            starts = np.append(0, np.flatnonzero(piece.rows[:-1] == END) + 1)
            is_empty[part] = np.maximum.reduceat(piece.rows, starts) < 0

        # Other threads average each piece while this one tokenizes the next.
        with ThreadPoolExecutor(cores()) if count > TEXTS_FOR_THREADS else nullcontext() as pool:
            first, jobs = 0, []
            for piece in pieces:
                if pool:
                    jobs.append(pool.submit(average, piece, first))
                else:
                    average(piece, first)
                first += piece.texts
        for job in jobs:
            job.result()
        return means, is_empty

    def embed(
        self,
        texts: Iterable[Any],
        weighting: str = "mean",
        components: int = 0,
        counts: Mapping[Any, float] | None = None,
    ) -> Matrix:
        if weighting not in ("mean", "sif"):
            raise InputError(f'weighting must be "mean" or "sif"; got {weighting!r}.')
        share = shares(self.vectors, counts) if weighting == "sif" else None
        means, is_empty = self.means(texts, share)
        remove_components(means, components)
        if is_empty.any():
            warn(
                f"Texts with no known word get zeros: {is_empty.sum():,}. The first: text "
                f"{is_empty.argmax() + 1}."
            )
        return means

    def search(self, query: Any, texts: Iterable[Any], topn: int) -> Hits:
        """The texts are read once, a batch at a time. Of equal ones the earlier comes first."""
        check_count("topn", topn)
        if isinstance(texts, str):
            raise InputError(f"texts must be a list of texts; got {texts!r:.60}.")
        wanted, best, first = self.means([query])[0][0], Hits(), 1
        if not wanted.any():
            raise InputError("No word of the query has a vector. Try other words.")
        for some in batched(checked_sequence(texts), SEARCHED_AT_ONCE):
            means, is_empty = self.means(some)
            cosines = np.vecdot(means, wanted / lengths(wanted)) / lengths(means)
            order = np.argsort(-cosines, kind="stable")
            for row in order[~is_empty[order]][:topn].tolist():
                best.append(Hit(first + row, _label(some[row]), float(cosines[row])))
            best, first = (
                Hits(sorted(best, key=lambda hit: -hit.similarity)[:topn]),
                first + len(some),
            )
        if not best:
            raise InputError("No text has a word with a vector. Check the texts.")
        return best


def _label(text: Any) -> str:
    return (
        str(text) if isinstance(text, str) or hasattr(text, "vocab") else " ".join(map(str, text))
    )
