"""Finding phrases, and finding the same ones again in a pipeline."""

import math
import random
from unittest import mock

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

import spacy_w2v
from spacy_w2v import InputError
from spacy_w2v.corpus import token_file
from spacy_w2v.corpus.phrases import collocations
from spacy_w2v.vocab.lexicon import Lexicon
from spacy_w2v.vocab.tokenization import Tokenization

PLANTED = [
    "New York",
    "New York City",
    "Bank of America",
    "gonna",
    "page 7",
    "such as",
    "Oslo, Norway",
]
SENTENCE = "I love New York and the Bank of America, not NEW YORK CITY or a new car"


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    draw, path = random.Random(0), tmp_path_factory.mktemp("phrases") / "text.txt"
    filler = [f"w{letter}{other}" for letter in "abcdefgh" for other in "jklmnp"] + ["new", "of"]
    lines = ([*draw.choices(filler, k=20), draw.choice(PLANTED), "."] for _ in range(400))
    path.write_text("\n".join(map(" ".join, lines)))
    return path


@pytest.mark.parametrize("dropping", [False, True])
def test_planted_phrases_are_found_and_nothing_else(text, tmp_path, dropping):
    options = {"drop_punctuation": dropping, "drop_stop_words": dropping}
    corpus = spacy_w2v.prepare(text, tmp_path / "corpus", phrases=True, **options)
    lexicon = corpus.lexicon()
    assert lexicon.phrases == ("bank of america", "new york", "new york city")
    counts = dict(zip(lexicon.words, lexicon.counts.tolist(), strict=True))
    assert counts["new york"] == text.read_text().count("New York .")
    assert "york" not in counts
    assert sum(counts.values()) == corpus.size == sum(map(len, corpus.texts()))
    assert lexicon.words[lexicon.spellings["Bank of America"]] == "bank of america"


def test_the_threshold_is_npmi(prepared):
    texts = [["a", "b"]] * 6 + [["a"]] * 4 + [["b"]] * 2 + [["c"]] * 82
    npmi = math.log(0.06 / (0.10 * 0.08)) / -math.log(0.06)
    assert prepared(texts, phrases=True, phrase_threshold=npmi - 0.001)[0] == ["a b"]
    assert prepared(texts, phrases=True, phrase_threshold=npmi + 0.001)[0] == ["a", "b"]
    assert prepared(texts, phrases=True, phrase_min_count=7)[0] == ["a", "b"]


def test_parts_and_a_full_table_change_nothing(text, prepared, monkeypatch):
    whole = prepared(text, phrases=True)
    monkeypatch.setattr(token_file, "PART", 37)
    monkeypatch.setattr(collocations, "MOST_CANDIDATES", 1000)
    assert prepared(text, phrases=True) == whole


words = st.sampled_from(["a", "b", "c", "A"])


@given(
    texts=st.lists(st.lists(words, min_size=1), min_size=1),
    phrases=st.lists(st.lists(words, min_size=2, max_size=4).map(" ".join), min_size=1),
    part=st.integers(1, 9),
)
def test_the_corpus_and_the_component_merge_alike(tmp_path_factory, texts, phrases, part):
    folder = tmp_path_factory.getbasetemp() / "merged"
    with mock.patch.object(token_file, "PART", part):
        corpus = spacy_w2v.prepare(
            texts, folder, phrase_list=phrases, keep_case=False, progress=False
        )
    keys = sorted({phrase.lower() for phrase in phrases})
    how = Tokenization("xx", whitespace=True)
    nlp = Lexicon(keys, folded=True, tokenization=how, phrases=tuple(keys)).nlp
    assert [*corpus.texts()] == [[t.lower_ for t in nlp(" ".join(text))] for text in texts]


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffjean-paul  Sartre \r\n\r\nBoeing 747\r\nlonely\r\nParis, Texas",
        'Jean-Paul Sartre\n"Boeing 747"\n"Paris, Texas"\n',
        'the phrase,count\nJean-Paul Sartre,3\nBoeing 747,12\n"Paris, Texas",1\n,\n',
        "Jean-Paul Sartre;\nBoeing 747;\nParis, Texas;",
        "Jean-Paul Sartre;\nBoeing 747;12\nParis, Texas;3",
        "Jean-Paul Sartre\tPER\nBoeing 747\t\nParis, Texas\tLOC",
    ],
)
@pytest.mark.filterwarnings("error::spacy_w2v.InputWarning")
def test_a_list_as_people_save_it(write, prepared, content):
    text = write("a.txt", "Jean-Paul Sartre flew a Boeing 747 to Paris, Texas.\nBoeing\n747")
    assert prepared(text, phrase_list=write("list.csv", content)) == [
        ["jean-paul sartre", "flew", "a", "boeing 747", "to", "paris, texas", "."],
        *(["boeing"], ["747"]),
    ]


