"""Static word vectors for spaCy: train them from raw text, query them and package them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.4.0"

# Each name is imported on first use, so that importing the package costs nothing.
_HOMES = {
    "InputError": "errors",
    "InputWarning": "errors",
    "WordNet": "evaluation.wordnet.comparing",
    "WordVectors": "vectors.table",
    "check": "pipeline.coverage",
    "compare": "evaluation.scores",
    "convert": "formats.loading",
    "count_matrix": "training.run",
    "evaluate": "evaluation.scores",
    "init": "workflow.project",
    "load": "formats.loading",
    "package": "pipeline.wheel",
    "plot": "report.plotting",
    "prepare": "corpus.preparing",
    "train": "training.run",
    "write_report": "report.page",
}
__all__ = [
    "InputError",
    "InputWarning",
    "WordNet",
    "WordVectors",
    "check",
    "compare",
    "convert",
    "count_matrix",
    "evaluate",
    "init",
    "load",
    "package",
    "plot",
    "prepare",
    "train",
    "write_report",
]

if TYPE_CHECKING:
    from spacy_w2v.corpus.preparing import prepare
    from spacy_w2v.errors import InputError, InputWarning
    from spacy_w2v.evaluation.scores import compare, evaluate
    from spacy_w2v.evaluation.wordnet.comparing import WordNet
    from spacy_w2v.formats.loading import convert, load
    from spacy_w2v.pipeline.coverage import check
    from spacy_w2v.pipeline.wheel import package
    from spacy_w2v.report.page import write_report
    from spacy_w2v.report.plotting import plot
    from spacy_w2v.training.run import count_matrix, train
    from spacy_w2v.vectors.table import WordVectors
    from spacy_w2v.workflow.project import init


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
