"""`load` and `convert`."""

import os
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from spacy_w2v.embeddings.word_vectors import WordVectors
from spacy_w2v.errors import InputError
from spacy_w2v.formats.destination import Destination, Written
from spacy_w2v.formats.floret import with_vocabulary
from spacy_w2v.formats.format import FORMATS
from spacy_w2v.formats.recognition import format_at, opened
from spacy_w2v.formats.rows.keys import writable
from spacy_w2v.formats.rows.stream import RowFormat, RowReader, Stream
from spacy_w2v.io.inputs import PathLike, reading
from spacy_w2v.io.outputs import check_not_input
from spacy_w2v.settings.loading import LoadSettings, Precision, Writable, load_settings
from spacy_w2v.settings.signatures import shows_settings
from spacy_w2v.vectors.table import VectorTable
from spacy_w2v.vocab.tokenization import Tokenization, language_code

if TYPE_CHECKING:
    from gensim.models import KeyedVectors, Word2Vec
    from spacy.language import Language


@shows_settings
def load(
    source: "PathLike | WordVectors | KeyedVectors | Word2Vec | Language",
    **settings: Unpack[LoadSettings],
) -> WordVectors:
    """Open vectors in any format.

    Args:
        source: A file, a folder, or an installed spaCy pipeline's name. Or else a spaCy pipeline,
            gensim's `KeyedVectors` or a gensim model, whose vectors are copied.
    """
    settings = load_settings(settings)
    if isinstance(source, VectorTable):
        return _adjusted(source, settings)
    if not isinstance(source, str | os.PathLike):
        for format in FORMATS.values():
            if (vectors := format.adopt(source, settings)) is not None:
                return _adjusted(vectors, settings)
        raise InputError(
            "Expected a path, a spaCy pipeline or gensim's vectors, not "
            f"{type(source).__name__}. For your own array, use WordVectors(words, matrix)."
        )
    if found := format_at(name := _name(source), settings["format"]):
        return _adjusted(found.read(name, settings), settings)
    with opened(Path(name), settings) as stream:
        return _whole(stream, settings)


def _whole(stream: Stream, settings: LoadSettings) -> WordVectors:
    with reading(stream.content.name):
        vectors = stream.format.read_stream(stream, settings)
    return _adjusted(vectors, settings)


def _adjusted(vectors: VectorTable, settings: LoadSettings) -> WordVectors:
    own, asked = vectors.lexicon.tokenization.lang, settings["lang"]
    if asked and asked != own and (lang := language_code(asked)) != own:
        lexicon = replace(vectors.lexicon, tokenization=Tokenization(lang))
        rest = vectors.record, vectors.subwords, vectors.precision
        vectors = VectorTable(lexicon, vectors.matrix, *rest)
    if settings["vocabulary"]:
        vectors = with_vocabulary(vectors, settings)
    if settings["use"]:
        vectors = vectors.using(settings["use"])
    if settings["limit"] and settings["limit"] < len(vectors):
        vectors = vectors.first(settings["limit"])
    return vectors if isinstance(vectors, WordVectors) else WordVectors.of(vectors)


@shows_settings
def convert(
    source: PathLike,
    output: PathLike,
    to: Writable | None = None,
    *,
    precision: Precision | None = None,
    replace_spaces: str | None = None,
    force: bool = False,
    **settings: Unpack[LoadSettings],
) -> Written:
    """Write vectors in another format. Between GloVe and word2vec files, rows are streamed.

    Args:
        source: A file, a folder, or an installed spaCy pipeline's name.
        output: The file or folder to write.
        to: The format to write, if not the one that the suffix implies.
        precision: How a folder of ours stores its values, if not as the source does.
        replace_spaces: What to write for spaces in keys, such as "_".
        force: Replace an output that is not ours.
    """
    settings, name = load_settings(settings), _name(source)
    found = format_at(name, settings["format"])
    check_not_input(Path(output), name, settings["vocabulary"])
    destination = Destination.of(output, to, replace_spaces, force, precision)
    if found:
        return destination.write(load(name, **settings))
    with opened(Path(name), settings) as stream:
        reader, writer, dim = stream.format, destination.format, stream.layout.dim
        is_plain = not (settings["use"] or settings["vocabulary"])
        if not (is_plain and isinstance(reader, RowFormat) and isinstance(writer, RowFormat)):
            return destination.write(_whole(stream, settings))
        with closing(RowReader(reader, stream, settings)) as source_rows:
            rows = writable(source_rows.rows(), writer, replace_spaces)
            return destination.written(writer.write_rows(destination.target.file, dim, rows), dim)


def _name(source: Any) -> str:
    if not isinstance(source, str | os.PathLike) or not os.fspath(source):
        raise InputError(f"Expected the path or name of vectors; got {source!r:.60}.")
    return os.fspath(source)
