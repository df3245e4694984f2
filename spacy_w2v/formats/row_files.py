"""GloVe and word2vec files as streams of rows, so that converting holds no table."""

import shutil
import sys
import tempfile
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from spacy_w2v.errors import InputError, warn
from spacy_w2v.files import READ_ERRORS, ZIP, created, reading, streams
from spacy_w2v.formats import binary, text
from spacy_w2v.formats.content import CHUNK, Block, Content, Rows
from spacy_w2v.formats.layout import Layout, recognise
from spacy_w2v.formats.screening import screened
from spacy_w2v.formats.settings import LoadSettings
from spacy_w2v.lexicon import has_capitals
from spacy_w2v.outputs import OutputFile


def archive_of(path: Path) -> Path | None:
    """The zip that `path` is, or names a member of, as in glove.6B.zip/glove.6B.50d.txt."""
    for file in (path, *path.parents):
        if file.is_file():
            with reading(file), file.open("rb") as stream:
                return file if stream.read(len(ZIP)) == ZIP else None
    return None


@dataclass
class Source:
    """An open file whose layout is known."""

    path: Path
    content: Content
    layout: Layout
    _is_cased: bool = False

    def __post_init__(self) -> None:
        self.blocks = self._blocks()

    def _blocks(self) -> Generator[Block, None, None]:
        reader: Any = binary if self.layout.format == "word2vec-binary" else text
        with closing(reader.read(self.content, self.layout)) as blocks:
            for block in blocks:
                keys = (key for row, key in enumerate(block.keys) if row not in block.faults)
                self._is_cased = self._is_cased or has_capitals(
                    [key.decode(self.content.encoding, "ignore") for key in keys]
                )
                yield block

    def rows(self, settings: LoadSettings) -> Rows:
        """The sound rows of one of the `ROW_FORMATS`."""
        content, layout = self.content, self.layout
        unit = "row" if layout.format == "word2vec-binary" else "line"
        recoded = replace(settings, encoding=content.encoding)
        with reading(content.name):
            yield from screened(self.blocks, content.name, unit, layout.count, recoded)

    def is_cased(self) -> bool:
        """After `rows`: whether any key has a capital, even past the limit."""
        self.content.skimming = True
        with suppress(*READ_ERRORS, InputError):  # rows past the limit may be damaged
            while not self._is_cased and next(self.blocks, None):
                pass
        return self._is_cased

    def expected(self, limit: int | None) -> int:
        """The header's number of rows, if the file's size allows it; else 0."""
        count = min(self.layout.count or 0, limit or sys.maxsize)
        room = self.path.stat().st_size // (2 * self.layout.dim) if self.path.is_file() else 0
        return count if count <= room else 0


@contextmanager
def opened(path: Path, settings: LoadSettings) -> Iterator[Source]:
    archive = archive_of(path)
    member = _member(archive, path, settings) if archive else None
    with closing(streams(archive or path)) as found:
        name, stream = next(pair for pair in found if member in (None, pair[0]))
        with reading(name):
            content = Content(name, stream, settings.encoding)
        layout = recognise(content, settings.format)
        for title in layout.titles:
            warn(f"{name}: skipped the title line {title[:60].decode(errors='replace')!r}.")
        source = Source(path, content, layout)
        with closing(source.blocks):  # its threads must not be left to the garbage collector
            yield source


def _member(archive: Path, path: Path, settings: LoadSettings) -> str:
    """The member that `path` names, or else the only one that holds vectors."""
    names, usable, refusals = [], [], []
    for name, stream in streams(archive):
        if Path(name) == path:
            return name
        names.append(name)
        try:
            with reading(name):
                layout = recognise(Content(name, stream, settings.encoding), settings.format)
            usable.append((name, layout.dim))
        except InputError as error:
            refusals.append(error)
    # A list of words with one number each is seldom what an archive is for.
    choices = [name for name, dim in usable if dim > 1] or [name for name, _ in usable]
    if path != archive:
        raise InputError(f"There is no {path}. Name one of: {', '.join(choices or names)}")
    if len(choices) > 1:
        raise InputError(f"{archive} has several vector files. Name one of: {', '.join(choices)}")
    if len(names) == len(refusals) == 1:
        raise refusals[0]
    if not choices:
        listed = ", ".join(Path(name).name for name in names[:8]) or "nothing"
        raise InputError(f"{archive} holds no vectors in GloVe or word2vec form, only: {listed}.")
    return choices[0]


def write(output: OutputFile, format: str, dim: int, rows: Rows, count: int | None) -> int:
    """Return the number of rows. Without a `count`, rows wait in a scratch file for the header."""
    encode = binary.encode if format == "word2vec-binary" else text.encode
    waits, written = count is None and format != "glove", 0
    with (
        output.writing() as new,
        created(new, output.path.suffix) as file,
        tempfile.TemporaryFile(dir=new.parent) as scratch,
    ):
        if count is not None and format != "glove":
            file.write(b"%d %d\n" % (count, dim))
        for words, values in rows:
            (scratch if waits else file).write(encode(list(map(str.encode, words)), values))
            written += len(words)
        if waits:
            file.write(b"%d %d\n" % (written, dim))
            scratch.seek(0)
            shutil.copyfileobj(scratch, file, CHUNK)
    return written
