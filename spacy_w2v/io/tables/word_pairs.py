"""A dictionary: a word and its partner on each line, or one word that is its own partner."""

from pathlib import Path

from spacy_w2v.errors import InputError
from spacy_w2v.io.tables.rows import (
    SEPARATORS,
    SPACES,
    Row,
    sampled,
    separator_of,
    small_table,
    trimmed,
)


def read_word_pairs(path: Path, encoding: str) -> list[tuple[str, str]]:
    """Further columns are passed over. A title or a header is just a pair that has no vectors."""
    rows, is_named = small_table(path, encoding, _rows)
    pairs = [(row.cells[0], row.cells[:2][-1]) for row in rows[is_named:] if row.cells]
    if not pairs:
        raise InputError(f"{path} is empty. Check the path.")
    return pairs


def _rows(lines: list[tuple[int, str]]) -> list[Row]:
    separator = separator_of([line for _, line in lines[:200]], SEPARATORS + SPACES, 2)
    return [Row(number, trimmed(next(sampled([line], separator)).cells)) for number, line in lines]
