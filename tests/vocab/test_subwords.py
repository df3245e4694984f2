"""Subwords against spaCy's floret mode and gensim's fastText, and through every format."""

import gzip
import struct

import numpy as np
import pytest
import spacy
from gensim.models.fasttext import load_facebook_vectors
from gensim.test.utils import datapath
from hypothesis import given
from hypothesis import strategies as st
from planted import planted_texts
from spacy.training.initialize import convert_vectors
from spacy.vectors import Vectors

import spacy_w2v
from spacy_w2v import InputError, InputWarning
from spacy_w2v.vectors.subwords import Subwords
from spacy_w2v.vocab.hashing import Hashing

TABLE = np.random.default_rng(0).normal(size=(101, 3)).astype("f")
UNSEEN = [
    "kingdomish",
    "KingDOMish",
    "Straße",
    "ΟΔΟΣ",
    "İstanbul",
    "царство",
    "王国",
    "🙂",
    "a",
    "ORG",
]
FLORET = "3 2 4 5 2 2166136261 < >\n0 0.5 1.5 \n1 0.25 -1.0 \n2 2.0 0.125 \n"
FASTTEXT = datapath("lee_fasttext_new.bin")
quietly = pytest.mark.filterwarnings("ignore::spacy_w2v.InputWarning")


@pytest.fixture(scope="module")
def model():
    return spacy_w2v.train(planted_texts(300), dim=6, epochs=2, subwords=True, buckets=500)


def assert_same_vectors(found, model, words=(*UNSEEN, "topic1a", "TOPIC1A")):
    np.testing.assert_allclose([*map(found, words)], [model[word] for word in words], atol=1e-6)


@given(st.text(min_size=1), st.integers(0, 4), st.integers(0, 3), st.integers(1, 4))
def test_hashing_is_spacys(word, min_n, more, hashes):
    ours = Subwords(Hashing(101, min_n, min_n + more, hashes), TABLE)
    settings = {"minn": min_n, "maxn": min_n + more, "hash_count": hashes, "hash_seed": 2166136261}
    theirs = Vectors(data=TABLE, mode="floret", **settings)
    np.testing.assert_allclose(ours.vectors([word])[0], theirs[word], atol=1e-5)


@pytest.mark.parametrize("keep_case", [False, True])
def test_a_saved_pipeline_gives_our_vector_in_any_script_and_case(tmp_path, keep_case):
    texts = [["King", "king", "царь"], ["Königin", "king"]]
    model = spacy_w2v.train(texts, dim=4, subwords=True, keep_case=keep_case)
    model.save(tmp_path / "pipeline", "spacy")
    nlp = spacy.load(tmp_path / "pipeline")
    assert_same_vectors(lambda word: nlp(word).vector, model, [*UNSEEN, *texts[0]])
    assert (model["KINGS"] == model["kings"]).all() != keep_case


@pytest.mark.parametrize("format", ["native", "spacy", "wheel"])
def test_words_and_buckets_survive(model, tmp_path, format):
    path = spacy_w2v.package(model, tmp_path) if format == "wheel" else tmp_path / "saved"
    if format != "wheel":
        model.save(path, format)
    loaded = spacy_w2v.load(path, limit=20, lang="de")
    assert loaded.words == model.words[:20]
    assert_same_vectors(loaded.__getitem__, model, [*UNSEEN, model.words[-1]])


def test_floret_tables_round_trip_and_spacy_reads_them(model, tmp_path):
    with pytest.warns(InputWarning, match="vocabulary is left out.*--attr LOWER"):
        model.save(tmp_path / "a.floret", "floret")
    loaded = spacy_w2v.load(tmp_path / "a.floret")
    assert (loaded.words, loaded.subwords.table.tolist()) == ([], model.subwords.table.tolist())
    assert_same_vectors(loaded.__getitem__, model)
    nlp = spacy.blank("en")
    options = {"truncate": 0, "prune": -1, "mode": "floret", "attr": "LOWER"}
    convert_vectors(nlp, tmp_path / "a.floret", **options)
    assert_same_vectors(lambda word: nlp(word).vector, model)
    nlp.to_disk(tmp_path / "theirs")
    spacy_w2v.convert(tmp_path / "theirs", tmp_path / "b.floret")
    assert (tmp_path / "b.floret").read_bytes() == (tmp_path / "a.floret").read_bytes()


@quietly
@pytest.mark.parametrize(
    "text",
    [FLORET, "\ufeff" + FLORET.replace("\n", "\r\n\r\n"), "My table\n" + FLORET.replace(" ", "\t")],
)
def test_buckets_are_never_words(write, tmp_path, text):
    path = write("table.txt.gz", gzip.compress(text.encode()))
    vectors = spacy_w2v.load(path)
    assert (len(vectors), vectors.subwords.table[2].tolist()) == (0, [2, 0.125])
    assert not vectors.lexicon.folded
    for needs_words in (
        lambda: vectors.most_similar("king"),
        lambda: vectors.centered(),
        lambda: vectors.pruned(1),
        lambda: spacy_w2v.plot(vectors, tmp_path / "a.svg"),
        lambda: spacy_w2v.convert(path, tmp_path / "a.vec"),
    ):
        with pytest.raises(InputError, match=r"lists no words.*--vocabulary"):
            needs_words()
    with pytest.raises(InputError, match="is floret, not glove"):
        spacy_w2v.load(path, format="glove")
    named = spacy_w2v.load(path, vocabulary=write("a.vec", "2 2\nking 1 1\n\nqueen 1 1\n"))
    assert named.words == ["king", "queen"]
    listed = write("a.csv", '\ufeffword;count\r\n"king";5\r\nNew York;4\r\n')
    assert spacy_w2v.load(path, vocabulary=listed).words == ["king", "New York"]
    listed = write("a.txt", "king\n10,000 Maniacs\nroute 66\n")
    assert spacy_w2v.load(path, vocabulary=listed).words == ["king", "10,000 Maniacs", "route 66"]
    assert (named.matrix[1] == vectors["queen"]).all()
    vectors.save(tmp_path / "native")
    assert (spacy_w2v.load(tmp_path / "native")["king"] == vectors["king"]).all()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2 2.0 0.125 \n", "", "promises 3 buckets and 2"),
        ("1 0.25", "7 0.25", "line 3: this should be bucket 1"),
        ("-1.0", "nan", "line 3: a value is not finite"),
        (" -1.0", "", "line 3: the row of '1' has 1 values"),
        ("5 2 21", "5 9 21", "line 1: this should be floret's header"),
        (" >", "", "line 1: this should be floret's header"),
    ],
)
def test_a_damaged_floret_table_is_refused_whole(write, old, new, message):
    with pytest.raises(InputError, match=message):
        spacy_w2v.load(write("a.floret", FLORET.replace(old, new)), skip_damaged=True)


