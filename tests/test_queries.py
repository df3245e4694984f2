"""Queries and scores agree with gensim's."""

import numpy as np
import pytest
from gensim.models import KeyedVectors

import spacy_w2v
from spacy_w2v import InputError, WordVectors
from spacy_w2v.evaluation import datasets, scores
from spacy_w2v.files import gensim_data
from spacy_w2v.lexicon import Lexicon


@pytest.fixture(scope="module")
def twins():
    """The same vectors as ours and as gensim's: cased, incomplete, with some analogies planted."""
    draw = np.random.default_rng(0)
    table = {}
    for a, b, *_ in datasets.questions("analogies"):
        table.setdefault(b, table.setdefault(a, draw.normal(size=12)) + draw.normal(0.4, 0.4, 12))
    for name in datasets.SIMILARITIES:
        for pair in datasets.rated_pairs(name):
            table |= {word: draw.normal(size=12) for word in pair[:2] if word not in table}
    table |= {word.upper(): table[word] + draw.normal(0, 0.1, 12) for word in list(table)[::5]}
    words = [word for word in draw.permutation(list(table)).tolist() if word != "Paris"]
    matrix = np.array([table[word] for word in words], np.float32)
    theirs = KeyedVectors(12)
    theirs.add_vectors(words, matrix)
    return WordVectors(words, matrix.copy()), theirs


@pytest.mark.parametrize(
    "query", [{"positive": "king"}, {"positive": ["king", "woman"], "negative": ["man"]}]
)
def test_neighbours_are_gensims(twins, query):
    ours, theirs = (dict(vectors.most_similar(**query, topn=7)) for vectors in twins)
    assert list(ours) == list(theirs)
    assert ours == pytest.approx(theirs, abs=1e-5)
    assert (twins[0].matrix == twins[1].vectors).all()


def test_a_raw_vector_is_a_query(twins):
    ours, theirs = (dict(table.most_similar(table["king"], None, topn=3)) for table in twins)
    assert ours == pytest.approx(theirs, abs=1e-5)
    with pytest.raises(InputError, match="a word or 12 finite numbers"):
        twins[0].most_similar(np.ones(5))


def test_the_matrix_cannot_be_edited_behind_the_back_of_save():
    vectors = spacy_w2v.train([["a", "b"]], use="sum", dim=2)
    with pytest.raises(ValueError, match="read-only"):
        vectors.matrix[0] = 1
    with pytest.raises(AttributeError):
        vectors.matrix = np.eye(2)
    with pytest.raises(InputError, match=r"spacy_w2v\.load"):
        spacy_w2v.evaluate("vectors")


def test_analogy_and_similarity(twins):
    ours, theirs = twins
    assert ours.analogy("man", "king", "woman") == ours.most_similar(["king", "woman"], "man")
    assert ours.similarity("king", "man") == pytest.approx(theirs.similarity("king", "man"), 1e-5)


def test_scores_are_gensims(twins, monkeypatch):
    ours, theirs = twins
    monkeypatch.setattr(scores, "ANALOGY_WORDS", 1800)
    found = spacy_w2v.evaluate(ours)
    accuracy, sections = theirs.evaluate_word_analogies(gensim_data("questions-words.txt"), 1800)
    assert 0.05 < found["analogies"].score == pytest.approx(accuracy, abs=1e-3)
    assert found["analogies"].covered == len(sections[-1]["correct"] + sections[-1]["incorrect"])
    for name, file in datasets.SIMILARITIES.items():
        _, spearman, missing = theirs.evaluate_word_pairs(gensim_data(file))
        assert found[name].score == pytest.approx(spearman[0], abs=1e-4)
        assert found[name].covered / found[name].total == pytest.approx(1 - missing / 100)


def test_nothing_covered_gives_no_score():
    found = spacy_w2v.evaluate(WordVectors(["x1", "x2"], np.eye(2)))
    assert {(result.score, result.covered) for result in found.values()} == {(None, 0)}


def test_lookup_and_its_errors():
    matrix = np.array([[1, 0], [1, 1], [0, 0]], np.float32)
    folded = WordVectors(Lexicon(["king", "queen", "none"], folded=True), matrix)
    assert folded["kINg"].tolist() == [1, 0]
    assert "King" in WordVectors(folded.words, matrix)
    assert "King" not in WordVectors(["king", "Queen", "none"], matrix)
    assert folded.most_similar("KING") == [("queen", pytest.approx(0.5**0.5)), ("none", 0)]
    folded["king"][:] = 9
    assert folded.matrix[0].tolist() == [1, 0]
    with pytest.raises(KeyError, match=r"^'Kingg' is not among these 3 words. Did you mean 'king'"):
        folded["Kingg"]
    with pytest.raises(InputError, match="add up to zero"):
        folded.most_similar("king", "king")
    with pytest.raises(InputError, match="2 words need as many rows"):
        WordVectors(["a", "b"], matrix)
