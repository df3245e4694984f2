"""`init`, and the hidden command that runs a step of `project.yml`."""

from pathlib import Path
from typing import Annotated, Unpack

import typer

import spacy_w2v
from spacy_w2v.cli.options import Force, Json
from spacy_w2v.cli.output import print_result
from spacy_w2v.cli.workflow_steps import STEPS
from spacy_w2v.errors import InputError
from spacy_w2v.host.imports import keep_torch_from_spacy
from spacy_w2v.settings.training import FitSettings
from spacy_w2v.workflow.run import Run
from spacy_w2v.workflow.variables import parsed


def init(
    folder: Annotated[Path, typer.Argument(help="The project's folder.")],
    corpus: Annotated[Path | None, typer.Option(help="A file or folder of text.")] = None,
    force: Force = False,
    as_json: Json = False,
    **settings: Unpack[FitSettings],
) -> None:
    """Write a spaCy project that trains on your text, with any settings that you give."""
    path = spacy_w2v.init(folder, corpus, force=force, **settings)
    sentence = "Wrote {path}\nRun it in that folder with: spacy project run all"
    print_result(as_json, sentence, path=str(path))


def workflow(step: str, variables: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    """Run a step of project.yml."""
    given = parsed(variables or [])
    if step not in STEPS:
        raise InputError(f"There is no step {step!r}. There are: {', '.join(STEPS)}.")
    run = Run(given)
    if "model" not in run.variables and step != "classify":
        keep_torch_from_spacy()
    try:
        STEPS[step](run)
    except InputError as error:
        name = str(error).partition(" ")[0]
        if name not in run.variables.keys() - run.given.keys():
            raise
        raise InputError(f'{error} An earlier run set it; pass --vars.{name} "".') from None
