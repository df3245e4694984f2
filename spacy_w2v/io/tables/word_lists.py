"""Lists of words or phrases: an entry on each line, or in a table's first column."""

import re
from functools import partial
from pathlib import Path

from spacy_w2v.errors import InputError
from spacy_w2v.io.tables.rows import Row, sampled, small_table

NAMES = ("word", "phrase", "term", "token", "text", "entry", "key", "name", "pattern")
QUOTED = re.compile(r'"((?:[^"]|"")+)"')
NUMBER = re.compile(r"[-+]?[\d.,]+([eE][-+]?\d+)?")
# In prose a space follows a comma, as in "Paris, Texas", or digits surround it, as in "10,000".
COLUMNS = {"\t": "\t", ";": ";(?! )", ",": r"(?<!\d),(?! )|,(?![\d ])"}
COMMA_IN_PROSE = re.compile(r',(?= +[^\d "])|(?<=\d),(?=\d+ *[^\d,. ])')
WORD_AND_NUMBERS = re.compile(r"[^ ]+( +[-+]?[\d.]+([eE][-+]?\d+)?)+ *")


def entries(path: Path, encoding: str, spaced: bool = False) -> list[tuple[int, str]]:
    """Each entry after its line's number. With `spaced`, a file whose lines are all a word and
    then numbers, as counts and vectors are, gives those words."""
    rows, is_named = small_table(path, encoding, partial(_rows, path, spaced))
    if is_named and len(rows) == 2 and all(map(NUMBER.fullmatch, rows[1].cells)):
        return [*enumerate(rows[0].cells, 1)]  # one JSON object, of words and their ids or counts
    names: list[str] = []
    if header := rows[0] if is_named else _header(rows):
        names = [cell.lower().removesuffix("s") for cell in header.cells]
        rows = rows[rows.index(header) + 1 :]
    usual = [at for at, name in enumerate(names) if name in NAMES]
    if is_named and not usual:  # keys have no order
        usual = [at for at in range(len(names)) if _has_words(rows, at)]
        if len(usual) > 1:
            raise InputError(f"{path}: which of {', '.join(names)} is the list? Call it 'word'.")
    is_indexed = all(row.cell(0).isdigit() for row in rows) and _has_words(rows, 1)
    column = usual[0] if usual else int(is_indexed)
    return [(row.line, entry) for row in rows if (entry := row.cell(column))]


def _has_words(rows: list[Row], column: int) -> bool:
    return any(not NUMBER.fullmatch(row.cell(column) or "0") for row in rows)


def _header(rows: list[Row]) -> Row | None:
    """The first row with columns, if it has a usual name, or no number while the next row has, or
    no name for a data frame's index."""
    top = [row for row in rows[:20] if any(row.cells[1:])][:2]
    numbered = [any(map(NUMBER.fullmatch, row.cells)) for row in top]
    for row, has_number in zip(top, numbered, strict=True):
        if has_number:
            break
        if {*NAMES} & {cell.lower() for cell in row.cells}:
            return row
    is_frame = len(top) == 2 and not top[0].cell(0) and top[1].cell(0).isdigit()
    return top[0] if is_frame or numbered == [False, True] else None


def _rows(path: Path, spaced: bool, lines: list[tuple[int, str]]) -> list[Row]:
    """There are columns if most lines have them."""
    texts = [line for _, line in lines]
    if spaced and all(WORD_AND_NUMBERS.fullmatch(line[:200].rstrip("-+.eE")) for line in texts):
        has_size = len(texts) > 1 and texts[0].split()[1:] == [str(len(texts[1].split()) - 1)]
        skipped = has_size and texts[0].split()[0].isdigit()  # a vector file's header
        return [Row(number, [line.partition(" ")[0]]) for number, line in lines[skipped:]]
    sample = [QUOTED.sub("x", line) for line in texts[:200]]
    for separator, pattern in COLUMNS.items():
        if 2 * sum(bool(re.search(pattern, line)) for line in sample) > len(sample):
            return [Row(number, _cells(line, separator)) for number, line in lines]
    for number, line in lines:
        if "\t" in line.strip():
            raise InputError(f"{path}, line {number}: only some lines have columns. Keep one.")
    return [Row(number, [_unquoted(line.strip(" \t"))]) for number, line in lines]


def _cells(line: str, separator: str) -> list[str]:
    row = next(sampled([COMMA_IN_PROSE.sub("\0", line)], separator))
    return [cell.replace("\0", ",").strip(" \t") for cell in row.cells]


def _unquoted(text: str) -> str:
    return match[1].replace('""', '"') if (match := QUOTED.fullmatch(text)) else text
