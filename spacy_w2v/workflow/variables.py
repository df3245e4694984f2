"""A project's variables, which `project.yml` hands to every step as one JSON object."""

import re
from pathlib import Path
from typing import Any

from spacy_w2v.errors import InputError
from spacy_w2v.settings.declarations import checked, declared
from spacy_w2v.settings.loading import LoadSettings
from spacy_w2v.settings.text import TextSettings
from spacy_w2v.settings.training import ConfigSettings
from spacy_w2v.settings.variables import VariableSettings

PROJECT = Path("project.yml")  # spaCy runs each step in its folder


TEXT, TRAINING = declared(TextSettings).keys(), declared(ConfigSettings).keys()
# A project's `format` is the text's, so that of vectors goes by its flag. These three serve both.
FOR_VECTORS_TOO = ("encoding", "lang", "use")
LOADING = {
    one.flag or name: name
    for name, one in declared(LoadSettings).items()
    if name not in FOR_VECTORS_TOO
}
VARIABLES = declared(VariableSettings) | {k: declared(LoadSettings)[v] for k, v in LOADING.items()}
PATHS = {name for name, one in VARIABLES.items() if one.is_path}
Variables = dict[str, Any]  # None stands for a variable that was emptied


def parsed(words: list[str]) -> Variables:
    """The valid variables in `[{"name": value, ...}]`, as spaCy has split it into words.

    Its backslashes are no longer doubled, so it is no JSON any more. On Windows its strings keep
    their quotes and its commas stand apart; elsewhere the quotes are gone.
    """
    if not (words and words[0].lstrip("$").startswith("[{")):
        raise InputError(
            "This project.yml is from an earlier release. Replace it with: spacy-w2v init . --force"
        )
    texts, name = {}, ""
    for word in [*words[:-1], words[-1].removesuffix("}]") + ","]:
        if not name:
            name = word.strip('$[{":,').replace("-", "_")
        elif word != ":":
            is_quoted = len(word) > 1 and word[0] == word[-1] == '"'
            texts[name], name = word[1:-1] if is_quoted else word.removesuffix(","), ""
    own = re.findall(r"\w+", " ".join(re.findall(r"\$\{vars\.([\w.]+)", _project_text())))
    values: Variables = {}
    for name, text in texts.items():
        if name in VARIABLES or name not in own:
            values[name] = _value(name, "" if text == "null" else text)
    return values


def _value(name: str, text: str) -> Any:
    if name in PATHS and text.startswith("~"):
        text = str(Path(text).expanduser())
    if name in LOADING:
        return checked(LoadSettings, {LOADING[name]: text}).get(LOADING[name])
    return checked(VariableSettings, {name: text}, "--vars: ", LOADING).get(name)


def _project_text() -> str:
    return PROJECT.read_text("utf-8") if PROJECT.is_file() else ""


def in_project() -> dict[str, Any]:
    """The variables that `project.yml` itself sets."""
    import srsly

    found: Any = srsly.yaml_loads(_project_text()) or {}
    return {name: value for name, value in found.get("vars", {}).items() if value not in ("", None)}