@pytest.mark.parametrize(
    "content",
    [
        '"10,000 Maniacs"',
        "10,000 Maniacs",
        "10,000 Maniacs,12",
        "My bands\nphrase,count\n10,000 Maniacs,12\nThe Who,3",
        ',phrase\n0,"10,000 Maniacs"',
        '[{"count": 3, "phrase": "10,000 Maniacs"}]',
    ],
)
def test_a_comma_within_a_phrase_starts_no_column(write, prepared, content):
    listed = write("list.txt", content)
    assert prepared([["10,000", "Maniacs"]], phrase_list=listed) == [["10,000 Maniacs"]]


def test_listed_phrases_that_never_occur_are_named(write, prepared):
    with pytest.warns(spacy_w2v.InputWarning, match=r"1 of its 2 phrases.*'Nwe York'"):
        prepared([["New", "York"]], phrase_list=write("list.txt", "New York\nNwe York"))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("New York\nNew Delhi\t12", {}, "line 2: only some lines have columns"),
        ("São Paulo".encode("cp1252"), {"encoding": "cp1252"}, r"line 1.*Save it as UTF-8"),
        ("New_York", {}, "has no phrase"),
        ("New York", {"lemmas": True}, "Leave out --lemmas"),
        ("New York", {"phrase_threshold": 0.3}, "apply to --phrases"),
    ],
)
def test_bad_lists(write, prepared, content, options, message):
    with pytest.raises(InputError, match=message):
        prepared([["a"]], phrase_list=write("list.txt", content), **options)


@pytest.mark.parametrize("subwords", [False, True])
def test_a_phrase_has_one_vector_in_running_text(text, tmp_path, subwords):
    vectors = spacy_w2v.train(text, phrases=True, dim=4, epochs=1, subwords=subwords)
    vectors.save(tmp_path / "pipeline", "spacy")
    doc = spacy.load(tmp_path / "pipeline")(SENTENCE)
    merged = [token for token in doc if " " in token.text]
    assert [token.text for token in merged] == ["New York", "Bank of America", "NEW YORK CITY"]
    assert doc.text == SENTENCE
    for token in merged:
        np.testing.assert_allclose(token.vector, vectors[token.text], atol=1e-6)
    again = spacy_w2v.load(tmp_path / "pipeline")
    np.testing.assert_allclose(again.embed("New York"), vectors["new york"], atol=1e-6)
    found = spacy_w2v.check(again, text)
    assert (found.token_coverage, found.by_subwords, found.unreachable) == (1, 0, 0)


def test_a_spelling_without_a_vector_is_not_merged(text):
    nlp = spacy_w2v.train(text, phrases=True, dim=4, epochs=1).to_spacy()
    assert [token.text for token in nlp("new yORK")] == ["new", "yORK"]
    spacy_w2v.WordVectors(["a"], np.ones((1, 2))).to_spacy(nlp)
    assert nlp.pipe_names == []


@pytest.mark.parametrize("min_count", [1, 5])
def test_words_that_occur_only_in_phrases_have_vectors(write, min_count):
    path = write("a.txt", "We met Ian McKellen of Port Selby and we left.\n" * 9 + "Selby and we")
    options = {"phrase_list": ["Ian McKellen of Port Selby"], "drop_stop_words": True}
    vectors = spacy_w2v.train(path, dim=4, min_count=min_count, **options)
    vocab, phrase = vectors.to_spacy().vocab, vectors["ian mckellen of port selby"]
    for word in ("McKellen", "PORT", "ian"):
        assert (vocab[word].vector == phrase).all()
    assert (vocab["Selby"].vector == phrase).all() == (min_count == 5)
    assert "of" not in vectors


def annotations(doc):
    entities = [(span.text, span.label_, span.kb_id_) for span in doc.ents]
    spans = [span.text for group in doc.spans.values() for span in group]
    return entities, [span.text for span in doc.sents], spans, [t.tag_ for t in doc if t.tag]


@pytest.mark.parametrize(
    ("component", "patterns", "merged"),
    [
        ("entity_ruler", ["York is", "America"], ["NEW YORK CITY"]),
        (
            "entity_ruler",
            ["New York", "the Bank of America"],
            ["New York", "Bank of America", "NEW YORK CITY"],
        ),
        ("span_ruler", ["car"], []),
        ("attribute_ruler", [], []),
    ],
)
def test_merging_changes_no_annotation(text, component, patterns, merged):
    nlp, sentence = spacy.blank("en"), SENTENCE.replace("York and", "York is") + ". New. York"
    nlp.add_pipe("sentencizer")
    ruler = nlp.add_pipe(component)
    if patterns:
        ruler.add_patterns([{"label": "X", "pattern": pattern} for pattern in patterns])
    else:
        ruler.add([[{}]], {"TAG": "T"})
    before = annotations(nlp(sentence))
    doc = spacy_w2v.train(text, phrases=True, dim=4, epochs=1).to_spacy(nlp)(sentence)
    assert annotations(doc) == before
    assert [token.text for token in doc if " " in token.text] == merged
