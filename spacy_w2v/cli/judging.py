"""Commands that say how good vectors are: evaluate and check."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

import spacy_w2v
from spacy_w2v.cli.printing import print_json, print_table, score_rows, shown
from spacy_w2v.cli.wiring import (
    WHAT,
    Json,
    Quiet,
    TextEncoding,
    Vectors,
    import_spacy_without_torch,
    reading_text,
)


def evaluate(
    vectors: Annotated[list[str], typer.Argument(help=WHAT)], as_json: Json = False, **options: Any
) -> None:
    """Score vectors on Google's analogies, WordSim-353 and SimLex-999, all in English."""
    results = {name: spacy_w2v.evaluate(spacy_w2v.load(name, **options)) for name in vectors}
    if as_json:
        print_json(
            {
                name: {benchmark: asdict(score) for benchmark, score in scores.items()}
                for name, scores in results.items()
            }
        )
    else:
        print_table(score_rows(results))


def check(
    vectors: Vectors,
    text: Annotated[list[Path] | None, typer.Argument(help="Anything that prepare reads.")] = None,
    topn: Annotated[int, typer.Option("--topn", "-n", min=0, help="Words in each list.")] = 20,
    text_format: Annotated[str | None, typer.Option("--format", help="The text's format.")] = None,
    field: Annotated[str | None, typer.Option(help="The JSONL key or CSV column.")] = None,
    model: Annotated[str | None, typer.Option(help="Use this pipeline's tokenizer.")] = None,
    text_encoding: TextEncoding = "utf-8",
    as_json: Json = False,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Report how much of a text has vectors in spaCy, and which keys no token can reach."""
    from spacy_w2v.formats.loading import kind_of

    reading = {"format": text_format, "field": field, "model": model, "encoding": text_encoding}
    table = spacy_w2v.load(vectors, **options)
    if not model:
        import_spacy_without_torch()
    variants = kind_of(vectors) != "spacy"
    with reading_text():
        found = spacy_w2v.check(
            table, text, topn=topn, variants=variants, progress=not quiet, **reading
        )
    if as_json:
        print_json(asdict(found))
        return
    typer.echo(f"{len(table):,} words, {table.dim} dimensions.")
    if found.token_coverage is not None:
        typer.echo(f"Tokens with a vector: {found.token_coverage:.2%} of {found.tokens:,}")
        typer.echo(f"Types with a vector: {found.type_coverage:.2%} of {found.types:,}")
        typer.echo(f"Tokens that have one only in another letter case: {found.other_case:,}")
    if found.missing:
        typer.echo("Commonest words without a vector:")
        print_table([["", shown(word), f"{count:,}"] for word, count in found.missing])
    typer.echo(
        f"Keys that the tokenizer splits, so that no token finds them: {found.unreachable:,}"
    )
    if found.unreachable_keys:
        pairs = found.unreachable_keys
        print_table([["", shown(key), " | ".join(map(shown, parts))] for key, parts in pairs])
