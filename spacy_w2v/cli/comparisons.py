"""Commands that compare spaces, corpora and groups of words: align, change, axis and weat."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

import typer

import spacy_w2v
from spacy_w2v.cli.options import (
    Json,
    Output,
    Pairs,
    Quiet,
    TextEncoding,
    Vectors,
    halves,
    option,
    reading_text,
)
from spacy_w2v.cli.output import print_json, print_table, print_written
from spacy_w2v.cli.transforms import opened
from spacy_w2v.io.display import shown
from spacy_w2v.settings.comparing import ChangeSettings
from spacy_w2v.settings.declarations import among
from spacy_w2v.settings.loading import ConvertSettings, LoadSettings

if TYPE_CHECKING:
    from spacy_w2v.comparison.changes import Changes

NO_INTERVALS = "For intervals, train with --replicates 20."


def align(
    source: Vectors,
    target: Annotated[str, typer.Argument(help="The vectors whose space is kept.")],
    output: Output,
    anchors: Annotated[
        Path | None, typer.Option(help="A dictionary: a source and a target word on each line.")
    ] = None,
    text_encoding: TextEncoding = "utf-8",
    as_json: Json = False,
    **settings: Unpack[ConvertSettings],
) -> None:
    """Rotate vectors onto others, by their shared words or a dictionary."""
    table, destination = opened(source, output, settings, Path(target), anchors)
    reading = among(LoadSettings, settings) | dict.fromkeys(["format", "lang", "use", "vocabulary"])
    other = spacy_w2v.load(target, **reading)
    with reading_text():
        found = spacy_w2v.align(table, other, anchors, encoding=text_encoding)
    fit = found.fit
    print_written(as_json, **vars(destination.write(found.vectors)), **vars(fit))
    if as_json:
        return
    first = ", ".join(":".join(map(shown, dict.fromkeys(pair))) for pair in fit.first_skipped[:5])
    typer.echo(
        f"Anchors: {fit.anchors:,}. Skipped for lack of a vector: "
        f"{fit.skipped:,}{f' ({first})' * bool(first)}."
    )
    typer.echo(
        f"In a trial without {fit.held_out:,} of them, those had a mean cosine of {fit.cosine:.3f} "
        f"with their partners, and {fit.nearest:.0%} found a partner as their nearest word."
    )


def change(
    first: Annotated[Path, typer.Argument(help="Anything that prepare reads or writes.")],
    second: Annotated[
        Path | None, typer.Argument(help="The other text, unless --by cuts one.")
    ] = None,
    word: Annotated[
        list[str] | None, typer.Option(help="Test this word alone. It may be repeated.")
    ] = None,
    topn: Annotated[int, option("How many words to show.", "--topn", "-n", min=1)] = 20,
    as_json: Json = False,
    quiet: Quiet = False,
    **settings: Unpack[ChangeSettings],
) -> None:
    """Rank words by how differently two texts use them, and say which differ beyond chance."""
    found = spacy_w2v.change(first, second, words=word or (), progress=not quiet, **settings)
    if as_json:
        print_json(found)
    else:
        _print_changes(found, max(topn, len(word or ())))


def _print_changes(found: "Changes", topn: int) -> None:
    for letter, side, tokens, groups in zip(
        "AB", found.sides, found.tokens, found.groups, strict=True
    ):
        typer.echo(f"{letter}: {side}; {tokens:,} tokens in {groups:,} {found.grouped_by}")
    typer.echo(
        found.too_small
        or f"Words used differently, at a false discovery rate of 5%: {len(found.flagged):,} of "
        f"{len(found.words):,}."
    )
    for one in found.words[:topn]:
        verdict = "differs" if one.significant else "could be chance"
        typer.echo(
            f"\n{shown(one.word)}  change {one.change:.3f}, {verdict} (q = {one.q_value:.3f})"
        )
        rows = []
        for letter, count, near, example in zip(
            "AB", one.counts, one.neighbors, one.examples, strict=True
        ):
            rows += [
                ["", letter, f"{count:,} times", " ".join(map(shown, near))],
                ["", "", "", f"... {shown(example)} ..."],
            ]
        print_table(rows)


def axis(
    vectors: Vectors,
    words: Annotated[list[str], typer.Argument(help="The words to place.")],
    pair: Annotated[
        Pairs, typer.Option(metavar="A:B", help="The axis runs from A to B. It may be repeated.")
    ] = None,
    as_json: Json = False,
    **settings: Unpack[LoadSettings],
) -> None:
    """Place words on the direction that pairs give, with intervals if there are replicates."""
    table = spacy_w2v.load(vectors, **settings)
    places = spacy_w2v.axis(table, [halves(text, table) for text in pair or ()], words)
    if as_json:
        print_json(
            {
                "words": [place._asdict() for place in places],
                "pairs": places.pairs,
                "missing": places.missing,
            }
        )
        return
    ends = [", ".join(map(shown, side)) for side in zip(*places.pairs, strict=True)]
    typer.echo(f"From {ends[0]} (negative) to {ends[1]} (positive):")
    print_table(
        [
            [
                "",
                shown(word),
                f"{score:+.3f}",
                "" if low is None else f"({low:+.3f} to {high:+.3f})",
            ]
            for word, score, low, high in sorted(places, key=lambda place: place.score)
        ]
    )
    if not table.replicates:
        typer.echo(NO_INTERVALS)


def weat(
    vectors: Vectors,
    targets: Annotated[
        tuple[Path, Path],
        typer.Option(metavar="FILE FILE", help="Two lists of words, such as flowers and insects."),
    ],
    attributes: Annotated[
        tuple[Path, Path],
        typer.Option(metavar="FILE FILE", help="Two more, such as pleasant and unpleasant words."),
    ],
    text_encoding: TextEncoding = "utf-8",
    as_json: Json = False,
    **settings: Unpack[LoadSettings],
) -> None:
    """Test whether the first targets lean to the first attributes more than the second do."""
    table = spacy_w2v.load(vectors, **settings)
    with reading_text():
        found = spacy_w2v.weat(table, targets, attributes, encoding=text_encoding)
    if as_json:
        print_json(found)
        return
    interval = "" if found.low is None else f" ({found.low:.3f} to {found.high:.3f})"
    splits = f"all {found.splits:,}" if found.exact else f"{found.splits:,} random"
    typer.echo(f"Effect size: {found.effect_size:.3f}{interval}")
    typer.echo(f"p = {found.p_value:.2g}, one-sided, over {splits} splits of the targets")
    typer.echo("Words: {} and {} targets, {} and {} attributes".format(*found.sizes))
    if found.missing:
        typer.echo(f"Left out, as they have no vector: {', '.join(map(shown, found.missing))}")
    if not table.replicates:
        typer.echo(NO_INTERVALS)
