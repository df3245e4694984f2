"""A project's variables, which `project.yml` hands to every step as one JSON object."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy_w2v.corpus.settings import TextSettings
from spacy_w2v.errors import InputError
from spacy_w2v.formats.settings import LoadSettings
from spacy_w2v.options import checked, declared, option
from spacy_w2v.training.settings import RunSettings, Settings

PROJECT = Path("project.yml")  # spaCy runs each step in its folder


@dataclass(frozen=True)
class StepSettings:
    """The variables that are no setting of a command."""

    corpus: str = option("", str, "A file or folder of text.")
    config: str = option("", str, "A file of training settings.")
    output: str = option("output", str, "Where everything is written.")
    name: str = option("vectors", str, "The pipeline is <lang>_<name>.")
    word: str = option("king", str, "Whose neighbours to print.")
    wordnet: str = option("", str, "WordNet's folder or zip.")
    vectors: str = option("", str, "Vectors to use in place of the trained ones.")
    converted: str = option("", str, "Where convert writes.")
    to: str = option("", str, "The format that it writes.")
    replace_spaces: str = option("", str, "What it writes for spaces in keys.")
    labelled: str = option("", str, "Labelled texts for downstream.")
    labelled_test: str = option("", str, "Its test texts.")
    text_field: str = option("text", str, "Their field for the text.")
    label_field: str = option("", str, "Their field for the label.")
    classifier: str = option("configs/textcat.cfg", str, "spaCy's config for the classifier.")
    runs: int = option(1, int, "How many seeds it trains.", least=1)
    text8: str = option("assets/text8.zip", str, "What the step text8 trains on.")
    text8_md5: str = option("", str, "Its checksum.")


TEXT, TRAINING = declared(TextSettings).keys(), declared(Settings).keys()
LOADING = {"from": "format", "limit": "limit", "skip_damaged": "skip_damaged"}
LOADING |= {"vocabulary": "vocabulary"}
OWNERS: dict[str, type] = {
    name: cls
    for cls in (Settings, RunSettings, TextSettings, StepSettings)
    for name in declared(cls)
}
PATHS = {"corpus", "config", "output", "wordnet", "vectors", "converted", "labelled", "text8"}
PATHS |= {"labelled_test", "classifier", "model", "phrase_list", "init", "vocabulary"}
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
        if name in OWNERS or name in LOADING or name not in own:
            values[name] = _value(name, "" if text == "null" else text)
    return values


def _value(name: str, text: str) -> Any:
    if name in PATHS and text.startswith("~"):
        text = str(Path(text).expanduser())
    if name in LOADING:
        return checked(LoadSettings, {LOADING[name]: text}).get(LOADING[name])
    owner = OWNERS.get(name, StepSettings)
    return checked(owner, {name: text}, "--vars: ", [*OWNERS, *LOADING]).get(name)


def _project_text() -> str:
    return PROJECT.read_text("utf-8") if PROJECT.is_file() else ""


def in_project() -> dict[str, Any]:
    """The variables that `project.yml` itself sets."""
    import srsly

    found: Any = srsly.yaml_loads(_project_text()) or {}
    return {name: value for name, value in found.get("vars", {}).items() if value not in ("", None)}
