"""GloVe (Pennington, Socher and Manning, 2014): weighted least squares on the logs of counts."""

import time
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from spacy_w2v.backends.backend import BACKENDS
from spacy_w2v.backends.cooccurrences import Cooccurrences
from spacy_w2v.backends.glove import CountSampler
from spacy_w2v.backends.job import Job
from spacy_w2v.errors import InputError
from spacy_w2v.methods.counts.cooccurrence import cooccurrences
from spacy_w2v.methods.defaults import epochs_for
from spacy_w2v.methods.method import Descent, Learned, Method
from spacy_w2v.settings.training import Settings

if TYPE_CHECKING:
    from spacy_w2v.methods.counts.weights import CountMatrix


class Glove(Method):
    name, backends = "glove", ("triton", "numba", "torch")
    floats_per_weight = 2  # with AdaGrad's sums
    defaults: ClassVar = {
        "window": 15,
        "sample": 0.0,
        "use": "sum",
        "epochs": partial(epochs_for, 15),
        "learning_rate": 0.05,
        "x_max": 10.0,
        "memory": 512,
    }

    def check(self, settings: Settings) -> None:
        super().check(settings)
        if settings.get("learning_rate", 0) > 1:
            raise InputError(
                "With such a rate GloVe's steps are noise. Lower --learning-rate to 1."
            )

    def fit(self, job: Job, descend: Descent) -> Learned:
        """Both tables start within 0.5 / dim of zero, as in the authors' program. AdaGrad lowers
        the rate by itself."""
        settings, backend = job.settings, BACKENDS[job.settings["backend"]]
        started = time.perf_counter()
        with _counted(job) as counts, backend.running(job):
            sampler = CountSampler(counts, len(job.counts), settings["x_max"], settings["seed"])
            counting = time.perf_counter() - started
            engine = backend.glove(job, job.random_tables(2, 0.5), sampler)
            learned = descend(engine, settings["learning_rate"])
        return replace(learned, seconds=counting + (learned.seconds or 0))

    def matrix(self, job: Job) -> "CountMatrix":
        from spacy_w2v.methods.counts.weights import word_context

        with _counted(job) as counts:
            return word_context(counts, job.lexicon.words)


def _counted(job: Job) -> AbstractContextManager[Cooccurrences]:
    """A context counts by 1 / its distance."""
    return cooccurrences(job, 1 / np.arange(1, job.settings["window"] + 1))


METHOD = Glove()
