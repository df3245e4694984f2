"""`load`: telling what a path holds, and reading it."""

import os
from importlib.metadata import entry_points
from pathlib import Path

from spacy_w2v.errors import InputError
from spacy_w2v.files import PathLike
from spacy_w2v.formats import native
from spacy_w2v.outputs import CORPUS, VECTORS
from spacy_w2v.vectors.table import WordVectors


def load(source: PathLike, *, use: str | None = None) -> WordVectors:
    """Open our own vectors, or a spaCy pipeline's folder, wheel or installed name.

    `use` chooses a trained model's "input" vectors, "output" vectors or their "sum".
    """
    vectors = _read(os.fspath(source))
    return vectors.using(use) if use else vectors


def _read(name: str) -> WordVectors:
    path = Path(name)
    if (path / VECTORS.manifest).exists():
        return native.read(path)
    if CORPUS.holds(path):
        raise InputError(f"{path} is a prepared corpus, not vectors. Run train on it first.")
    if not path.exists() and name not in entry_points(group="spacy_models").names:
        raise InputError(
            f"There is no file, folder or installed pipeline {name!r}. Check the path."
        )
    if path.exists() and not (path / "config.cfg").exists() and path.suffix != ".whl":
        raise InputError(f"{path} is neither a folder that train wrote nor a spaCy pipeline.")
    from spacy_w2v.formats import spacy_pipeline

    return spacy_pipeline.read(name)
