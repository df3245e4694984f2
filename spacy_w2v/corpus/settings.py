"""The options of `prepare`."""

from dataclasses import dataclass
from typing import Any

from spacy_w2v.errors import InputError
from spacy_w2v.files import check_encoding
from spacy_w2v.options import checked, option

FORMATS = ("auto", "text", "jsonl", "csv", "tsv", "parquet", "docbin", "mediawiki")


@dataclass(frozen=True)
class TextSettings:
    """How text is read and turned into words."""

    lang: str | None = option(None, str, "The spaCy language whose tokenizer to use; en if unset.")
    model: str | None = option(None, str, "A pipeline (name or folder) whose tokenizer to use.")
    pretokenized: bool = option(False, bool, "Split at white space only, for any sequences.")
    keep_case: bool | None = option(
        None,
        bool,
        "Keep King and king apart; if unset, only in tokens that you give.",
        off="fold-case",
    )
    drop_punctuation: bool = option(False, bool, "Leave out punctuation.")
    drop_stop_words: bool = option(False, bool, "Leave out the language's stop words.")
    lemmas: bool = option(False, bool, "Use lemmas, from --model or from annotated Docs.")
    pos: bool = option(False, bool, "Use word|POS, from --model or from annotated Docs.")
    phrases: bool = option(False, bool, "Find phrases of two or three words, such as New York.")
    phrase_list: str | None = option(None, str, "A file with a phrase of yours on each line.")
    phrase_threshold: float | None = option(
        None, float, "A found phrase's least NPMI; 0.5 if unset.", least=0, most=1
    )
    phrase_min_count: int | None = option(None, int, "And its least count; 5 if unset.", least=1)
    format: str = option("auto", str, "The input's format.", choices=FORMATS)
    field: str | None = option(None, str, "The JSON key or table's column to read; text if unset.")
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
        if settings.merges and settings.annotated:
            raise InputError("Phrases are matched as written. Leave out --lemmas and --pos.")
        tuned = settings.phrase_min_count or settings.phrase_threshold is not None
        if tuned and not settings.phrases:
            raise InputError("A phrase's threshold and count apply to --phrases. Pass that too.")
        check_encoding(settings.encoding)
        return settings

    @property
    def annotated(self) -> bool:
        return self.lemmas or self.pos

    @property
    def merges(self) -> bool:
        return self.phrases or self.phrase_list is not None
