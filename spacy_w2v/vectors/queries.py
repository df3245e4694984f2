"""From words, vectors and sums of them to ranked neighbours.

3CosAdd ranks by the cosine with the sum of the terms. 3CosMul (Levy and Goldberg, 2014) ranks by
the product of (1 + cosine) / 2 over the positive terms, divided by that over the negative ones.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import compress
from math import inf, prod, sqrt
from numbers import Integral, Real
from operator import add
from typing import TYPE_CHECKING, Any

import numpy as np

from spacy_w2v.errors import InputError, check_count
from spacy_w2v.io.frames import Results, frame
from spacy_w2v.vectors.matrix import Matrix
from spacy_w2v.vectors.nearest import first_term, nearest
from spacy_w2v.vectors.table import VectorTable
from spacy_w2v.vocab.lexicon import as_word

if TYPE_CHECKING:
    from pandas import DataFrame

SIGN = re.compile("[-+−–]")
OPERATOR = re.compile(rf"\s+({SIGN.pattern})\s+")
LOOSE_SIGN = re.compile(rf"\s{SIGN.pattern}|{SIGN.pattern}\s")
EPSILON = 1e-6  # in 3CosMul's divisor, as in gensim


class Neighbors(Results[tuple[str, float]]):
    columns = ("word", "similarity")


class Answers(list[Neighbors]):
    """The neighbours of each of a batch of queries."""

    def to_pandas(self) -> "DataFrame":
        """A row for each neighbour, with its query's number from 0."""
        rows = [(number, *found) for number, some in enumerate(self) for found in some]
        return frame(rows, ("query", *Neighbors.columns))


@dataclass
class Query:
    """Weighted vectors, and the rows that are no answer."""

    terms: list[tuple[Matrix, float]] = field(default_factory=list)
    rows: set[int] = field(default_factory=set)

    @classmethod
    def of(cls, vectors: VectorTable, given: Any) -> "Query":
        """From positive terms, or a mapping with `positive`, `negative` and `exclude`."""
        parts = given if isinstance(given, Mapping) else {"positive": given}
        if odd := parts.keys() - {"positive", "negative", "exclude"}:
            raise InputError(f"A query has positive, negative and exclude, not {odd.pop()!r}.")
        query = cls()
        query._add(vectors, parts.get("positive"), 1.0)
        query._add(vectors, parts.get("negative"), -1.0)
        if not query.terms:
            raise InputError("The query is empty. Give a word or a vector.")
        excluded = parts.get("exclude", ())
        for word in excluded if as_word(excluded) is None else [excluded]:
            query._exclude(vectors, word)
        return query

    def _exclude(self, vectors: VectorTable, word: Any) -> None:
        if (row := vectors.find(word)) is not None:
            self.rows.add(row)

    def _add(self, vectors: VectorTable, term: Any, weight: float) -> None:
        term = getattr(term, "orth_", term)  # a Token
        if (text := as_word(term)) is not None:
            for sign, word in _signed_words(vectors, text):
                self._exclude(vectors, word)
                self.terms.append((vectors.direction(word), sign * weight))
        elif term is not None:
            items = _listed(term, vectors.dim)
            if _is_weighted(vectors, items):
                self._add(vectors, items[0], weight * items[1])
            elif _is_raw(vectors, items):
                self.terms.append((_raw(items, vectors.dim), weight))
            else:
                for item in items:
                    self._add(vectors, item, weight)

    def directions(self, method: str) -> tuple[list[Matrix], int]:
        """Unit vectors, the positive ones first, and how many those are."""
        if method == "add":
            terms = [(reduce(add, [vector * weight for vector, weight in self.terms]), 1.0)]
        elif all(abs(weight) == 1 for _, weight in self.terms):
            terms = sorted(self.terms, key=lambda term: -term[1])
        else:
            raise InputError('Weighted terms need method="add".')
        return [_unit(vector) for vector, _ in terms], sum(weight > 0 for _, weight in terms)


def _unit(vector: Matrix) -> Matrix:
    length = sqrt(vector @ vector)
    if not 0 < length < inf:
        total = "no finite length" if length else "zero"
        raise InputError(f"The query's vectors add up to {total}. Give other words.")
    return vector / length


def _listed(term: Any, dim: int) -> Any:
    if hasattr(term, "__array__") and np.ndim(term):
        return np.asarray(term)
    if not np.iterable(term) or isinstance(term, bytes):
        raise InputError(f"Expected a word or {dim} finite numbers; got {term!r:.60}.")
    return list(term)


