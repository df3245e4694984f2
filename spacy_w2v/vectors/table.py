"""`WordVectors`: words, their vectors and queries by cosine."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.errors import InputError, suggestion
from spacy_w2v.files import PathLike
from spacy_w2v.lexicon import Lexicon
from spacy_w2v.options import USES
from spacy_w2v.vectors.record import Matrix, Record

if TYPE_CHECKING:
    from spacy.language import Language

SUGGEST_AMONG = 100_000  # the commonest words
Terms = str | Matrix | Iterable[str | Matrix] | None


class UnknownWordError(InputError, KeyError):
    """A word that has no vector."""

    __str__ = InputError.__str__  # a KeyError would put the message in quotes


class WordVectors:
    """A vector for each word, commonest word first.

    Lookup tries the word as given, then the other spellings seen, then its lower case if case
    was folded. Without a `matrix`, the `record` of training supplies it.
    """

    def __init__(
        self, words: Lexicon | list[str], matrix: Matrix | None = None, record: Record | None = None
    ) -> None:
        self.lexicon = words if isinstance(words, Lexicon) else Lexicon(list(words))
        self.record = record
        self._matrix = None if matrix is None else np.asanyarray(matrix, np.float32)
        table = record.inputs if record else self.matrix
        if table.ndim != 2 or len(table) != len(self.words):
            raise InputError(f"{len(self.words):,} words need as many rows; got {table.shape}.")
        self.dim: int = table.shape[1]

    @property
    def matrix(self) -> Matrix:
        """(words, dim) float32, read-only. To change it: `WordVectors(vectors.lexicon, new)`."""
        if self._matrix is None:
            if self.record is None:
                raise InputError("WordVectors needs a matrix with a row for each word.")
            self._matrix = self.record.rows()
        return _read_only(self._matrix)

    @property
    def words(self) -> list[str]:
        return self.lexicon.words

    @property
    def counts(self) -> NDArray[np.int64] | None:
        """How often each word was seen, if that is known."""
        return self.lexicon.counts

    @property
    def context(self) -> Matrix | None:
        """The output vectors, if we trained them."""
        return _read_only(self.record.outputs) if self.record else None

    @property
    def settings(self) -> dict[str, Any]:
        return self.record.settings if self.record else {}

    @property
    def losses(self) -> list[float]:
        """Each epoch's mean loss."""
        return self.record.losses if self.record else []

    def using(self, use: str) -> "WordVectors":
        """The same words with their "input" vectors, "output" vectors or "sum"."""
        if use not in USES:
            raise InputError(f"use must be one of {', '.join(USES)}; got {use!r}.")
        if self.record is None:
            raise InputError("These vectors have one table only. Use the folder that train wrote.")
        if use == self.settings["use"]:
            return self
        record = replace(self.record, settings={**self.settings, "use": use})
        return WordVectors(self.lexicon, record=record)

    @cached_property
    def keys(self) -> dict[str, int]:
        """The row of each word and of each other spelling seen."""
        return self.lexicon.spellings | {word: row for row, word in enumerate(self.words)}

    def find(self, word: str) -> int | None:
        """The word's row, if it has one."""
        row = self.keys.get(word)
        return self.keys.get(word.lower()) if row is None and self.lexicon.folded else row

    def row(self, word: str) -> int:
        row = self.find(word) if isinstance(word, str) else None
        if row is None:
            sought = str(word).lower() if self.lexicon.folded else str(word)
            hint = suggestion(sought, self.words[:SUGGEST_AMONG])
            raise UnknownWordError(f"{word!r} is not among these {len(self):,} words.{hint}")
        return row

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.find(word) is not None

    def __getitem__(self, word: str) -> Matrix:
        return np.array(self.matrix[self.row(word)])

    def __repr__(self) -> str:
        return f"<WordVectors: {len(self):,} words, {self.dim} dimensions>"

    @cached_property
    def _norms(self) -> Matrix:
        norms = np.sqrt(np.einsum("ij,ij->i", self.matrix, self.matrix))
        return np.where(norms > 0, norms, np.float32(1))

    def unit(self, rows: Any) -> Matrix:
        """Copies of some rows at length 1; rows of zeros stay zero."""
        return np.asarray(self.matrix[rows]) / self._norms[rows, ..., None]

    def similarity(self, first: str, second: str) -> float:
        """The cosine of two words."""
        return float(self.unit(self.row(first)) @ self.unit(self.row(second)))

    def _direction(self, terms: Terms) -> tuple[Matrix, list[int]]:
        """The sum of some words' unit vectors and some raw vectors, and those words' rows."""
        total, rows = np.zeros(self.dim, np.float32), []
        if isinstance(terms, str) or (
            isinstance(terms, np.ndarray)
            and terms.shape == (self.dim,)
            and terms.dtype.kind in "fi"
        ):
            terms = [terms]
        for term in () if terms is None else terms:
            if isinstance(term, str):
                rows.append(self.row(term))
                total += self.unit(rows[-1])
            elif np.shape(term) == (self.dim,) and np.isfinite(term).all():
                total += term
            else:
                raise InputError(f"Expected a word or {self.dim} finite numbers; got {term!r:.60}.")
        return total, rows

    def most_similar(
        self, positive: Terms = None, negative: Terms = None, topn: int = 10
    ) -> list[tuple[str, float]]:
        """The words closest by cosine to the sum of the positive terms, less the negative ones
        (3CosAdd). A word counts as its unit vector, and is left out of the answer."""
        if not (isinstance(topn, Integral) and topn >= 1):
            raise InputError(f"topn must be a whole number from 1 up; got {topn!r}.")
        (plus, added), (minus, taken) = self._direction(positive), self._direction(negative)
        query = plus - minus
        if not query.any():
            raise InputError("The query's vectors add up to zero. Give other words.")
        scores = np.asarray(self.matrix @ (query / np.linalg.norm(query))) / self._norms
        scores[added + taken] = -np.inf
        count = min(topn, len(self) - len(set(added + taken)))
        best = np.sort(np.argpartition(-scores, max(count - 1, 0))[:count])
        best = best[np.argsort(-scores[best], kind="stable")]
        return [(self.words[row], float(scores[row])) for row in best]

    def analogy(self, a: str, b: str, c: str, topn: int = 10) -> list[tuple[str, float]]:
        """`a` is to `b` as `c` is to what?"""
        return self.most_similar([b, c], [a], topn)

    def save(self, path: PathLike, format: str = "native") -> None:
        """Write the vectors atomically."""
        from spacy_w2v.formats.saving import save

        save(self, path, format)

    def to_spacy(self) -> "Language":
        """A blank pipeline with these vectors and the tokenizer used in training."""
        from spacy_w2v.formats.spacy_pipeline import to_spacy

        return to_spacy(self)


def require_vectors(vectors: object) -> None:
    if not isinstance(vectors, WordVectors):
        raise InputError(f"Expected WordVectors, not {vectors!r:.60}. Use spacy_w2v.load(path).")


def _read_only(matrix: Matrix) -> Matrix:
    """An edit in place would be missed by the cached norms, and by `save` for a sum."""
    view = matrix.view()
    view.flags.writeable = False
    return view
