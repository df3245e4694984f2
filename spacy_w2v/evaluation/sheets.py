"""A small table of text, as it is published or as a spreadsheet saves it."""

import csv
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from spacy_w2v.errors import InputError
from spacy_w2v.files import lines_of

SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
COMMENT = re.compile(r'\s*"?#|sep=.$')
WORD_COLUMN = re.compile(
    r"(?i)(word|term|item|w)?[ _-]?[1-4a-d]|(word|term|item)s?|\w+[ _]?[1-4]"
    r"|first|second|third|fourth|answer|expected"
)
OPEN_QUOTE = re.compile(r'(.*[\t;,|])?"[^"]*')
LONGEST_LINE = 100_000  # characters


class Row(NamedTuple):
    line: int
    cells: list[str]  # without the empty ones at its end

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def read_rows(path: Path, encoding: str) -> list[Row]:
    """The rows that are no comment, under the separator that gives most of them three cells.

    A comment that names the columns is a row too.
    """
    if path.suffix.lower() in SPREADSHEETS:
        raise InputError(f"{path} is a spreadsheet. Save it as CSV first.")
    lines: list[tuple[int, str]] = []
    remark = 0, ""  # the last comment above the rows
    for number, line in enumerate(lines_of(path, encoding), 1):
        if len(line) > LONGEST_LINE:
            raise InputError(f"{path}, line {number} is too long for a benchmark. Check the path.")
        if COMMENT.match(line):
            remark = remark if lines else (number, line.lstrip("# "))
        elif line.strip():
            lines.append((number, line))
    ways: list[Callable[[str], list[str]]] = [partial(_cells, mark) for mark in "\t;,|"]
    sample = [line for _, line in lines[:200]]
    split = max([*ways, _words], key=lambda way: sum(len(way(line)) > 2 for line in sample))
    for number, line in () if split is _words else lines:
        if OPEN_QUOTE.fullmatch(line) and line.count('"') % 2:
            raise InputError(f"{path}, line {number}: a quoted cell does not end. Mend the line.")
    rows = [Row(number, cells) for number, line in lines if (cells := split(line))]
    if not rows:
        raise InputError(f"{path} is empty. Check the path.")
    names = split(remark[1])
    if len(names) == len(rows[0].cells) and sum(map(bool, map(WORD_COLUMN.fullmatch, names))) > 1:
        rows.insert(0, Row(remark[0], names))
    return rows


def _cells(separator: str, line: str) -> list[str]:
    cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator))]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _words(line: str) -> list[str]:
    """A spreadsheet saves a file that it opened as one column with quotes and padding."""
    return line.strip().rstrip(",;").strip('"').split()


def number(cell: str) -> float | None:
    cell = cell.replace("−", "-")
    return float(cell.replace(",", ".")) if NUMBER.fullmatch(cell) else None
