"""The settings of `evaluate`, and of all else that scores vectors."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, TypedDict

from spacy_w2v.settings.declarations import Setting, section

if TYPE_CHECKING:
    from spacy_w2v.io.inputs import PathLike


@section("Benchmarks")
class PairSettings(TypedDict, total=False):
    pairs: Annotated["PathLike | Iterable[PathLike] | None", Setting(is_path=True, repeats=True)]
    """Further files of word pairs and their ratings."""
    score_column: Annotated["str | int | None", Setting(takes_objects=True)]
    """The ratings' column, by name or number."""
    word_columns: Annotated[str | None, Setting()]
    """The pairs' two columns, by name or number, as in 2,3."""


@section("Benchmarks")
class BenchmarkSettings(PairSettings, total=False):
    analogies: Annotated[
        "PathLike | Iterable[PathLike] | None", Setting(is_path=True, repeats=True)
    ]
    """Further files of analogy questions."""
    sentences: Annotated[
        "PathLike | Iterable[PathLike] | None", Setting(is_path=True, repeats=True)
    ]
    """Files of sentence pairs and their ratings."""
    labelled: Annotated[
        "PathLike | Iterable[tuple[str, object]] | None", Setting(is_path=True, takes_objects=True)
    ]
    """A table of texts and labels, for a classifier to learn from."""
    labelled_test: Annotated[
        "PathLike | Iterable[tuple[str, object]] | None", Setting(is_path=True, takes_objects=True)
    ]
    """The labelled texts that it is tested on. Default: a fifth of the others."""
    text_field: Annotated[str, Setting("text")]
    """The labelled texts' column for the text. Default: text."""
    label_field: Annotated[str, Setting("")]
    """The labelled texts' column for the label. Default: label, category, intent or class."""
    builtin: Annotated[bool, Setting(True, off="no-builtin")]
    """Score Google's analogies, WordSim-353 and SimLex-999 too. Default: True."""
    encoding: Annotated[str, Setting("utf-8")]
    """The files' encoding. Default: utf-8."""


@section("Benchmarks")
class ScoringSettings(BenchmarkSettings, total=False):
    restrict_vocab: Annotated[int | None, Setting(least=1)]
    """Only the first so many words count. Default: the commonest 30,000 for analogies, and 300,000
    for pairs."""
    case_sensitive: Annotated[bool, Setting(False)]
    """Keep King and king apart."""
