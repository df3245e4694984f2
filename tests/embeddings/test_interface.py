"""What someone who comes from gensim and pandas expects of the Python interface."""

import os
import pickle

import numpy as np
import pandas as pd
import pyarrow
import pytest
import spacy
from gensim.models import FastText, KeyedVectors, Word2Vec
from planted import planted_texts

import spacy_w2v
from spacy_w2v import InputError, InputWarning, WordVectors

TEXTS = ["The King's men.", "", "a.txt is no path,\nnor is this."]
TOKENS = [
    ["the", "king", "'s", "men", "."],
    ["a.txt", "is", "no", "path", ",", "nor", "is", "this", "."],
]


@pytest.fixture
def royals():
    matrix = np.array([[1, 1], [1, 0], [-1, 0], [-1, 1], [0, 0]], np.float32)
    return WordVectors(["king", "man", "woman", "queen", "pad"], matrix)


@pytest.mark.parametrize(
    "given",
    [
        {"texts": TEXTS},
        {"texts": iter(TEXTS)},
        {"texts": pd.Series(TEXTS)},
        {"source": np.array(TEXTS)},
        {"source": np.array([None, *TEXTS, np.nan], object)},
        {"source": pd.Series([None, *TEXTS], index=[7, 5, 3, 1])},
        {"source": pd.Series([None, *TEXTS], dtype="string")},
        {"source": pd.Series(TEXTS, dtype="category")},
        {"source": pyarrow.chunked_array([TEXTS, [None]])},
        {"source": pd.Series([np.nan, *TOKENS])},
    ],
)
def test_raw_strings_are_texts(tmp_path, given):
    assert [*spacy_w2v.prepare(output=tmp_path / "corpus", **given).texts()] == TOKENS


def test_raw_strings_train_as_their_file_does(write):
    lines = [" ".join(text) for text in planted_texts(200)]
    path, options = write("a.txt", "\n".join(lines)), {"dim": 4, "epochs": 2, "workers": 1}
    expected = spacy_w2v.train([str(path)], **options)
    for given in {"texts": lines}, {"source": pd.Series(lines)}, {"source": pd.Series([path])}:
        found = spacy_w2v.train(**given, **options)
        assert (found.words, found.matrix.tobytes()) == (expected.words, expected.matrix.tobytes())
    assert spacy_w2v.check(expected, texts="t0r0 nothing").missing == [("nothing", 1)]
    assert spacy_w2v.count_matrix(texts=lines, method="lsa").matrix.shape == (len(expected), 200)


def test_what_could_be_texts_or_paths_is_refused(write):
    path = str(write("a.txt", "a b"))
    for given, message in [
        ({"source": ["The king", "The queen"]}, r"no file or folder 'The king'.*texts=\[...\]"),
        ({"source": pd.Series([path])}, "is a path, where texts were expected"),
        ({"source": np.array([os.path.dirname(path)])}, "is a path, where texts were expected"),
        ({"texts": path}, "is a path, where texts were expected"),
        ({"source": pd.DataFrame({"text": TEXTS}).values}, "whole table. Pass the column"),
        ({"source": pd.DataFrame({"text": TEXTS})}, "whole table. Pass the column"),
        ({"source": path, "texts": TEXTS}, "in one way only"),
        ({"texts": ["a b", ["a", "b"]]}, r"Text 2 is \['a', 'b'\], not a string"),
        ({"texts": {"text": "a b"}}, "texts must be strings, not 'dict'"),
    ]:
        with pytest.raises(InputError, match=message):
            spacy_w2v.train(**given)


@pytest.mark.parametrize("kind", [list, tuple, np.array, pd.Series, iter])
def test_several_words_give_a_row_each(royals, kind):
    rows = royals[kind(["Queen", "pad", "man", "queen"])]
    assert (rows.tolist(), rows.dtype) == ([[-1, 1], [0, 0], [1, 0], [-1, 1]], np.float32)
    assert royals[kind([])].shape == (0, 2)
    with pytest.raises(KeyError, match=r"'quen' is not among.*'queen'"):
        royals[kind(["king", "quen"])]


def test_several_words_may_be_ids_or_unseen(planted):
    assert WordVectors([7, 9], np.eye(2))[np.array([9, 7])].tolist() == [[0, 1], [1, 0]]
    vectors = spacy_w2v.train(planted, subwords=True, dim=4, epochs=1)
    assert (vectors[["topic1z", "t0r0"]] == [vectors["topic1z"], vectors["t0r0"]]).all()


def test_a_missing_text_keeps_its_row_of_zeros(royals):
    with pytest.warns(InputWarning, match="The first: text 2"):
        assert royals.embed(pd.Series(["man", None, "king"])).tolist() == [[1, 0], [0, 0], [1, 1]]


def test_integer_ids_stay_ids_in_gensim():
    theirs = WordVectors([1, 0, -7], np.diag([1, 2, 3])).to_gensim()
    assert (theirs[0].tolist(), theirs.index_to_key) == ([0, 2, 0], [1, 0, -7])
    assert spacy_w2v.load(theirs)[0].tolist() == [0, 2, 0]
    assert WordVectors(["1", "007"], np.eye(2)).to_gensim().index_to_key == ["1", "007"]


