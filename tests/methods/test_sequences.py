"""Sequences that are not prose: runs, cycles, repeated lines and filler."""

import pytest
from devices import EVERYWHERE, ON_CPU

import spacy_w2v
from benchmarks.sequences import SEQUENCES, purity

HARD = ["run-50", "run-1000", "alternating", "lines-100", "filler"]
QUICK = {"dim": 32, "workers": 1, "progress": False}


@pytest.fixture(scope="module", params=HARD)
def sequence(request, tmp_path_factory):
    texts, epochs, scored = SEQUENCES[request.param]
    return spacy_w2v.prepare(texts(), tmp_path_factory.mktemp("sequence")), epochs, scored


@pytest.mark.parametrize(
    "model",
    [{}, {"method": "cbow"}, {"loss": "hierarchical"}, {"loss": "sampled"}, {"method": "glove"}],
    ids=str,
)
def test_numba_finds_the_groups(sequence, model):
    corpus, epochs, scored = sequence
    passes = {} if model.get("method") == "glove" else {"epochs": epochs}
    vectors = spacy_w2v.train(corpus, backend="numba", **model, **passes, **QUICK)
    assert purity(vectors, scored) > 0.95


@pytest.mark.parametrize("where", [*ON_CPU[:2], *EVERYWHERE[3:]])
def test_long_runs_without_subsampling(where):
    texts, _, scored = SEQUENCES["run-50"]
    assert purity(spacy_w2v.train(texts(), sample=0, epochs=3, **where, **QUICK), scored) > 0.95
