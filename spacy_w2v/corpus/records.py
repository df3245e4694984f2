"""Records of JSONL or CSV that have a named field."""

import csv
import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from spacy_w2v.corpus.units import NUL
from spacy_w2v.errors import InputError

SEPARATORS = ",;\t|"
TITLE_LINES = 20  # how far down a header may stand
LONGEST_CELL = 2**31 - 1


def checked_text(text: str, where: str) -> str:
    """Text from JSON or Python, which unlike decoded text can hold anything."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"{where}: {text[error.start]!r} is half of a character. Remove or complete it."
        ) from None
    return text.replace(NUL, " ")


def checked_tokens(tokens: list[Any], where: str) -> list[str]:
    try:
        joined = "".join(tokens)
    except TypeError:
        odd = next(token for token in tokens if not isinstance(token, str))
        message = f"{where}: tokens must be strings, but one is {odd!r:.40}. Convert it with str()."
        raise InputError(message) from None
    if checked_text(joined, where) == joined:
        return tokens
    return [checked_text(token, where) for token in tokens]


def jsonl_records(name: str, lines: Iterator[str], field: str) -> Iterator[tuple[str, Any]]:
    """Each object, which must have the field, after words that say where it is."""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        where = f"{name}, line {number}"
        try:
            record = json.loads(line)
        except ValueError:
            record = None
        if not isinstance(record, dict):
            raise InputError(
                f"{where} is not one whole JSON object. Put each object on a line of its own, "
                "or pass --format text."
            )
        if field not in record:
            keys = ", ".join(islice(record, 12))
            raise InputError(f"{where} has no key {field!r}, only: {keys}. Name one with --field.")
        yield where, record


def jsonl_texts(name: str, lines: Iterator[str], field: str) -> Iterator[str | list[str]]:
    """The field holds a text or a list of tokens; null counts as an empty text."""
    for where, record in jsonl_records(name, lines, field):
        value = record[field]
        if isinstance(value, str):
            yield checked_text(value, where)
        elif isinstance(value, list):
            yield checked_tokens(value, where)
        elif value is not None:
            raise InputError(
                f"{where}: {field!r} holds {value!r:.40}, not text or a list of tokens. "
                "Mend the line, or name another key with --field."
            )


def csv_records(
    name: str, lines: Iterator[str], field: str, format: str
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's cells by column, after words that say where it is.

    The header is the first row that has the field as a cell, under any usual separator.
    `format` is what the user said: "csv", "tsv" for no quoting, or "auto".
    """
    quoted = format != "tsv"
    csv.field_size_limit(LONGEST_CELL)
    top = list(islice(lines, TITLE_LINES))
    if not any(line.strip() for line in top):
        return
    skipped, separator, header = _header(name, top, field, SEPARATORS if quoted else "\t")
    column = header.index(field if field in header else field.lower())
    header[column] = field
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    rows = csv.reader(
        chain(top[skipped:], lines), delimiter=separator, quoting=quoting, strict=True
    )
    number = skipped + 1
    try:
        for row in rows:
            spills = rows.line_num + skipped > number and separator in "".join(row)
            if spills and separator == "\t" and format == "auto":
                raise InputError(
                    f"{name}, line {number}: a quote opens a cell that takes in further rows. Pass "
                    "--format tsv if quotes are ordinary text here, or else --format csv."
                )
            if len(header) == 1:
                yield f"{name}, line {number}", {field: separator.join(row)}
            elif len(row) > column and not "".join(row[len(header) :]).strip():
                yield f"{name}, line {number}", dict(zip(header, row, strict=False))
            elif "".join(row).strip():
                raise InputError(
                    f"{name}, line {number}: {len(row)} cells, where the header has "
                    f"{len(header)}. Mend the row; a cell that holds {separator!r} needs quotes."
                )
            number = skipped + rows.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {number}: a quoted cell is malformed ({error}). Mend it, or pass "
            "--format tsv for tab-separated cells in which quotes are ordinary text."
        ) from None


def _header(name: str, top: list[str], field: str, separators: str) -> tuple[int, str, list[str]]:
    """The header's last line number, separator and cells, lowered unless one is `field`."""
    found = []
    for separator in separators:
        rows = csv.reader(top, delimiter=separator)
        filled: dict[int, int] = {}  # the most filled cells in an earlier row, by its length
        for row in rows:
            cells = [cell.strip() for cell in row]
            lowered, count = [cell.lower() for cell in cells], sum(map(bool, cells))
            # Below a row of the same shape this is data that happens to say the field's name.
            if field.lower() in lowered and count > filled.get(len(cells), 0):
                found.append((rows.line_num, separator, cells if field in cells else lowered))
                break
            filled[len(cells)] = max(count, filled.get(len(cells), 0))
    if not found:
        first = next(line.strip() for line in top if line.strip())
        raise InputError(
            f"{name} has no column {field!r}; it starts with {first[:80]!r}. Name the column with "
            "--field, or pass --format text if the file has no header."
        )
    number, separator, cells = min(found, key=lambda header: header[0])
    if cells.count(field if field in cells else field.lower()) > 1:
        raise InputError(f"{name}, line {number}: two columns are {field!r}. Rename one.")
    return number, separator, cells
