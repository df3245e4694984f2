"""Outputs replace only our own, and damage shows."""

import errno
import json
import pickle
import shutil
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

import spacy_w2v
from spacy_w2v import InputError, WordVectors
from spacy_w2v.corpus.store import Corpus

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture
def saved(tmp_path):
    WordVectors(["a", "b"], np.eye(2)).save(tmp_path / "vectors")
    return tmp_path / "vectors"


def test_our_own_output_is_replaced_while_it_is_open(saved):
    earlier = spacy_w2v.load(saved)
    WordVectors(["c"], np.ones((1, 3))).save(saved)
    assert spacy_w2v.load(saved).words == ["c"]
    earlier.save(saved)
    assert spacy_w2v.load(saved).matrix.tolist() == [[1, 0], [0, 1]]
    assert [path.name for path in saved.parent.iterdir()] == ["vectors"]


def test_a_corpus_and_vectors_do_not_replace_each_other(saved, tmp_path):
    corpus = spacy_w2v.prepare([["a", "b"]], tmp_path / "corpus")
    with pytest.raises(InputError, match="holds the input"):
        spacy_w2v.train(corpus, corpus.path)
    with pytest.raises(InputError, match="will not be replaced"):
        spacy_w2v.prepare([["a", "b"]], saved)
    with pytest.raises(InputError, match="prepared corpus, not vectors"):
        spacy_w2v.load(corpus)


@pytest.mark.parametrize("failing", ["numpy.save", "pathlib.Path.replace"])
def test_a_failed_write_leaves_earlier_output_whole(saved, monkeypatch, failing):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(failing, fail)
    monkeypatch.setattr("spacy_w2v.io.atomic._exchanged", lambda *_: False)
    with pytest.raises(InputError, match=r"Cannot write .*No space left"):
        WordVectors(["c"], np.ones((1, 3))).save(saved)
    assert spacy_w2v.load(saved).words == ["a", "b"]
    assert [path.name for path in saved.parent.iterdir()] == ["vectors"]


@pytest.mark.parametrize(
    "message",
    ["Not enough free space to write 9 bytes after offset 128", "9 requested and 1 written"],
)
def test_numpys_own_errors_for_a_full_disk(saved, monkeypatch, message):
    monkeypatch.setattr("numpy.save", Mock(side_effect=OSError(message)))
    with pytest.raises(InputError, match=f"Cannot write .*{message}"):
        spacy_w2v.package(spacy_w2v.load(saved), saved.parent)


@pytest.mark.parametrize("name", ["words.json", "matrix.npy", "vectors.json"])
def test_a_cut_file_is_reported(saved, name):
    (saved / name).write_bytes((saved / name).read_bytes()[:-3])
    with pytest.raises(InputError, match=name):
        spacy_w2v.load(saved)


@pytest.mark.parametrize("value", [7, np.nan])
@pytest.mark.parametrize("table", ["input.npy", "output.npy", "buckets.npy"])
def test_tables_that_were_overwritten_are_not_passed_on(tmp_path, table, value):
    spacy_w2v.train([["a", "b"]], tmp_path / "v", dim=2, subwords=True, buckets=100, epochs=1)
    np.load(tmp_path / "v" / table, mmap_mode="r+")[0] = value
    vectors = spacy_w2v.load(tmp_path / "v")
    for passing_on in (
        lambda: spacy_w2v.package(vectors.first(1), tmp_path / "dist"),
        lambda: spacy_w2v.convert(tmp_path / "v", tmp_path / "out.floret"),
        lambda: spacy_w2v.train([["a", "c"]], init=vectors),
        lambda: pickle.dumps(vectors),
    ):
        with pytest.raises(InputError, match=f"damaged .the contents of {table} have changed"):
            passing_on()
    assert [path.name for path in tmp_path.iterdir()] == ["v"]


