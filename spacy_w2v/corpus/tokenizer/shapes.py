"""Which characters a tokenizer's patterns cannot tell apart.

Two chunks whose characters are of the same kinds, place by place, have the same shape: every
pattern matches both at the same places. So `harbour,` is cut where `village,` was.

A pattern that spells out `5km` puts `k` and `m` into kinds of their own, but it cannot match in a
chunk that has no digit. So the kinds depend on which of a few `MARKS` the chunk has.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, reduce
from operator import and_, or_
from re import _constants as op  # type: ignore[attr-defined]
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.corpus.tokenizer.affixes import CHARACTERS, REPEATS, Alternatives, pattern_of
from spacy_w2v.corpus.tokenizer.chunk_kernels import Numbers

LISTED = 0x10000  # each character past these is a kind of its own
MARKS = ("0123456789", "'’", ".", "$°")  # a chunk has a bit for each that it holds any of
Range = tuple[int, int]
Characters = tuple[Range, ...] | str  # or else the escape for a category
CATEGORIES = (r"\w", r"\d", r"\s")


class _UnreadError(Exception):
    """A pattern has something that is not understood here."""


class Kinds(NamedTuple):
    """Characters that nothing tells apart have one number."""

    numbers: NDArray[np.int32]  # by character
    marks: Numbers  # by number
    kinds: Numbers  # by a chunk's marks, and by number


def character_kinds(searches: list[Any]) -> Kinds | None:
    """None unless the `searches` are all methods of patterns that are understood."""
    marks = [tuple((ord(one), ord(one)) for one in mark) for mark in MARKS]
    needs: dict[Characters, set[int]] = defaultdict(set, {mark: {0} for mark in marks})
    try:
        for pattern in map(pattern_of, filter(None, searches)):
            if pattern is None or pattern.flags & (re.IGNORECASE | re.ASCII):
                raise _UnreadError
            for alternative in Alternatives.of(pattern).all:
                needed = _needed_marks(alternative)
                for characters in _sets(alternative):
                    needs[characters].add(needed)
    except _UnreadError:
        return None
    # A kind is the sum of a random number for each set that matters and holds the character.
    draws = np.random.default_rng(0).integers(2**62, size=len(needs))
    sums = np.zeros(LISTED, np.int64)
    for characters, draw in zip(needs, draws, strict=True):
        sums[_members(characters)] += draw
    _, examples, numbers = np.unique(sums, return_index=True, return_inverse=True)
    holds = np.zeros((len(needs), len(examples)), np.int64)
    for row, characters in zip(holds, needs, strict=True):
        row[numbers[_members(characters)]] = 1
    matters = [
        [any(needed & had == needed for needed in some) for some in needs.values()]
        for had in range(1 << len(MARKS))
    ]
    bits = (1 << np.arange(len(MARKS))) @ holds[: len(MARKS)]
    return Kinds(numbers.astype(np.int32), bits, matters * draws @ holds)


def _sets(sequence: Any) -> Iterator[Characters]:
    """Sets that between them settle each test of a character. A negated set parts the characters
    as the set itself does."""
    for kind, value in sequence:
        if kind is op.IN:
            yield _ranges(value)
            yield from CATEGORIES * any(item is op.CATEGORY for item, _ in value)
        elif kind in CHARACTERS:
            yield ((ord("\n"),) * 2,) if kind is op.ANY else ((value, value),)
        elif kind is op.AT:
            yield from CATEGORIES * (value in (op.AT_BOUNDARY, op.AT_NON_BOUNDARY))
        elif kind is op.BRANCH:
            yield from (one for branch in value[1] for one in _sets(branch))
        elif kind in (*REPEATS, op.ASSERT, op.ASSERT_NOT) or _is_plain_group(kind, value):
            yield from _sets(value[-1])
        else:
            raise _UnreadError


def _needed_marks(sequence: Any) -> int:
    """The bits of marks without which nothing matches, as far as we can tell."""

    def needed(kind: Any, value: Any) -> int:
        if kind is op.LITERAL:
            return _mark_of(value, value)
        if kind is op.IN and all(item in (op.LITERAL, op.RANGE) for item, _ in value):
            return reduce(and_, (_mark_of(*one) for one in _ranges(value)))
        if kind is op.BRANCH:
            return reduce(and_, map(_needed_marks, value[1]))
        is_needed = kind in (op.ASSERT, op.SUBPATTERN) or (kind in REPEATS and value[0] > 0)
        return _needed_marks(value[-1]) if is_needed else 0

    return reduce(or_, (needed(*item) for item in sequence), 0)


@cache
def _mark_of(first: int, last: int) -> int:
    """The bit of the mark that has this whole range, or 0."""
    codes = range(first, last + 1)
    return sum(all(chr(code) in mark for code in codes) << bit for bit, mark in enumerate(MARKS))


def _is_plain_group(kind: Any, value: Any) -> bool:
    return kind is op.SUBPATTERN and not (value[1] or value[2])  # no flags of its own


def _ranges(items: Any) -> tuple[Range, ...]:
    return tuple(
        value if kind is op.RANGE else (value, value)
        for kind, value in items
        if kind in (op.LITERAL, op.RANGE)
    )


@cache
def _members(characters: Characters) -> Numbers:
    if isinstance(characters, str):
        every = np.arange(LISTED, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
        runs = re.finditer(characters + "+", every)
        characters = tuple((run.start(), run.end() - 1) for run in runs)
    is_member = np.zeros(LISTED, bool)
    for first, last in characters:
        is_member[first : last + 1] = True
    return np.flatnonzero(is_member)
