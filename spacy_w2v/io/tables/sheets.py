"""A small table of words and numbers, as it is published or as a spreadsheet saves it."""

import re
from functools import partial
from pathlib import Path

from spacy_w2v.errors import InputError
from spacy_w2v.io.tables.rows import (
    SEPARATORS,
    SPACES,
    Row,
    delimited,
    sampled,
    separator_of,
    small_table,
    trimmed,
)

NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
COMMENT = re.compile(r'\s*"?#')
HASHTAG = re.compile(r'\s*"?#[^\s#]')
WORD_COLUMN = re.compile(
    r"(?i)(word|term|item|w)?[ _-]?[1-4a-d]|(word|term|item)s?|\w+[ _]?[1-4]"
    r"|first|second|third|fourth|answer|expected"
)
LONGEST_LINE = 100_000  # characters


def read_sheet(path: Path, encoding: str) -> list[Row]:
    """The rows that are no comment, without empty cells at their ends."""
    rows, _ = small_table(path, encoding, partial(_rows, path))
    if not (rows := [row for row in rows if row.cells]):
        raise InputError(f"{path} is empty. Check the path.")
    return rows


def _rows(path: Path, lines: list[tuple[int, str]]) -> list[Row]:
    """A line that starts with # is a comment, unless it names the columns, or starts with a hashtag
    and has the shape of the other rows."""
    for number, line in lines:
        if len(line) > LONGEST_LINE:
            raise InputError(f"{path}, line {number} is too long for a benchmark. Check the path.")
    possible = [pair for pair in lines if not COMMENT.match(pair[1]) or HASHTAG.match(pair[1])]
    separator = separator_of([line for _, line in possible[:200]], SEPARATORS + SPACES, 3)

    def split(number: int, line: str) -> Row:
        is_quoted = separator != SPACES and line.count('"') % 2 and not COMMENT.match(line)
        rows = delimited(str(path), [line], separator, first=number) if is_quoted else None
        return Row(number, trimmed(next(rows or sampled([line], separator)).cells))

    rows = [row for pair in possible if (row := split(*pair)).cells]
    plain = [row for row in rows if not row.cells[0].startswith("#")]
    if len(plain) < len(rows):
        shapes = {*map(_shape, plain if plain[1:] else rows[-1:])}
        rows = [row for row in rows if not row.cells[0].startswith("#") or _shape(row) in shapes]
    for number, line in [pair for pair in lines if rows and pair[0] < rows[0].line][-1:]:
        names = split(number, line.lstrip("# ") or "#")
        if len(names.cells) == len(rows[0].cells) and count_word_names(names) > 1:
            rows.insert(0, names)
    return rows


def _shape(row: Row) -> tuple[bool, ...]:
    return tuple(number(cell) is None for cell in row.cells)


def count_word_names(row: Row) -> int:
    """How many cells could name a column of words. Numbered names count from 1, as ps3 does not."""
    names = [cell for cell in row.cells if WORD_COLUMN.fullmatch(cell)]
    is_counted = any(name[:-1] + "2" in names for name in names if name.endswith("1"))
    return sum(is_counted or not name[-1].isdigit() for name in names)


def number(cell: str) -> float | None:
    cell = cell.replace("−", "-")
    return float(cell.replace(",", ".")) if NUMBER.fullmatch(cell) else None
