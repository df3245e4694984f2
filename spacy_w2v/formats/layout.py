"""Telling from a file's first lines how its rows are laid out, or what else it is."""

import re
from dataclasses import dataclass, replace
from itertools import takewhile
from statistics import mode

from spacy_w2v.errors import InputError
from spacy_w2v.formats.content import CUT_OFF, MOST_DIMENSIONS, Content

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
FASTTEXT = b"\xba\x16\x4f\x2f"
TAR = rb"(?s).{256}\x00ustar"
KEY_COLUMNS = {b"", b"word", b"words", b"token", b"key", b"term", b"index", b"id"}
OTHER_FILES = {
    rb"\s*$": "is empty. Download or make it again",
    rb"(?i)\s*<(!doctype|html|head|\?xml)": "is a web page, not a vector file. Download it again",
    rb"version https://git-lfs": "is a Git LFS pointer, not a vector file. Run: git lfs pull",
    rb"\x80[\x02-\x05]": (
        "is a pickle, which can run any code when opened. If gensim saved it and you trust its "
        'source, pass --from gensim (in Python, format="gensim")'
    ),
    rb"(\d+ ){6}\S+ \S+\s*$": "is a floret table without rows. Download or make it again",
    rb"\x93NUMPY": "is a NumPy array, which has no words. Use WordVectors(words, matrix)",
    rb"7z\xbc\xaf|Rar!|\x28\xb5\x2f\xfd": "is an archive. Unpack it first",
}


@dataclass(frozen=True)
class Layout:
    """Where a file's rows start, and how each is written."""

    format: str
    dim: int = 0
    count: int | None = None  # of rows, by the header
    start: int = 0  # the rows' first byte
    line: int = 1  # and their first line
    titles: tuple[bytes, ...] = ()  # lines above the rows that are no header
    header: bytes = b""  # floret's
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


def recognise(content: Content, format: str | None) -> Layout:
    """The layout of the content, which must agree with `format` if it is given."""
    head, name = content.head, content.name
    if re.match(TAR, head):  # its text would pass for rows
        raise InputError(f"{name} is a tar archive. Unpack it first.")
    newline = b"\n" if b"\n" in head.rstrip() or b"\r" not in head.rstrip() else b"\r"
    lines = head.split(newline, SAMPLE_LINES)[:SAMPLE_LINES]
    if head.startswith(FASTTEXT) or (format == "fasttext" and b"\0" in head[:4]):
        layout: Layout | None = Layout("fasttext", dim=2)  # its reader finds the true width
    else:
        layout = _text_layout(lines, newline, format)
    if not layout and format in (None, "word2vec-binary"):
        first = head.partition(b"\n")[0]
        if header := HEADER.fullmatch(first):
            layout = Layout("word2vec-binary", int(header[2]), int(header[1]), len(first) + 1)
    if layout is None or layout.dim < 1:
        raise InputError(f"{name} {_what_else(content)}.")
    if format and layout.format != format:
        raise InputError(f"{name} is {layout.format}, not {format}. Leave out --from.")
    if layout.dim > MOST_DIMENSIONS:
        raise InputError(
            f"{name}, line 1: {layout.dim:,} dimensions are over the limit of "
            f"{MOST_DIMENSIONS:,}. Check the header."
        )
    if layout.format == "glove" and not format:
        _check_has_words_and_vectors(name, layout, lines[layout.line - 1 :])
    elif layout.format == "word2vec" and not format:
        _check_width(name, layout, lines[layout.line - 1 :])
    return layout


def _text_layout(lines: list[bytes], newline: bytes, format: str | None) -> Layout | None:
    filled = [line for line in lines if line.strip(BLANKS + b",;")]
    rows = [line for line in filled if not HEADER.fullmatch(line)]
    if len(rows) < len(filled) - 1 or format == "glove":
        rows = filled
    commas = any(DECIMAL_COMMAS.search(row[-200:]) and b"." not in row[-20:] for row in rows)
    tails = [row[-200:].replace(b",", b".") if commas else row[-200:] for row in rows]
    endings = [match.groups() for match in map(LAST_VALUE.search, tails) if match]
    if not endings or 2 * len(endings) < len(rows):
        return None
    delimiter, quote = mode(endings)
    layout = Layout("glove", newline=newline, delimiter=delimiter.strip(b" "))
    layout = replace(layout, decimal_comma=commas, quoted_values=bool(quote))
    quoted = len(rows) == len(filled) > 2 and not format and all(QUOTED.match(row) for row in rows)
    widths = [len(layout.values(row)) for row in rows]
    dim = mode(filter(None, widths)) if any(widths) else 0
    return _past_the_top(replace(layout, dim=dim, quoted_keys=quoted), lines, format)


def _past_the_top(layout: Layout, lines: list[bytes], format: str | None) -> Layout | None:
    """Step over blank lines, titles, the header and column names."""
    fractions = any(b"." in value for line in lines for value in layout.values(line)[-2:])
    for line in lines:
        fields, header = layout.fields(line), HEADER.fullmatch(line)
        if header and layout.count is None and format != "glove":
            layout = replace(layout, format="word2vec", count=int(header[1]), dim=int(header[2]))
        elif _is_floret_header(layout, line):
            count, dim = map(int, fields[:2])
            layout = replace(layout, format="floret", header=line, count=count, dim=dim)
        elif fields and _is_title(layout, line, fractions):
            layout = replace(layout, titles=(*layout.titles, line))
        elif fields:
            return layout
        layout = replace(layout, start=layout.start + len(line) + 1, line=layout.line + 1)
    return None


def _is_floret_header(layout: Layout, line: bytes) -> bool:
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


def _check_has_words_and_vectors(name: str, layout: Layout, lines: list[bytes]) -> None:
    rows = [fields for fields in map(layout.fields, lines) if fields]
    bare = [row for row in rows if len(row) <= layout.dim + 1 and LIKE_A_VALUE.fullmatch(row[0])]
    if len(rows) > 1 and len(bare) > 0.7 * len(rows):
        what = "has numbers but no words"
    elif layout.dim == 1 and all(row[-1].isdigit() for row in rows):
        what = "has one whole number on each line, as word counts do"
    else:
        return
    raise InputError(f"{name} is not a vector file: it {what}. If it is one, pass --from glove.")


def _check_width(name: str, layout: Layout, lines: list[bytes]) -> None:
    """A column too many would otherwise become part of every key."""
    widths = [len(layout.values(line)) for line in lines if layout.fields(line)]
    if len(widths) > 1 and min(widths[: max(2, len(widths) - 1)]) > layout.dim:
        raise InputError(
            f"{name}, line {layout.line}: the rows have {mode(widths):,} values, where the header "
            f"says {layout.dim:,}. Mend it, or pass --from word2vec if all keys end in a number."
        )


def _what_else(content: Content) -> str:
    if content.cut:
        return f"has no whole row: {CUT_OFF}. Download it again"
    for pattern, what in OTHER_FILES.items():
        if re.match(pattern, content.head):
            return what
    if re.search(rb"[\x00-\x08]", content.head[:4096]):
        return (
            "is not a vector file of a kind that is read. For GloVe's vectors.bin use its "
            "vectors.txt, and for a fastText model of 2016 pass --from fasttext"
        )
    first = content.head.strip().splitlines()[0][:60].decode(errors="replace")
    return (
        f"is not a vector file: it starts with {first!r}, and its lines are not each a word "
        "and its values. Check the path"
    )
