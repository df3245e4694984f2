"""The bytes of a vector file, and the blocks of rows that its readers make of them."""

import codecs
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from spacy_w2v.errors import InputError
from spacy_w2v.io.inputs import marked_encoding
from spacy_w2v.vectors.matrix import Matrix

CHUNK = 1 << 20
MOST_DIMENSIONS = 32_768
LONGEST_LINE = 1 << 20  # bytes; room for that many dimensions
HEAD = LONGEST_LINE  # the start of a file, which shows its layout
CUT_OFF = "the file ends early, so it was cut off"

Rows = Iterator[tuple[list[str], Matrix]]  # words and their vectors, a block at a time


@dataclass(frozen=True)
class Block:
    """Rows as found in a file, the damaged ones among them."""

    keys: Sequence[bytes | str]
    values: Matrix
    places: Sequence[int]  # each row's line or record, counted from 1
    faults: dict[int, str] = field(default_factory=dict)  # by index in this block


class Content:
    """A stream whose start can be examined before it is read, once, in chunks.

    Separators are sought in bytes, so an encoding that is no superset of ASCII is recoded.
    """

    def __init__(self, name: str, stream: io.BufferedReader, encoding: str) -> None:
        self.name, self.encoding = name, encoding
        self.cut = False  # whether compressed data stopped before its end marker
        self.skimming = False  # whether only keys with capitals are still of interest
        self._chunks = self._read(stream.raw)
        encoding = marked_encoding(first := next(self._chunks), encoding)
        self._chunks = chain([first], self._chunks)
        if " 0\n".encode(encoding).removeprefix(codecs.BOM_UTF8) != b" 0\n":
            self._chunks, self.encoding = self._recoded(self._chunks, encoding), "utf-8"
        self.head = b""
        for chunk in self._chunks:
            self.head += chunk
            if len(self.head) >= HEAD:
                break
        self.head = self.head.removeprefix(codecs.BOM_UTF8)

    def chunks(self, start: int) -> Iterator[bytes]:
        return chain([self.head[start:]], self._chunks)

    def _read(self, stream: Any) -> Iterator[bytes]:
        """`read` would discard the data that comes just before a cut."""
        parts, size = [], 0
        try:
            while part := stream.read1(CHUNK):
                parts.append(part)
                size += len(part)
                if size >= CHUNK:
                    yield b"".join(parts)
                    parts, size = [], 0
        except EOFError:
            self.cut = True
        yield b"".join(parts)

    def _recoded(self, chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
        try:
            yield from map(str.encode, codecs.iterdecode(chunks, encoding))
        except UnicodeError as error:
            message = f"{self.name} is not whole {encoding} text ({error}). Check its encoding."
            raise InputError(message) from None


def collected(rows: Rows, dim: int, expected: int = 0) -> tuple[list[str], Matrix]:
    """All the rows as one table. It fills faster if their number is `expected`."""
    words: list[str] = []
    matrix = np.empty((expected, dim), np.float32)
    for some, values in rows:
        first = len(words)
        words += some
        if len(words) > len(matrix):
            matrix.resize((len(words) + first // 8, dim), refcheck=False)
        matrix[first : len(words)] = values
    if len(words) < len(matrix):
        matrix.resize((len(words), dim), refcheck=False)
    return words, matrix
