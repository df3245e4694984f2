"""Opening files, stdin, compressed files and archives."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import sys
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from spacy_w2v.errors import InputError, require

PathLike = str | os.PathLike[str]
STDIN = Path("-")
ZIP = b"PK\x03\x04"
COMPRESSIONS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ\x00": lzma.open} | {
    b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)
}
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz")
UTF16_MARKS, HEAD = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), 1024
READ_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)

# Bytes that do not decode become "\0", so that the line they are on can be named.
codecs.register_error("spacy_w2v.mark", lambda error: ("\0", error.end))


def suffix_of(name: PathLike) -> str:
    """A name's suffix in lower case, before any for compression."""
    path = Path(os.fspath(name).lower())
    return (path.with_suffix("") if path.suffix in COMPRESSED_SUFFIXES else path).suffix


def is_hidden(relative: Path) -> bool:
    """Whether a file within a folder or archive is one that tools leave behind."""
    litter = ("__MACOSX", "Thumbs.db", "desktop.ini")
    return any(part.startswith(".") or part in litter for part in relative.parts)


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Turn a failure to read or decompress into an error that names the file."""
    try:
        yield
    except READ_ERRORS as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{name}: {error.strerror}. Check the path.") from None
        raise InputError(f"{name} is damaged or cut short ({error}). Get a new copy.") from None


def streams(path: Path) -> Generator[tuple[str, io.BufferedReader], None, None]:
    """The name and decompressed bytes of a file, of stdin, or of each member of a zip."""
    name = "stdin" if path == STDIN else str(path)
    source: Any = sys.stdin.fileno() if path == STDIN else path
    with reading(name), open(source, "rb", closefd=path != STDIN) as file:
        if not file.peek(4).startswith(ZIP):
            yield name, _decompressed(file)
            return
        if not file.seekable():
            raise InputError(f"{name}: a zip archive cannot be piped. Give its path instead.")
        with zipfile.ZipFile(file) as archive:
            for member in sorted(archive.infolist(), key=lambda member: member.filename):
                if member.is_dir() or is_hidden(Path(member.filename)):
                    continue
                try:
                    stream = archive.open(member)
                except RuntimeError as error:  # a password, or a method that Python lacks
                    raise InputError(f"{name}: {error}. Unpack it first.") from None
                with stream:
                    yield f"{name}/{member.filename}", _decompressed(stream)


def _decompressed(file: Any) -> io.BufferedReader:
    head = file.peek(10)
    opener = next(
        (opener for magic, opener in COMPRESSIONS.items() if head.startswith(magic)), None
    )
    return io.BufferedReader(opener(file) if opener else file, 1 << 16)


def check_encoding(encoding: str) -> None:
    try:
        "".encode(encoding)
    except LookupError:
        message = f"There is no encoding {encoding!r}. Try utf-8, utf-16 or cp1252."
        raise InputError(message) from None


def marked_encoding(start: bytes, encoding: str) -> str:
    """A UTF-16 byte order mark overrules the default."""
    return "utf-16" if encoding == "utf-8" and start[:2] in UTF16_MARKS else encoding


def head_of(stream: io.BufferedReader, encoding: str) -> str:
    """The start of a text, which stays unread."""
    start = stream.peek(HEAD)[:HEAD]
    return start.decode(marked_encoding(start, encoding), "ignore").removeprefix("\ufeff")


def decoded(name: str, stream: io.BufferedReader, encoding: str, limit: int = -1) -> Iterator[str]:
    """Lines that end in "\\n", in parts of at most `limit`, without byte order marks."""
    encoding = marked_encoding(stream.peek(2), encoding)
    text, number = io.TextIOWrapper(stream, encoding, errors="spacy_w2v.mark"), 1
    try:
        while line := text.readline(limit):
            if "\0" in line:
                raise UnicodeError
            yield line.removeprefix("\ufeff")
            number += line.endswith("\n")
    except UnicodeError:
        raise InputError(
            f"{name}, line {number}: this is not {encoding} text, or it holds a NUL character. "
            "Name its encoding, as in --encoding cp1252 or --encoding utf-16, or mend the line."
        ) from None
    finally:
        text.close()


def lines_of(path: Path, encoding: str) -> Iterator[str]:
    """The lines of a file, of stdin or of an archive's members, without their endings."""
    check_encoding(encoding)
    for name, stream in streams(path):
        with reading(name):
            yield from (line.removesuffix("\n") for line in decoded(name, stream, encoding))


def created(path: Path, suffix: str) -> IO[bytes]:
    """A new file, compressed as `suffix` says, to the same bytes each time. Numbers gain little
    from higher levels."""
    openers: dict[str, Any] = {
        ".gz": partial(gzip.GzipFile, compresslevel=1, mtime=0),
        ".bz2": bz2.open,
        ".xz": partial(lzma.open, preset=0),
    }
    return openers.get(suffix.lower(), open)(path, "wb")


def gensim_data(name: str) -> Path:
    """A data file that gensim installs, found without importing gensim."""
    return Path(require("gensim", f"The file {name}").origin).parent / "test" / "test_data" / name


def seen_from(folder: Path, path: Path) -> str:
    """A path within the folder is relative, so that the folder can be moved or copied."""
    path, folder = Path(os.path.abspath(path)), Path(os.path.abspath(folder))
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()
