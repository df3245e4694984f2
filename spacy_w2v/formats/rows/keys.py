"""What other programs' files can hold, checked on the way out."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from spacy_w2v.errors import InputError
from spacy_w2v.formats.format import Format, Target
from spacy_w2v.formats.rows.content import Rows
from spacy_w2v.vectors.matrix import parts
from spacy_w2v.vectors.table import VectorTable

VALUES_AT_ONCE = 1 << 17
SPACES = re.compile(r"[ \t\r\n]")
HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def extra_keys(vectors: VectorTable) -> dict[str, int]:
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


def table_rows(vectors: VectorTable, spellings: dict[str, int]) -> Rows:
    """The words, then `spellings` with copies of their rows."""
    step, keys, rows = max(1, VALUES_AT_ONCE // vectors.dim), [*spellings], [*spellings.values()]
    take: Any = vectors.record.rows if vectors.record else vectors.matrix.__getitem__
    for part in parts(len(vectors), step):
        yield vectors.words[part], np.ascontiguousarray(take(part))
    for part in parts(len(keys), step):
        yield keys[part], np.ascontiguousarray(take(rows[part]))


def rows_for(format: Format, vectors: VectorTable, replace_spaces: str | None) -> tuple[Rows, int]:
    """The rows and their number, for a file that holds no subwords and shares no row."""
    vectors.warn_of_lost_subwords(f"The {format.name} format")
    spellings = extra_keys(vectors)
    rows = writable(table_rows(vectors, spellings), format, replace_spaces)
    return rows, len(vectors) + len(spellings)


def rekeyed(format: Format, vectors: VectorTable, target: Target) -> VectorTable:
    """The whole table with its spaces replaced, for a format that holds any key."""
    rows = writable(table_rows(vectors, {}), format, target.replace_spaces)
    words = [word for some, _ in rows for word in some]
    if words == vectors.words:
        return vectors
    vectors.warn_of_lost_subwords("A table with other keys")
    lexicon = replace(vectors.lexicon, words=words, phrases=())
    return VectorTable(lexicon, vectors.matrix, vectors.record)


def writable(rows: Rows, format: Format, replace_spaces: str | None) -> Rows:
    """The same rows with spaces replaced, refusing any that would not read back the same."""
    seen: set[str] = set()
    for words, values in rows:
        if replace_spaces:
            words = [SPACES.sub(lambda _: replace_spaces, word) for word in words]
        for word in format.spaced(words):
            raise InputError(
                f"The key {word[:60]!r} has white space that {format.name} cannot hold. Pass "
                '--replace-spaces _ (in Python, replace_spaces="_"), or choose another format.'
            )
        for word in chain(matching(HALF_CHARACTER, words), format.unfit(words, not seen)):
            raise InputError(f"{format.name} cannot hold the key {word!r}. Choose another format.")
        _check_distinct(words, seen, replace_spaces)
        yield words, values


def matching(character: re.Pattern[str], words: list[str]) -> Iterable[str]:
    """The words that have such a character. One search usually shows that there are none."""
    return filter(character.search, words) if character.search("".join(words)) else ()


def _check_distinct(words: list[str], seen: set[str], replace_spaces: str | None) -> None:
    for word in words:
        if word in seen:
            remedy = "Choose another replacement for spaces" if replace_spaces else "Remove one"
            raise InputError(f"Two keys would both be written as {word[:60]!r}. {remedy}.")
        seen.add(word)
