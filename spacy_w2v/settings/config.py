"""Config files: the settings of `train` under the one section [train]."""

import configparser
from pathlib import Path
from typing import Any

from spacy_w2v.errors import InputError
from spacy_w2v.io.inputs import lines_of
from spacy_w2v.settings.declarations import checked
from spacy_w2v.settings.training import ConfigSettings

SECTION = "train"


def read_config(path: Path) -> dict[str, Any]:
    """The valid settings in a `.cfg` file's [train] section."""
    parser = configparser.ConfigParser(
        interpolation=None, inline_comment_prefixes="#", default_section=""
    )
    lines = [line.strip() for line in lines_of(path, "utf-8")]
    try:
        parser.read_file(lines, str(path))
    except configparser.Error as error:
        reason = " ".join(str(error).split())
        raise InputError(
            f"{path} should have `name = value` lines under [{SECTION}]. {reason}"
        ) from None
    if parser.sections() != [SECTION]:
        found = ", ".join(f"[{section}]" for section in parser.sections()) or "none"
        raise InputError(f"{path} should have the one section [{SECTION}]; it has {found}.")
    values: dict[str, Any] = {}
    for name, text in parser[SECTION].items():
        number = next(i for i, line in enumerate(lines, 1) if line.lower().startswith(name))
        value = None if text == "null" else text.strip("\"'")
        values |= checked(ConfigSettings, {name: value}, f"{path}, line {number}: ")
    return values
