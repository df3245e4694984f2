"""floret's table: the line "buckets dim min_n max_n hashes seed < >", then each bucket's number
and values on a line. It lists no words.

The format cannot say that case was folded, so we end that line with a tab, which others ignore.
"""

from collections.abc import Iterator
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np

from spacy_w2v.errors import InputError, warn
from spacy_w2v.formats.format import Target
from spacy_w2v.formats.rows import text
from spacy_w2v.formats.rows.content import Block, Content, collected
from spacy_w2v.formats.rows.keys import VALUES_AT_ONCE
from spacy_w2v.formats.rows.layout import Layout, text_layout
from spacy_w2v.formats.rows.stream import Stream, StreamFormat
from spacy_w2v.io.inputs import created
from spacy_w2v.io.outputs import OutputFile
from spacy_w2v.io.tables.word_lists import entries
from spacy_w2v.settings.loading import LoadSettings
from spacy_w2v.vectors.matrix import parts
from spacy_w2v.vectors.subwords import Subwords
from spacy_w2v.vectors.table import VectorTable
from spacy_w2v.vocab.hashing import Hashing
from spacy_w2v.vocab.lexicon import Lexicon

FOLDED = b"\t"


class Floret(StreamFormat):
    name, suffixes = "floret", (".floret",)
    usual_suffix = ""

    def layout(self, content: Content, asked: bool) -> Layout | None:
        layout = text_layout(content.head, asked, False)
        return layout if layout and layout.header and layout.dim else None

    def read_stream(self, stream: Stream, settings: LoadSettings) -> VectorTable:
        return _read(stream)

    def write(self, vectors: VectorTable, target: Target) -> int:
        _write(target.file, vectors)
        return 0


def _read(source: Stream) -> VectorTable:
    name, layout = source.content.name, source.layout
    fields = layout.fields(layout.header)
    buckets, _, min_n, max_n, hashes, seed = map(int, fields[:6])
    if not (len(fields) == 8 and buckets and min_n <= max_n and 0 < hashes < 5 and seed < 2**32):
        raise InputError(
            f"{name}, line {layout.line - 1}: this should be floret's header, as in "
            "'50000 100 4 5 2 2166136261 < >'. Mend or replace the file."
        )
    marks = (field.decode(source.content.encoding, "replace") for field in fields[6:])
    hashing = Hashing(buckets, min_n, max_n, hashes, seed, *marks)
    numbers, table = collected(_whole(source), layout.dim, source.expected(None))
    if len(numbers) != buckets:
        raise InputError(
            f"{name}: the header promises {buckets:,} buckets and {len(numbers):,} were found. "
            "Get a whole copy."
        )
    folded = layout.header.rstrip(b"\r").endswith(FOLDED) and not layout.delimiter
    lexicon = Lexicon([], folded=folded, plain=not folded)
    return VectorTable(lexicon, table[:0], subwords=Subwords(hashing, table))


def _whole(source: Stream) -> Iterator[tuple[list[str], np.ndarray]]:
    """No row can be skipped: every word may need it."""
    count = 0
    for block in text.read(source.content, source.layout):
        if fault := _fault(block, count):
            raise InputError(f"{source.content.name}, {fault}. Mend or replace the file.")
        count += len(block.keys)
        yield [""] * len(block.keys), block.values


def _fault(block: Block, first: int) -> str | None:
    finite = np.atleast_1d(np.isfinite(block.values).all(1))
    for index, key in enumerate(block.keys):
        if index in block.faults or not finite[index]:
            return f"line {block.places[index]}: {block.faults.get(index, 'a value is not finite')}"
        if key != b"%d" % (first + index):
            return f"line {block.places[index]}: this should be bucket {first + index}"
    return None


def with_vocabulary(vectors: VectorTable, settings: LoadSettings) -> VectorTable:
    """Give a bare table the words that start the lines of the `vocabulary` file."""
    if len(vectors) or vectors.subwords is None:
        raise InputError("These vectors list their own words. Leave out --vocabulary.")
    path = Path(settings["vocabulary"] or "")
    words = [entry for _, entry in entries(path, settings["encoding"], spaced=True)]
    if not words:
        raise InputError(f"There are no words in {path}. Give floret's .vec file, or a word list.")
    words = [*dict.fromkeys(map(vectors.lexicon.fold, words))][: settings["limit"]]
    lexicon = replace(vectors.lexicon, words=words)
    return VectorTable(lexicon, vectors.subwords.vectors(words), subwords=vectors.subwords)


def _write(output: OutputFile, vectors: VectorTable) -> None:
    if vectors.subwords is None or not vectors.subwords.hashing.is_floret:
        raise InputError(
            "A floret table needs subwords that are hashed as floret's are. Train with --subwords, "
            "or choose another format."
        )
    table, folded = vectors.subwords.table, vectors.lexicon.folded
    buckets, *rest, _ = astuple(vectors.subwords.hashing)
    header = " ".join(map(str, [buckets, vectors.dim, *rest])).encode()
    with output.writing() as new, created(new, output.path.suffix) as file:
        file.write(header + FOLDED * folded + b"\n")
        step = max(1, VALUES_AT_ONCE // vectors.dim)
        for part in parts(buckets, step):
            keys = [b"%d" % bucket for bucket in range(buckets)[part]]
            file.write(text.encode(keys, np.ascontiguousarray(table[part])))
    if len(vectors):
        case = " Case was folded, so give `spacy init vectors` --attr LOWER." * folded
        phrases = " So are the phrases, which no pipeline will merge." * bool(
            vectors.lexicon.phrases
        )
        warn(f"A floret table lists no words, so the vocabulary is left out.{phrases}{case}")


FORMAT = Floret()
