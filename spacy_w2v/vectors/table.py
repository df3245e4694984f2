"""`WordVectors`: words, their vectors and queries by cosine."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.errors import InputError, suggestion, warn
from spacy_w2v.files import PathLike
from spacy_w2v.lexicon import Lexicon, as_word
from spacy_w2v.options import USES
from spacy_w2v.vectors.components import centered
from spacy_w2v.vectors.frequencies import looks_ranked
from spacy_w2v.vectors.items import Hit, search
from spacy_w2v.vectors.predicting import likeliest
from spacy_w2v.vectors.pruning import PruningCost, prune
from spacy_w2v.vectors.queries import Neighbors, answer
from spacy_w2v.vectors.record import Items, Matrix, Record, has_contexts, lengths, not_finite
from spacy_w2v.vectors.subwords import Subwords
from spacy_w2v.vectors.texts import embed, words_of

if TYPE_CHECKING:
    from spacy.language import Language

SUGGEST_AMONG = 100_000  # the commonest words
Counts = Mapping[Any, float] | None
Word = str | int  # an integer id stands for its digits


class UnknownWordError(InputError, KeyError):
    """A word that has no vector."""

    __str__ = InputError.__str__  # a KeyError would put the message in quotes


class WordVectors:
    """A vector for each word.

    Lookup is `Lexicon.find`, and then the `subwords` if there are any. Without a `matrix`, the
    `record` of training supplies it.
    """

    def __init__(
        self,
        words: Lexicon | list[str],
        matrix: Matrix | None = None,
        record: Record | None = None,
        subwords: Subwords | None = None,
    ) -> None:
        if not isinstance(words, Lexicon):
            words = [*map(_word, words)]
        self.lexicon = words if isinstance(words, Lexicon) else Lexicon.of(words)
        self.record, self.subwords = record, subwords
        self._matrix = None if matrix is None else np.asanyarray(matrix, np.float32)
        table = record.inputs if record else self.matrix
        if table.ndim != 2 or not (table.size or subwords) or len(table) != len(self.words):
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
        record = self.record
        return _read_only(record.outputs) if record and has_contexts(record.settings) else None

    @property
    def items(self) -> Items | None:
        """The labels and vectors of an LSA model's documents, or a pair-pattern model's pairs."""
        return self.record.items if self.record else None

    @property
    def singular_values(self) -> list[float]:
        return self.record.singular_values if self.record else []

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
        if self.context is None:
            raise InputError("This model's second table has no word vectors. Leave use unset.")
        self.warn_of_lost_subwords(f"The {use} table")
        record = replace(self.record, settings={**self.settings, "use": use})
        return WordVectors(self.lexicon, record=record)

    def first(self, count: int) -> "WordVectors":
        """The first `count` words alone."""
        record = self.record and replace(
            self.record, inputs=self.record.inputs[:count], outputs=self.record.outputs[:count]
        )
        if self.settings.get("loss") == "hierarchical" and count < len(self):
            record = None  # its tree needs every word
        return WordVectors(self.lexicon.first(count), self.matrix[:count], record, self.subwords)

    @property
    def keys(self) -> dict[str, int]:
        """The row of each word and of each other spelling seen."""
        return self.lexicon.keys

    def find(self, word: Word) -> int | None:
        """The word's row, if it has one. A row of zeros counts as none."""
        key = as_word(word)
        row = None if key is None else self.lexicon.find(key)
        return row if row is not None and self._rows[row].any() else None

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

    def commonest_first(self) -> "WordVectors | None":
        """These vectors in order of frequency, if their counts or their words show that."""
        if self.counts is None:
            return self if looks_ranked(self.lexicon) else None
        if (np.diff(self.counts) <= 0).all():
            return self
        order = np.argsort(-self.counts, kind="stable")
        return WordVectors(self.lexicon.reordered(order), self.matrix[order], None, self.subwords)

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
        return self.subwords.vectors(keys) * np.array([*map(bool, keys)])[:, None]

    def row(self, word: Word) -> int:
        if (row := self.find(word)) is not None:
            return row
        key = _word(word)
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

    def __getitem__(self, word: Word) -> Matrix:
        """A copy of the word's vector, even if the table gives it zeros."""
        key = _word(word)
        if self.find(key) is None and self._composes(key):
            return self.composed([key])[0]
        row = self.lexicon.find(key)
        return np.array(self._rows[self.row(key) if row is None else row])

    def __repr__(self) -> str:
        buckets = f", {len(self.subwords.table):,} subword buckets" if self.subwords else ""
        return f"<WordVectors: {len(self):,} words, {self.dim} dimensions{buckets}>"

    @cached_property
    def norms(self) -> Matrix:
        """Each row's length, with 1 for a row of zeros."""
        norms = lengths(self.matrix)
        for row in np.flatnonzero(~np.isfinite(norms))[:1]:
            raise InputError(f"The vector of {self.words[row]!r} has no finite length. Mend it.")
        return norms

    def unit(self, rows: Any) -> Matrix:
        """Copies of some rows at length 1; rows of zeros stay zero."""
        return np.asarray(self.matrix[rows]) / self.norms[rows, ..., None]

    def direction(self, word: Word) -> Matrix:
        """A word's vector at length 1."""
        if self.subwords is None or self.find(word) is not None or word not in self:
            return self.unit(self.row(word))
        vector = self[word]
        return vector / lengths(vector)

    def similarity(self, first: Word, second: Word) -> float:
        """The cosine of two words."""
        return float(self.direction(first) @ self.direction(second))

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int = 10,
        *,
        exclude: Iterable[str] = (),
        method: str = "add",
        restrict_vocab: int | None = None,
        device: Any = None,
    ) -> Neighbors:
        """The words closest to the positive terms less the negative ones, by 3CosAdd ("add") or
        3CosMul ("mul"), among the first `restrict_vocab` words.

        A term is a word, a raw vector, a (term, weight) pair or a sum such as "king - man + woman".
        A word counts as its unit vector, and is left out of the answer, as are those to `exclude`.
        """
        query = {"positive": positive, "negative": negative, "exclude": exclude}
        return answer(self, [query], topn, method, restrict_vocab, device)[0]

    def most_similar_batch(
        self,
        queries: Iterable[Any],
        topn: int = 10,
        *,
        method: str = "add",
        restrict_vocab: int | None = None,
        device: Any = None,
    ) -> list[Neighbors]:
        """`most_similar` for each query: its positive terms, or a mapping of its terms."""
        if isinstance(queries, str | Mapping) or not np.iterable(queries):
            raise InputError(f"Expected a list of queries; got {queries!r:.60}.")
        return answer(self, queries, topn, method, restrict_vocab, device)

    def analogy(
        self, a: Word, b: Word, c: Word, topn: int = 10, *, method: str = "add"
    ) -> Neighbors:
        """`a` is to `b` as `c` is to what?"""
        return self.most_similar([_word(b), _word(c)], [_word(a)], topn, method=method)

    def odd_one_out(self, words: Iterable[Word]) -> Word:
        """The word furthest from the mean of all their unit vectors."""
        words = list(words) if as_word(words) is None else [_word(words)]
        if len(words) < 3:
            raise InputError(f"The odd one out needs a list of three words or more; got {words}.")
        unit = np.array([*map(self.direction, words)])
        return words[int((unit @ unit.mean(0)).argmin())]

    def likely_contexts(self, word: Word, topn: int = 10) -> Neighbors:
        """The words that a trained model most expects near this one, with their probabilities."""
        return likeliest(self, [_word(word)], topn)

    def likely_missing(self, context: Iterable[str], topn: int = 10) -> Neighbors:
        """The words that it most expects amid these, with their probabilities."""
        return likeliest(self, [*words_of(self, context)], topn)

    def search(self, query: Any, topn: int = 10) -> list[Hit]:
        """LSA's documents nearest to a text, or the pairs related as a pair "a:b" or (a, b) is."""
        return search(self, query, topn)

    def embed(
        self, texts: Any, weighting: str = "mean", *, components: int = 0, counts: Counts = None
    ) -> Matrix:
        """A vector for a string or Doc, or a row for each of several strings, token lists or Docs.

        `weighting` is "mean" or "sif". Unknown words are ignored. So many top `components` of the
        result are removed. `counts` stand in for the vectors' own.
        """
        if isinstance(texts, str) or hasattr(texts, "vocab"):
            return embed(self, [texts], weighting, components, counts)[0]
        return embed(self, texts, weighting, components, counts)

    def centered(self, components: int = 0) -> "WordVectors":
        """These vectors less their mean and their first principal `components`."""
        self.require_words()
        buckets = [self.subwords.table] if self.subwords else []  # their means move as they do
        matrix, *moved = centered(self.matrix, self.filled, buckets, components)
        subwords = self.subwords and replace(self.subwords, table=moved[0])
        return WordVectors(self.lexicon, matrix, subwords=subwords)

    def pruned(
        self, rows: int, *, counts: Counts = None, device: Any = None
    ) -> tuple["WordVectors", PruningCost]:
        """The commonest `rows`, with each other word as a spelling of its nearest, and the cost."""
        self.warn_of_lost_subwords("A pruned table")
        lexicon, matrix, cost = prune(self, rows, counts, device)
        return WordVectors(lexicon, matrix), cost

    def save(
        self,
        path: PathLike,
        format: str | None = None,
        *,
        replace_spaces: str | None = None,
        force: bool = False,
    ) -> None:
        """Write the vectors atomically, in `format` or in the one that the suffix implies."""
        from spacy_w2v.formats.saving import save

        save(self, path, format, replace_spaces, force)

    def to_spacy(self, nlp: "Language | None" = None) -> "Language":
        """Put the vectors into `nlp`, or into a blank pipeline with their tokenizer."""
        from spacy_w2v.formats.spacy_pipeline import to_spacy

        return to_spacy(self, nlp)


def _word(item: Any) -> str:
    if (word := as_word(item)) is None:
        raise UnknownWordError(f"A word is a string or an integer id, not {item!r:.40}.")
    return word


def require_vectors(vectors: object) -> None:
    if not isinstance(vectors, WordVectors):
        raise InputError(f"Expected WordVectors, not {vectors!r:.60}. Use spacy_w2v.load(path).")


def _read_only(matrix: Matrix) -> Matrix:
    """An edit in place would be missed by the cached norms, and by `save` for a sum."""
    view = matrix.view()
    view.flags.writeable = False
    return view