def _signed_words(vectors: VectorTable, text: str) -> list[tuple[int, str]]:
    """A word, or the words of a sum. Subwords would give a mistyped sum a vector of its own."""
    if vectors.lexicon.find(text) is not None:
        return [(1, text)]
    parts = OPERATOR.split(text)
    for word in (word for word in parts[::2] if vectors.lexicon.find(word) is None):
        pieces = [*filter(None, SIGN.split(word))]
        is_sum = "+" in word and len(pieces) > 1 and None not in map(vectors.find, pieces)
        if is_sum or LOOSE_SIGN.search(word) or (len(parts) > 1 and not word):
            raise InputError(
                f"{text!r} is no word and no whole sum. Put each + or - between two words, with "
                "a space on both sides: king - man + woman"
            )
    signs = [1 if sign == "+" else -1 for sign in ["+", *parts[1::2]]]
    return [*zip(signs, parts[::2], strict=True)]


def _is_weighted(vectors: VectorTable, items: Any) -> bool:
    """Whether this is gensim's (word or vector, weight). An integer id needs a float's weight."""
    if not (isinstance(items, list) and len(items) == 2 and isinstance(items[1], Real)):
        return False
    if isinstance(items[0], Integral):
        return not isinstance(items[1], Integral) and (vectors.dim != 2 or items[0] in vectors)
    return isinstance(items[0], str | np.ndarray)


def _is_raw(vectors: VectorTable, items: Any) -> bool:
    """Whether these are a vector's values, and not integer ids."""
    if not (len(items) and all(isinstance(item, Real) for item in items)):
        return False
    if not all(isinstance(item, Integral) for item in items):
        return True
    if len(items) == vectors.dim and None not in map(vectors.find, items):
        raise InputError(
            f"{items!r:.60} could be ids or a vector. Give ids as strings, or a vector as floats."
        )
    return len(items) == vectors.dim


def _raw(numbers: Any, dim: int) -> Matrix:
    vector = np.asarray(numbers)
    if vector.shape != (dim,) or vector.dtype.kind not in "fiu" or not np.isfinite(vector).all():
        raise InputError(f"Expected a word or {dim} finite numbers; got {numbers!r:.60}.")
    return vector.astype(np.float64)


def answer(
    vectors: VectorTable,
    given: Iterable[Any],
    topn: int,
    method: str,
    restrict_vocab: int | None,
    device: Any,
) -> Answers:
    check_count("topn", topn)
    vectors.require_words()
    check_count("restrict_vocab", 1 if restrict_vocab is None else restrict_vocab)
    if method not in ("add", "mul"):
        raise InputError(f'method must be "add" (3CosAdd) or "mul" (3CosMul); got {method!r}.')
    queries = []
    matrix, norms = np.asarray(vectors.matrix)[:restrict_vocab], vectors.norms[:restrict_vocab]
    alike = defaultdict(list)  # queries that have the same numbers of terms go together
    for number, one in enumerate(given):
        try:
            queries.append(Query.of(vectors, one))
            directions, positives = queries[-1].directions(method)
        except InputError as error:
            error.index = number
            raise
        alike[len(directions), positives].append((number, directions))
    answers = Answers(Neighbors() for _ in queries)
    for (_, positives), members in alike.items():
        score = first_term if method == "add" else partial(_multiplied, positives)
        count = topn + max(len(queries[number].rows) for number, _ in members)
        while members:
            terms, count = (
                np.array([one for _, one in members], np.float32),
                min(count, len(matrix)),
            )
            is_single = method == "add" and len(terms) == 1 and device in (None, "cpu")
            if is_single and (shortlist := vectors.shortlist(len(matrix))):
                some = shortlist.rows(terms[0, 0], count, len(matrix))
                rows, scores = nearest(matrix[some], norms[some], terms, count, device="cpu")
                rows = some[rows]
            else:
                rows, scores = nearest(matrix, norms, terms, count, score=score, device=device)
            for (number, _), *ranked in zip(members, rows.tolist(), scores.tolist(), strict=True):
                answers[number] = Neighbors(_named(vectors, queries[number], *ranked)[:topn])
            short = [member for member in members if len(answers[member[0]]) < topn]
            members, count = short if count < len(matrix) else [], 4 * count
    return answers


def _multiplied(positives: int, cosines: Any) -> Any:
    cosines += 1
    cosines /= 2
    factors = [cosines[:, term] for term in range(cosines.shape[1])]
    return prod(factors[:positives]) / (prod(factors[positives:]) + EPSILON)


def _named(
    vectors: VectorTable, query: Query, rows: list[int], scores: list[float]
) -> list[tuple[str, float]]:
    words, ranked = vectors.words, compress(zip(rows, scores, strict=True), vectors.filled[rows])
    if vectors.lexicon.folded or not vectors.lexicon.spellings:
        return [(words[row], score) for row, score in ranked if row not in query.rows]

    # spaCy's pruned tables also give a word's cases equal rows, which are one neighbour too,
    # in lower case.
    def identity(row: int) -> tuple[str, bytes]:
        return words[row].lower(), vectors.matrix[row].tobytes()

    seen, found = set(map(identity, query.rows)), []
    for row, score in ranked:
        if identity(row) not in seen:
            seen.add(identity(row))
            lower = vectors.keys.get(words[row].lower(), row)
            found.append((words[lower if identity(lower) == identity(row) else row], score))
    return found
