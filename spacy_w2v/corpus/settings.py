"""The options of `prepare`."""

from dataclasses import dataclass
from typing import Any

from spacy_w2v.errors import InputError
from spacy_w2v.files import check_encoding
from spacy_w2v.options import checked, option

FORMATS = ("auto", "text", "jsonl", "csv", "tsv", "docbin", "mediawiki")


@dataclass(frozen=True)
class TextSettings:
    """How text is read and turned into words."""

    lang: str | None = option(None, str, "The spaCy language whose tokenizer to use; en if unset.")
    model: str | None = option(None, str, "A pipeline (name or folder) whose tokenizer to use.")
    pretokenized: bool = option(False, bool, "Split at white space only, for any sequences.")
    keep_case: bool = option(False, bool, "Keep King and king apart.")
    drop_punctuation: bool = option(False, bool, "Leave out punctuation.")
    drop_stop_words: bool = option(False, bool, "Leave out the language's stop words.")
    lemmas: bool = option(False, bool, "Use lemmas, from --model or from annotated Docs.")
    pos: bool = option(False, bool, "Use word|POS, from --model or from annotated Docs.")
    format: str = option("auto", str, "The input's format.", choices=FORMATS)
    field: str | None = option(None, str, "The JSONL key or CSV column to read; text if unset.")
    paragraphs: bool = option(False, bool, "A text ends at a blank line, not at every line.")
    encoding: str = option("utf-8", str, "The input's encoding.")
    workers: int | None = option(
        None, int, "Processes or threads; all cores if unset.", least=1, most=1024
    )

    @classmethod
    def of(cls, values: dict[str, Any]) -> "TextSettings":
        settings = cls(**checked(cls, values))
        if settings.lang and settings.model:
            raise InputError("Give lang or model, not both: a pipeline has its own language.")
        check_encoding(settings.encoding)
        return settings

    @property
    def annotated(self) -> bool:
        return self.lemmas or self.pos
