"""One behaviour suite for every back end, and what `train` refuses."""

import math
import subprocess
import sys
from importlib.util import find_spec
from itertools import permutations

import numpy as np
import pytest
from devices import EVERYWHERE, ON_CPU, both_models, needs_gensim
from planted import ROLES, TOPICS, planted_texts

import spacy_w2v
from spacy_w2v import InputError


@both_models
@pytest.mark.parametrize("where", EVERYWHERE)
def test_planted_clusters_and_analogies_are_found(planted, where, method):
    vectors = spacy_w2v.train(planted, method=method, dim=20, epochs=10, sample=0, **where)
    for topic in range(TOPICS):
        nearest = {word for word, _ in vectors.most_similar(f"topic{topic}a", topn=3)}
        assert nearest == {f"topic{topic}{letter}" for letter in "bcd"}
    answers = [
        vectors.analogy(f"t{s}r{q}", f"t{s}r{r}", f"t{t}r{q}")[0][0] == f"t{t}r{r}"
        for s, t in permutations(range(TOPICS), 2)
        for q, r in permutations(range(ROLES), 2)
    ]
    assert np.mean(answers) > 0.9
    if where["backend"] != "gensim":
        assert len(vectors.losses) == 10
        assert 0 < vectors.losses[-1] < vectors.losses[0]


@both_models
@pytest.mark.parametrize("where", [*ON_CPU[:2], *EVERYWHERE[3:]])
def test_an_unseen_word_lands_beside_those_that_it_resembles(planted, where, method):
    pytest.importorskip("mmh3")
    options = {"dim": 20, "epochs": 5, "sample": 0, "subwords": True, "min_n": 3}
    vectors = spacy_w2v.train(planted, method=method, **options, **where)
    for topic in range(TOPICS):
        nearest = {word for word, _ in vectors.most_similar(f"topic{topic}z", topn=4)}
        assert nearest == {f"topic{topic}{letter}" for letter in "abcd"}


@both_models
@pytest.mark.parametrize("where", [*ON_CPU[:2], *EVERYWHERE[3:]])
def test_words_that_share_most_of_their_letters_do_not_overshoot(where, method):
    pytest.importorskip("mmh3")
    texts = [[f"catalogue_item_{word}" for word in text] for text in planted_texts(3000)]
    vectors = spacy_w2v.train(
        texts, method=method, dim=20, epochs=3, sample=0, subwords=True, **where
    )
    assert max(vectors.losses) < (1 + vectors.settings["negative"]) * math.log(2)


@pytest.mark.parametrize("where", EVERYWHERE)
@pytest.mark.parametrize("dim", [1, 1024])
def test_the_narrowest_and_widest_vectors(where, dim):
    vectors = spacy_w2v.train(planted_texts(200), dim=dim, epochs=2, **where)
    assert vectors.matrix.shape == vectors.context.shape == (len(vectors), dim)
    assert vectors.matrix.dtype == np.float32
    assert vectors.matrix.flags.c_contiguous
    assert vectors.context.all()


@pytest.mark.parametrize("where", ON_CPU)
def test_a_seed_and_one_worker_give_the_same_bits(planted, where):
    first, again, other = (
        spacy_w2v.train(planted, dim=10, epochs=2, seed=seed, workers=1, **where).matrix.tobytes()
        for seed in (1, 1, 2)
    )
    assert first == again != other


@both_models
@pytest.mark.parametrize("where", [*ON_CPU[:2], *EVERYWHERE[3:]])
def test_the_loss_is_the_mean_for_a_pairing_and_its_negatives(planted, where, method):
    # Outputs start at zero, so while the rate is tiny every term is log 2.
    options = {"negative": 7, "epochs": 2, "learning_rate": 1e-7, "dim": 4}
    vectors = spacy_w2v.train(planted, method=method, **options, **where)
    assert vectors.losses == pytest.approx([8 * math.log(2)] * 2, rel=1e-3)


@both_models
@pytest.mark.parametrize("where", [*ON_CPU[:2], *EVERYWHERE[3:]])
@pytest.mark.parametrize(("symbols", "window"), [(2, 5), (4, 5), (20, 30)])
def test_tiny_vocabularies_converge(where, method, symbols, window):
    texts = np.random.default_rng(0).integers(0, symbols, (100, 100)).astype(str).tolist()
    vectors = spacy_w2v.train(texts, method=method, window=window, sample=0, epochs=5, **where)
    negative = vectors.settings["negative"]
    at_chance = math.log(1 + negative) + negative * math.log(1 + 1 / negative)
    assert vectors.losses[-1] < 1.15 * at_chance


@pytest.mark.skipif(not find_spec("triton"), reason="Triton is not installed")
@both_models
def test_triton_takes_the_steps_that_torch_takes(method):
    options = {"method": method, "dim": 8, "epochs": 2, "sample": 0}
    by_torch, by_triton = (
        spacy_w2v.train(planted_texts(50), backend=backend, **options)
        for backend in ("torch", "triton")
    )
    np.testing.assert_allclose(by_triton.matrix, by_torch.matrix, atol=3e-3)
    assert by_triton.losses == pytest.approx(by_torch.losses, rel=1e-3)


def test_unset_settings_are_derived_and_printed(capsys):
    vectors = spacy_w2v.train(planted_texts(100), dim=8)
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "backend=numba" in printed.err
    assert "words/s, loss" in printed.err
    assert None not in vectors.settings.values()
    assert (vectors.settings["min_count"], vectors.settings["epochs"]) == (1, 100)
    assert vectors.settings["sample"] >= 1e-3  # a small vocabulary is not thinned away