def test_to_gensim_and_back(planted):
    vectors = spacy_w2v.train(planted, dim=8, epochs=3)
    theirs = vectors.to_gensim()
    assert isinstance(theirs, KeyedVectors)
    assert [w for w, _ in theirs.most_similar("t0r0")] == [
        w for w, _ in vectors.most_similar("t0r0")
    ]
    assert theirs.get_vecattr(vectors.words[3], "count") == vectors.counts[3]
    back = spacy_w2v.load(theirs)
    theirs.unit_normalize_all()  # neither of ours shares its memory
    assert (back.words, back.counts.tolist()) == (vectors.words, vectors.counts.tolist())
    assert (back.matrix == vectors.matrix).all()
    assert not np.allclose(back.matrix, theirs.vectors)
    assert spacy_w2v.load(theirs, limit=3).words == vectors.words[:3]


@pytest.mark.parametrize(("kind", "options"), [(Word2Vec, {}), (FastText, {"bucket": 50})])
def test_a_gensim_model_loads(kind, options):
    model = kind([*planted_texts(50)], vector_size=4, min_count=1, epochs=1, **options)
    vectors = spacy_w2v.load(model)
    words = ["t0r0", *["unseen"] * (kind is FastText)]
    np.testing.assert_allclose(vectors[words], model.wv[words], atol=1e-6)
    if kind is FastText:
        with pytest.warns(InputWarning, match="gensim format cannot hold these subwords"):
            assert len(vectors.to_gensim()) == len(model.wv)


def test_a_pipeline_loads_as_a_copy_with_its_tokenizer(royals):
    nlp = royals.to_spacy(spacy.blank("de"))
    vectors = spacy_w2v.load(nlp)
    nlp.vocab.vectors.data[:] = 5
    assert (vectors.words, vectors.matrix.tolist()) == (royals.words, royals.matrix.tolist())
    assert vectors.to_spacy().lang == "de"
    with pytest.raises(InputError, match="en_pipeline has no word vectors"):
        spacy_w2v.load(spacy.blank("en"))
    with pytest.raises(InputError, match="gensim's vectors, not dict"):
        spacy_w2v.load({"a": [1.0]})


def test_vectors_say_what_they_are(royals, planted):
    words = "['king', 'man', 'woman', 'queen', 'pad']"
    assert repr(royals) == f"<WordVectors: 5 words, 2 dimensions; {words}>"
    lsa = spacy_w2v.train(planted, method="lsa", dim=3)
    assert "3 dimensions, 3,000 documents, lsa on 21,000 tokens; ['role" in repr(lsa)
    assert repr(lsa).endswith(", ...]>")
    assert repr(planted).endswith("21,000 tokens in 3,000 texts, 54 distinct words>")


def test_queries_go_into_data_frames_and_stay_lists(royals, planted):
    found = royals.most_similar("king", topn=2)
    assert (
        found == pickle.loads(pickle.dumps(found)) == [("man", found[0][1]), ("queen", found[1][1])]
    )
    assert found.to_pandas().round(2).to_dict("list") == {
        "word": ["man", "queen"],
        "similarity": [pytest.approx(0.71), 0],
    }
    batch = royals.most_similar_batch(["king", "queen"], topn=1).to_pandas()
    assert batch[["query", "word"]].values.tolist() == [[0, "man"], [1, "woman"]]
    assert royals.to_pandas().loc["queen"].tolist() == [-1, 1]
    assert spacy_w2v.check(royals, texts="x x").to_pandas().values.tolist() == [["x", 2]]
    hits = spacy_w2v.train(planted, method="lsa", dim=3).search("t0r0", topn=2)
    assert hits.to_pandas()["label"].tolist() == [hit.label for hit in hits]
    chances = spacy_w2v.train(planted, dim=3, epochs=1).likely_contexts("t0r0", 99).to_pandas()
    assert chances["probability"].sum() == pytest.approx(1)
    cells = spacy_w2v.count_matrix([["a", "b", "c"]], "glove").to_pandas()
    assert cells.set_index(["row", "column"])["value"]["a"].to_dict() == {"b": 1, "c": 0.5}


def test_scores_show_as_tables_and_go_into_data_frames(twins):
    vectors = twins[0]
    scores = spacy_w2v.evaluate(vectors)
    one = scores["simlex999"]
    assert f"simlex999   {one.score:.3f} (999 of 999 covered)" in repr(scores)
    assert repr(one) == f"<Score: {one}; vocabulary limit 300,000, case ignored>"
    assert scores.to_pandas().loc["simlex999"].tolist() == [one.score, 999, 999, 300_000, "ignored"]
    family = scores.to_pandas(categories=True).loc["analogies", "family"]
    assert family["score"] == scores["analogies"].categories["family"].score
    both = spacy_w2v.compare({"<b>": vectors, "few": vectors.first(900)})
    assert "<th>&lt;b&gt;</th>" in both._repr_html_()
    shared = both.to_pandas()["shared_score"]["<b>", "simlex999"]
    assert shared == both["<b>"]["simlex999"].shared.score != one.score


def test_wordnets_results_go_into_data_frames(twins, wordnet):
    vectors = twins[0].first(400)
    word = vectors.words[0]
    assert wordnet.explain(vectors, word).to_pandas()["word"].tolist() == [
        w for w, _ in vectors.most_similar(word)
    ]
    survey = wordnet.survey(vectors)
    assert survey.to_pandas().loc["all", "unrelated"] == survey.groups["all"].neighbors["unrelated"]
    ratings = wordnet.ratings(vectors)
    assert ratings.to_pandas().loc["simlex999", "covered"] == ratings["simlex999"].covered
