"""How a string becomes a row: case, normal form, ids, zeros, limits and order."""

import json
import random
import shutil
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pytest
import spacy
from spacy.lang.en import STOP_WORDS

import spacy_w2v
from spacy_w2v import InputError, InputWarning, WordVectors
from spacy_w2v.formats.rows import content

TURKISH = "İstanbul istanbul Irmak ırmak ILIK ılık ilik"
NFD = normalize("NFD", "café")
GAPS = WordVectors(["ferry", "boat", "radar", "gull"], [[1, 0], [1, 1], [0, 0], [-2, 2]])
with_and_without_subwords = pytest.mark.parametrize("subwords", [False, True])


@with_and_without_subwords
def test_turkish_capitals_in_python_and_in_a_saved_pipeline(write, tmp_path, subwords):
    spacy_w2v.train(write("a.txt", TURKISH), tmp_path / "v", lang="tr", dim=4, subwords=subwords)
    spacy_w2v.convert(tmp_path / "v", tmp_path / "nlp", "spacy")
    vectors, nlp = spacy_w2v.load(tmp_path / "nlp"), spacy.load(tmp_path / "nlp")
    assert {*vectors.words} == {"istanbul", "ırmak", "ılık", "ilik"}
    for form, word in [
        ("İSTANBUL", "istanbul"),
        ("IRMAK", "ırmak"),
        ("İlik", "ilik"),
        ("Ilık", "ılık"),
    ]:
        assert vectors.words[vectors.find(form)] == word
        np.testing.assert_allclose(nlp(form).vector, vectors[word], atol=1e-6)


def test_vectors_of_format_2_keep_their_lookups(write, tmp_path):
    WordVectors(["ilik", "ılık"], np.eye(2)).save(tmp_path / "new")
    old = shutil.copytree(tmp_path / "new", tmp_path / "old")
    manifest = json.loads((old / "vectors.json").read_text()) | {"version": 2}
    del manifest["plain"], manifest["unranked"]
    (old / "vectors.json").write_text(json.dumps(manifest))
    assert [spacy_w2v.load(p, lang="tr").find("ILIK") for p in (old, tmp_path / "new")] == [0, 1]


@with_and_without_subwords
@pytest.mark.parametrize("keep_case", [False, True])
def test_both_normal_forms_are_one_word(write, tmp_path, subwords, keep_case):
    text = write("a.txt", f"café noir.\n{NFD} noir {NFD}.")
    vectors = spacy_w2v.train(text, lang="fr", dim=4, subwords=subwords, keep_case=keep_case)
    assert (vectors.words, vectors.counts[0], vectors.find(NFD)) == (["café", ".", "noir"], 3, 0)
    vectors.save(tmp_path / "nlp", "spacy")
    np.testing.assert_allclose(spacy.load(tmp_path / "nlp")(NFD).vector, vectors["café"], atol=1e-6)


@pytest.mark.parametrize(("key", "asked"), [("café", NFD), (NFD, "café"), (NFD, "CAFÉ")])
def test_the_other_normal_form_finds_vectors_from_elsewhere(key, asked):
    vectors = WordVectors(["a", key], np.eye(2))
    assert (vectors.words[1], vectors.find(asked)) == (key, 1)
    assert normalize("NFC", asked) in vectors
    assert vectors.to_spacy()(asked.lower()).vector.tolist() == [0, 1]


def test_tokens_that_the_user_gives_keep_their_case():
    assert {*spacy_w2v.train([["aB1", "Ab1", "zz9"]], dim=2).words} == {"aB1", "Ab1", "zz9"}
    assert spacy_w2v.train([["aB1", "Ab1", "zz9"]], dim=2, keep_case=False).words == ["ab1", "zz9"]
    assert "King" in spacy_w2v.train([["king", "queen"]], dim=2)
    assert "King" not in spacy_w2v.train([["king", "queen"]], dim=2, keep_case=True)


def test_integer_ids_stand_for_their_digits_in_every_call():
    vectors = spacy_w2v.train(np.array([[101, 102, 103, 104]] * 9), dim=3)
    for call in (
        lambda a, b, c: [vectors.find(a), a in vectors, vectors[a].tolist()],
        lambda a, b, c: [vectors.similarity(a, b), vectors.analogy(a, b, c)],
        lambda a, b, c: vectors.most_similar([a, b], exclude=c),
        lambda a, b, c: vectors.most_similar_batch([a, [(b, 0.5), c]]),
        lambda a, b, c: str(vectors.odd_one_out([a, b, c])),
        lambda a, b, c: vectors.embed([[a, b]], "sif", counts={a: 1}).tolist(),
        lambda a, b, c: [vectors.likely_contexts(a), vectors.likely_missing([a, b])],
        lambda a, b, c: WordVectors([a, b, c], np.eye(3)).words,
    ):
        assert call(101, np.int64(102), 103) == call("101", "102", "103")
    with pytest.raises(InputError, match="could be ids or a vector"):
        vectors.most_similar([101, 102, 103])


@pytest.mark.parametrize("texts", [[{"text": "boat"}], {"text": "boat"}, [[1.5]], [1.5], [b"boat"]])
def test_what_is_no_text_is_not_embedded(texts):
    with pytest.raises(InputError, match="is a string"):
        GAPS.embed(texts)


def test_texts_in_an_array():
    assert GAPS.embed(np.array(["ferry boat", "gull"])).tolist() == [[1, 0.5], [-2, 2]]


