"""PPMI (Levy, Goldberg and Dagan, 2015): the SVD of words by the words near them."""

from typing import ClassVar

import numpy as np

from spacy_w2v.backends.job import Job
from spacy_w2v.methods.counts.cooccurrence import cooccurrences
from spacy_w2v.methods.counts.svd import check_width, factors
from spacy_w2v.methods.counts.weights import CountMatrix, word_context
from spacy_w2v.methods.defaults import sample_for
from spacy_w2v.methods.method import Descent, Learned, Method


class Ppmi(Method):
    name = "ppmi"
    defaults: ClassVar = {
        "window": 5,
        "sample": sample_for,
        "memory": 512,
        "smoothing": 0.75,
        "shift": 1.0,
        "power": 0.4,
    }

    def fit(self, job: Job, descend: Descent) -> Learned:
        """The two tables are U and V, times the singular values to the `power`."""
        check_width(job.settings["dim"], (len(job.counts), len(job.counts)))
        left, values, right = factors(job, self.matrix(job).matrix)
        scales = values ** job.settings["power"]
        return Learned(left * scales, right * scales, singular_values=values)

    def matrix(self, job: Job) -> CountMatrix:
        """A context counts by its distance as it does in skip-gram."""
        settings, window = job.settings, job.settings["window"]
        with cooccurrences(job, 1 - np.arange(window) / window) as counts:
            return word_context(counts, job.lexicon.words, settings["smoothing"], settings["shift"])


METHOD = Ppmi()
