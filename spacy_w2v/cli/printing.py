"""Results as text or JSON, on stdout."""

import json
from dataclasses import asdict
from typing import Any

import typer

from spacy_w2v.report.tables import Table, shown


def print_json(value: Any) -> None:
    typer.echo(json.dumps(value, indent=2, default=asdict))


def report(as_json: bool, sentence: str, **facts: Any) -> None:
    if as_json:
        print_json(facts)
    else:
        typer.echo(sentence.format(**facts))


def print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    typer.echo("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows))


def print_tables(tables: list[Table]) -> None:
    for table in tables:
        typer.echo(f"\n{table.title}")
        print_table(table.rows)


def print_neighbors(title: str, neighbors: list[tuple[str, float]]) -> None:
    typer.echo(title)
    print_table([["", shown(word), f"{score:.3f}"] for word, score in neighbors])


def neighbors_json(neighbors: list[tuple[str, float]]) -> list[dict[str, Any]]:
    return [{"word": word, "similarity": score} for word, score in neighbors]
