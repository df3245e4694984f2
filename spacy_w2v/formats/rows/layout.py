"""Telling from a text file's first lines how its rows are laid out."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile
from statistics import mode

SAMPLE_LINES = 24
BLANKS = b" \t\r\n"
DIGITS = rb"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|inf(?:inity)?)"
NUMBER = re.compile(DIGITS, re.IGNORECASE)
LAST_SEPARATOR = rb'((?<=[\d"])[,;|](?= )|[ \t,;|](?! )) *"?'
LAST_VALUE = re.compile(LAST_SEPARATOR + DIGITS + rb'("?)[ \t\r,;|]*$', re.IGNORECASE)
DECIMAL_COMMAS = re.compile(rb'[ \t;|]"?-?\d+,\d[-+\dEe]*"?[ \t;|]+"?-?\d+,\d')
HEADER = re.compile(rb'[ \t]*"?(\d{1,18})"?[ \t,;|]+"?(\d{1,18})"?[ \t\r,;|"]*')
QUOTED = re.compile(rb'"(?:[^"]|"")*"')
LIKE_A_VALUE = re.compile(rb"-\d+\.\d+|0\.\d+|\d+\.\d{3,}|-?[\d.]+[eE][-+]\d+")
MISSING = re.compile(rb"(?i)-?(n/?a|nan\(.*\)|null|none|1\.#\w+)")
KEY_COLUMNS = {b"", b"word", b"words", b"token", b"key", b"term", b"index", b"id"}


@dataclass(frozen=True)
class Layout:
    """Where a file's rows start, and how each is written."""

    dim: int = 0
    count: int | None = None  # of rows, by the header
    start: int = 0  # the rows' first byte
    line: int = 1  # and their first line
    titles: tuple[bytes, ...] = ()  # lines above the rows that are no header
    header: bytes = b""  # if it has further fields, as floret's does
    newline: bytes = b"\n"
    delimiter: bytes = b""  # between cells; blanks separate values in any case
    decimal_comma: bool = False
    quoted_keys: bool = False
    quoted_values: bool = False

    @property
    def separators(self) -> bytes:
        return BLANKS + self.delimiter + b'"' * self.quoted_values

    def fields(self, line: bytes) -> list[bytes]:
        found = re.findall(b"[^%s]+" % re.escape(self.separators), line)
        return [field.replace(b",", b".") for field in found] if self.decimal_comma else found

    def values(self, line: bytes) -> list[bytes]:
        """The numbers that end a line, not counting a key that is a number."""
        cells = line.strip(BLANKS).partition(self.delimiter or b"\t")
        fields = self.fields(cells[2] or line.lstrip(b'"'))
        keyless = cells[2] or (line[:1] in BLANKS and not b"".join(fields[:1]).isdigit())
        return [*takewhile(NUMBER.fullmatch, reversed(fields[0 if keyless else 1 :]))][::-1]


def first_lines(head: bytes) -> tuple[list[bytes], bytes]:
    """The lines that show a file's layout, and what ends them."""
    newline = b"\n" if b"\n" in head.rstrip() or b"\r" not in head.rstrip() else b"\r"
    return head.split(newline, SAMPLE_LINES)[:SAMPLE_LINES], newline


@lru_cache(maxsize=1)  # several formats ask in turn
def text_layout(head: bytes, asked: bool, headerless: bool) -> Layout | None:
    """For a format that was `asked` for, no quotes are taken off keys. In one that is known to be
    `headerless`, a first line of two numbers is a row."""
    lines, newline = first_lines(head)
    filled = [line for line in lines if line.strip(BLANKS + b",;")]
    rows = [line for line in filled if not HEADER.fullmatch(line)]
    if len(rows) < len(filled) - 1 or headerless:
        rows = filled
    commas = any(DECIMAL_COMMAS.search(row[-200:]) and b"." not in row[-20:] for row in rows)
    tails = [row[-200:].replace(b",", b".") if commas else row[-200:] for row in rows]
    endings = [match.groups() for match in map(LAST_VALUE.search, tails) if match]
    if not endings or 2 * len(endings) < len(rows):
        return None
    delimiter, quote = mode(endings)
    layout = Layout(newline=newline, delimiter=delimiter.strip(b" "))
    layout = replace(layout, decimal_comma=commas, quoted_values=bool(quote))
    quoted = len(rows) == len(filled) > 2 and not asked and all(QUOTED.match(row) for row in rows)
    widths = [len(layout.values(row)) for row in rows]
    dim = mode(filter(None, widths)) if any(widths) else 0
    return _past_the_top(replace(layout, dim=dim, quoted_keys=quoted), lines, headerless)


def _past_the_top(layout: Layout, lines: list[bytes], headerless: bool) -> Layout | None:
    """Step over blank lines, titles, the header and column names."""
    fractions = any(b"." in value for line in lines for value in layout.values(line)[-2:])
    for line in lines:
        fields, header = layout.fields(line), HEADER.fullmatch(line)
        if header and layout.count is None and not headerless:
            layout = replace(layout, count=int(header[1]), dim=int(header[2]))
        elif _is_long_header(layout, line):
            count, dim = map(int, fields[:2])
            layout = replace(layout, header=line, count=count, dim=dim)
        elif fields and _is_title(layout, line, fractions):
            layout = replace(layout, titles=(*layout.titles, line))
        elif fields:
            return layout
        layout = replace(layout, start=layout.start + len(line) + 1, line=layout.line + 1)
    return None


def _is_long_header(layout: Layout, line: bytes) -> bool:
    fields = layout.fields(line)
    numbers = len(fields) > 6 and all(field.isdigit() and len(field) < 19 for field in fields[:6])
    return numbers and layout.count is None and not layout.values(line)


def _is_title(layout: Layout, line: bytes, fractions: bool) -> bool:
    """Whether a line above the rows is words or column names, and not a damaged row."""
    fields, values = layout.fields(line), layout.values(line)
    if (values and not fractions) or (line.startswith(b'"') and line.count(b'"') % 2):
        return False
    if len(values) == layout.dim:
        counting = [[b"%d" % (n + first) for n in range(layout.dim)] for first in (0, 1)]
        key = b"".join(fields[: -layout.dim]).strip(b'"').lower()
        return values in counting and (
            key in KEY_COLUMNS or bool(layout.delimiter and layout.dim > 3)
        )
    numbers = [field for field in fields if NUMBER.fullmatch(field)]
    if MISSING.fullmatch(fields[-1]) or (layout.count is not None and len(fields) <= layout.dim):
        return False
    return 2 * len(numbers) <= len(fields) and not any(map(LIKE_A_VALUE.fullmatch, numbers))
