"""Commands that draw vectors: plot and report."""

from pathlib import Path
from typing import Annotated, Any, Unpack

import typer

import spacy_w2v
from spacy_w2v.cli.options import (
    Force,
    Json,
    Output,
    Quiet,
    Several,
    TextEncoding,
    Top,
    Vectors,
    WordNetPath,
    halves,
)
from spacy_w2v.cli.output import print_result
from spacy_w2v.cli.scores import ScoringOptions, sets_and_scoring
from spacy_w2v.io.outputs import OutputFile, check_not_input, is_signed
from spacy_w2v.settings.loading import LoadSettings


def plot(
    vectors: Vectors,
    output: Output,
    words: Annotated[list[str] | None, typer.Argument(help="Words to draw.")] = None,
    around: Annotated[
        list[str] | None, typer.Option(metavar="WORD", help="Draw it and its neighbours.")
    ] = None,
    topn: Top = 20,
    pair: Annotated[
        list[str] | None, typer.Option(metavar="A:B", help="Draw an arrow from A to B.")
    ] = None,
    axis: Annotated[
        bool, typer.Option("--axis", help="Place the words on the axis that the pairs give.")
    ] = False,
    beside: Annotated[
        str | None,
        typer.Option(metavar="VECTORS", help="Draw the same in these aligned vectors too."),
    ] = None,
    method: Annotated[
        Any, typer.Option(parser=str, metavar="pca|tsne", help="The projection.")
    ] = "pca",
    loss: Annotated[bool, typer.Option("--loss", help="Draw the loss curve instead.")] = False,
    title: Annotated[str | None, typer.Option(help="The picture's title.")] = None,
    force: Force = False,
    as_json: Json = False,
    **settings: Unpack[LoadSettings],
) -> None:
    """Draw words or the loss curve as PNG or SVG. With no words, the commonest are drawn."""
    from spacy_w2v.report.pictures import picture_file

    check_not_input(output, vectors, beside, settings.get("vocabulary"))
    picture_file(output, force)
    table = spacy_w2v.load(vectors, **settings)
    spacy_w2v.plot(
        table,
        output,
        words or (),
        around=around or (),
        topn=topn,
        pairs=[halves(text, table) for text in pair or ()],
        axis=axis,
        beside=spacy_w2v.load(beside) if beside else None,
        names=(Path(vectors).name, Path(beside or "").name),
        method=method,
        loss=loss,
        title=title,
        force=force,
    )
    print_result(as_json, "Wrote {path}", path=str(output))


def report(
    vectors: Several,
    output: Output,
    change: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Show this output of `change --json` too.")
    ] = None,
    map_words: Annotated[int, typer.Option(min=1, help="How many words to map.")] = 2000,
    text_encoding: TextEncoding = "utf-8",
    wordnet: WordNetPath = "",
    no_wordnet: Annotated[bool, typer.Option("--no-wordnet", help="Leave it out.")] = False,
    force: Force = False,
    as_json: Json = False,
    quiet: Quiet = False,
    **settings: Unpack[ScoringOptions],
) -> None:
    """Write a page that says whether vectors are good, which are better, and what to change."""
    check_not_input(output, vectors, settings.get("vocabulary"))
    OutputFile(output, force, is_signed).check()
    sets, scoring = sets_and_scoring(vectors, settings, text_encoding)
    spacy_w2v.write_report(
        {Path(name): table for name, table in sets},
        output,
        change=change,
        map_words=map_words,
        wordnet=not no_wordnet and (wordnet or True),
        progress=not quiet,
        force=force,
        **scoring,
    )
    print_result(as_json, "Wrote {path}", path=str(output))
