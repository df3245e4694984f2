"""A table's records, of which one named field holds a text."""

import io
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from spacy_w2v.errors import InputError
from spacy_w2v.io.inputs import decoded
from spacy_w2v.io.tables.rows import Row, delimited, items, sampled, separator_of

TITLE_LINES = 20  # how far down a header may stand
Records = Iterator[tuple[str, dict[str, Any]]]  # each after words that say where it is


def records(
    name: str,
    stream: io.BufferedReader,
    encoding: str,
    format: str,
    field: str,
    alone: bool = False,
) -> Records:
    """Each record, which must have the field. With `alone`, it may lack the others, and a row
    of empty cells is one too.

    `format` is one of the `TABLE_FORMATS`, of which "tsv" has no quoting.
    """
    if format not in ("jsonl", "parquet"):
        yield from _beneath_header(name, decoded(name, stream, encoding), field, format, alone)
        return
    for where, item in items(name, stream, encoding, format, field if alone else None):
        record = item if isinstance(item, dict) else {field: item}
        if field not in record:
            record = {field if key.lower() == field.lower() else key: v for key, v in item.items()}
        if field not in record:
            keys = ", ".join(islice(record, 12))
            raise InputError(f"{where} has no key {field!r}, only: {keys}. Name one with --field.")
        yield where, record


def _beneath_header(
    name: str, lines: Iterator[str], field: str, format: str, alone: bool
) -> Records:
    top = list(islice(lines, TITLE_LINES))
    if not any(line.strip() for line in top):
        return
    separator, (skipped, header) = _header(name, top, field, "\t" if format == "tsv" else ",;\t|")
    column = header.index(field)
    rows = delimited(name, chain(top[skipped:], lines), separator, format != "tsv", skipped + 1)
    for number, cells in _with_remedy(rows):
        where, joined = f"{name}, line {number}", "".join(cells)
        if separator == "\t" and format == "delimited" and "\n" in joined and "\t" in joined:
            raise InputError(
                f"{where}: a quote opens a cell that takes in further rows. Pass --format tsv if "
                "quotes are ordinary text here, or else --format csv."
            )
        if len(header) == 1 and cells:
            yield where, {field: separator.join(cells)}
        elif not joined.strip() and not (alone and len(cells) == len(header)):
            continue
        elif len(cells) > column and not "".join(cells[len(header) :]).strip():
            yield where, dict(zip(header, cells, strict=False))
        else:
            raise InputError(
                f"{where}: {len(cells)} cells, where the header has {len(header)}. Mend the row; "
                f"a cell that holds {separator!r} needs quotes."
            )


def _with_remedy(rows: Iterator[Row]) -> Iterator[Row]:
    try:
        yield from rows
    except InputError as error:
        remedy = "Mend it, or pass --format tsv if tabs separate and quotes are ordinary text."
        raise InputError(str(error).replace("Mend it.", remedy)) from None


def _header(name: str, top: list[str], field: str, separators: str) -> tuple[str, Row]:
    """The separator, and the first row that has the field as a cell in any letter case."""
    headers = {}
    for separator in separators:
        filled: dict[int, int] = {}  # the most filled cells in an earlier row, by its length
        for number, cells in sampled(top, separator):
            cells = [cell.strip() for cell in cells]
            if field not in cells:
                cells = [field if cell.lower() == field.lower() else cell for cell in cells]
            count = sum(map(bool, cells))
            # Below a row of the same shape this is data that happens to say the field's name.
            if field in cells and count > filled.get(len(cells), 0):
                headers[separator] = Row(number, cells)
                break
            filled[len(cells)] = max(count, filled.get(len(cells), 0))
    if not headers:
        first = next(line.strip() for line in top if line.strip())
        raise InputError(
            f"{name} has no column {field!r}; it starts with {first[:80]!r}. Name the column with "
            "--field, or pass --format text if the file has no header."
        )
    highest = min(header.line for header in headers.values())
    choices = [separator for separator, header in headers.items() if header.line == highest]
    header = headers[separator := separator_of(top[:highest], choices, 2)]
    if header.cells.count(field) > 1:
        raise InputError(f"{name}, line {header.line}: two columns are {field!r}. Rename one.")
    return separator, header
