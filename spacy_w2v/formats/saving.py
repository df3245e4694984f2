"""`WordVectors.save`: choosing a format's writer."""

from pathlib import Path

from spacy_w2v.errors import InputError
from spacy_w2v.files import PathLike
from spacy_w2v.formats import native
from spacy_w2v.vectors.table import WordVectors

WRITERS = {"native": native.write}


def save(vectors: WordVectors, path: PathLike, format: str) -> None:
    if format not in WRITERS:
        raise InputError(f"format must be one of {', '.join(WRITERS)}; got {format!r}.")
    WRITERS[format](vectors, Path(path))
