"""`align`: rotating one space onto another by orthogonal Procrustes (Schönemann, 1966)."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from spacy_w2v.embeddings.word_vectors import WordVectors, require_vectors
from spacy_w2v.errors import InputError, warn
from spacy_w2v.io.inputs import PathLike
from spacy_w2v.io.tables.word_pairs import read_word_pairs
from spacy_w2v.vectors.matrix import Matrix, parts
from spacy_w2v.vectors.nearest import nearest

ONE_IN, MOST_HELD_OUT, SHOWN_SKIPPED = 5, 1000, 10
FLAT = 1e-7  # of the largest singular value: no anchor reaches along such a direction


@dataclass(frozen=True)
class Fit:
    """How well a rotation carries over to anchors that it was not fitted on."""

    anchors: int
    skipped: int  # for lack of a vector on either side
    first_skipped: list[tuple[str, str]]
    held_out: int
    cosine: float  # their mean, between the rotated word and its partner
    nearest: float  # the share whose nearest target word is a partner


@dataclass(frozen=True)
class Alignment:
    vectors: WordVectors  # the source's, in the target's space
    fit: Fit
    rotation: Matrix = field(repr=False)  # (source's dim, target's dim)


def align(
    source: WordVectors,
    target: WordVectors,
    anchors: PathLike | Iterable[str | tuple[str, str]] | None = None,
    *,
    encoding: str = "utf-8",
) -> Alignment:
    """Rotate all of `source`, so that its anchors lie nearest to the same words in `target`.

    Args:
        source: The vectors to rotate. Their lengths and cosines stay as they are.
        target: The vectors whose space is kept.
        anchors: Words, (source word, target word) pairs, or a file of either. Default: all the
            words that the two share.
        encoding: That file's encoding.
    """
    for vectors in (source, target):
        require_vectors(vectors)
        vectors.require_words()
    if source.dim > target.dim:
        raise InputError(
            f"No rotation fits {source.dim} dimensions into {target.dim}. Swap the source and "
            "target."
        )
    pairs = _pairs(source, anchors, encoding)
    found = [(source.find(left), target.find(right)) for left, right in pairs]
    skipped = [pair for pair, rows in zip(pairs, found, strict=True) if None in rows]
    rows = np.array([*dict.fromkeys(rows for rows in found if None not in rows)]).reshape(-1, 2)
    if len(rows) <= source.dim:
        example = (
            f", such as {' and '.join(map(repr, dict.fromkeys(skipped[0])))}" if skipped else ""
        )
        raise InputError(
            f"There are {len(rows):,} anchors, and a rotation in {source.dim} dimensions needs "
            "more "
            f"than {source.dim}. Skipped for lack of a vector: {len(skipped):,}{example}. Give a "
            "dictionary with --anchors, whose words are spelled and split as in the vectors."
        )
    # All of a word's translations are held out together.
    words = np.random.default_rng(0).permutation(np.unique(rows[:, 0]))
    count = max(1, min(len(words) // ONE_IN, len(words) - source.dim, MOST_HELD_OUT))
    is_held = np.isin(rows[:, 0], words[:count])
    most, rest = (_products(source, target, rows[chosen]) for chosen in (~is_held, is_held))
    tried, rotation = _rotation(most), _rotation(most + rest, must_be_unique=True)
    counts = len(rows), len(skipped), skipped[:SHOWN_SKIPPED], int(is_held.sum())
    fit = Fit(*counts, *_scores(source, target, rows[is_held], tried))
    return Alignment(_rotated(source, rotation), fit, rotation)


def _pairs(source: WordVectors, anchors: Any, encoding: str) -> list[tuple[str, str]]:
    if isinstance(anchors, str | os.PathLike):
        return read_word_pairs(Path(anchors), encoding)
    given = (
        source.words
        if anchors is None
        else anchors.items()
        if hasattr(anchors, "items")
        else anchors
    )
    pairs = [(one, one) if isinstance(one, str) else one for one in given]
    for pair in pairs:
        if not (isinstance(pair, tuple | list) and len(pair) == 2):
            raise InputError(f"An anchor is a word or a pair of words; got {pair!r:.60}.")
    return pairs


def _products(source: WordVectors, target: WordVectors, rows: Any) -> Any:
    """Anchors count at length 1, so that long vectors do not decide the fit."""
    total = np.zeros((source.dim, target.dim))
    for some in map(rows.__getitem__, parts(len(rows))):
        total += source.unit(some[:, 0]).T.astype(float) @ target.unit(some[:, 1])
    return total


def _rotation(products: Any, must_be_unique: bool = False) -> Matrix:
    left, sizes, right = np.linalg.svd(products, full_matrices=False)
    if must_be_unique and sizes[-1] <= FLAT * sizes[0]:
        warn(
            f"The anchors span only {(sizes > FLAT * sizes[0]).sum()} of {len(sizes)} dimensions, "
            "so along the rest the rotation is arbitrary."
        )
    return (left @ right).astype(np.float32)


def _scores(
    source: WordVectors, target: WordVectors, rows: Any, rotation: Matrix
) -> tuple[float, float]:
    moved = source.unit(rows[:, 0]) @ rotation
    best = nearest(np.asarray(target.matrix), target.norms, moved[:, None], 1, device="cpu")[0][
        :, 0
    ]
    is_found = np.isin(rows[:, 0], rows[best == rows[:, 1], 0])
    return float(np.vecdot(moved, target.unit(rows[:, 1])).mean()), float(is_found.mean())


def _rotated(source: WordVectors, rotation: Matrix) -> WordVectors:
    """A trained model turns whole, so it predicts and searches as before."""
    source.verify()
    subwords = source.subwords and replace(source.subwords, table=source.subwords.table @ rotation)
    record = source.record
    if record is None or rotation.shape[0] != rotation.shape[1]:
        return WordVectors(source.lexicon, source.matrix @ rotation, subwords=subwords)
    record = replace(
        record,
        inputs=record.inputs @ rotation,
        outputs=record.outputs @ rotation if record.outputs.size else record.outputs,
        items=record.items and replace(record.items, matrix=record.items.matrix @ rotation),
        identity=None,
    )
    return WordVectors(source.lexicon, record=record, subwords=subwords)
