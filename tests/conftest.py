"""Shared fixtures. GPU hosts often lack spaCy, gensim and Hypothesis, so none is required here."""

import os
from importlib.util import find_spec

import pytest
from planted import planted_texts

import spacy_w2v
from spacy_w2v.machine import has_gpu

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
