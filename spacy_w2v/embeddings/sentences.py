"""Vectors for sentences and documents: weighted means of their known words' vectors.

SIF (Arora, Liang and Ma, 2017) weights a word by a / (a + p), where p is its share of text.
"""

from array import array
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np

from spacy_w2v.corpus.readers.units import NUL
from spacy_w2v.corpus.store import END
from spacy_w2v.corpus.tokenizer.batches import batches
from spacy_w2v.errors import InputError, warn
from spacy_w2v.settings.text import text_settings
from spacy_w2v.vectors.components import remove_components
from spacy_w2v.vectors.frequencies import shares
from spacy_w2v.vectors.matrix import Matrix
from spacy_w2v.vectors.table import VectorTable
from spacy_w2v.vocab.lexicon import Lexicon
from spacy_w2v.vocab.tokenization import has_blob
from spacy_w2v.vocab.tokens import checked_sequence, words_of

SIF_A = 1e-3
WORTH_A_CACHE = BATCH = 1_000_000  # characters


def embed(
    vectors: VectorTable,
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
        found.extend(
            [row for row in map(number, words_of(vectors.lexicon, text)) if row is not None]
        )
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


def _split_if_many(vectors: VectorTable, texts: Iterable[Any]) -> Iterator[Any]:
    """Phrases are merged in Docs, so with them each text goes to spaCy by itself."""
    for is_text, run in groupby(checked_sequence(texts), lambda text: isinstance(text, str)):
        some: Any = (list if is_text else iter)(run)
        is_long = is_text and (sum(map(len, some)) >= WORTH_A_CACHE or any(map(has_blob, some)))
        if is_long and not vectors.lexicon.nlp.pipeline:
            some = _split_all(some, vectors.lexicon)
        yield from some


def _split_all(texts: list[Any], lexicon: Lexicon) -> Iterator[list[str]]:
    """The tokenizer's tokens but for white space, through the cache that `prepare` uses."""
    from spacy_w2v.corpus.tokenizer.encoder import Encoder

    encoder = Encoder(text_settings({}), lexicon.nlp, lexicon.tokenization)
    forms: list[str] = []
    for batch in batches((text.replace(NUL, " ") for text in texts), BATCH):
        encoded = encoder.encode(batch)
        forms[encoded.known :] = encoded.forms
        for tokens in np.split(encoded.tokens, np.flatnonzero(encoded.tokens == END) + 1)[:-1]:
            yield [forms[token] for token in tokens[:-1].tolist()]
