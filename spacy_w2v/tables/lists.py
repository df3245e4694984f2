"""Lists of words or phrases: an entry on each line, or in a table's first column."""

import re
from functools import partial
from itertools import pairwise
from pathlib import Path

from spacy_w2v.errors import InputError
from spacy_w2v.tables.reader import Row, sampled, small_table

NAMES = ("word", "phrase", "term", "token", "text", "entry", "key", "name")
QUOTED = re.compile(r'"((?:[^"]|"")+)"')
NUMBER = re.compile(r"[-+]?[\d.,]+([eE][-+]?\d+)?")
WORD_AND_NUMBERS = re.compile(r"[^ ]+( +[-+]?[\d.]+([eE][-+]?\d+)?)+ *")


def entries(path: Path, encoding: str, spaced: bool = False) -> list[tuple[int, str]]:
    """Each entry after its line's number. With `spaced`, a file whose lines are all a word and
    then numbers, as counts and vectors are, gives those words."""
    rows, is_named = small_table(path, encoding, partial(_rows, path, spaced))
    top = [row for row in rows[:20] if len(row.cells) > 1 or is_named][:2]
    names = [cell.lower().removesuffix("s") for cell in top[0].cells] if top else []
    numbered = [any(map(NUMBER.fullmatch, row.cells[1:])) for row in top]
    column = next((at for at, name in enumerate(names) if name in NAMES), None)
    has_header = numbered == [False, True] and any(names[1:])
    if is_named or has_header or (column is not None and numbered[0] is False and all(names[1:])):
        rows = rows[rows.index(top[0]) + 1 :]
    else:
        column = None
    if column is None:  # the first, unless that numbers the rows
        is_index = all(
            row.cell(0).isdigit() and not NUMBER.fullmatch(row.cell(1) or "0") for row in rows
        )
        column = int(is_index)
    return [(row.line, entry) for row in rows if (entry := row.cell(column))]


def _rows(path: Path, spaced: bool, lines: list[tuple[int, str]]) -> list[Row]:
    """There are columns if most lines have them."""
    texts = [line for _, line in lines]
    if spaced and all(WORD_AND_NUMBERS.fullmatch(line[:200].rstrip("-+.eE")) for line in texts):
        has_size = len(texts) > 1 and texts[0].split()[1:] == [str(len(texts[1].split()) - 1)]
        skipped = has_size and texts[0].split()[0].isdigit()  # a vector file's header
        return [Row(number, [line.partition(" ")[0]]) for number, line in lines[skipped:]]
    for separator in "\t;,":
        sample = [_cells(line, separator) for line in texts[:200]]
        has_columns = _has_columns if separator == "," else lambda cells: len(cells) > 1
        if 2 * sum(map(has_columns, sample)) > len(sample):
            return [
                Row(number, _joined(_cells(line, separator), separator)) for number, line in lines
            ]
    for number, line in lines:
        if "\t" in line.strip():
            raise InputError(f"{path}, line {number}: only some lines have columns. Keep one.")
    return [Row(number, [_unquoted(line.strip(" \t"))]) for number, line in lines]


def _cells(line: str, separator: str) -> list[str]:
    return next(sampled([line], separator)).cells


def _has_columns(cells: list[str]) -> bool:
    """In prose a space follows a comma, as in "Paris, Texas", or digits do, as in "10,000"."""
    return any(not (_is_prose(a, b) or _is_within_number(a, b)) for a, b in pairwise(cells))


def _is_within_number(before: str, after: str) -> bool:
    return before[-1:].isdigit() and after[:1].isdigit()


def _is_prose(before: str, after: str) -> bool:
    """Whether a comma is sure to be part of an entry, even in a file with columns."""
    goes_on = _is_within_number(before, after) or after.startswith(" ")
    return goes_on and not NUMBER.fullmatch(after.strip())


def _joined(cells: list[str], separator: str) -> list[str]:
    while separator == "," and len(cells) > 1 and _is_prose(*cells[:2]):
        cells[:2] = [separator.join(cells[:2])]
    return [cell.strip(" \t") for cell in cells]


def _unquoted(text: str) -> str:
    return match[1].replace('""', '"') if (match := QUOTED.fullmatch(text)) else text
