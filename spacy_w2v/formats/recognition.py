"""Telling which format a path holds, or what else it is, and opening it."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from spacy_w2v.errors import InputError, warn
from spacy_w2v.formats.format import FORMATS, Format
from spacy_w2v.formats.rows.content import CUT_OFF, MOST_DIMENSIONS, Content
from spacy_w2v.formats.rows.layout import Layout
from spacy_w2v.formats.rows.stream import Stream, StreamFormat
from spacy_w2v.io.inputs import STDIN, ZIP, reading, streams
from spacy_w2v.io.manifests import CORPUS
from spacy_w2v.settings.loading import LoadSettings

TAR = rb"(?s).{256}\x00ustar"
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


def format_at(name: str, asked: str | None) -> Format | None:
    """The format that a path or name shows; None for a file that must be `opened` to tell."""
    path, found = (
        Path(name),
        next((f for f in FORMATS.values() if f.holds(name, f.name == asked)), None),
    )
    if not found and CORPUS.holds(path):
        raise InputError(f"{path} is a prepared corpus, not vectors. Run train on it first.")
    if not found and path.is_dir():
        raise InputError(
            f"{path} is neither a folder that train wrote nor a spaCy pipeline. Name the vector "
            "file or pipeline inside it."
        )
    if not (found or path.exists() or path == STDIN or _archive_of(path)):
        raise InputError(
            f"There is no file, folder or installed pipeline {name!r}. Check the path."
        )
    if asked and not (found.name == asked if found else isinstance(FORMATS[asked], StreamFormat)):
        raise InputError(f"{name} is not in the {asked} format. Leave out --from.")
    return found


@contextmanager
def opened(path: Path, settings: LoadSettings) -> Iterator[Stream]:
    archive = _archive_of(path)
    member = _member(archive, path, settings) if archive else None
    with closing(streams(archive or path)) as found:
        name, stream = next(pair for pair in found if member in (None, pair[0]))
        with reading(name):
            content = Content(name, stream, settings["encoding"])
        format, layout = _recognised(content, settings["format"])
        for title in layout.titles:
            warn(f"{name}: skipped the title line {title[:60].decode(errors='replace')!r}.")
        yield Stream(path, content, format, layout)


def _recognised(content: Content, asked: str | None) -> tuple[StreamFormat, Layout]:
    """The first format to claim the content, which must be any that was `asked` for."""
    if re.match(TAR, content.head):  # its text would pass for rows
        raise InputError(f"{content.name} is a tar archive. Unpack it first.")
    for format in sorted(FORMATS.values(), key=lambda format: format.name != asked):
        if isinstance(format, StreamFormat) and (
            layout := format.layout(content, format.name == asked)
        ):
            break
    else:
        raise InputError(f"{content.name} {_what_else(content)}.")
    if asked not in (None, format.name):
        raise InputError(f"{content.name} is {format.name}, not {asked}. Leave out --from.")
    if layout.dim > MOST_DIMENSIONS:
        raise InputError(
            f"{content.name}, line 1: {layout.dim:,} dimensions are over the limit of "
            f"{MOST_DIMENSIONS:,}. Check the header."
        )
    return format, layout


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


def _archive_of(path: Path) -> Path | None:
    """The zip that `path` is, or names a member of, as in glove.6B.zip/glove.6B.50d.txt."""
    for file in (path, *path.parents):
        if file.is_file():
            with reading(file), file.open("rb") as stream:
                return file if stream.read(len(ZIP)) == ZIP else None
    return None


def _member(archive: Path, path: Path, settings: LoadSettings) -> str:
    """The member that `path` names, or else the only one that holds vectors."""
    names, usable, refusals = [], [], []
    for name, stream in streams(archive):
        if Path(name) == path:
            return name
        names.append(name)
        try:
            with reading(name):
                _, layout = _recognised(
                    Content(name, stream, settings["encoding"]), settings["format"]
                )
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
