"""The numba back end gives the same bits on any number of threads."""

import signal
from unittest.mock import patch

import numpy as np
import pytest

import spacy_w2v
from spacy_w2v import InputError
from spacy_w2v.backends import numba as backend
from spacy_w2v.backends import word2vec
from spacy_w2v.backends.sampler import Sampler
from spacy_w2v.training.loop import Loop

QUICK = {"backend": "numba", "dim": 24, "epochs": 2, "progress": False}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    draw = np.random.default_rng(0)
    texts = [(draw.zipf(1.3, length) % 3000).tolist() for length in draw.integers(1, 60, 2000)]
    return spacy_w2v.prepare(texts, tmp_path_factory.mktemp("zipf"), progress=False)


@pytest.fixture(autouse=True)
def many_cores_and_chunks(monkeypatch):
    monkeypatch.setattr(backend, "cores", lambda: 64)
    monkeypatch.setattr(backend, "BLOCKS", 3)
    monkeypatch.setattr(backend, "CPU_COUNTS", 20_000)
    monkeypatch.setattr(word2vec, "SMALLEST_STEP", 4096)


def bits(vectors):
    return vectors.matrix.tobytes(), vectors.losses


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "cbow"},
        {"subwords": True, "min_n": 2, "buckets": 500},
        {"loss": "sampled", "window": 50},
        {"loss": "hierarchical"},
        {"method": "cbow", "loss": "sampled", "subwords": True, "buckets": 500},
        {"method": "cbow", "loss": "hierarchical"},
        {"method": "glove"},
        {"positions": True},
    ],
    ids=str,
)
def test_the_bits_depend_on_the_seed_and_not_on_the_threads(corpus, options):
    def trained(workers, seed=0):
        return bits(spacy_w2v.train(corpus, workers=workers, seed=seed, **options, **QUICK))

    assert trained(1) == trained(2) == trained(64) != trained(2, seed=1)


def test_a_run_resumes_to_the_same_bits_on_other_threads(corpus, tmp_path):
    advance = Loop._advance

    def interrupted(*arguments):
        advance(*arguments)
        if not arguments[0].checkpoints.signal:
            arguments[0].checkpoints.signal = signal.SIGUSR1

    usual = signal.signal(signal.SIGUSR1, signal.SIG_IGN)
    with patch.object(Loop, "_advance", interrupted), pytest.raises(InputError, match="stopped"):
        spacy_w2v.train(corpus, tmp_path / "vectors", workers=2, **QUICK)
    signal.signal(signal.SIGUSR1, usual)
    resumed = spacy_w2v.train(corpus, tmp_path / "vectors", workers=5, resume=True, **QUICK)
    assert bits(resumed) == bits(spacy_w2v.train(corpus, workers=1, **QUICK))


def test_a_batch_that_cannot_be_drawn_ends_all_threads(corpus, monkeypatch):
    batch = Sampler.batch

    def failing(sampler, epoch, chunk):
        if chunk == 2:
            raise InputError("The disk is gone.")
        return batch(sampler, epoch, chunk)

    monkeypatch.setattr(Sampler, "batch", failing)
    with pytest.raises(InputError, match="The disk is gone"):
        spacy_w2v.train(corpus, workers=4, **QUICK)
