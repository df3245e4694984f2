"""Lookup and single queries agree with gensim's."""

import numpy as np
import pytest

import spacy_w2v
from spacy_w2v import InputError, WordVectors
from spacy_w2v.vocab.lexicon import Lexicon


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


def test_lookup_and_its_errors():
    matrix = np.array([[1, 0], [1, 1], [0, 0]], np.float32)
    folded = WordVectors(Lexicon(["king", "queen", "none"], folded=True), matrix)
    assert folded["kINg"].tolist() == [1, 0]
    assert "King" in WordVectors(folded.words, matrix)
    assert "King" not in WordVectors(["king", "Queen", "none"], matrix)
    assert folded.most_similar("KING") == [("queen", pytest.approx(0.5**0.5))]
    folded["king"][:] = 9
    assert folded.matrix[0].tolist() == [1, 0]
    with pytest.raises(KeyError, match=r"^'Kingg' is not among these 3 words. Did you mean 'king'"):
        folded["Kingg"]
    with pytest.raises(InputError, match="add up to zero"):
        folded.most_similar("king", "king")
    with pytest.raises(InputError, match="2 words need as many rows"):
        WordVectors(["a", "b"], matrix)
