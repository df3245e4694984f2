"""The settings of `prepare`: how text is read and turned into words."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict

from spacy_w2v.errors import InputError
from spacy_w2v.io.inputs import check_encoding
from spacy_w2v.settings.declarations import Setting, section, with_defaults

if TYPE_CHECKING:
    from spacy.language import Language

    from spacy_w2v.io.inputs import PathLike

TextFormat = Literal["auto", "text", "jsonl", "csv", "tsv", "parquet", "docbin", "mediawiki"]


@section("Hardware")
class WorkerSettings(TypedDict, total=False):
    workers: Annotated[int | None, Setting(least=1, most=1024)]
    """Processes or threads on the CPU. Default: all cores."""


@section("Reading text")
class ReadingSettings(TypedDict, total=False):
    format: Annotated[TextFormat, Setting("auto")]
    """The text's format. Default: auto, by its name and its start."""
    field: Annotated[str | None, Setting()]
    """The JSON key or the table's column to read. Default: text."""
    group: Annotated["str | Iterable[str] | None", Setting(repeats=True)]
    """The key or column that says which texts belong together, such as book; or file."""
    paragraphs: Annotated[bool, Setting(False)]
    """A text ends at a blank line, not at every line."""
    encoding: Annotated[str, Setting("utf-8")]
    """The text's encoding. Default: utf-8."""


@section("Tokens")
class TokenSettings(TypedDict, total=False):
    lang: Annotated[str | None, Setting()]
    """The spaCy language whose tokenizer to use. Default: en."""
    model: Annotated["PathLike | Language | None", Setting(is_path=True, takes_objects=True)]
    """A spaCy pipeline whose tokenizer to use: its name or folder, or in Python an nlp."""
    pretokenized: Annotated[bool, Setting(False)]
    """Split at white space only, for any sequences."""
    keep_case: Annotated[bool | None, Setting(off="fold-case")]
    """Keep King and king apart. Default: only in tokens that you give."""
    drop_punctuation: Annotated[bool, Setting(False)]
    """Leave out punctuation."""
    drop_stop_words: Annotated[bool, Setting(False)]
    """Leave out the language's stop words."""
    lemmas: Annotated[bool, Setting(False)]
    """Use lemmas, from the model or from annotated Docs."""
    pos: Annotated[bool, Setting(False)]
    """Use word|POS, from the model or from annotated Docs."""


@section("Phrases")
class PhraseSettings(TypedDict, total=False):
    phrases: Annotated[bool, Setting(False)]
    """Find phrases of two or three words, such as New York."""
    phrase_list: Annotated[
        "PathLike | Iterable[str] | None", Setting(is_path=True, takes_objects=True)
    ]
    """A file with a phrase of yours on each line, or in Python a list of them."""
    phrase_threshold: Annotated[float | None, Setting(least=0, most=1)]
    """A found phrase's least NPMI. Default: 0.5."""
    phrase_min_count: Annotated[int | None, Setting(least=1)]
    """A found phrase's least count. Default: 5."""


class TextSettings(WorkerSettings, ReadingSettings, TokenSettings, PhraseSettings, total=False):
    """All that `prepare` takes."""


def text_settings(values: Mapping[str, Any]) -> TextSettings:
    """Every setting, if the `values` can hold together."""
    settings = with_defaults(TextSettings, values)
    if settings["lang"] and settings["model"]:
        raise InputError("Give lang or model, not both: a pipeline has its own language.")
    if has_phrases(settings) and is_annotated(settings):
        raise InputError("Phrases are matched as written. Leave out --lemmas and --pos.")
    tuned = settings["phrase_min_count"] or settings["phrase_threshold"] is not None
    if tuned and not settings["phrases"]:
        raise InputError("A phrase's threshold and count apply to --phrases. Pass that too.")
    check_encoding(settings["encoding"])
    return settings


def group_fields(settings: Mapping[str, Any]) -> list[str]:
    given = settings.get("group") or ()
    return [given] if isinstance(given, str) else [*given]


def is_annotated(settings: TextSettings) -> bool:
    return settings["lemmas"] or settings["pos"]


def has_phrases(settings: TextSettings) -> bool:
    return settings["phrases"] or settings["phrase_list"] is not None
