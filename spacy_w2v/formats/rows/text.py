"""GloVe and word2vec text: on each line a key, then its values. word2vec's first line is
"rows dimensions".

A key is whatever stands before a line's last `dim` fields, so it may hold spaces. Only ASCII
separates: a no-break space or U+2028 is part of a key.
"""

import re
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import starmap
from statistics import median
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.errors import InputError, warn
from spacy_w2v.formats.rows.content import CUT_OFF, LONGEST_LINE, Block, Content
from spacy_w2v.formats.rows.layout import LIKE_A_VALUE, NUMBER, QUOTED, Layout
from spacy_w2v.host.machine import cores
from spacy_w2v.host.threads import in_order
from spacy_w2v.vectors.matrix import Matrix

MOST_THREADS = 8
KEY_ROOM = 200  # bytes
Indices = NDArray[np.intp]


def numbers(values: Matrix, separator: bytes) -> Iterator[bytes]:
    """Each row as text, with the fewest digits that read back as the same float32."""
    import orjson

    commas = bytes.maketrans(b",", separator)
    for row in values:
        yield orjson.dumps(row, option=orjson.OPT_SERIALIZE_NUMPY).translate(commas)[1:-1]


def encode(keys: list[bytes], values: Matrix) -> bytes:
    return b"".join([b"%s %s\n" % row for row in zip(keys, numbers(values, b" "), strict=True)])


def read(content: Content, layout: Layout) -> Generator[Block, None, None]:
    """Parse runs of whole lines in threads, a few runs ahead of the caller."""
    threads, line = min(cores(), MOST_THREADS), layout.line
    rest = b""

    def numbered(block: Block, lines: int) -> Block:
        nonlocal line
        first, line = line, line + lines
        return replace(block, places=[first + place for place in block.places])

    def runs() -> Iterator[bytes]:
        nonlocal rest
        for chunk in content.chunks(layout.start):
            end = chunk.rfind(layout.newline) + 1
            lines = rest + memoryview(chunk)[:end]
            if end and (not content.skimming or _may_have_capitals(lines, content, layout)):
                yield lines
            rest = chunk[end:] if end else rest + chunk
            if len(rest) > LONGEST_LINE:
                break

    with ThreadPoolExecutor(threads) as pool:
        parsed = in_order((pool.submit(_parse, lines, layout) for lines in runs()), threads)
        yield from starmap(numbered, parsed)
    if len(rest) > LONGEST_LINE:
        fault = f"it goes on for over {LONGEST_LINE:,} bytes, so the rest cannot be read"
    elif content.cut or (
        layout.fields(rest) and not content.skimming and _stops_short(rest, content, layout)
    ):
        fault = CUT_OFF
    else:
        yield numbered(*_parse(rest + layout.newline, layout))
        return
    yield Block([b""], np.zeros((1, layout.dim), np.float32), [line], {0: fault})


def _may_have_capitals(lines: bytes, content: Content, layout: Layout) -> bool:
    """Looking at the lines' starts takes a fraction of the time that parsing them does."""
    starts = b"\n".join([line[:KEY_ROOM] for line in lines.split(layout.newline)])
    text = starts.decode(content.encoding, "replace")
    return text != text.lower()


def _stops_short(last: bytes, content: Content, layout: Layout) -> bool:
    """Whether a last line without a line ending lacks values, or digits of its last value."""
    values = layout.values(last)
    if len(values) < layout.dim:
        return True
    top = content.head[layout.start :].split(layout.newline, 4)[:-1]
    others = [value for line in top for value in layout.values(line)] + values[:-1]
    if not others or last[-1:] in layout.separators:
        return False
    decimals = list(map(_decimals, others))
    if _decimals(values[-1]) >= min(decimals):
        return False
    if min(decimals) == max(decimals) > 1 and (len(others) > 100 or _padded(others)):
        return True
    warn(
        f"{content.name} has no line ending after its last value, {values[-1].decode()}, which is "
        "shorter than the others. Check that the file was not cut off."
    )
    return False


def _decimals(number: bytes) -> int:
    return len(number.partition(b".")[2])


def _padded(numbers: list[bytes]) -> bool:
    return any(number.endswith(b"0") for number in numbers)


def _parse(data: bytes, layout: Layout) -> tuple[Block, int]:
    """The rows of whole lines, with places that count from 0, and the number of lines."""
    dim, text = layout.dim, np.frombuffer(data, np.uint8)
    is_newline = text == layout.newline[0]
    separates = np.empty(len(text) + 1, bool)
    separates[0], separates[1:] = True, is_newline
    for byte in layout.separators:
        if byte != layout.newline[0] and byte in data:
            separates[1:] |= text == byte
    edges = np.flatnonzero(separates[1:] != separates[:-1])  # each field's start, then its end
    ends = np.flatnonzero(is_newline)
    starts = np.concatenate([[0], ends[:-1] + 1])
    stops = np.searchsorted(edges, ends, "right") // 2  # the fields up to each line's end
    sizes = np.diff(stops, prepend=0)
    places = np.flatnonzero(sizes)
    starts, ends, stops, sizes = starts[places], ends[places], stops[places], sizes[places]

    first_value = edges[2 * np.maximum(stops - dim, 0)]
    sound = (sizes > dim) | ((sizes == dim) & (first_value > starts + layout.quoted_values))
    numbers = data.replace(b",", b".") if layout.decimal_comma else data
    try:
        values = _floats(numbers, edges, stops[sound], dim)
    except ValueError:
        lines = (data[start:end] for start, end in zip(first_value, ends, strict=True))
        sound &= [all(map(NUMBER.fullmatch, layout.fields(line))) for line in lines]
        values = _floats(numbers, edges, stops[sound], dim)
    faults = {i: _fault(data[starts[i] : ends[i]], layout) for i in np.flatnonzero(~sound).tolist()}
    if faults:
        values, found = np.zeros((len(sound), dim), np.float32), values
        values[sound] = found

    keys = [data[a:b] for a, b in zip(starts.tolist(), (first_value - 1).tolist(), strict=True)]
    plain = (sizes == dim + 1) & (edges[2 * (stops - sizes)] == starts)
    plain &= (edges[2 * (stops - sizes) + 1] == first_value - 1) & (text[starts] != ord('"'))
    for index in np.flatnonzero(sound & ~plain).tolist():
        line = data[starts[index] : ends[index]]
        try:
            keys[index] = _key(keys[index], line, layout)
        except InputError as error:
            faults[index] = str(error)
    return Block(keys, values, places.tolist(), faults), int(is_newline.sum())


def _floats(data: bytes, edges: Indices, stops: Indices, dim: int) -> Matrix:
    """Convert the `dim` fields before each of `stops`, without copying their text.

    Arrow sees fields and the gaps between them as strings, all null but the wanted ones.
    """
    import pyarrow as pa

    if not len(stops):
        return np.zeros((0, dim), np.float32)
    wanted = np.zeros(len(edges), bool)
    _runs(wanted, dim)[stops - dim] = True
    buffers = [np.packbits(wanted, bitorder="little"), edges.astype(np.int32), data]
    strings = pa.Array.from_buffers(pa.string(), len(edges) - 1, [*map(pa.py_buffer, buffers)])
    floats = np.frombuffer(strings.cast(pa.float32()).buffers()[1], np.float32, len(edges) - 1)
    return _runs(floats, dim)[stops - dim]


def _runs(items: NDArray[Any], length: int) -> NDArray[Any]:
    """A view whose row i is items 2i, 2i + 2 and so on."""
    fields = items[::2]
    return np.lib.stride_tricks.as_strided(
        fields, (len(fields) - length + 1, length), fields.strides * 2
    )


def _key(text: bytes, line: bytes, layout: Layout) -> bytes:
    """The key in the text before a row's values, where that is not one bare word."""
    key = text.strip(b" \t") or text
    if layout.delimiter.strip() and line[len(text)] != layout.delimiter[0]:  # a blank or a quote
        key = key.removesuffix(layout.delimiter).rstrip(b" \t")
    needs_quotes = layout.delimiter.strip() or (layout.delimiter and re.search(rb'.[",].', key))
    if (layout.quoted_keys or needs_quotes) and QUOTED.fullmatch(key):
        return key[1:-1].replace(b'""', b'"')
    values = layout.fields(line)[-layout.dim :]
    decimals = min(3, median(map(_decimals, values)))
    for field in layout.fields(key)[1:]:
        if LIKE_A_VALUE.fullmatch(field) or (
            NUMBER.fullmatch(field) and _decimals(field) >= decimals
        ):
            raise InputError(_fault(line, layout))
    if layout.delimiter and layout.delimiter in key and key != layout.delimiter:
        raise InputError("it has several cells before its values, where one key is expected")
    return key


def _fault(line: bytes, layout: Layout) -> str:
    fields, expected = layout.fields(line), f"{layout.dim:,}"
    count = sum(bool(NUMBER.fullmatch(field)) for field in fields[1:])
    source = "the other rows have" if layout.count is None else "the header says"
    if len(fields) == layout.dim + 1:
        odd = next(field for field in fields[1:] if not NUMBER.fullmatch(field))
        return f"{odd[:30].decode(errors='replace')!r} is not a number"
    key = fields[0][:30].decode(errors="replace")
    return f"the row of {key!r} has {count:,} values, where {source} {expected}"
