"""The app behind `spacy-w2v`, `python -m spacy_w2v` and `python -m spacy w2v`."""

import gc
import sys
from collections.abc import Callable
from typing import Any

import typer

from spacy_w2v.cli import (
    comparisons,
    pipelines,
    project,
    queries,
    reports,
    scores,
    training,
    transforms,
)
from spacy_w2v.cli.command import add_command

COMMANDS: list[Callable[..., Any]] = [
    *(project.init, training.prepare, training.train),
    *(pipelines.package, pipelines.attach, pipelines.check),
    *(transforms.convert, transforms.center, transforms.prune, transforms.retrofit),
    *(queries.neighbors, queries.analogy, queries.similarity, queries.odd_one_out),
    *(queries.embed, queries.predict, queries.search),
    *(comparisons.align, comparisons.change, comparisons.axis, comparisons.weat),
    *(scores.evaluate, scores.wordnet, reports.plot, reports.report),
    project.workflow,
]


def new_app(commands: list[Callable[..., Any]]) -> typer.Typer:
    app = typer.Typer(
        help="Train, convert, query and judge static word vectors, and package them for spaCy.",
        callback=lambda: None,  # so that even one command is called by its name
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for command in commands:
        add_command(app, command, hidden=command is project.workflow)
    return app


def main(name: str | None = None) -> None:
    """Only the command that is named is built. Its objects mostly live until it ends, so looking
    for garbage is wasted time."""
    gc.set_threshold(500_000)
    named = [one for one in COMMANDS if [one.__name__.replace("_", "-")] == sys.argv[1:2]]
    try:
        new_app(named or COMMANDS)(prog_name=name)
    finally:
        if "triton" not in sys.modules:  # which would report its frozen objects as leaks
            gc.freeze()
