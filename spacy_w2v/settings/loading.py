"""The settings of `load` and `convert`, and the names of the formats."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict

from spacy_w2v.io.inputs import check_encoding
from spacy_w2v.settings.declarations import Setting, Use, checked, section, with_defaults

if TYPE_CHECKING:
    from spacy_w2v.io.inputs import PathLike

# The formats that are read, in the order in which they are asked whether a source is theirs.
Readable = Literal[
    "native", "spacy", "gensim", "fasttext", "floret", "word2vec", "glove", "word2vec-binary"
]
Writable = Literal[
    "native", "spacy", "gensim", "floret", "word2vec", "glove", "word2vec-binary", "projector"
]
Precision = Literal["float32", "float16", "int8"]


@section("Reading vectors")
class LoadSettings(TypedDict, total=False):
    format: Annotated[Readable | None, Setting(flag="from")]
    """The format. Default: recognised, except for gensim's pickles."""
    limit: Annotated[int | None, Setting(least=1)]
    """Read only this many words, from the top."""
    encoding: Annotated[str, Setting("utf-8")]
    """The encoding of the words. Default: utf-8."""
    skip_damaged: Annotated[bool, Setting(False)]
    """Load the sound rows of a damaged file."""
    use: Annotated[Use | None, Setting()]
    """Another of a trained model's tables."""
    lang: Annotated[str | None, Setting()]
    """The language, for vectors that carry no tokenizer."""
    vocabulary: Annotated["PathLike | None", Setting(is_path=True)]
    """For a floret table: its .vec file, or a word list."""


@section("Writing vectors")
class PrecisionSettings(TypedDict, total=False):
    precision: Annotated[Precision | None, Setting()]
    """How values are stored in our own folders and in wheels. Default: as they were read."""


@section("Writing vectors")
class WriteSettings(PrecisionSettings, total=False):
    to: Annotated[Writable | None, Setting()]
    """The format to write. Default: the one that the suffix implies."""
    replace_spaces: Annotated[str | None, Setting()]
    """What to write for spaces in keys, such as _."""
    force: Annotated[bool, Setting(False)]
    """Replace an output that is not ours."""


class ConvertSettings(WriteSettings, LoadSettings, total=False):
    """Of a command that reads vectors and writes others."""


class PackageSettings(PrecisionSettings, LoadSettings, total=False):
    """Of the command that builds a wheel."""


def checked_precision(precision: str | None) -> str | None:
    found: str | None = checked(PrecisionSettings, {"precision": precision}).get("precision")
    return found


def load_settings(values: Mapping[str, Any]) -> LoadSettings:
    settings = with_defaults(LoadSettings, values)
    check_encoding(settings["encoding"])
    return settings
