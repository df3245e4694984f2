"""The back end of the count models, whose own `fit` factorises a sparse matrix on the CPU."""

from spacy_w2v.backends.backend import Backend


class Scipy(Backend):
    name = "scipy"


BACKEND = Scipy()
