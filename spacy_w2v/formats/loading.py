"""`load` and `convert`: telling what a path holds, and reading it."""

import os
from dataclasses import replace
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from spacy_w2v.errors import InputError
from spacy_w2v.files import STDIN, PathLike, reading
from spacy_w2v.formats import fasttext, floret, keyed_vectors, native, row_files
from spacy_w2v.formats.content import collected
from spacy_w2v.formats.saving import Destination, Written
from spacy_w2v.formats.settings import ROW_FORMATS, SNIFFED, LoadSettings
from spacy_w2v.lexicon import Lexicon, Tokenization, language_code
from spacy_w2v.manifests import CORPUS, VECTORS
from spacy_w2v.outputs import check_not_input
from spacy_w2v.vectors.table import WordVectors


def load(source: PathLike, **options: Any) -> WordVectors:
    """Open vectors in any format: a file, a folder, or an installed spaCy pipeline's name.

    `options` are the fields of `LoadSettings`. gensim's pickles need `format="gensim"`.
    """
    settings, name = LoadSettings.of(options), _name(source)
    kind = kind_of(name, settings.format)
    if kind == "native":
        vectors = native.read(Path(name))
    elif kind == "gensim":
        vectors = keyed_vectors.read(Path(name), settings)
    elif kind == "spacy":
        from spacy_w2v.formats import spacy_pipeline

        vectors = spacy_pipeline.read(name)
    else:
        with row_files.opened(Path(name), settings) as file:
            vectors = _whole(file, settings)
    return _adjusted(vectors, settings)


def _whole(file: row_files.Source, settings: LoadSettings) -> WordVectors:
    if file.layout.format in ROW_FORMATS:
        rows = file.rows(settings)
        words, matrix = collected(rows, file.layout.dim, file.expected(settings.limit))
        return WordVectors(Lexicon(words, folded=not file.is_cased()), matrix)
    with reading(file.content.name):
        return (floret.read if file.layout.format == "floret" else fasttext.read)(file, settings)


def _adjusted(vectors: WordVectors, settings: LoadSettings) -> WordVectors:
    own = vectors.lexicon.tokenization.lang
    if settings.lang not in (None, own) and (lang := language_code(settings.lang or own)) != own:
        lexicon = replace(vectors.lexicon, tokenization=Tokenization(lang))
        vectors = WordVectors(lexicon, vectors.matrix, vectors.record, vectors.subwords)
    if settings.vocabulary:
        vectors = floret.with_vocabulary(vectors, settings)
    if settings.use:
        vectors = vectors.using(settings.use)
    if settings.limit and settings.limit < len(vectors):
        vectors = vectors.first(settings.limit)
    return vectors


def convert(
    source: PathLike,
    output: PathLike,
    to: str | None = None,
    *,
    replace_spaces: str | None = None,
    force: bool = False,
    **options: Any,
) -> Written:
    """Write the vectors at `source` in the format `to`, or in the one that the suffix implies.

    Between GloVe and word2vec files, rows are streamed. `options` are those of `load`.
    """
    settings, name = LoadSettings.of(options), _name(source)
    kind = kind_of(name, settings.format)
    check_not_input(Path(output), name, settings.vocabulary)
    destination = Destination.of(output, to, replace_spaces, force)
    if kind != "rows":
        return destination.write(load(name, **options))
    with row_files.opened(Path(name), settings) as file:
        both = {file.layout.format, destination.format}
        if both <= {*ROW_FORMATS} and not (settings.use or settings.vocabulary):
            return destination.stream(file.layout.dim, file.rows(settings))
        return destination.write(_adjusted(_whole(file, settings), settings))


def _name(source: PathLike) -> str:
    if not isinstance(source, str | os.PathLike) or not os.fspath(source):
        raise InputError(f"Expected the path or name of vectors; got {source!r:.60}.")
    return os.fspath(source)


def kind_of(name: str, format: str | None = None) -> str:
    """Which reader opens this: "native", "spacy", "gensim" or "rows"."""
    path = Path(name)
    if path.is_dir():
        kind = _folder_kind(path)
    elif path.exists() or path == STDIN or row_files.archive_of(path):
        kind = "spacy" if path.suffix == ".whl" else "gensim" if format == "gensim" else "rows"
    elif name in entry_points(group="spacy_models").names:
        kind = "spacy"
    else:
        raise InputError(
            f"There is no file, folder or installed pipeline {name!r}. Check the path."
        )
    if format and kind != ("rows" if format in SNIFFED else format):
        raise InputError(f"{name} is not in the {format} format. Leave out --from.")
    return kind


def _folder_kind(path: Path) -> str:
    if (path / VECTORS.manifest).exists():
        return "native"
    if (path / "config.cfg").exists():
        return "spacy"
    if CORPUS.holds(path):
        raise InputError(f"{path} is a prepared corpus, not vectors. Run train on it first.")
    raise InputError(
        f"{path} is neither a folder that train wrote nor a spaCy pipeline. Name the vector file "
        "or pipeline inside it."
    )
