"""Formats that are known by a file's start and read as a stream, which may be compressed."""

import shutil
import sys
import tempfile
from collections.abc import Generator, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy_w2v.errors import InputError
from spacy_w2v.formats.format import Format, Target
from spacy_w2v.formats.rows import text
from spacy_w2v.formats.rows.content import CHUNK, Block, Content, Rows, collected
from spacy_w2v.formats.rows.damage import sound_rows
from spacy_w2v.formats.rows.keys import SPACES, matching, rows_for
from spacy_w2v.formats.rows.layout import Layout
from spacy_w2v.io.inputs import READ_ERRORS, created, reading
from spacy_w2v.io.outputs import OutputFile
from spacy_w2v.settings.loading import LoadSettings
from spacy_w2v.vectors.table import VectorTable
from spacy_w2v.vocab.lexicon import Lexicon, has_capitals


@dataclass(frozen=True)
class Stream:
    """An open file whose format and layout are known."""

    path: Path
    content: Content
    format: "StreamFormat"
    layout: Layout

    def expected(self, limit: int | None) -> int:
        """The header's number of rows, if the file's size allows it; else 0."""
        count = min(self.layout.count or 0, limit or sys.maxsize)
        room = self.path.stat().st_size // (2 * self.layout.dim) if self.path.is_file() else 0
        return count if count <= room else 0


class StreamFormat(Format):
    def layout(self, content: Content, asked: bool) -> Layout | None:
        """How the rows are laid out, if the content is in this format."""
        raise NotImplementedError

    def read_stream(self, stream: Stream, settings: LoadSettings) -> VectorTable:
        raise NotImplementedError


class RowFormat(StreamFormat):
    """A key and its values, row after row, as text unless a subclass says otherwise. Converting
    between two of these holds no table."""

    unit = "line"  # what a row's place is counted in
    has_header = True
    blocks = staticmethod(text.read)
    encode = staticmethod(text.encode)

    def spaced(self, words: list[str]) -> Iterable[str]:
        return matching(SPACES, words)

    def read_stream(self, stream: Stream, settings: LoadSettings) -> VectorTable:
        with closing(RowReader(self, stream, settings)) as reader:
            expected = stream.expected(settings["limit"])
            words, matrix = collected(reader.rows(), stream.layout.dim, expected)
            return VectorTable(Lexicon(words, folded=not reader.is_cased()), matrix)

    def write(self, vectors: VectorTable, target: Target) -> int:
        rows, count = rows_for(self, vectors, target.replace_spaces)
        return self.write_rows(target.file, vectors.dim, rows, count)

    def write_rows(self, output: OutputFile, dim: int, rows: Rows, count: int | None = None) -> int:
        """Without a `count`, rows wait in a scratch file for the header."""
        waits, written = count is None and self.has_header, 0
        with (
            output.writing() as new,
            created(new, output.path.suffix) as file,
            tempfile.TemporaryFile(dir=new.parent) as scratch,
        ):
            if count is not None and self.has_header:
                file.write(b"%d %d\n" % (count, dim))
            for words, values in rows:
                (scratch if waits else file).write(self.encode([*map(str.encode, words)], values))
                written += len(words)
            if waits:
                file.write(b"%d %d\n" % (written, dim))
                scratch.seek(0)
                shutil.copyfileobj(scratch, file, CHUNK)
        return written


class RowReader:
    """One pass over a stream's rows, which notes whether any key has a capital."""

    def __init__(self, format: RowFormat, stream: Stream, settings: LoadSettings) -> None:
        self.format, self.content, self.layout = format, stream.content, stream.layout
        self.settings = settings | {"encoding": stream.content.encoding}
        self.blocks, self._is_cased = self._blocks(), False

    def _blocks(self) -> Generator[Block, None, None]:
        with closing(self.format.blocks(self.content, self.layout)) as blocks:
            for block in blocks:
                keys: Any = (key for row, key in enumerate(block.keys) if row not in block.faults)
                self._is_cased = self._is_cased or has_capitals(
                    [key.decode(self.content.encoding, "ignore") for key in keys]
                )
                yield block

    def close(self) -> None:
        """The parser's threads must not be left to the garbage collector."""
        self.blocks.close()

    def rows(self) -> Rows:
        name, unit = self.content.name, self.format.unit
        with reading(name):
            yield from sound_rows(self.blocks, name, unit, self.layout.count, self.settings)

    def is_cased(self) -> bool:
        """After `rows`: whether any key has a capital, even past the limit."""
        self.content.skimming = True
        with suppress(*READ_ERRORS, InputError):  # rows past the limit may be damaged
            while not self._is_cased and next(self.blocks, None):
                pass
        return self._is_cased