@pytest.mark.parametrize("format", ["word2vec", "gensim"])
def test_a_format_without_subwords_gets_the_words_and_a_warning(model, tmp_path, format):
    with pytest.warns(InputWarning, match="500 hash buckets.* are left out"):
        model.save(tmp_path / "plain", format)
    loaded = spacy_w2v.load(tmp_path / "plain", format=format)
    assert (loaded.words, loaded.matrix.tolist()) == (model.words, model.matrix.tolist())
    with pytest.raises(InputError, match="Train with --subwords"):
        loaded.save(tmp_path / "a.floret", "floret")


def test_queries_take_unknown_words(model):
    unit = model["topic1z"] / np.linalg.norm(model["topic1z"])
    assert "topic1z" in model
    assert "" not in model
    assert model.find("topic1z") is None
    assert model.similarity("topic1z", "t1r1") == pytest.approx(unit @ model.direction("t1r1"))
    assert dict(model.most_similar("topic1z")) == pytest.approx(dict(model.most_similar(unit)))
    assert model.most_similar("topic1z - t1r1") == model.most_similar("topic1z", "t1r1")
    assert len(model.likely_contexts("topic1z", 3)) == 3
    mean = (2 * model["topic1z"] + model["t1r1"]) / 3
    np.testing.assert_allclose(model.embed("topic1z t1r1 Topic1z"), mean, atol=1e-6)
    nlp = model.to_spacy()
    nlp.add_pipe("w2v_most_similar")
    assert nlp("Topic1z")[0]._.most_similar(1)[0][0] == model.most_similar("topic1z")[0][0]


@pytest.mark.parametrize("query", ["t1r1 -t2r1+ t3r1", "t1r1 - t2r1 +", "- t1r1", "t1r1-t2r1+t3r1"])
def test_a_mistyped_sum_is_not_hashed_as_a_word(model, query):
    with pytest.raises(InputError, match="no word and no whole sum"):
        model.most_similar(query)
    assert len(model.most_similar("t1r1-t2r1 - c++")) == 10


def test_scores_and_coverage_count_subwords(model, write):
    pairs = [("zebra", "t1r1"), ("Zebras", "zebra"), ("t1r1", "t2r1"), ("yak", "gnu")]
    rated = "".join(f"{a}\t{b}\t{model.similarity(a, b):.6f}\n" for a, b in pairs)
    (score,) = spacy_w2v.evaluate(model, pairs=[write("a.tsv", rated)], builtin=False).values()
    assert (score.covered, score.score) == (4, pytest.approx(1))
    found = spacy_w2v.check(model, write("a.txt", "t1r1 zebra Zebra T1R1"))
    assert (found.token_coverage, found.by_subwords, found.missing) == (1, 2, [])


def test_centring_moves_the_buckets_with_the_words(model):
    centered = model.centered(2)
    np.testing.assert_allclose(centered.composed(model.words), centered.matrix, atol=1e-6)
    with pytest.warns(InputWarning, match="A pruned table cannot hold these subwords"):
        assert model.pruned(5)[0].subwords is None


@quietly
def test_fasttext_models_give_gensims_vectors(write, tmp_path):
    theirs, words = load_facebook_vectors(FASTTEXT), ["the", "The", "kingdomish", "царство"]
    theirs.save(str(tmp_path / "pickled"))
    with open(FASTTEXT, "rb") as file:
        packed = write("model", gzip.compress(file.read()))
    spacy_w2v.convert(FASTTEXT, tmp_path / "native")
    sources = [(FASTTEXT, None), (packed, None), (tmp_path / "native", None)]
    for source, format in [*sources, (tmp_path / "pickled", "gensim")]:
        ours = spacy_w2v.load(source, format=format)
        assert ours.words == theirs.index_to_key
        assert_same_vectors(ours.__getitem__, theirs, words)
    with pytest.warns(InputWarning, match="another way than fastText"):
        assert not ours.to_spacy()("kingdomish").has_vector
    assert len(spacy_w2v.load(datapath("lee_fasttext.bin"), format="fasttext")) == 1762


def test_fasttext_models_that_gensim_would_misread_are_refused(write):
    with open(FASTTEXT, "rb") as file:
        data = file.read()
    for content, message in [
        (data[:2000], "not a whole fastText model"),
        (data[:9], "not a whole fastText model"),
        (data[:52] + struct.pack("<2i", 2, 2) + data[52:], "floret's own model"),
        (data[:36] + struct.pack("<i", 3) + data[40:], "classifier"),
    ]:
        with pytest.raises(InputError, match=message):
            spacy_w2v.load(write("a.bin", content))
