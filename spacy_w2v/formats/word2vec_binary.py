"""word2vec binary: the line "rows dimensions", then for each row its key, a space and `dim`
little-endian float32. word2vec.c and we add a newline after each row; gensim does not.

Nothing else marks where a row ends, so a key with a space, or a lost byte, turns values into
junk without breaking the format. That shows as values of wild sizes, which become ordinary
when they are read from another byte.
"""

import re
from collections.abc import Generator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.formats.rows.content import CUT_OFF, Block, Content
from spacy_w2v.formats.rows.layout import HEADER, Layout, text_layout
from spacy_w2v.formats.rows.stream import RowFormat
from spacy_w2v.vectors.matrix import Matrix

FLOAT = np.dtype("<f4")
LONGEST_KEY = 1 << 16
MORE_WORDS = re.compile(rb"(?:[ -~]|[\xc2-\xf4][\x80-\xbf]{1,3}){0,100} ")
# The last byte of a value of ordinary size and then letters, or letters alone.
INTO_A_KEY = re.compile(rb"([:-A\xba-\xc1][A-Za-z]{1,3}|[A-Za-z]{4})\Z")
CONTROL = re.compile(rb"[\x00-\x1f]")
TELLING = 8  # how many values are looked at for wild sizes
NEWLINE = ord("\n")
MISALIGNED = "its bytes are misaligned: the file is corrupt, or its header has the wrong width"


def encode(keys: list[bytes], values: Matrix) -> bytes:
    size = FLOAT.itemsize * values.shape[1]
    data = values.astype(FLOAT, copy=False).data.cast("B")
    parts: list[bytes | memoryview] = [b"\n"] * (2 * len(keys) + 1)
    parts[:-1:2] = [b"\n%s " % key for key in keys]
    parts[1::2] = [data[at : at + size] for at in range(0, len(data), size)]
    parts[0] = keys[0] + b" "
    return b"".join(parts)


def read(content: Content, layout: Layout) -> Generator[Block, None, None]:
    """Stops at damage after which the rows cannot be found again."""
    size, head = FLOAT.itemsize * layout.dim, content.head
    end = head.find(b" ", layout.start) + 1 + size
    newlines, rest, place = head[end : end + 1] == b"\n", b"", 1
    for chunk in chain(content.chunks(layout.start), [None]):
        # Until the file's end, a row is read only when what follows it can be seen.
        data = rest + (b"\n" if chunk is None else chunk)
        last = len(data) - size - (1 if chunk is None else 512)
        keys, starts, faults, at = _find_rows(data, last, layout.dim, newlines)
        rest, text = data[at:], np.frombuffer(data, np.uint8)
        if keys:
            values = np.lib.stride_tricks.sliding_window_view(text, size)[starts].view(FLOAT)
            lost = _first_lost(text, keys, starts, values, newlines)
            if lost is not None:
                keys, values = keys[: lost + 1], values[: lost + 1]
                faults[lost] = MISALIGNED
            yield Block(keys, values, range(place, place + len(keys)), faults)
            place += len(keys)
            if lost is not None:
                return
        if len(rest) > LONGEST_KEY + size:
            break
    if rest.strip() or content.cut:
        fault = CUT_OFF if chunk is None else MISALIGNED
        yield Block([b""], np.zeros((1, layout.dim), np.float32), [place], {0: fault})


def _find_rows(
    data: bytes, last: int, dim: int, newlines: bool
) -> tuple[list[bytes], NDArray[np.intp], dict[int, str], int]:
    """Keys, where their values start (up to `last`), faults, and where the next row starts."""
    keys: list[bytes] = []
    starts, faults, at, size = [], {}, 0, FLOAT.itemsize * dim
    find, more_words, last = data.find, MORE_WORDS.match, max(last, 0)
    while start := find(b" ", at, last) + 1:
        if (more := more_words(data, start, last)) and (
            true_start := _after_phrase(data, start, more.end(), dim, newlines)
        ):
            start, key = true_start, data[at : true_start - 1].lstrip(b"\r\n")
            faults[len(keys)] = (
                f"the key {key.decode(errors='replace')!r} has a space, which this format cannot "
                "hold; write it again with _ for spaces"
            )
        keys.append(data[at : start - 1].lstrip(b"\r\n"))
        starts.append(start)
        at = start + size
    return keys, np.array(starts, np.intp), faults, at


def _after_phrase(data: bytes, start: int, end: int, dim: int, newlines: bool) -> int | None:
    """Where the values really start, if the bytes from `start` are more words of the key."""
    count = min(dim, TELLING + (end - start) // FLOAT.itemsize)
    if not _wild(np.frombuffer(data, FLOAT, count, start)).any():
        return None
    for at in range(start + 1, end + 1):
        ends_well = not newlines or data[at + FLOAT.itemsize * dim] == NEWLINE
        if data[at - 1] == ord(" ") and ends_well:
            values = np.frombuffer(data, FLOAT, count, at)
            if not _wild(values).any():
                return at
    return None


def _first_lost(
    text: NDArray[np.uint8],
    keys: list[bytes],
    starts: NDArray[np.intp],
    values: Matrix,
    newlines: bool,
) -> int | None:
    """The first row that lacks its newline, runs into the next key, or has values for a key."""
    if newlines:
        lost = np.flatnonzero(text[starts + values[0].nbytes] != NEWLINE).tolist()
        return min(lost, default=None)
    huge = np.flatnonzero(values[:, -1] > 1e6).tolist()
    lost = [row for row in huge if INTO_A_KEY.search(values[row, -1].tobytes())]
    if CONTROL.search(b"".join(keys)):
        lost += [row for row, key in enumerate(keys) if _is_junk(key)]
    return min(lost, default=None)


def _is_junk(key: bytes) -> bool:
    return b"\n" in key or bool(CONTROL.search(key) and "\ufffd" in key.decode(errors="replace"))


def _wild(values: Matrix) -> NDArray[np.bool_]:
    sizes = np.abs(values)
    return ~(((sizes > 1e-12) & (sizes < 1e6)) | (values == 0))


class Word2VecBinary(RowFormat):
    name, suffixes, unit = "word2vec-binary", (".bin",), "row"
    blocks, encode = staticmethod(read), staticmethod(encode)

    def layout(self, content: Content, asked: bool) -> Layout | None:
        header = HEADER.fullmatch(first := content.head.partition(b"\n")[0])
        if not (header and int(header[2])) or text_layout(content.head, asked, False):
            return None
        return Layout(int(header[2]), int(header[1]), len(first) + 1)


FORMAT = Word2VecBinary()
