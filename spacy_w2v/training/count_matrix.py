"""`count_matrix`: what a count model would factorise."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Unpack

from spacy_w2v.corpus.readers.sources import TextSource, chosen_source
from spacy_w2v.errors import InputError
from spacy_w2v.io.progress import meter
from spacy_w2v.methods.method import METHODS
from spacy_w2v.settings.declarations import checked
from spacy_w2v.settings.signatures import shows_settings
from spacy_w2v.settings.training import FitSettings, MatrixSettings, MethodName
from spacy_w2v.training.corpus_source import corpus_of
from spacy_w2v.training.devices import with_backend
from spacy_w2v.training.plan import announce, asked_settings, planned

if TYPE_CHECKING:
    from spacy_w2v.methods.counts.weights import CountMatrix


@shows_settings
def count_matrix(
    source: TextSource | None = None,
    method: MethodName = "ppmi",
    *,
    texts: Iterable[str | None] | None = None,
    progress: bool = True,
    **settings: Unpack[MatrixSettings],
) -> "CountMatrix":
    """The weighted sparse matrix that `train` factorises, with its rows' and columns' labels.

    `method` is "ppmi", "lsa", "pair-pattern", or "glove" for its distance-weighted counts. The
    other arguments are as for `train`.
    """
    given = checked(FitSettings, {**settings, "method": method, "device": "cpu"})
    source, asked = chosen_source(source, texts), asked_settings(None, given)[0]
    if "teacher" in given:
        raise InputError("A matrix of counts has no teacher. Leave it unset.")
    if not METHODS[method].has_matrix:
        others = ", ".join(name for name, other in METHODS.items() if other.has_matrix)
        raise InputError(f"{method} has no matrix. Choose one of {others}.")
    chosen = with_backend(asked)
    with meter("starting", progress) as shown, corpus_of(source, given, chosen, shown) as corpus:
        announce(job := planned(corpus, chosen, shown))
        return METHODS[method].matrix(job)
