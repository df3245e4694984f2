"""A table's rows, whichever way it was saved. What its columns mean is for the caller to say."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from spacy_w2v.errors import InputError
from spacy_w2v.io.inputs import check_encoding, decoded, head_of, reading, streams, suffix_of

TABLE_FORMATS = ("jsonl", "parquet", "csv", "tsv", "delimited")  # the last is either of those two
BY_SUFFIX = {".csv": "delimited", ".tsv": "delimited", ".parquet": "parquet"}
BY_SUFFIX |= dict.fromkeys([".json", ".jsonl", ".ndjson"], "jsonl")
SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")
JSON_OBJECT = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
ONE_ARRAY = re.compile(r"\s*\[(?!.*\]\s*\n\s*\[)")  # and not a list on each line
SEPARATORS, SPACES = "\t;,|", " "
DECLARED_SEPARATOR = re.compile(r"sep=.\W*")  # Excel's
LONGEST_CELL = 2**31 - 1


class Row(NamedTuple):
    line: int  # or the number of a record that has no line
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def table_format(name: str, stream: io.BufferedReader, encoding: str) -> str | None:
    """One of the `TABLE_FORMATS`, if the name or the start says so."""
    if stream.peek(5)[:5] == b"PAR1\x15":
        return "parquet"
    starts_as_json = JSON_OBJECT.match(head_of(stream, encoding))
    return BY_SUFFIX.get(suffix_of(name), "jsonl" if starts_as_json else None)


def items(
    name: str, stream: io.BufferedReader, encoding: str, format: str, only: str | None = None
) -> Iterator[tuple[str, Any]]:
    """The records of JSON or Parquet, each after words that say where it is. Of Parquet, the
    column `only` is read alone if there is one."""
    if format == "parquet":
        found: Iterable[Any] = _parquet(name, stream, only)
    else:
        lines = enumerate(decoded(name, stream, encoding), 1)
        filled = ((number, line.rstrip()) for number, line in lines if line.strip())
        top = [*islice(filled, 2)]
        if not ONE_ARRAY.match("\n".join(line for _, line in top)):
            for number, line in chain(top, filled):
                yield f"{name}, line {number}", _json(name, number, line)
            return
        rest = [f"{line}\n" for _, line in top] + [line for _, line in lines]
        found = _json(name, top[0][0], "".join(rest))
    yield from ((f"{name}, record {number}", item) for number, item in enumerate(found, 1))


def _json(name: str, first_line: int, text: str) -> Any:
    try:
        return json.loads(text)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(
            f"{name}, line {first_line + getattr(error, 'lineno', 1) - 1} is not one whole JSON "
            "object. Give one array, or an object on each line, or pass --format text."
        ) from None


def _parquet(name: str, stream: io.BufferedReader, only: str | None) -> Iterator[Any]:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(
            stream if stream.seekable() else io.BytesIO(stream.read())
        )
        columns = [n for n in file.schema_arrow.names if only and n.lower() == only.lower()] or None
        for batch in file.iter_batches(1024, columns=columns, use_threads=False):
            # Python's own times have no nanoseconds.
            cells = [
                c.cast("string") if pyarrow.types.is_temporal(c.type) else c for c in batch.columns
            ]
            yield from pyarrow.record_batch(cells, batch.schema.names).to_pylist()
    except (pyarrow.ArrowException, ValueError) as error:
        raise InputError(f"{name} is not whole Parquet ({error}). Get a new copy.") from None


def delimited(
    name: str, lines: Iterable[str], separator: str, quoted: bool = True, first: int = 1
) -> Iterator[Row]:
    """The rows of lines that are numbered from `first`."""
    csv.field_size_limit(LONGEST_CELL)
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    rows, number = csv.reader(lines, delimiter=separator, quoting=quoting, strict=True), first
    try:
        for cells in rows:
            yield Row(number, cells)
            number = first + rows.line_num
    except csv.Error as error:
        raise InputError(
            f"{name}, line {number}: a quoted cell is malformed ({error}). Mend it."
        ) from None


def sampled(lines: list[str], separator: str) -> Iterator[Row]:
    """Rows under a separator that may be the wrong one, each numbered by its last line."""
    if separator == SPACES:
        # A spreadsheet saves a file that it opened as one column with quotes and padding.
        split = (line.strip().rstrip(",;").strip('"').split() for line in lines)
        return map(Row._make, enumerate(split, 1))
    csv.field_size_limit(LONGEST_CELL)
    rows = csv.reader(lines, delimiter=separator)
    return (Row(rows.line_num, cells) for cells in rows)


def separator_of(lines: list[str], choices: Iterable[str], fewest: int) -> str:
    """The separator that gives the most rows one number of cells, of `fewest` or more."""

    def agreeing(separator: str) -> int:
        widths = Counter(len(trimmed(row.cells)) for row in sampled(lines, separator))
        return max((count for width, count in widths.items() if width >= fewest), default=0)

    return max(choices, key=agreeing)


def trimmed(cells: list[str]) -> list[str]:
    """Without padding, or empty cells at the end."""
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def small_table(
    path: Path, encoding: str, split: Callable[[list[tuple[int, str]]], list[Row]]
) -> tuple[list[Row], bool]:
    """All rows as text, and whether the first is sure to name the columns.

    `split` makes rows of a text file's numbered lines, apart from blank ones.
    """
    if path.suffix.lower() in SPREADSHEETS:
        raise InputError(f"{path} is a spreadsheet. Save it as CSV first.")
    check_encoding(encoding)
    lines, records = [], []
    for name, stream in streams(path):
        with reading(name):
            if (format := table_format(name, stream, encoding)) in ("jsonl", "parquet"):
                records += [item for _, item in items(name, stream, encoding, format)]
            else:
                lines += [line.removesuffix("\n") for line in decoded(name, stream, encoding)]
    if not records:
        filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip(" \t")]
        return split([pair for pair in filled if not DECLARED_SEPARATOR.fullmatch(pair[1])]), False
    names = [*dict.fromkeys(key for one in records if isinstance(one, dict) for key in one)]
    rows = [Row(0, names)] if names else []
    for number, record in enumerate(records, 1):
        values = [*map(record.get, names)] if isinstance(record, dict) else record
        values = values if isinstance(values, list) else [values]
        rows.append(Row(number, trimmed(["" if v is None else str(v) for v in values])))
    return rows, bool(names)
