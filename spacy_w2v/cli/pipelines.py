"""Commands for spaCy: package, attach and check."""

from pathlib import Path
from typing import Annotated, Any, Unpack

import typer

import spacy_w2v
from spacy_w2v.cli.options import (
    OUTPUT,
    Field,
    Force,
    Json,
    Output,
    Quiet,
    TextEncoding,
    TextFormatName,
    Vectors,
    option,
    reading_text,
)
from spacy_w2v.cli.output import print_json, print_result, print_table, print_written
from spacy_w2v.errors import InputError
from spacy_w2v.host.imports import import_spacy
from spacy_w2v.io.display import shown
from spacy_w2v.io.manifests import PIPELINE
from spacy_w2v.io.outputs import OutputFolder, check_not_input
from spacy_w2v.settings.declarations import among
from spacy_w2v.settings.loading import LoadSettings, PackageSettings, checked_precision


def package(
    vectors: Vectors,
    output: Annotated[Path, option("The folder for the wheel.", "--output", "-o", subject=OUTPUT)],
    name: Annotated[str, typer.Option(help="The pipeline will be <lang>_<name>.")] = "vectors",
    version: Annotated[str | None, typer.Option(help="If unset, a hash of the contents.")] = None,
    force: Force = False,
    as_json: Json = False,
    **settings: Unpack[PackageSettings],
) -> Path:
    """Write an installable wheel that needs only spaCy."""
    checked_precision(precision := settings.get("precision"))
    table = spacy_w2v.load(vectors, **among(LoadSettings, settings))
    import_spacy()
    wheel = spacy_w2v.package(
        table, output, name=name, version=version, precision=precision, force=force
    )
    sentence = 'Wrote {path}\nInstall it with pip, then: nlp = spacy.load("{pipeline}")'
    print_result(as_json, sentence, path=str(wheel), pipeline=wheel.name.partition("-")[0])
    return wheel


def attach(
    vectors: Vectors,
    pipeline: Annotated[str, typer.Argument(help="A spaCy pipeline's folder or name.")],
    output: Output,
    force: Force = False,
    as_json: Json = False,
    **settings: Unpack[LoadSettings],
) -> None:
    """Write a copy of a spaCy pipeline that has these vectors."""
    from spacy_w2v.formats.spacy import write_pipeline
    from spacy_w2v.vocab.tokenization import load_pipeline

    check_not_input(output, vectors, pipeline, settings["vocabulary"])
    (folder := OutputFolder(output, PIPELINE, force)).check()
    nlp, table = load_pipeline(pipeline), spacy_w2v.load(vectors, **settings)
    if settings["lang"] and table.lexicon.tokenization.lang != nlp.lang:
        raise InputError(f"The pipeline keeps its language, {nlp.lang}. Leave out --lang.")
    write_pipeline(table.to_spacy(nlp), folder)
    print_written(as_json, output, "spacy", len(table), table.dim)


def check(
    vectors: Vectors,
    text: Annotated[list[Path] | None, typer.Argument(help="Anything that prepare reads.")] = None,
    topn: Annotated[int, typer.Option("--topn", "-n", min=0, help="Words in each list.")] = 20,
    text_format: TextFormatName = None,
    field: Field = None,
    model: Annotated[str | None, typer.Option(help="Use this pipeline's tokenizer.")] = None,
    text_encoding: TextEncoding = "utf-8",
    as_json: Json = False,
    quiet: Quiet = False,
    **settings: Unpack[LoadSettings],
) -> None:
    """Report how much of a text has vectors in spaCy, and which keys no token can reach."""
    from spacy_w2v.formats.recognition import format_at

    reading: Any = {
        "format": text_format,
        "field": field,
        "model": model,
        "encoding": text_encoding,
    }
    table = spacy_w2v.load(vectors, **settings)
    format = format_at(vectors, settings["format"])
    variants = not (format and format.lists_variants)
    import_spacy()
    with reading_text():
        found = spacy_w2v.check(
            table, text, topn=topn, variants=variants, progress=not quiet, **reading
        )
    if as_json:
        print_json(found)
        return
    typer.echo(f"{len(table):,} words, {table.dim} dimensions.")
    if found.token_coverage is not None:
        typer.echo(f"Tokens with a vector: {found.token_coverage:.2%} of {found.tokens:,}")
        typer.echo(f"Types with a vector: {found.type_coverage:.2%} of {found.types:,}")
        typer.echo(f"Tokens that have one only in another letter case: {found.other_case:,}")
    if found.by_subwords:
        typer.echo(f"Tokens that have one from subwords alone: {found.by_subwords:,}")
    elif table.subwords and found.missing:
        typer.echo("spaCy cannot use fastText's subwords, so they are not counted.")
    if found.missing:
        typer.echo("Commonest words without a vector:")
        print_table([["", shown(word), f"{count:,}"] for word, count in found.missing])
    typer.echo(
        f"Keys that the tokenizer splits, so that no token finds them: {found.unreachable:,}"
    )
    if found.unreachable_keys:
        pairs = found.unreachable_keys
        print_table([["", shown(key), " | ".join(map(shown, parts))] for key, parts in pairs])
