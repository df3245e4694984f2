"""Other people's pipelines: the component, adding vectors, and `check`."""

import pickle

import numpy as np
import pytest
import spacy
from spacy.cli.init_config import init_config
from spacy.training import Example

import spacy_w2v
from spacy_w2v import InputError, WordVectors

WORDS = ["king", "queen", "cat", "dog", "u.s.", "n't", "well-known", "new york", "<UNK>"]
MATRIX = np.array([[9, 1, 0], [8, 2, 0], [0, 9, 1], [0, 8, 2], *[[0, n, 9] for n in range(5)]])
VECTORS = WordVectors(WORDS, MATRIX)


def words(neighbors):
    return [word for word, _ in neighbors]


def pruned_by_spacy():
    nlp = spacy.blank("en")
    for word, row in zip(
        ["King", "cat", "car", "kings", "dog"], MATRIX[[0, 2, 4, 1, 3]], strict=True
    ):
        nlp.vocab.set_vector(word, row.astype("f"))
    return nlp


def test_tokens_spans_and_docs_have_neighbours(tmp_path):
    nlp = VECTORS.to_spacy()
    nlp.add_pipe("w2v_most_similar")
    nlp.to_disk(tmp_path)
    doc = pickle.loads(pickle.dumps(spacy.load(tmp_path)))("KING zebra cat Dog")
    assert doc[0]._.most_similar(topn=2) == VECTORS.most_similar("king", topn=2)
    assert words(doc[1:3]._.most_similar(1)) == ["dog"]
    assert words(doc._.most_similar(1)) == ["queen"]
    assert doc[1]._.most_similar() == doc[:0]._.most_similar() == []
    assert np.array_equal(doc.vocab.vectors.data, MATRIX)


def test_the_component_follows_the_table_as_it_changes():
    nlp = pruned_by_spacy()
    nlp.add_pipe("w2v_most_similar")
    assert words(nlp("cat")._.most_similar(1)) == ["dog"]
    nlp.vocab.set_vector("car", np.array([0, 90, 10], "f"))
    assert nlp("cat")._.most_similar(1) == [("car", pytest.approx(1))]
    nlp.vocab.set_vector("car", MATRIX[4].astype("f"))
    nlp.vocab.vectors.add(nlp.vocab.strings.add("kitten"), row=1)
    assert words(nlp("kitten")._.most_similar(9)) == ["dog", "kings", "car", "King"]
    with pytest.raises(InputError, match="no word vectors"):
        spacy.blank("en")("cat")._.most_similar()


def test_main_spellings_survive_without_our_meta(tmp_path):
    nlp = spacy.blank("en")
    nlp.vocab.vectors = VECTORS.to_spacy().vocab.vectors
    for key in VECTORS.to_spacy().vocab.strings:
        nlp.vocab.strings.add(key)
    nlp.to_disk(tmp_path)
    assert spacy_w2v.load(tmp_path).words == WORDS


def test_third_party_vectors_gain_case_variants_only_if_all_lower_case(write):
    lower = spacy_w2v.load(write("a.txt", "könig 0.5 1\nz.b. 1 0.5\n"), lang="de").to_spacy()
    assert [token.has_vector for token in lower("König KÖNIG z.b.")] == [True] * 3
    cased = spacy_w2v.load(write("b.txt", "king 0.5 1\nQueen 1 0.5\n")).to_spacy()
    assert [token.has_vector for token in cased("king King Queen")] == [True, False, True]


@pytest.mark.parametrize("optimize", ["efficiency", "accuracy"])
def test_vectors_are_not_put_beneath_components_trained_on_others(optimize):
    config = init_config(lang="en", pipeline=["tagger"], optimize=optimize)
    config["paths"]["vectors"] = None
    nlp = VECTORS.to_spacy(spacy.util.load_model_from_config(config, auto_fill=True))
    nlp.initialize(lambda: [Example.from_dict(nlp.make_doc("king cat"), {"tags": ["A", "B"]})])
    tags, others = [token.tag_ for token in nlp("cat king")], WordVectors(["cat"], [[1, 2]])
    if optimize == "accuracy":
        nlp.disable_pipe("tok2vec")
        with pytest.raises(InputError, match="'tok2vec' was trained on"):
            others.to_spacy(nlp)
        assert nlp.vocab.vectors.shape == MATRIX.shape
    else:
        doc = others.to_spacy(nlp)("cat king")
        assert [token.tag_ for token in doc] == tags
        assert ([token.has_vector for token in doc], doc[0].rank) == ([True, False], 0)


def test_coverage_is_what_spacy_finds(write):
    text = "The King and the kINg met a cat, a CAT and a zebra in the U.S. of New York."
    found = spacy_w2v.check(VECTORS, write("a.txt", text), topn=2)
    doc = VECTORS.to_spacy()(text)
    assert (found.tokens, found.types) == (len(doc), len({token.text for token in doc}))
    assert found.token_coverage == pytest.approx(np.mean([token.has_vector for token in doc]))
    assert found.type_coverage == pytest.approx(4 / found.types)
    assert (found.missing, found.other_case) == ([("a", 3), ("and", 2)], 1)


def test_keys_that_the_tokenizer_splits_are_listed():
    found = spacy_w2v.check(VECTORS)
    assert dict(found.unreachable_keys) == {
        "well-known": ["well", "-", "known"],
        "new york": ["new", "york"],
        "<UNK>": ["<", "UNK", ">"],
    }
    assert found.token_coverage is None
    sequences = spacy_w2v.train([["a-b", "(c)"]], dim=2)
    assert spacy_w2v.check(sequences, [["a-b", "d"]]).token_coverage == 0.5
    assert spacy_w2v.check(sequences).unreachable == 0


def test_leaving_out_a_pipelines_components_is_said(tmp_path):
    nlp = VECTORS.to_spacy()
    nlp.add_pipe("sentencizer")
    nlp.to_disk(tmp_path / "nlp")
    with pytest.warns(spacy_w2v.InputWarning, match="but not sentencizer"):
        spacy_w2v.package(spacy_w2v.load(tmp_path / "nlp").centered(), tmp_path)
    assert VECTORS.most_similar(nlp("king")[0]) == VECTORS.most_similar("king")


def test_coverage_splits_by_the_model_even_for_vectors_of_plain_tokens():
    vectors = spacy_w2v.train([["do", "n't", "go"]] * 3, dim=2, epochs=1)
    assert spacy_w2v.check(vectors, texts="don't go").missing == [("don't", 1)]
    assert spacy_w2v.check(vectors, texts="don't go", model=spacy.blank("en")).missing == []
