"""Commands that ask something of vectors: neighbors, analogy and evaluate."""

from dataclasses import asdict
from typing import Annotated

import typer

import spacy_w2v
from spacy_w2v.cli.printing import (
    neighbors_json,
    print_json,
    print_neighbors,
    print_table,
    score_rows,
)
from spacy_w2v.cli.wiring import Json

WHAT = "A folder that train wrote, or a spaCy pipeline's folder, wheel or installed name."
Vectors = Annotated[str, typer.Argument(help=WHAT)]
Use = Annotated[
    str | None, typer.Option(metavar="input|output|sum", help="Another of a model's tables.")
]
Top = Annotated[int, typer.Option("--topn", "-n", min=1, help="How many words to list.")]


def neighbors(
    vectors: Vectors, words: list[str], topn: Top = 10, use: Use = None, as_json: Json = False
) -> None:
    """List each word's nearest words, by cosine."""
    table = spacy_w2v.load(vectors, use=use)
    results = {word: table.most_similar(word, topn=topn) for word in words}
    if as_json:
        print_json({word: neighbors_json(found) for word, found in results.items()})
        return
    for word, found in results.items():
        print_neighbors(f"Neighbours of {word}:", found)


def analogy(
    vectors: Vectors, a: str, b: str, c: str, topn: Top = 5, use: Use = None, as_json: Json = False
) -> None:
    """A is to B as C is to what?"""
    found = spacy_w2v.load(vectors, use=use).analogy(a, b, c, topn)
    if as_json:
        print_json(neighbors_json(found))
    else:
        print_neighbors(f"{a} is to {b} as {c} is to:", found)


def evaluate(
    vectors: Annotated[list[str], typer.Argument(help=WHAT)],
    use: Use = None,
    as_json: Json = False,
) -> None:
    """Score vectors on Google's analogies, WordSim-353 and SimLex-999, all in English."""
    results = {name: spacy_w2v.evaluate(spacy_w2v.load(name, use=use)) for name in vectors}
    if as_json:
        print_json(
            {
                name: {benchmark: asdict(score) for benchmark, score in scores.items()}
                for name, scores in results.items()
            }
        )
    else:
        print_table(score_rows(results))
