"""Results as text or JSON, on stdout."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import typer

from spacy_w2v.io.display import as_text, shown
from spacy_w2v.report.tables import Table

Scored = list[tuple[str, float]]


def print_json(value: Any) -> None:
    typer.echo(json.dumps(value, indent=2, default=asdict))


def print_result(as_json: bool, sentence: str, **facts: Any) -> None:
    if as_json:
        print_json(facts)
    else:
        typer.echo(sentence.format(**facts))


def print_table(rows: list[list[str]]) -> None:
    typer.echo(as_text(rows))


def print_tables(tables: list[Table]) -> None:
    for table in tables:
        typer.echo(f"\n{table.title}")
        print_table(table.rows)


def print_neighbors(title: str, neighbors: Scored, recurs: dict[str, float] | None = None) -> None:
    typer.echo(title)
    print_table(
        [
            [
                "",
                shown(word),
                f"{score:.3f}",
                f"in {recurs[word]:.0%} of replicates" if recurs else "",
            ]
            for word, score in neighbors
        ]
    )


def neighbors_json(neighbors: Scored, recurs: dict[str, float] | None = None) -> list[Any]:
    return [
        {"word": word, "similarity": score} | ({"recurs": recurs[word]} if recurs else {})
        for word, score in neighbors
    ]


def print_written(
    as_json: bool, path: Path, format: str, words: int, dim: int, **more: Any
) -> None:
    what = "{words:,} words" if words else "hash buckets"
    sentence = f"Wrote {{path}} as {{format}}: {what}, {{dim}} dimensions."
    print_result(as_json, sentence, path=str(path), format=format, words=words, dim=dim, **more)
