"""Results as text or JSON, on stdout."""

import json
from typing import TYPE_CHECKING, Any

import typer

if TYPE_CHECKING:
    from spacy_w2v.evaluation.scores import Score


def print_json(value: Any) -> None:
    typer.echo(json.dumps(value, indent=2))


def report(as_json: bool, sentence: str, **facts: Any) -> None:
    if as_json:
        print_json(facts)
    else:
        typer.echo(sentence.format(**facts))


def shown(word: str) -> str:
    """Vectors can hold control characters, which must not reach the terminal."""
    return word if word.isprintable() and word.strip() else repr(word)


def print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    typer.echo("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows))


def print_neighbors(title: str, neighbors: list[tuple[str, float]]) -> None:
    typer.echo(title)
    print_table([["", shown(word), f"{score:.3f}"] for word, score in neighbors])


def neighbors_json(neighbors: list[tuple[str, float]]) -> list[dict[str, Any]]:
    return [{"word": word, "similarity": score} for word, score in neighbors]


def score_rows(results: dict[str, dict[str, "Score"]]) -> list[list[str]]:
    """A column for each set of vectors, and a row for each benchmark."""

    def cell(result: "Score") -> str:
        score = "no score" if result.score is None else f"{result.score:.3f}"
        return f"{score} ({result.covered:,} of {result.total:,} covered)"

    names = next(iter(results.values()))
    rows = [[name, *(cell(scores[name]) for scores in results.values())] for name in names]
    return [["", *results], *rows]
