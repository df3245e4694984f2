"""What other programs' files can hold, checked on the way out."""

import re
from typing import Any

import numpy as np

from spacy_w2v.errors import InputError
from spacy_w2v.formats.content import Rows
from spacy_w2v.formats.settings import ROW_FORMATS
from spacy_w2v.vectors.table import WordVectors

VALUES_AT_ONCE = 1 << 17
SPACES = re.compile(r"[ \t\r\n]")
CELL_BREAKS = re.compile(r"[\t\r\n]|^\s+$")  # the Projector drops a blank label's line
HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def extra_keys(vectors: WordVectors) -> dict[str, int]:
    """The spellings that need a row of their own where keys cannot share one: those that
    folding would not find."""
    lexicon = vectors.lexicon
    return {
        key: row
        for key, row in lexicon.spellings.items()
        if lexicon.keys[key] == row
        and lexicon.words[row] != key
        and not (key != lexicon.fold(key) and lexicon.keys.get(lexicon.fold(key)) == row)
    }


def table_rows(vectors: WordVectors, spellings: dict[str, int]) -> Rows:
    """The words, then `spellings` with copies of their rows."""
    step, keys, rows = max(1, VALUES_AT_ONCE // vectors.dim), [*spellings], [*spellings.values()]
    take: Any = vectors.record.rows if vectors.record else vectors.matrix.__getitem__
    for first in range(0, len(vectors), step):
        part = slice(first, first + step)
        yield vectors.words[part], np.ascontiguousarray(take(part))
    for first in range(0, len(keys), step):
        yield keys[first : first + step], np.ascontiguousarray(take(rows[first : first + step]))


def writable(rows: Rows, format: str, replace_spaces: str | None) -> Rows:
    """The same rows with spaces replaced, refusing any that would not read back the same."""
    refused = SPACES if format in ROW_FORMATS else CELL_BREAKS if format == "projector" else None
    seen: set[str] = set()
    for words, values in rows:
        if replace_spaces:
            words = [SPACES.sub(lambda _: replace_spaces, word) for word in words]
        if refused and (format == "projector" or refused.search("".join(words))):
            for word in filter(refused.search, words):
                raise InputError(
                    f"The key {word[:60]!r} has white space that {format} cannot hold. Pass "
                    '--replace-spaces _ (in Python, replace_spaces="_"), or choose another format.'
                )
        unfit = [*filter(HALF_CHARACTER.search, words)] if _has_half(words) else []
        unfit += [""] if format == "projector" and "" in words else []
        unfit += words[:1] if format == "glove" and not seen and words[0][:1] == "\ufeff" else []
        if unfit:
            raise InputError(f"{format} cannot hold the key {unfit[0]!r}. Choose another format.")
        _check_distinct(words, seen, replace_spaces)
        yield words, values


def _has_half(words: list[str]) -> bool:
    return bool(HALF_CHARACTER.search("".join(words)))


def _check_distinct(words: list[str], seen: set[str], replace_spaces: str | None) -> None:
    for word in words:
        if word in seen:
            remedy = "Choose another replacement for spaces" if replace_spaces else "Remove one"
            raise InputError(f"Two keys would both be written as {word[:60]!r}. {remedy}.")
        seen.add(word)
