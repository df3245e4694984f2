"""Training on from earlier vectors."""

import numpy as np
import pytest
from planted import planted_texts

import spacy_w2v
from spacy_w2v import InputError, WordVectors

SMALL = {"sample": 0, "epochs": 5, "progress": False}
# The new word `fresh` takes the place of topic0a, and topic 5 is missing.
LATER = [
    [word.replace("topic0a", "fresh") for word in text]
    for text in planted_texts(2000, seed=1)
    if not any(word.startswith("topic5") for word in text)
]


@pytest.fixture(scope="module")
def earlier(planted):
    return spacy_w2v.train(planted, dim=20, method="cbow", **SMALL)


@pytest.mark.parametrize("backend", ["numba", "torch"])
@pytest.mark.parametrize("freeze", [False, True])
@pytest.mark.parametrize("format", ["native", "glove"])
def test_new_words_join_the_old(earlier, tmp_path, format, freeze, backend):
    earlier.save(tmp_path / "old", format)
    options = {"init": tmp_path / "old", "freeze": freeze, "backend": backend, "method": "cbow"}
    options["learning_rate"] = 0.075
    spacy_w2v.train(LATER, tmp_path / "new", **options, **SMALL)
    later = spacy_w2v.load(tmp_path / "new")
    assert later.words == [*earlier.words, "fresh"]
    assert {word[:6] for word, _ in later.most_similar("fresh", topn=3)} == {"topic0"}
    for word in ("topic0a", "topic5b"):
        assert (later[word] == earlier[word]).all()
    assert (later.matrix[:-1] == earlier.matrix).all() == freeze
    assert (later.counts is None) == (format == "glove")


def test_the_earlier_vectors_length_makes_no_difference(earlier):
    short, long = (
        spacy_w2v.train(
            LATER,
            init=WordVectors(earlier.words, earlier.matrix * size),
            workers=1,
            device="cpu",
            **SMALL,
        )
        for size in (1 / 8, 32)
    )
    assert (short.matrix * 256 == long.matrix).all()
    assert (short.context == long.context * 256).all()


def test_triton_freezes_rows_too(earlier):
    pytest.importorskip("triton")
    later = spacy_w2v.train(LATER[:50], init=earlier, freeze=True, backend="triton", epochs=2)
    assert (later.matrix[:-1] == earlier.matrix).all()
    assert later.context[-1].any()


def test_the_earlier_vectors_are_not_replaced(earlier, tmp_path):
    earlier.save(tmp_path / "vectors")
    with pytest.raises(InputError, match="holds the input"):
        spacy_w2v.train(LATER, tmp_path / "vectors", init=tmp_path / "vectors", force=True)
    later = spacy_w2v.train(LATER, init=tmp_path / "vectors", **SMALL)
    assert later.settings["learning_rate"] < 0.01  # so small a corpus must not undo the old one
    assert later.counts.sum() == earlier.counts.sum() + sum(map(len, LATER))


def test_letter_case_follows_the_earlier_vectors(tmp_path):
    cased, texts = WordVectors(["Paris", "in", "In"], np.eye(3)), [["in", "Paris", "Rome"]] * 5
    assert spacy_w2v.train(texts, init=cased).words == ["Paris", "in", "In", "Rome"]
    later = spacy_w2v.train(
        spacy_w2v.prepare(texts, tmp_path / "folded", keep_case=False), init=cased
    )
    assert later.words == ["Paris", "in", "In", "rome"]
    assert [later.find(word) for word in ("paris", "Rome", "In")] == [0, 3, 2]
    assert (later.matrix[:3] != cased.matrix).any(1).tolist() == [True, True, False]


def test_subwords_phrases_and_the_tokenizer_carry_over(write):
    text = write("a.txt", "Wir sind z.B. in New York .\n" * 9)
    old = spacy_w2v.train(text, lang="de", phrase_list=["New York"], subwords=True, buckets=900)
    later = spacy_w2v.train(
        write("b.txt", "z.B. New York oder\n" * 9), init=old, learning_rate=1e-9
    )
    assert later.words == [*old.words, "oder"]
    np.testing.assert_allclose(later.to_spacy()("Yorker").vector, old["yorker"], atol=1e-5)
    with pytest.raises(InputError, match="Leave out --freeze"):
        spacy_w2v.train(text, init=old, freeze=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dim": 7}, "call for dim = 20, not 7"),
        ({"subwords": True}, "call for subwords = False"),
        ({"freeze": True, "use": "input"}, "call for use = sum"),
        ({"method": "glove"}, "init needs skipgram or cbow"),
        ({"backend": "gensim"}, "not on gensim"),
        ({"init": None, "freeze": True}, "Name them with --init"),
    ],
)
def test_what_cannot_be_continued(earlier, options, message):
    with pytest.raises(InputError, match=message):
        spacy_w2v.train(LATER, **{"init": earlier} | options)