def test_changed_words_and_values_that_are_not_finite_are_refused(saved):
    with pytest.raises(InputError, match="vector of 'b' has a value that is not finite"):
        spacy_w2v.package(WordVectors(["a", "b"], [[1], [np.inf]]), saved.parent)
    (saved / "words.json").write_text('["b",\n"a"]')
    with pytest.raises(InputError, match=r"contents of words\.json have changed"):
        spacy_w2v.load(saved)


def test_a_newer_format_asks_for_an_upgrade(saved):
    manifest = json.loads((saved / "vectors.json").read_text())
    (saved / "vectors.json").write_text(json.dumps(manifest | {"version": 99}))
    with pytest.raises(InputError, match=r"format 99.*Upgrade"):
        spacy_w2v.load(saved)


def test_folders_of_format_1_open_whole():
    texts = [["the", "king", "reigns"], ["the", "queen", "reigns"]]
    assert list(Corpus.open(STORED / "corpus-1").texts()) == texts
    vectors = spacy_w2v.load(STORED / "vectors-1")
    assert vectors.words == ["reigns", "the", "king", "queen"]
    assert vectors.counts.tolist() == [2, 2, 1, 1]
    assert (vectors.settings["dim"], len(vectors.losses)) == (3, 2)
    assert (vectors.using("input")["King"] + vectors.context[2] == vectors["king"]).all()
    assert (vectors.to_spacy()("KING")[0].vector == vectors["king"]).all()


def test_folders_of_format_2_and_a_checkpoint_open_whole(tmp_path):
    corpus, vectors = Corpus.open(STORED / "corpus-2"), spacy_w2v.load(STORED / "vectors-2")
    assert list(corpus.texts()) == [["the", "king", "of", "new york"], ["new york", "reigns"]]
    np.testing.assert_allclose(vectors.composed(vectors.words), vectors.matrix, atol=1e-7)
    np.testing.assert_allclose(vectors.to_spacy()("New York")[0].vector, vectors.matrix[0], 1e-5)
    shutil.copytree(STORED / "checkpoint-1", tmp_path / "vectors.checkpoint")
    resumed = spacy_w2v.train(corpus, tmp_path / "vectors", resume=True, **vectors.settings)
    assert resumed.losses[0] == vectors.losses[0]
    np.testing.assert_allclose(resumed.matrix, vectors.matrix, atol=0.01)


def test_a_stored_count_model_keeps_its_documents():
    vectors = spacy_w2v.load(STORED / "vectors-1-lsa")
    assert vectors.search("Cheese", 1)[0][:2] == (2, "mice eat cheese")
    assert np.square(vectors.singular_values).sum() == pytest.approx(3)


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "lsa"},
        {"method": "pair-pattern"},
        {"epochs": 1},
        {"epochs": 1, "loss": "hierarchical"},
        {"epochs": 1, "loss": "hierarchical", "backend": "gensim"},
    ],
    ids=str,
)
def test_what_format_2_does_not_record_follows_from_its_settings(planted, tmp_path, settings):
    trained = spacy_w2v.train(planted, tmp_path, dim=2, **settings)
    manifest = json.loads((tmp_path / "vectors.json").read_text()) | {"version": 2, "items": None}
    del manifest["items"], manifest["training"]["output_kind"], manifest["training"]["identity"]
    manifest["training"]["settings"].pop("ns_exponent", None)
    (tmp_path / "vectors.json").write_text(json.dumps(manifest))
    loaded = spacy_w2v.load(tmp_path)
    assert loaded.record.output_kind == trained.record.output_kind
    assert type(loaded.items) is type(trained.items)
    assert spacy_w2v.train(planted, tmp_path, dim=2, resume=True, **settings).lexicon.seal


def test_a_manifest_that_is_no_object_is_not_ours(write):
    with pytest.raises(InputError, match=r"no readable vectors\.json"):
        spacy_w2v.load(write("v/vectors.json", "[]").parent)
