"""`init`: a spaCy project for the user's own text."""

import json
import os
from pathlib import Path
from typing import Unpack

from spacy_w2v.errors import InputError
from spacy_w2v.io.inputs import PathLike, seen_from
from spacy_w2v.io.outputs import OutputFile, is_signed, signature
from spacy_w2v.settings.declarations import checked
from spacy_w2v.settings.signatures import shows_settings
from spacy_w2v.settings.variables import ProjectSettings, VariableSettings
from spacy_w2v.workflow.variables import PATHS, PROJECT

NO_CORPUS = '  corpus: ""\n'


@shows_settings
def init(
    folder: PathLike, corpus: PathLike | None = None, **settings: Unpack[ProjectSettings]
) -> Path:
    """Write `project.yml` and `configs/` into `folder`, so that `spacy project run all` there
    trains on `corpus`. The settings become its variables, except for `force`."""
    folder, variables = Path(folder), checked(VariableSettings, {"corpus": corpus, **settings})
    force = variables.pop("force", False)
    if corpus and not os.path.exists(corpus):
        raise InputError(f"There is no file or folder {os.fspath(corpus)!r}. Check the path.")
    lines = ""
    for name, value in ({"corpus": ""} | variables).items():
        if name in PATHS and not isinstance(value, str):
            raise InputError(f"A project needs {name} as a path or name; got {value!r:.60}.")
        if name in PATHS and os.path.exists(value):
            value = seen_from(folder, Path(value))
        if {"$", '"'} & {*str(value)}:
            raise InputError(f'spaCy cannot pass on a $ or ", as in {value}. Rename it.')
        lines += f"  {name}: {json.dumps(value, ensure_ascii=False)}\n"
    text = (template() / PROJECT).read_text("utf-8").replace(NO_CORPUS, lines)
    signed = f"{text}\n# ".encode()
    project = OutputFile(folder / PROJECT, force, is_signed)
    project.check()
    for config in sorted(template().glob("configs/*.cfg")):
        if not (copy := folder / "configs" / config.name).exists():  # the user's edits stay
            with OutputFile(copy).writing() as new:
                new.write_bytes(config.read_bytes())
    with project.writing() as new:
        new.write_bytes(signed + signature(signed) + b"\n")
    return project.path


def template() -> Path:
    """A wheel has the project beside this file, and a clone has it at its top."""
    packaged = Path(__file__).with_name("template")
    return packaged if packaged.is_dir() else Path(__file__).parents[2]
