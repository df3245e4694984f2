"""The table: words and their rows, with the subwords and the trained model that go with them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, get_args

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.errors import InputError, suggestion, warn
from spacy_w2v.settings.declarations import Use
from spacy_w2v.vectors.matrix import Matrix, lengths, not_finite, read_only
from spacy_w2v.vectors.record import Record
from spacy_w2v.vectors.subwords import Subwords
from spacy_w2v.vocab.lexicon import Lexicon, as_word
from spacy_w2v.vocab.ranking import looks_ranked

if TYPE_CHECKING:
    from spacy_w2v.vectors.shortlist import Shortlist

SUGGEST_AMONG = 100_000  # the commonest words
# In values of the table, read by a query: the least that gains, and what importing numba costs.
WORTH_A_SHORTLIST, START_UP = 1 << 21, 3 * 10**9
SCANS = 12  # queries that take as long as rounding the table
Word = str | int  # an integer id stands for its digits


class UnknownWordError(InputError, KeyError):
    """A word that has no vector."""

    __str__ = InputError.__str__  # a KeyError would put the message in quotes


class VectorTable:
    """A vector for each word.

    Lookup is `Lexicon.find`, and then the `subwords` if there are any. Without a `matrix`, the
    `record` of training supplies it. `precision` is how it is stored; in memory it is float32.
    """

    _scanned = 0  # values, by single queries

    def __init__(
        self,
        words: Lexicon | Iterable[Word],
        matrix: Matrix | None = None,
        record: Record | None = None,
        subwords: Subwords | None = None,
        precision: str = "float32",
    ) -> None:
        self.lexicon = (
            words if isinstance(words, Lexicon) else Lexicon.of([*map(checked_word, words)])
        )
        self.record, self.subwords, self.precision = record, subwords, precision
        self._matrix = None if matrix is None else np.asanyarray(matrix, np.float32)
        table = record.inputs if record else self.matrix
        if table.ndim != 2 or not (table.size or subwords) or len(table) != len(self.words):
            raise InputError(f"{len(self.words):,} words need as many rows; got {table.shape}.")
        self.dim: int = table.shape[1]

    @classmethod
    def of(cls, table: "VectorTable") -> Self:
        """The same vectors, as this class."""
        return cls(table.lexicon, table._matrix, table.record, table.subwords, table.precision)

    def copy(self) -> Self:
        """With arrays of its own, and no trained model."""
        subwords = self.subwords and replace(self.subwords, table=self.subwords.table.copy())
        return type(self)(self.lexicon, np.array(self.matrix), subwords=subwords)

    @property
    def matrix(self) -> Matrix:
        """(words, dim) float32, read-only. To change it: `WordVectors(vectors.lexicon, new)`."""
        if self._matrix is None:
            if self.record is None:
                raise InputError("WordVectors needs a matrix with a row for each word.")
            self._matrix = self.record.rows()
        return read_only(self._matrix)

    @property
    def words(self) -> list[str]:
        return self.lexicon.words

    @property
    def counts(self) -> NDArray[np.int64] | None:
        """How often each word was seen, if that is known."""
        return self.lexicon.counts

    def using(self, use: Use) -> Self:
        """The same words with their "input" vectors, "output" vectors or "sum"."""
        if use not in get_args(Use):
            raise InputError(f"use must be one of {', '.join(get_args(Use))}; got {use!r}.")
        if self.record is None:
            raise InputError("These vectors have one table only. Use the folder that train wrote.")
        if use == self.record.settings["use"]:
            return self
        if self.record.output_kind != "contexts":
            raise InputError("This model's second table has no word vectors. Leave use unset.")
        self.warn_of_lost_subwords(f"The {use} table")
        record = replace(
            self.record, settings={**self.record.settings, "use": use}, replicates=None
        )
        return type(self)(self.lexicon, record=record, precision=self.precision)

    def first(self, count: int) -> Self:
        """The first `count` words alone."""
        record = self.record and self.record.first(count)
        lexicon, matrix = self.lexicon.first(count), self.matrix[:count]
        return type(self)(lexicon, matrix, record, self.subwords, self.precision)

    @property
    def keys(self) -> dict[str, int]:
        """The row of each word and of each other spelling seen."""
        return self.lexicon.keys

    def find(self, word: Word) -> int | None:
        """The word's row, if it has one. A row of zeros counts as none."""
        key = as_word(word)
        row = None if key is None else self.lexicon.find(key)
        # The first value nearly always settles it, in a twentieth of the time.
        is_filled = row is not None and (self._rows.item(row, 0) or self._rows[row].any())
        return row if is_filled else None

    @cached_property
    def _rows(self) -> Matrix:
        return np.asarray(self.matrix)  # a memory map is several times slower to index

    @cached_property
    def filled(self) -> NDArray[np.bool_]:
        """Which rows are not zeros."""
        filled = self.norms != 1
        filled[~filled] = self._rows[~filled].any(1)
        return filled

    def verify(self) -> None:
        """Refuse vectors that have changed on the disk since they were saved, or are not finite."""
        if self.lexicon.seal:
            self.lexicon.seal.verify()
        record = self.record
        by_word = [record.inputs, record.outputs] if record else [self.matrix]
        for row in (row for table in by_word for row in not_finite(table)):
            raise InputError(
                f"The vector of {self.words[row]!r} has a value that is not finite. Mend it."
            )
        for row in not_finite(self.subwords.table) if self.subwords else ():
            raise InputError(f"Subword bucket {row} has a value that is not finite. Train again.")

    def commonest_first(self) -> Self | None:
        """These vectors in order of frequency, if their counts or their words show that."""
        if self.counts is None:
            return self if looks_ranked(self.lexicon) else None
        if (np.diff(self.counts) <= 0).all():
            return self
        order = np.argsort(-self.counts, kind="stable")
        return type(self)(self.lexicon.reordered(order), self.matrix[order], None, self.subwords)

    def require_words(self) -> None:
        if not self.words:
            raise InputError(
                "This is a table of hash buckets, which lists no words. Name some with "
                "--vocabulary FILE, such as floret's .vec file."
            )

    def warn_of_lost_subwords(self, holder: str) -> None:
        """For a result that has the vocabulary's vectors alone."""
        if self.subwords:
            self.require_words()
            warn(
                f"{holder} cannot hold these subwords. It has the vectors of the {len(self):,} "
                f"known words; the {len(self.subwords.table):,} hash buckets, which give other "
                "words a vector, are left out."
            )

    def composed(self, words: Iterable[str]) -> Matrix:
        """What the subwords make of these words; zeros where they make nothing."""
        keys = [*map(self.lexicon.fold, words)]
        if self.subwords is None:
            return np.zeros((len(keys), self.dim), np.float32)
        return self.subwords.vectors(keys) * np.array([*map(bool, keys)], bool)[:, None]

    def row(self, word: Word) -> int:
        if (row := self.find(word)) is not None:
            return row
        key = checked_word(word)
        if self.lexicon.find(key) is not None:
            raise UnknownWordError(f"The vector of {key!r} is all zeros. Give another word.")
        hint = suggestion(self.lexicon.fold(key), self.words[:SUGGEST_AMONG])
        raise UnknownWordError(f"{key!r} is not among these {len(self):,} words.{hint}")

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: Any) -> bool:
        """Whether it has a vector, which subwords give to unknown words too."""
        key = as_word(word)
        return key is not None and (self.find(key) is not None or self._composes(key))

    def _composes(self, word: str) -> bool:
        return bool(self.subwords and self.composed([word]).any())

    def vector(self, word: Word) -> Matrix:
        """A copy of the word's vector, even if the table gives it zeros."""
        key = checked_word(word)
        if self.subwords and self.find(key) is None and self._composes(key):
            return self.composed([key])[0]
        row = self.lexicon.find(key)
        return self._rows[self.row(key) if row is None else row].copy()

    def vectors_of(self, words: list[str]) -> Matrix:
        """`vector` for each word."""
        rows = [*map(self.lexicon.find, words)]
        found = np.zeros((len(rows), self.dim), np.float32)
        known = [place for place, row in enumerate(rows) if row is not None]
        found[known] = self._rows[np.array([rows[place] for place in known], np.intp)]
        for place in np.flatnonzero(~found.any(1)).tolist():
            found[place] = self.vector(words[place])
        return found

    @cached_property
    def norms(self) -> Matrix:
        """Each row's length, with 1 for a row of zeros."""
        norms = lengths(self.matrix)
        for row in np.flatnonzero(~np.isfinite(norms))[:1]:
            raise InputError(f"The vector of {self.words[row]!r} has no finite length. Mend it.")
        return norms

    def shortlist(self, among: int) -> "Shortlist | None":
        """For a single query among so many rows. It is made once such queries have taken as long
        as making it will."""
        if among * self.dim < WORTH_A_SHORTLIST:
            return None
        self._scanned += among * self.dim
        return self._shortlist if self._scanned > START_UP + SCANS * self._rows.size else None

    @cached_property
    def _shortlist(self) -> "Shortlist":
        from spacy_w2v.vectors.shortlist import Shortlist

        return Shortlist(self._rows, self.norms)

    def unit(self, rows: Any) -> Matrix:
        """Copies of some rows at length 1; rows of zeros stay zero."""
        return np.divide(np.asarray(self.matrix[rows]), self.norms[rows, ..., None])

    def direction(self, word: Word) -> Matrix:
        """A word's vector at length 1."""
        if self.subwords is None or self.find(word) is not None or word not in self:
            return self.unit(self.row(word))
        vector = self.vector(word)
        return vector / lengths(vector)


def checked_word(item: Any) -> str:
    if (word := as_word(item)) is None:
        raise UnknownWordError(f"A word is a string or an integer id, not {item!r:.40}.")
    return word