def test_the_result_is_stored_whole_and_opens_mapped(tmp_path):
    texts = [["A", "b c", "a", 'line\nbreak"]', "rare"], ["b c", "a", 'line\nbreak"]']]
    trained = spacy_w2v.train(
        texts, tmp_path / "vectors", dim=5, min_count=2, use="sum", keep_case=False
    )
    loaded = spacy_w2v.load(tmp_path / "vectors")
    assert loaded.words == trained.words == ["a", "b c", 'line\nbreak"]']
    assert loaded.counts.tolist() == [3, 2, 2]
    assert (loaded.settings, loaded.losses) == (trained.settings, trained.losses)
    assert loaded.lexicon.spellings == {"A": 0}
    assert isinstance(loaded.matrix, np.memmap)
    inputs, outputs = (spacy_w2v.load(tmp_path / "vectors", use=use) for use in ("input", "output"))
    assert (outputs.matrix == trained.context).all()
    assert (inputs.matrix + outputs.matrix == loaded.matrix).all()
    assert (loaded.matrix == trained.matrix).all()


def test_options_override_the_config(planted, write):
    config = write("a.cfg", '\ufeff[train]\r\nmethod = "cbow"\r\n dim = 7 # wide\r\nwindow = null')
    settings = spacy_w2v.train(planted, config=config, dim=9, epochs=1).settings
    assert (settings["method"], settings["dim"]) == ("cbow", 9)
    assert spacy_w2v.train(planted, config=config, epochs=1).dim == 7


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[train]\ndim = 5\nwindoww = 3", "a.cfg, line 3: .*'windoww'. Did you mean 'window'"),
        ("[train]\n\ndim = False", "line 3: dim must be a whole number from 1 to 1,024"),
        ("[training]\ndim = 5", r"one section \[train\]; it has \[training\]"),
        ("[train]\ndim = 5\ndim = 6", "already exists"),
        ("dim = 5", r"under \[train\]"),
    ],
)
def test_bad_configs(planted, write, text, message):
    with pytest.raises(InputError, match=message):
        spacy_w2v.train(planted, config=write("a.cfg", text))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"epoch": 3}, "Did you mean 'epochs'"),
        ({"keepcase": True}, "Did you mean 'keep_case'"),
        ({"dim": 0}, "dim must be"),
        ({"dim": 1025}, "dim must be"),
        ({"dim": 2.5}, "dim must be"),
        ({"window": True}, "window must be"),
        ({"sample": float("nan")}, "sample must be"),
        ({"learning_rate": 0}, "learning_rate must be"),
        ({"method": "skip"}, "one of skipgram, cbow"),
        ({"min_count": 10**6}, "No word is seen"),
        ({"sample": 1e-30}, "nothing was learned"),
        ({"buckets": 1000}, "Pass --subwords"),
        ({"subwords": True, "min_n": 5, "max_n": 4}, "above max_n"),
        ({"subwords": True, "use": "sum"}, "input vectors only"),
        ({"subwords": True, "method": "glove"}, "does not apply to the method glove"),
        ({"subwords": True, "backend": "gensim"}, "not on gensim"),
        ({"keep_case": True}, "already prepared"),
        ({"backend": "numba", "device": "cuda"}, "CPU only"),
        ({"backend": "triton", "device": "cpu"}, "needs a GPU"),
        ({"device": "cuda:99"}, "cannot use the device"),
        ({"device": "gpu"}, "cannot use the device"),
    ],
)
def test_bad_settings(planted, monkeypatch, options, message):
    monkeypatch.delenv("TRITON_INTERPRET", raising=False)
    with pytest.raises(InputError, match=message):
        spacy_w2v.train(planted, **{"epochs": 1, **options})


@pytest.mark.parametrize("where", EVERYWHERE)
@pytest.mark.parametrize("rate", [50, 1e30])
def test_divergence_is_an_error_that_leaves_earlier_vectors_whole(planted, tmp_path, where, rate):
    earlier = spacy_w2v.train(planted, tmp_path / "vectors", dim=8, epochs=1)
    with pytest.raises(InputError, match=r"diverged.*Lower --learning-rate"):
        spacy_w2v.train(planted, tmp_path / "vectors", dim=8, epochs=2, learning_rate=rate, **where)
    assert (spacy_w2v.load(tmp_path / "vectors").matrix == earlier.matrix).all()


def test_texts_of_one_word_teach_nothing():
    with pytest.raises(InputError, match="No text has two words"):
        spacy_w2v.train([["a"], ["b"]] * 10)


@needs_gensim
def test_training_and_scoring_need_no_heavy_library_and_no_second_compile(planted):
    spacy_w2v.train(planted, epochs=1)
    script = (
        "import sys, spacy_w2v\n"
        f"spacy_w2v.evaluate(spacy_w2v.train({str(planted.path)!r}, epochs=1, dim=77))\n"
        "from spacy_w2v.backends.numba.step import train_tiles\n"
        "print(len(train_tiles.stats.cache_misses), {'spacy', 'gensim', 'torch'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "0 set()\n"


def test_decay_shrinks_rare_words_and_spares_common_ones(planted):
    texts = [*planted.texts(), *(["rare", *text] for text in [*planted.texts()][:4])]
    options = {"dim": 8, "epochs": 10, "min_count": 1, "sample": 0}
    plain, decayed = (spacy_w2v.train(texts, decay=decay, **options) for decay in (0, None))
    assert decayed.settings["decay"] == 3
    ratios = dict(zip(plain.words, decayed.norms / plain.norms, strict=True))
    assert ratios["rare"] < 0.8 < 0.9 < ratios["role0a"]
    with pytest.raises(InputError, match="does not apply to subwords"):
        spacy_w2v.train(planted, decay=1, subwords=True)
