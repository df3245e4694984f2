"""`init`: a spaCy project for the user's own text."""

import json
import os
from pathlib import Path
from typing import Any

from spacy_w2v.errors import InputError
from spacy_w2v.files import PathLike, seen_from
from spacy_w2v.options import checked
from spacy_w2v.outputs import OutputFile, is_signed, signature
from spacy_w2v.workflow.variables import OWNERS, PATHS, PROJECT, StepSettings

NO_CORPUS = '  corpus: ""\n'


def init(
    folder: PathLike, corpus: PathLike | None = None, *, force: bool = False, **options: Any
) -> Path:
    """Write `project.yml` and `configs/` into `folder`, so that `spacy project run all` there
    trains on `corpus`. `options` are further variables, such as `lang` or `dim`."""
    folder = Path(folder)
    variables: dict[str, Any] = {}
    if corpus and not os.path.exists(corpus):
        raise InputError(f"There is no file or folder {os.fspath(corpus)!r}. Check the path.")
    for name, value in {"corpus": corpus, **options}.items():
        variables |= checked(OWNERS.get(name, StepSettings), {name: value}, also=OWNERS)
    lines = ""
    for name, value in ({"corpus": ""} | variables).items():
        if name in PATHS and os.path.exists(value):
            value = seen_from(folder, Path(value))
        if {"$", '"'} & {*str(value)}:
            raise InputError(f'spaCy cannot pass on a $ or ", as in {value}. Rename it.')
        lines += f"  {name}: {json.dumps(value, ensure_ascii=False)}\n"
    template = _template()
    text = (template / PROJECT).read_text("utf-8").replace(NO_CORPUS, lines)
    signed = f"{text}\n# ".encode()
    project = OutputFile(folder / PROJECT, force, is_signed)
    project.check()
    for config in sorted(template.glob("configs/*.cfg")):
        if not (copy := folder / "configs" / config.name).exists():  # the user's edits stay
            with OutputFile(copy).writing() as new:
                new.write_bytes(config.read_bytes())
    with project.writing() as new:
        new.write_bytes(signed + signature(signed) + b"\n")
    return project.path


def _template() -> Path:
    """A wheel has the project beside this file, and a clone has it at its top."""
    packaged = Path(__file__).with_name("template")
    return packaged if packaged.is_dir() else Path(__file__).parents[2]