def test_a_row_of_zeros_is_no_vector(write, tmp_path):
    assert ("radar" in GAPS, GAPS.find("radar"), GAPS["radar"].tolist()) == (False, None, [0, 0])
    with pytest.raises(InputError, match="'radar' is all zeros"):
        GAPS.similarity("radar", "ferry")
    assert [word for word, _ in GAPS.most_similar("ferry")] == ["boat", "gull"]
    with pytest.warns(InputWarning, match="The first: text 1"):
        assert GAPS.embed(["radar", "ferry radar"]).tolist() == [[0, 0], [1, 0]]
    assert GAPS.centered().matrix.tolist() == [[1, -1], [1, 0], [0, 0], [-2, 1]]
    assert spacy_w2v.check(GAPS, write("a.txt", "radar ferry")).token_coverage == 0.5
    rated = write("a.tsv", "ferry boat 2.5\nferry radar 1.5\n")
    assert spacy_w2v.evaluate(GAPS, pairs=rated, builtin=False)["a.tsv"].covered == 1
    GAPS.save(tmp_path / "nlp", "spacy")
    assert not spacy.load(tmp_path / "nlp")("radar").has_vector
    assert spacy_w2v.load(tmp_path / "nlp").words == GAPS.words
    assert spacy_w2v.train([["radar", "boat"]], init=GAPS, freeze=True)["radar"].any()


@pytest.mark.filterwarnings("ignore::spacy_w2v.InputWarning")
@pytest.mark.parametrize("texts", [["ferry", ""], ["ferry boat", "boat ferry"]])
def test_components_are_not_removed_until_only_rounding_is_left(texts):
    with pytest.raises(InputError, match="would leave nothing"):
        GAPS.embed(texts, components=1)


@pytest.mark.parametrize("name", ["a.txt", "a.bin", "a.kv", "native"])
@pytest.mark.parametrize(("last", "row"), [("US", None), ("uk", 0)])
def test_a_limit_changes_no_lookup(tmp_path, monkeypatch, name, last, row):
    monkeypatch.setattr(content, "CHUNK", 1000)
    monkeypatch.setattr(content, "HEAD", 1000)
    words = ["us", *(f"w{number}" for number in range(2000)), last, "end"]
    WordVectors(words, np.full((len(words), 2), 0.5)).save(tmp_path / name)
    format = "gensim" if name == "a.kv" else None
    assert spacy_w2v.load(tmp_path / name, limit=2, format=format).find("US") == row


def ranked_words():
    """Short common words and then longer ones, as in any list by frequency."""
    draw = random.Random(0)
    common = draw.sample(sorted(word for word in STOP_WORDS if len(word) < 5), 100)
    rare = ["".join(draw.choices("abcdefg", k=draw.randrange(5, 12))) for _ in range(900)]
    return [*dict.fromkeys(common + rare)]


@pytest.mark.parametrize(
    "words",
    [
        sorted(ranked_words()),
        sorted(ranked_words(), key=len),
        ranked_words()[::-1],
        random.Random(0).sample(ranked_words(), 900),
        [*map(str, range(1000))],
        ["the", "of", "and", "zebra"],
    ],
    ids=["alphabet", "length", "reversed", "shuffled", "numbers", "few"],
)
def test_row_order_is_not_taken_for_frequency_without_evidence(words):
    vectors = WordVectors(words, np.ones((len(words), 2)))
    for needs_counts in (lambda: vectors.pruned(2), lambda: vectors.embed(words[0], "sif")):
        with pytest.raises(InputError, match="--counts"):
            needs_counts()
    assert vectors.pruned(1, counts={words[3]: 1})[0].words == [words[3]]


@pytest.mark.parametrize("format", ["native", "spacy"])
def test_words_added_by_training_spoil_that_evidence(tmp_path, format):
    general = WordVectors(ranked_words(), np.ones((len(ranked_words()), 2)))
    assert general.pruned(2)[0].words == general.words[:2]
    spacy_w2v.train([["voucher", "basket"]], init=general).centered().save(tmp_path, format)
    with pytest.raises(InputError, match="--counts"):
        spacy_w2v.load(tmp_path).pruned(2)


def test_scores_take_the_commonest_words_or_else_all(monkeypatch, write):
    monkeypatch.setattr("spacy_w2v.evaluation.scores.SIMILARITY_WORDS", 2)
    rated, lexicon = write("a.tsv", "b c 1.5\n"), WordVectors([*"abc"], np.eye(3)).lexicon
    for counts, limit, covered in (None, 3, 1), ([1, 5, 5], 2, 1), ([5, 5, 1], 2, 0):
        counted = type(lexicon)(lexicon.words, counts and np.array(counts))
        score = spacy_w2v.evaluate(WordVectors(counted, np.eye(3)), pairs=rated, builtin=False)
        assert (score["a.tsv"].limit, score["a.tsv"].covered) == (limit, covered)


def test_a_checkpoint_of_format_1_resumes_from_tokens_with_capitals(tmp_path):
    """That release folded them."""
    stored = Path(__file__).parents[1] / "stored"
    shutil.copytree(stored / "checkpoint-1", tmp_path / "v.checkpoint")
    texts = [["The", "King", "of", "New", "York"], ["New", "York", "reigns"]]
    settings = spacy_w2v.load(stored / "vectors-2").settings | {"sample": None}
    resumed = spacy_w2v.train(
        texts, tmp_path / "v", resume=True, phrase_list=["New York"], **settings
    )
    assert resumed.losses[0] == spacy_w2v.load(stored / "vectors-2").losses[0]
