"""Cutting long texts into pieces, and gathering pieces into batches for the workers."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from spacy_w2v.corpus.readers.units import Fragment, Markup, Unit
from spacy_w2v.errors import InputError

# In characters. The Japanese tokenizer refuses more than 49,149 bytes at a time.
PIECE = 10_000
SEARCH = 2_000  # the last part of a piece, in which a cut is sought
LONGEST_CHUNK = 10_000_000
CHARACTERS_PER_TOKEN = 6

NEIGHBOURS = re.compile(r"(?<!\S)(\S+)\s+(?=(\S+)\s)")
SENTENCE_ENDS = re.compile(r"(?<!\S)(\S+[.!?])\s+(?=(\S+)\s)")
UNSPACED_ENDS = re.compile(r"[。！？]+")
CanCut = Callable[[str, str], bool]


def pieces(units: Iterable[Unit], can_cut: CanCut, spaced: bool) -> Iterator[Unit]:
    """The same texts, in strings of about PIECE characters at most.

    `spaced` says that only white space is sure to end a token.
    """
    held: list[str] = []
    size = 0
    for unit in units:
        if not isinstance(unit, str) or isinstance(unit, Markup):
            yield unit
            continue
        goes_on = isinstance(unit, Fragment)
        if not (held or goes_on or len(unit) > PIECE):
            yield unit
            continue
        held.append(unit)
        size += len(unit)
        if goes_on and size <= PIECE + len(held[0]):
            continue
        text, start = "".join(held), 0
        while len(text) - start > PIECE and (cut := _cut(text, start, can_cut, spaced)):
            yield Fragment(text[start:cut])
            start = cut
        if len(text) - start > LONGEST_CHUNK:
            raise InputError(
                f"The text runs for over {LONGEST_CHUNK:,} characters without white space after "
                f"{text[start : start + 30]!r}. Put spaces between tokens, or check --lang."
            )
        held, size = ([text[start:]], len(text) - start) if goes_on else ([], 0)
        if not goes_on:
            yield text[start:]


def _cut(text: str, start: int, can_cut: CanCut, spaced: bool) -> int | None:
    """Where to end the piece that begins at `start`: after a sentence if one is near."""
    first, last = start + PIECE - SEARCH, start + PIECE
    if not spaced and (match := UNSPACED_ENDS.search(text, first, last)):
        return match.end()
    for pattern, end in (SENTENCE_ENDS, last), (NEIGHBOURS, len(text) if spaced else last):
        for match in pattern.finditer(text, first, end):
            if can_cut(match[1], match[2]):
                return match.end()
    return None if spaced else last


def batches(units: Iterable[Unit], size: int) -> Iterator[list[Unit]]:
    """Runs of strings, or of texts that are already tokens, each of about `size` characters."""
    for is_text, run in groupby(units, lambda unit: isinstance(unit, str)):
        batch, room = [], size
        for unit in run:
            batch.append(unit)
            room -= (len(unit) + 1) * (1 if is_text else CHARACTERS_PER_TOKEN)
            if room <= 0:
                yield batch
                batch, room = [], size
        if batch:
            yield batch
