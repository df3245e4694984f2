"""`replicates`: the same model on resamples of the corpus, which show how far results hold."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from spacy_w2v.backends.job import Job
from spacy_w2v.corpus.resample import resampled
from spacy_w2v.errors import InputError, warn
from spacy_w2v.host.machine import free_memory
from spacy_w2v.io.parts import Parts
from spacy_w2v.io.progress import note
from spacy_w2v.training.identity import Identity
from spacy_w2v.vectors.matrix import Matrix
from spacy_w2v.vectors.table import VectorTable

FEWEST_GROUPS, FEW_GROUPS = 3, 20


def replicated(
    job: Job, identity: Identity, learn: Callable[[Job], VectorTable], kept: Parts
) -> Matrix:
    """(replicates, words, dim), with zeros for a word that a resample lacks."""
    count, groups = job.settings["replicates"], len(np.unique(job.corpus.groups()[1]))
    kind = "groups" if "group" in job.corpus.manifest else "texts"
    if groups < FEWEST_GROUPS:
        raise InputError(
            f"Resampling needs {FEWEST_GROUPS} {kind}, and there are {groups}. Put each document "
            "on a line of its own, or choose another --group."
        )
    if groups < FEW_GROUPS:
        warn(f"With only {groups} {kind} to resample, the intervals will be too narrow.")
    shape = count, len(job.counts), job.settings["dim"]
    if (needed := 4 * np.prod(shape, dtype=float)) > free_memory("cpu"):
        raise InputError(
            f"{count} replicates need {needed / 1e9:,.1f} GB, more than is free. Ask for fewer, or "
            "raise --min-count."
        )
    tables = np.empty(shape, np.float32)
    for number in range(count):
        if job.progress.is_shown:
            note(f"Replicate {number + 1} of {count}, from {groups:,} {kind}.")
        key = identity | {"replicates": number}
        tables[number] = kept.recall(key, shape[1], partial(_replicate, job, number, learn))
    return tables


def _replicate(job: Job, number: int, learn: Callable[[Job], VectorTable]) -> Matrix:
    draw = np.random.default_rng([job.settings["seed"], number])
    with tempfile.TemporaryDirectory(dir=job.scratch, ignore_cleanup_errors=True) as folder:
        corpus, counts = resampled(job.corpus, draw, Path(folder, "tokens"))
        settings = job.settings | {"seed": int(draw.integers(2**32))}
        vectors = learn(replace(job, corpus=corpus, settings=settings))
    return vectors.matrix * (counts[: len(vectors), None] > 0)
