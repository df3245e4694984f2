"""Commands that ask something of vectors."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Unpack

import typer

import spacy_w2v
from spacy_w2v.cli.options import (
    OUTPUT,
    CountedText,
    Device,
    Field,
    Force,
    Json,
    TextEncoding,
    TextFormatName,
    Top,
    Vectors,
    option,
    reading_text,
)
from spacy_w2v.cli.output import (
    neighbors_json,
    print_json,
    print_neighbors,
    print_result,
    print_table,
)
from spacy_w2v.errors import InputError
from spacy_w2v.host.imports import import_spacy
from spacy_w2v.io.display import shown
from spacy_w2v.io.inputs import lines_of
from spacy_w2v.io.outputs import OutputFile, check_not_input
from spacy_w2v.settings.loading import LoadSettings
from spacy_w2v.settings.text import text_settings

if TYPE_CHECKING:
    from spacy_w2v.embeddings.word_vectors import WordVectors

Formula = Annotated[Any, typer.Option(parser=str, metavar="add|mul", help="3CosAdd or 3CosMul.")]


def counted(vectors: "WordVectors", text: Path | None, encoding: str) -> dict[str, int] | None:
    if text is None:
        return None
    import_spacy()
    from spacy_w2v.pipeline.coverage import token_counts

    with reading_text():
        return token_counts(vectors, text, {"encoding": encoding})


def _reporting(texts: Iterator[Any]) -> Iterator[Any]:
    with reading_text():
        yield from texts


def _records(path: Path, format: str | None, field: str | None, encoding: str) -> Iterator[Any]:
    """A text for each line or record, even an empty one."""
    from spacy_w2v.corpus.readers.files import read_texts

    reading = text_settings({"format": format, "field": field, "encoding": encoding})
    return _reporting(read_texts(path, reading, by_record=True))


def neighbors(
    vectors: Vectors,
    words: Annotated[
        list[str] | None, typer.Argument(help="Words, or sums such as: king - man + woman")
    ] = None,
    queries: Annotated[
        Path | None, typer.Option(help="A file with a word or sum on each line, or - for stdin.")
    ] = None,
    vector: Annotated[
        list[str] | None, typer.Option(help="A raw vector, with commas or spaces.")
    ] = None,
    topn: Top = 10,
    method: Formula = "add",
    device: Device = None,
    text_encoding: TextEncoding = "utf-8",
    as_json: Json = False,
    **settings: Unpack[LoadSettings],
) -> None:
    """List the words nearest to each word, sum of words or raw vector."""
    words = words or []
    if {"+", "-"} & {*words[1:-1]}:
        words = [" ".join(words)]
    listed = _reporting(lines_of(queries, text_encoding)) if queries else ()
    lines = {line.strip(" \t"): number for number, line in enumerate(listed, 1)}
    asked: dict[str, Any] = {query: query for query in (*words, *filter(None, lines))}
    asked |= {text: _numbers(text) for text in vector or ()}
    if not asked:
        raise InputError("Give a word, --vector, or --queries with a file that has some.")
    table = spacy_w2v.load(vectors, **settings)
    try:
        answers = table.most_similar_batch(asked.values(), topn, method=method, device=device)
    except InputError as error:
        number = error.index is not None and lines.get([*asked][error.index])
        raise InputError(f"{queries}, line {number}: {error}") if number else error from None
    # A raw vector means nothing in a replicate's space.
    shares = [
        table.recurrence(query, topn, method=method)
        if table.replicates and isinstance(query, str)
        else {}
        for query in asked.values()
    ]
    if as_json:
        print_json(dict(zip(asked, map(neighbors_json, answers, shares), strict=True)))
        return
    for query, found, recurs in zip(asked, answers, shares, strict=True):
        print_neighbors(f"Neighbours of {shown(query)}:", found, recurs)


def _numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in text.strip("[] ").replace(",", " ").split()]
    except ValueError:
        raise InputError(f"--vector takes numbers, as in 0.5,-1.2; got {text[:60]!r}.") from None


def analogy(
    vectors: Vectors,
    a: str,
    b: str,
    c: str,
    topn: Top = 5,
    method: Formula = "add",
    as_json: Json = False,
    **settings: Unpack[LoadSettings],
) -> None:
    """A is to B as C is to what?"""
    found = spacy_w2v.load(vectors, **settings).analogy(a, b, c, topn, method=method)
    if as_json:
        print_json(neighbors_json(found))
    else:
        print_neighbors(f"{a} is to {b} as {c} is to:", found)


def similarity(
    vectors: Vectors, a: str, b: str, as_json: Json = False, **settings: Unpack[LoadSettings]
) -> None:
    """The cosine of two words, with its 95% interval if the vectors have replicates."""
    table = spacy_w2v.load(vectors, **settings)
    facts = vars(cosine := table.estimate(lambda one: one.similarity(a, b), bound=1))
    interval = {name: facts[name] for name in ("low", "high", "replicates") if table.replicates}
    print_result(as_json, str(cosine), similarity=cosine.value, **interval)


def odd_one_out(
    vectors: Vectors, words: list[str], as_json: Json = False, **settings: Unpack[LoadSettings]
) -> None:
    """The word that goes least with the others."""
    print_result(as_json, "{word}", word=spacy_w2v.load(vectors, **settings).odd_one_out(words))


def embed(
    vectors: Vectors,
    text: Annotated[Path, typer.Argument(help="Lines, a table or a DocBin; - for stdin.")],
    output: Annotated[Path, option("The .npy file to write.", "--output", "-o", subject=OUTPUT)],
    weighting: Annotated[
        Any, typer.Option(parser=str, metavar="mean|sif", help="Of the words.")
    ] = "mean",
    components: Annotated[int, typer.Option(min=0, help="Top components to remove.")] = 0,
    counts: CountedText = None,
    text_format: TextFormatName = None,
    field: Field = None,
    text_encoding: TextEncoding = "utf-8",
    force: Force = False,
    as_json: Json = False,
    **settings: Unpack[LoadSettings],
) -> None:
    """Write a vector for each line or record of a text, empty ones included."""
    import numpy as np

    check_not_input(output, vectors, text, counts, settings["vocabulary"])
    (destination := OutputFile(output, force)).check()
    records = _records(text, text_format, field, text_encoding)
    table = spacy_w2v.load(vectors, **settings)
    rows = table.embed(
        records, weighting, components=components, counts=counted(table, counts, text_encoding)
    )
    with destination.writing() as new, new.open("wb") as file:
        np.save(file, rows)
    sentence = "Wrote {path}: {texts:,} texts, {dim} dimensions."
    print_result(as_json, sentence, path=str(output), texts=len(rows), dim=table.dim)


def predict(
    vectors: Vectors,
    words: list[str],
    topn: Top = 10,
    as_json: Json = False,
    **settings: Unpack[LoadSettings],
) -> None:
    """List a word's likeliest context words, or the likeliest missing word among several."""
    found = spacy_w2v.load(vectors, **settings).likely_missing(words, topn)
    if as_json:
        print_json([{"word": word, "probability": chance} for word, chance in found])
    else:
        print_neighbors(f"Likeliest {'amid' if words[1:] else 'near'} {' '.join(words)}:", found)


def search(
    vectors: Vectors,
    query: list[str],
    texts: Annotated[
        Path | None, typer.Option(help="Lines, a table or a DocBin to search; - for stdin.")
    ] = None,
    topn: Annotated[int, option("How many to list.", "--topn", "-n", min=1)] = 10,
    text_format: TextFormatName = None,
    field: Field = None,
    text_encoding: TextEncoding = "utf-8",
    as_json: Json = False,
    **settings: Unpack[LoadSettings],
) -> None:
    """Find the texts nearest to a query. Without --texts, rank an LSA model's own documents, or a
    pair-pattern model's pairs for A:B."""
    records = _records(texts, text_format, field, text_encoding) if texts else None
    hits = spacy_w2v.load(vectors, **settings).search(" ".join(query), topn, texts=records)
    if as_json:
        print_json([hit._asdict() for hit in hits])
    else:
        print_table([[f"{hit.similarity:.3f}", str(hit.number), shown(hit.label)] for hit in hits])
