"""Shared fixtures. GPU hosts often lack spaCy, gensim and Hypothesis, so none is required here."""

import os
from importlib.util import find_spec

import numpy as np
import pytest
from browsers import chromium
from planted import planted_texts

import spacy_w2v
from spacy_w2v.errors import NoWordNetError
from spacy_w2v.evaluation.datasets import built_in
from spacy_w2v.host.machine import has_gpu

if not has_gpu():
    os.environ["TRITON_INTERPRET"] = "1"

if find_spec("hypothesis"):
    from hypothesis import settings

    settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
    settings.load_profile("seeded")


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    """A prepared corpus with planted clusters and analogies."""
    return spacy_w2v.prepare(planted_texts(3000), tmp_path_factory.mktemp("planted") / "corpus")


@pytest.fixture
def prepared(tmp_path):
    """A function from a source to the texts that `prepare` stores for it."""
    return lambda source, **options: list(
        spacy_w2v.prepare(source, tmp_path / "prepared", **options).texts()
    )


@pytest.fixture
def write(tmp_path):
    """A function that writes text or bytes to a named file and returns its path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def twins():
    """The same vectors as ours and as gensim's: cased, incomplete, with some analogies planted."""
    from gensim.models import KeyedVectors

    draw, table = np.random.default_rng(0), {}
    questions, *rated = built_in().values()
    for a, b, *_ in questions.items:
        table.setdefault(b, table.setdefault(a, draw.normal(size=12)) + draw.normal(0.4, 0.4, 12))
    for pair in (pair for benchmark in rated for pair in benchmark.items):
        table |= {word: draw.normal(size=12) for word in pair if word not in table}
    table |= {word.upper(): table[word] + draw.normal(0, 0.1, 12) for word in list(table)[::5]}
    words = [word for word in draw.permutation(list(table)).tolist() if word != "Paris"]
    matrix = np.array([table[word] for word in words], np.float32)
    theirs = KeyedVectors(12)
    theirs.add_vectors(words, matrix)
    return spacy_w2v.WordVectors(words, matrix.copy()), theirs


@pytest.fixture
def no_wordnet(monkeypatch):
    monkeypatch.setattr("nltk.data.path", [])
    monkeypatch.setattr("spacy_w2v.wordnet.location.SYSTEM_FOLDERS", ())


@pytest.fixture(scope="session")
def wordnet():
    try:
        return spacy_w2v.WordNet()
    except NoWordNetError:
        pytest.skip("needs WordNet")


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched
