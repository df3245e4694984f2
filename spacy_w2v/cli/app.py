"""The app behind `spacy-w2v`, `python -m spacy_w2v` and `python -m spacy w2v`."""

import gc
from collections.abc import Callable
from typing import Any

import typer

from spacy_w2v.cli import pipelines, project, queries, reports, scores, training, transforms
from spacy_w2v.cli.command import add_command

COMMANDS: list[Callable[..., Any]] = [
    *(project.init, training.prepare, training.train),
    *(pipelines.package, pipelines.attach, pipelines.check),
    *(transforms.convert, transforms.center, transforms.prune, transforms.retrofit),
    *(queries.neighbors, queries.analogy, queries.similarity, queries.odd_one_out),
    *(queries.embed, queries.predict, queries.search),
    *(scores.evaluate, scores.wordnet, reports.plot, reports.report),
]

app = typer.Typer(
    help="Train, convert, query and judge static word vectors, and package them for spaCy.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in COMMANDS:
    add_command(app, command)
add_command(app, project.workflow, hidden=True)


def main(name: str | None = None) -> None:
    """A command's objects mostly live until it ends, so looking for garbage is wasted time."""
    gc.set_threshold(500_000)
    try:
        app(prog_name=name)
    finally:
        gc.freeze()
