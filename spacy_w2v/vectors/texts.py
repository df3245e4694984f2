"""Vectors for sentences and documents: weighted means of their known words' vectors.

SIF (Arora, Liang and Ma, 2017) weights a word by a / (a + p), where p is its share of text.
"""

from array import array
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np

from spacy_w2v.errors import InputError, warn
from spacy_w2v.lexicon import as_word, has_blob
from spacy_w2v.vectors.components import remove_components
from spacy_w2v.vectors.frequencies import shares
from spacy_w2v.vectors.record import Matrix

if TYPE_CHECKING:
    from spacy_w2v.vectors.table import WordVectors

SIF_A = 1e-3
WORTH_A_CACHE = 1_000_000  # characters


def embed(
    vectors: "WordVectors",
    texts: Iterable[Any],
    weighting: str,
    components: int,
    counts: Mapping[Any, float] | None,
) -> Matrix:
    from scipy.sparse import csr_array

    if weighting not in ("mean", "sif"):
        raise InputError(f'weighting must be "mean" or "sif"; got {weighting!r}.')
    share = shares(vectors, counts) if weighting == "sif" else None
    # Words that only subwords give a vector are numbered after the others, and count as rare.
    unknown: dict[str, int] = {}

    @cache
    def number(word: str) -> int | None:
        if not word.strip():
            return None
        row = vectors.find(word)
        if row is None and vectors.subwords:
            return len(vectors) + unknown.setdefault(word, len(unknown))
        return row

    found, ends = array("i"), [0]
    for text in _split_if_many(vectors, texts):
        found.extend([row for row in map(number, words_of(vectors, text)) if row is not None])
        ends.append(len(found))
    rows, sizes = np.asarray(found), np.diff(ends)
    weights = np.repeat(1 / np.maximum(sizes, 1), sizes)
    if share is not None:
        weights *= SIF_A / (SIF_A + np.pad(share, (0, len(unknown)))[rows])
    shape = len(sizes), len(vectors) + len(unknown)
    bags = csr_array((weights.astype(np.float32), rows, ends), shape=shape)
    means: Matrix = (bags[:, : len(vectors)] if unknown else bags) @ np.asarray(vectors.matrix)
    if unknown:
        means += bags[:, len(vectors) :] @ vectors.composed(unknown)
    remove_components(means, components)
    if not sizes.all():
        empty = np.flatnonzero(sizes == 0)
        warn(f"Texts with no known word get zeros: {len(empty):,}. The first: text {empty[0] + 1}.")
    return means


def _split_if_many(vectors: "WordVectors", texts: Iterable[Any]) -> Iterator[Any]:
    """Phrases are merged in Docs, so with them each text goes to spaCy by itself."""
    for is_text, run in groupby(_checked(texts), lambda text: isinstance(text, str)):
        some: Any = (list if is_text else iter)(run)
        is_long = is_text and (sum(map(len, some)) >= WORTH_A_CACHE or any(map(has_blob, some)))
        if is_long and not vectors.lexicon.nlp.pipeline:
            from spacy_w2v.corpus.splitting import split_all

            some = split_all(some, vectors.lexicon)
        yield from some


def _checked(items: Any) -> Iterable[Any]:
    """A record or a data frame would give the names of its fields."""
    if isinstance(items, bytes | Mapping) or hasattr(items, "columns") or not np.iterable(items):
        raise InputError(
            f"A text is a string, a list of tokens or a Doc, not {type(items).__name__}. Of "
            "records, pass the field or column that holds the text."
        )
    return items


def words_of(vectors: "WordVectors", text: Any) -> Iterable[str]:
    text = [text] if hasattr(text, "is_space") else text  # a Token
    if isinstance(text, str):
        text = vectors.lexicon.nlp.tokenizer(str(text))
        for _, merge in vectors.lexicon.nlp.pipeline:  # calling `nlp` would limit the length
            text = merge(text)
    if hasattr(text, "vocab"):
        return [token.text for token in text]
    return [token if type(token) is str else _token(token) for token in _checked(text)]


def _token(token: Any) -> str:
    if (word := as_word(getattr(token, "text", token))) is None:
        raise InputError(f"A token is a string or an integer id, not {token!r:.40}.")
    return word
