"""Vectors of something other than words: an LSA model's documents, or a pair-pattern's pairs."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from spacy_w2v.errors import InputError, check_count, suggestion
from spacy_w2v.io.frames import Results
from spacy_w2v.vectors.matrix import Matrix, lengths
from spacy_w2v.vectors.nearest import nearest
from spacy_w2v.vectors.table import SUGGEST_AMONG, VectorTable
from spacy_w2v.vocab.tokens import words_of

PAIR_JOINT = " : "


class Hit(NamedTuple):
    number: int  # among the documents or pairs, from 1
    label: str  # a document's first words, or a pair
    similarity: float


class Hits(Results[Hit]):
    columns = Hit._fields


@dataclass(frozen=True, repr=False)
class Items(ABC):
    labels: list[str]
    matrix: Matrix
    kind: ClassVar[str]

    def __repr__(self) -> str:
        return f"<{len(self.labels):,} {self.kind}, {self.matrix.shape[1]} dimensions>"

    @cached_property
    def norms(self) -> Matrix:
        return lengths(self.matrix)

    @abstractmethod
    def _located(self, vectors: VectorTable, query: Any) -> tuple[Matrix, int | None]:
        """A query's vector, and its own row if it is one of the items."""

    def search(self, vectors: VectorTable, query: Any, topn: int) -> Hits:
        check_count("topn", topn)
        (vector, own), matrix = self._located(vectors, query), np.asarray(self.matrix)
        if not vector.any():
            raise InputError(
                "Nothing in the query tells the documents or pairs apart. Try another."
            )
        terms = (vector / np.linalg.norm(vector))[None, None]
        rows, scores = nearest(matrix, self.norms, terms, min(topn + 1, len(matrix)))
        ranked = zip(rows[0].tolist(), scores[0].tolist(), strict=True)
        kept = [(row, score) for row, score in ranked if row != own and matrix[row].any()]
        return Hits(Hit(row + 1, self.labels[row], score) for row, score in kept[:topn])


class Documents(Items):
    kind = "documents"

    def _located(self, vectors: VectorTable, query: Any) -> tuple[Matrix, None]:
        assert vectors.record is not None
        words = [*words_of(vectors.lexicon, query)]
        rows = [row for row in map(vectors.find, words) if row is not None]
        if not rows:
            hint = suggestion(words[0], vectors.words[:SUGGEST_AMONG]) if words else ""
            raise InputError(f"No word of the query has a vector.{hint}")
        return np.asarray(vectors.record.outputs[rows]).sum(0), None


class WordPairs(Items):
    kind = "pairs"

    def _located(self, vectors: VectorTable, query: Any) -> tuple[Matrix, int]:
        text = isinstance(query, str)
        words = [*map(str.strip, query.split(":" if ":" in query else None))] if text else [*query]
        if len(words) != 2:
            raise InputError(
                f"The query is a pair of words, as in paris:france; got {query!r:.60}."
            )
        first, second = (vectors.words[vectors.row(word)] for word in words)
        if (label := first + PAIR_JOINT + second) not in self.labels:
            known = [other for other in self.labels if other.startswith(first + PAIR_JOINT)][:3]
            raise InputError(
                f"{first!r} and {second!r} were not seen near each other often enough. Try another "
                f"pair{', such as ' * bool(known)}{' or '.join(map(repr, known))}."
            )
        row = self.labels.index(label)
        return np.asarray(self.matrix[row]), row
