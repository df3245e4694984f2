"""Choosing a format's writer, and refusing a destination before any work is done."""

from dataclasses import dataclass, replace
from pathlib import Path

from spacy_w2v.errors import InputError, suggestion
from spacy_w2v.files import COMPRESSED_SUFFIXES, PathLike, suffix_of
from spacy_w2v.formats import floret, keyed_vectors, native, projector, row_files
from spacy_w2v.formats.content import Rows
from spacy_w2v.formats.keys import SPACES, extra_keys, table_rows, writable
from spacy_w2v.formats.settings import ROW_FORMATS, WRITABLE
from spacy_w2v.manifests import PIPELINE, PROJECTOR, VECTORS
from spacy_w2v.outputs import OutputFile, OutputFolder
from spacy_w2v.vectors.table import WordVectors

BY_SUFFIX = {
    ".bin": "word2vec-binary",
    ".floret": "floret",
    ".glove": "glove",
    ".kv": "gensim",
    ".txt": "word2vec",
    ".vec": "word2vec",
    ".w2v": "word2vec",
}
FOLDERS = {"native": VECTORS, "spacy": PIPELINE, "projector": PROJECTOR}


@dataclass(frozen=True)
class Written:
    """What `convert` made."""

    path: Path
    format: str
    words: int
    dim: int


@dataclass(frozen=True)
class Destination:
    """A place that may be written, and how."""

    path: Path
    format: str
    replace_spaces: str | None
    force: bool

    @classmethod
    def of(
        cls, path: PathLike, format: str | None, replace_spaces: str | None, force: bool
    ) -> "Destination":
        """Without a `format`, the name's suffix chooses it."""
        path = Path(path)
        format = format or _format_by_name(path)
        if format not in WRITABLE:
            hint = suggestion(str(format), WRITABLE)
            raise InputError(f"format must be one of {', '.join(WRITABLE)}; got {format!r}.{hint}")
        if replace_spaces and SPACES.search(replace_spaces):
            raise InputError("The replacement for spaces cannot be white space. Try _.")
        if format not in FOLDERS and (path.suffix.lower() == ".zip" or path == Path("-")):
            raise InputError(f"Cannot write to {path}. Name a file; end it in .gz to compress it.")
        destination = cls(path, format, replace_spaces or None, force)
        (destination.folder if format in FOLDERS else destination.file).check()
        return destination

    @property
    def file(self) -> OutputFile:
        return OutputFile(self.path, self.force)

    @property
    def folder(self) -> OutputFolder:
        return OutputFolder(self.path, FOLDERS[self.format], self.force)

    def stream(self, dim: int, rows: Rows, count: int | None = None) -> Written:
        """Write one of the `ROW_FORMATS`."""
        rows = writable(rows, self.format, self.replace_spaces)
        count = row_files.write(self.file, self.format, dim, rows, count)
        return Written(self.path, self.format, count, dim)

    def write(self, vectors: WordVectors) -> Written:
        vectors.verify()
        if self.format == "floret":
            floret.write(self.file, vectors)
            return Written(self.path, self.format, 0, vectors.dim)
        if self.format not in ("native", "spacy"):
            vectors.warn_of_lost_subwords(f"The {self.format} format")
        shares_rows = self.format in FOLDERS
        spellings = {} if shares_rows else extra_keys(vectors)
        rows, count = table_rows(vectors, spellings), len(vectors) + len(spellings)
        if self.format in ROW_FORMATS:
            return self.stream(vectors.dim, rows, count)
        rows = writable(rows, self.format, self.replace_spaces)
        if self.format == "gensim":
            keyed_vectors.write(self.file, vectors, rows)
        elif self.format == "projector":
            projector.write(self.folder, rows)
        else:
            words = [word for some, _ in rows for word in some]
            if words != vectors.words:
                vectors.warn_of_lost_subwords("A table with other keys")
                lexicon = replace(vectors.lexicon, words=words, phrases=())
                vectors = WordVectors(lexicon, vectors.matrix, vectors.record)
            self._write_whole(vectors)
        return Written(self.path, self.format, count, vectors.dim)

    def _write_whole(self, vectors: WordVectors) -> None:
        if self.format == "native":
            native.write(vectors, self.folder)
        else:
            from spacy_w2v.formats import spacy_pipeline

            spacy_pipeline.write(spacy_pipeline.to_spacy(vectors), self.folder)


def save(
    vectors: WordVectors, path: PathLike, format: str | None, spaces: str | None, force: bool
) -> None:
    """Unlike `convert`, this takes a name such as model.final for a folder's."""
    format = format or (None if names_a_file(Path(path)) else "native")
    Destination.of(path, format, spaces, force).write(vectors)


def names_a_file(path: Path) -> bool:
    """Whether the suffix is a file format's, and this is no folder of ours already."""
    is_file = suffix_of(path) in BY_SUFFIX or path.suffix.lower() in COMPRESSED_SUFFIXES
    return is_file and not VECTORS.holds(path)


def _format_by_name(path: Path) -> str:
    suffix, compressed = suffix_of(path), path.suffix.lower() in COMPRESSED_SUFFIXES
    if suffix in BY_SUFFIX or not (compressed or suffix[1:].isalpha()):
        return BY_SUFFIX.get(suffix, "native")
    raise InputError(f"The name {path.name} implies no format. Pass --to {'|'.join(WRITABLE)}.")
