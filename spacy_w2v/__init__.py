"""Static word vectors for spaCy: train them from raw text, query them and package them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.4.0"

# Each name is imported on first use, so that importing the package costs nothing.
_HOMES = {
    "InputError": "errors",
    "InputWarning": "errors",
    "WordNet": "wordnet.comparison",
    "WordVectors": "embeddings.word_vectors",
    "align": "comparison.alignment",
    "axis": "comparison.associations",
    "change": "comparison.change",
    "check": "pipeline.coverage",
    "compare": "evaluation.scores",
    "convert": "embeddings.load",
    "count_matrix": "training.count_matrix",
    "evaluate": "evaluation.scores",
    "init": "workflow.init",
    "load": "embeddings.load",
    "package": "pipeline.wheel",
    "plot": "report.plots",
    "prepare": "corpus.prepare",
    "train": "training.train",
    "weat": "comparison.associations",
    "write_report": "report.page",
}
__all__ = [
    "InputError",
    "InputWarning",
    "WordNet",
    "WordVectors",
    "align",
    "axis",
    "change",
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
    "weat",
    "write_report",
]

if TYPE_CHECKING:
    from spacy_w2v.comparison.alignment import align
    from spacy_w2v.comparison.associations import axis, weat
    from spacy_w2v.comparison.change import change
    from spacy_w2v.corpus.prepare import prepare
    from spacy_w2v.embeddings.load import convert, load
    from spacy_w2v.embeddings.word_vectors import WordVectors
    from spacy_w2v.errors import InputError, InputWarning
    from spacy_w2v.evaluation.scores import compare, evaluate
    from spacy_w2v.pipeline.coverage import check
    from spacy_w2v.pipeline.wheel import package
    from spacy_w2v.report.page import write_report
    from spacy_w2v.report.plots import plot
    from spacy_w2v.training.count_matrix import count_matrix
    from spacy_w2v.training.train import train
    from spacy_w2v.wordnet.comparison import WordNet
    from spacy_w2v.workflow.init import init

else:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            from spacy_w2v.settings.gensim_names import CLASSES, translation

            hint = translation(name, CLASSES)
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}.{hint}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
