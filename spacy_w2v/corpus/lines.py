"""Decoding a stream into numbered lines, and reading those as plain text."""

import codecs
import io
from collections.abc import Iterator
from typing import IO

from spacy_w2v.corpus.units import NUL, Fragment
from spacy_w2v.errors import InputError

LONGEST_READ = 1 << 20  # longer lines of plain text are read in parts

# Bytes that do not decode become NUL, so that the line they are on can be named.
codecs.register_error("spacy_w2v.mark", lambda error: (NUL, error.end))


def decoded(name: str, stream: IO[bytes], encoding: str, limit: int = -1) -> Iterator[str]:
    """Lines that end in "\\n", in parts of at most `limit`, without byte order marks."""
    text, number = io.TextIOWrapper(stream, encoding, errors="spacy_w2v.mark"), 1
    try:
        while line := text.readline(limit):
            if NUL in line:
                raise UnicodeError
            yield line.removeprefix("\ufeff")
            number += line.endswith("\n")
    except UnicodeError:
        raise InputError(
            f"{name}, line {number}: this is not {encoding} text, or it holds a NUL character. "
            "Name its encoding, as in --encoding cp1252 or --encoding utf-16, or mend the line."
        ) from None


def plain_texts(lines: Iterator[str], paragraphs: bool) -> Iterator[str]:
    """One text for each line, or for each run of lines between blank ones."""
    at_start = True
    for line in lines:
        whole = line.endswith("\n")
        if not whole:
            yield Fragment(line)
        elif not paragraphs or (at_start and line.isspace()):
            yield line[:-1]
        else:
            yield Fragment((line.strip() if at_start else line.rstrip()) + " ")
        at_start = whole
    yield ""
