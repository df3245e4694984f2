"""Searching an LSA model's documents, or a pair-pattern model's pairs."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from spacy_w2v.errors import InputError, suggestion
from spacy_w2v.vectors.queries import check_count
from spacy_w2v.vectors.record import Matrix, Record
from spacy_w2v.vectors.search import nearest
from spacy_w2v.vectors.texts import words_of

if TYPE_CHECKING:
    from spacy_w2v.vectors.table import WordVectors

PAIR_JOINT = " : "


class Hit(NamedTuple):
    number: int  # among the documents or pairs, from 1
    label: str  # a document's first words, or a pair
    similarity: float


def search(vectors: "WordVectors", query: Any, topn: int) -> list[Hit]:
    check_count("topn", topn)
    record = vectors.record
    if record is None or record.items is None:
        raise InputError("These vectors have nothing to search. Train lsa or pair-pattern.")
    matrix, labels = np.asarray(record.items.matrix), record.items.labels
    own = None if record.settings["method"] == "lsa" else _pair(vectors, labels, query)
    vector = _folded_in(vectors, record, query) if own is None else matrix[own]
    if not vector.any():
        raise InputError("Nothing in the query tells the documents or pairs apart. Try another.")
    terms = (vector / np.linalg.norm(vector))[None, None]
    rows, scores = nearest(matrix, record.items.norms, terms, min(topn + 1, len(matrix)))
    ranked = zip(rows[0].tolist(), scores[0].tolist(), strict=True)
    hits = [Hit(row + 1, labels[row], s) for row, s in ranked if row != own and matrix[row].any()]
    return hits[:topn]


def _folded_in(vectors: "WordVectors", record: Record, query: Any) -> Matrix:
    """LSA's output table is made so that a text's vector is the sum of its words' rows."""
    words = [*words_of(vectors, query)]
    rows = [row for row in map(vectors.find, words) if row is not None]
    if not rows:
        hint = suggestion(words[0], vectors.words[:100_000]) if words else ""
        raise InputError(f"No word of the query has a vector.{hint}")
    return np.asarray(record.outputs[rows]).sum(0)


def _pair(vectors: "WordVectors", labels: list[str], query: Any) -> int:
    text = isinstance(query, str)
    words = [*map(str.strip, query.split(":" if ":" in query else None))] if text else [*query]
    if len(words) != 2:
        raise InputError(f"The query is a pair of words, as in paris:france; got {query!r:.60}.")
    first, second = (vectors.words[vectors.row(word)] for word in words)
    if first + PAIR_JOINT + second not in labels:
        known = [label for label in labels if label.startswith(first + PAIR_JOINT)][:3]
        raise InputError(
            f"{first!r} and {second!r} were not seen near each other often enough. Try another "
            f"pair{', such as ' * bool(known)}{' or '.join(map(repr, known))}."
        )
    return labels.index(first + PAIR_JOINT + second)
