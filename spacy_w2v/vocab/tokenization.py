"""A spaCy tokenizer as plain data, and making pipelines with short errors."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from spacy_w2v.errors import InputError
from spacy_w2v.host.imports import import_spacy

if TYPE_CHECKING:
    from spacy.language import Language

RULE_TOKENIZER = {"@tokenizers": "spacy.Tokenizer.v1"}
# So many characters without white space are no prose, and take spaCy's rules quadratic time.
BLOB = 1000


def has_blob(text: str) -> bool:
    return len(text) > BLOB and max(map(len, text.split()), default=0) > BLOB


def blank_pipeline(lang: str, tokenizer: dict[str, Any] | None = None) -> "Language":
    """`spacy.blank`, with short errors."""
    try:
        return import_spacy().blank(
            lang, config={"nlp": {"tokenizer": tokenizer}} if tokenizer else {}
        )
    except (ImportError, ValueError) as error:
        if "[E048]" in str(error):
            message = f"spaCy has no language {lang!r}. Use a code such as en or de, or xx for any."
            raise InputError(message) from None
        raise InputError(f"Cannot make the tokenizer for {lang!r}: {error}") from None


def language_code(lang: str) -> str:
    """spaCy's own code for a language, such as de for deu."""
    return blank_pipeline(lang, RULE_TOKENIZER).lang or lang


def load_pipeline(name: str, **options: Any) -> "Language":
    """`spacy.load`, with short errors."""
    try:
        return import_spacy().load(name, **options)
    except (OSError, ValueError, ImportError, AttributeError, TypeError) as error:
        reason = str(error).strip().partition("\n")[0]
        message = f"Cannot load the spaCy pipeline {name!r}; check that it is installed. {reason}"
        raise InputError(message) from None


def given_pipeline(model: Any) -> "Language | None":
    """From the setting `model`: a name, a folder or a pipeline."""
    if isinstance(model, str):
        return load_pipeline(model)
    if model is not None and not hasattr(model, "tokenizer"):
        raise InputError(
            f"model must be a spaCy pipeline, or its name or folder; got {model!r:.60}."
        )
    return model


@dataclass(frozen=True)
class Tokenization:
    """A tokenizer as plain data, so that training can carry it along without spaCy."""

    lang: str = "en"
    config: dict[str, Any] | None = None  # the [nlp.tokenizer] section; None is the language's
    state: bytes = b""  # its `to_bytes`; empty for the defaults
    whitespace: bool = False  # split at white space only
    kind: str = ""  # its class's name, if `pipeline` must check that it gets the same

    @classmethod
    def of(cls, nlp: "Language") -> "Tokenization":
        tokenizer: Any = nlp.tokenizer
        kind = type(tokenizer).__name__
        try:
            state = tokenizer.to_bytes(exclude=["vocab"])
        except (AttributeError, TypeError):  # no such method, or functions in place of patterns
            state, kind = b"", f"{kind} that cannot be saved"
        return cls(nlp.lang or "xx", dict(nlp.config["nlp"]["tokenizer"]), state, kind=kind)

    def pipeline(self) -> "Language":
        """A blank pipeline with this tokenizer."""
        nlp = blank_pipeline(self.lang, RULE_TOKENIZER if self.whitespace else self.config)
        if self.kind and self.kind != type(nlp.tokenizer).__name__:
            raise InputError(
                f"The text was split by a custom {self.kind}, which spaCy cannot rebuild. Register "
                "it in the pipeline's [nlp.tokenizer] with to_bytes and from_bytes, or carry "
                "the English tokenizer: WordVectors(vectors.words, vectors.matrix)."
            )
        if self.whitespace:
            nlp.tokenizer = import_spacy().tokenizer.Tokenizer(nlp.vocab)
        elif self.state:
            nlp.tokenizer.from_bytes(self.state, exclude=["vocab"])  # type: ignore[union-attr]
        return nlp
