"""Every method and loss on planted text, what they predict, and bad combinations."""

from collections import Counter
from importlib.util import find_spec
from itertools import pairwise

import numpy as np
import pytest
from devices import needs_gensim, needs_gpu
from planted import TOPICS, planted_texts

import spacy_w2v
from spacy_w2v import InputError

TORCH = {"backend": "torch", "device": "cpu"}
SOFTMAXES = [
    {"method": method, "loss": loss, **where}
    for method in ("skipgram", "cbow")
    for loss in ("hierarchical", "sampled", "softmax")
    for where in ([TORCH] if loss == "softmax" else [{"backend": "numba"}, TORCH])
]
IN_TRITON = [{"loss": "hierarchical"}, {"method": "cbow", "loss": "sampled"}, {"method": "glove"}]
MODELS = [
    *SOFTMAXES,
    pytest.param({"loss": "hierarchical", "backend": "gensim"}, marks=needs_gensim),
    *(pytest.param({"backend": "triton", **one}, marks=needs_gpu) for one in IN_TRITON[:2]),
]


def name(options):
    return "-".join(map(str, options.values()))


def assert_topics(vectors):
    for topic in range(TOPICS):
        nearest = {word for word, _ in vectors.most_similar(f"topic{topic}a", topn=3)}
        assert nearest == {f"topic{topic}{letter}" for letter in "bcd"}


@pytest.mark.parametrize("options", MODELS, ids=name)
def test_planted_clusters_are_found(planted, options):
    vectors = spacy_w2v.train(planted, **{"dim": 10, "epochs": 6, "sample": 0, **options})
    assert_topics(vectors)
    assert options["backend"] == "gensim" or 0 < vectors.losses[-1] < vectors.losses[0]


@pytest.mark.parametrize(
    "where",
    [{"backend": "numba"}, TORCH, pytest.param({"backend": "triton"}, marks=needs_gpu)],
    ids=name,
)
def test_glove_finds_them_where_all_words_meet(where):
    """GloVe learns nothing from a count of zero, so each text gets a stray word."""
    texts = [*planted_texts(6000)]
    texts = [[*text, other[0]] for text, other in pairwise(texts)]
    vectors = spacy_w2v.train(texts, method="glove", dim=10, epochs=40, **where)
    assert_topics(vectors)
    assert 0 < vectors.losses[-1] < vectors.losses[0] / 2


@pytest.mark.parametrize("method", ["ppmi", "lsa"])
def test_count_models_find_them_too_and_are_stored_whole(planted, tmp_path, method):
    trained = spacy_w2v.train(planted, tmp_path, method=method, dim=8)
    loaded = spacy_w2v.load(tmp_path)
    assert_topics(loaded)
    assert (loaded.settings, loaded.singular_values) == (trained.settings, trained.singular_values)


@pytest.mark.skipif(not find_spec("triton"), reason="Triton is not installed")
@pytest.mark.parametrize("options", IN_TRITON, ids=name)
def test_triton_takes_the_steps_that_torch_takes(options):
    by_torch, by_triton = (
        spacy_w2v.train(planted_texts(20), backend=backend, dim=8, epochs=2, sample=0, **options)
        for backend in ("torch", "triton")
    )
    np.testing.assert_allclose(by_triton.matrix, by_torch.matrix, atol=3e-3)
    assert by_triton.losses == pytest.approx(by_torch.losses, rel=1e-3)


@pytest.mark.parametrize("options", [{"loss": "negative"}, *SOFTMAXES], ids=name)
def test_predictions_are_the_texts_own_frequencies(options):
    texts = [
        ["a", other] for other in np.random.default_rng(0).choice([*"bcd"], 6000, p=[0.6, 0.3, 0.1])
    ]
    texts += [["e", "f"]] * 2000
    vectors = spacy_w2v.train(texts, dim=8, epochs=8, window=1, sample=0, **options)
    chances = dict(vectors.likely_contexts("a", topn=99))
    assert sum(chances.values()) == pytest.approx(1)
    for word, count in Counter(text[1] for text in texts[:6000]).items():
        assert chances[word] == pytest.approx(count / 6000, abs=0.05)
    assert vectors.likely_missing(["b", "c"], topn=1)[0][0] == "a"


def test_the_full_softmax_states_its_cost(planted, capsys):
    vectors = spacy_w2v.train(
        planted, loss="softmax", dim=2, epochs=1, sample=0, learning_rate=1e-7
    )
    assert f"needs {6 * 21_000 * len(vectors) * 2:.1e} operations, about" in capsys.readouterr().err
    assert vectors.losses == pytest.approx([np.log(len(vectors))], rel=1e-4)


def test_a_trees_nodes_never_pass_for_words(planted):
    vectors = spacy_w2v.train(planted, loss="hierarchical", dim=2, epochs=1)
    assert vectors.context is None
    with pytest.raises(InputError, match="no word vectors"):
        vectors.using("sum")
    with pytest.raises(InputError, match="Only skip-gram and CBOW"):
        vectors.first(5).likely_contexts(vectors.words[0])


@pytest.mark.parametrize("rate", [50, 1e30])
@pytest.mark.parametrize(
    "options", [{"loss": "hierarchical"}, {"loss": "sampled"}, {"method": "glove"}], ids=name
)
def test_a_wild_rate_is_an_error(planted, options, rate):
    cause = "GloVe's steps are noise" if "method" in options else "Training diverged: the "
    with pytest.raises(InputError, match=f"{cause}.*Lower --learning-rate"):
        spacy_w2v.train(planted, dim=8, epochs=2, learning_rate=rate, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "glove", "loss": "negative"}, "loss does not apply to the method glove"),
        ({"method": "lsa", "window": 5}, "window does not apply"),
        ({"x_max": 5}, "x_max does not apply to the method skipgram"),
        ({"loss": "softmax", "negative": 5}, "negative does not apply to the loss softmax"),
        ({"loss": "sampled", "negative": 5}, "multiple of 4"),
        ({"loss": "hierarchical", "use": "sum"}, "no word vectors"),
        ({"loss": "softmax", "backend": "numba"}, "trains on torch, not on numba"),
        ({"method": "glove", "backend": "gensim"}, "not on gensim"),
        ({"method": "ppmi", "device": "cuda"}, "CPU only"),
        ({"backend": "scipy"}, "not on scipy"),
        ({"method": "pair-pattern", "window": 9}, "from 2 to 5"),
    ],
)
def test_bad_combinations_are_refused_before_any_text_is_read(options, message):
    with pytest.raises(InputError, match=message):
        spacy_w2v.train("no such file", **options)


def test_the_full_softmax_states_its_cost_for_all_epochs(planted, capsys):
    spacy_w2v.train(planted, loss="softmax", dim=10, epochs=2, sample=0)
    assert f"needs {6 * 21_000 * 2 * 54 * 10:.1e} operations" in capsys.readouterr().err
