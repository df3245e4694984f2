"""`prepare` gives, token for token, what spaCy gives."""

import random
import re
from functools import cache
from importlib import import_module

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.language import Language
from spacy.tokenizer import Tokenizer

import spacy_w2v
from spacy_w2v import InputError
from spacy_w2v.corpus import reading
from spacy_w2v.corpus.store import END
from spacy_w2v.corpus.tokenizer import batches, chunk_cache
from spacy_w2v.corpus.tokenizer.affixes import faster_infix_finditer, faster_suffix_search
from spacy_w2v.corpus.tokenizer.rules import has_plain_rules

blank = cache(spacy.blank)
BITS = [*"().,:;'’\"-–/$%…°=<>_@😀", " ", " ", " ", "  ", "\t", "\xa0", "5", "km", "a", "Ab", "'s"]


def spacy_tokens(nlp, texts):
    tokens = ([token.text for token in nlp.tokenizer(text) if not token.is_space] for text in texts)
    return [text for text in tokens if text]


def awkward_texts(nlp, count, seed=0):
    """Special cases, cut apart and run together, among punctuation."""
    draw, rules = random.Random(seed), sorted(getattr(nlp.tokenizer, "rules", ["x"]))
    spaced = [rule for rule in rules if " " in rule]

    def bit():
        rule = draw.choice(draw.choice([rules, spaced or rules]))
        cut = draw.randrange(len(rule) + 1)
        return draw.choice([rule, f"{rule[:cut]} {rule[cut:]}", *draw.choices(BITS, k=3)])

    texts = ("".join(bit() for _ in range(draw.randrange(12))) for _ in range(count))
    return [text.replace("\n", " ") for text in texts]


@pytest.mark.parametrize("lang", ["en", "de", "es", "ru", "hu", "tr", "fa", "xx", "zh"])
def test_tokens_are_spacys(prepared, write, lang):
    texts = (
        awkward_texts(blank(lang), 1500) + import_module(f"spacy.lang.{lang}.examples").sentences
    )
    texts = [text.replace("\n", " ") for text in texts]
    found = prepared(write("text.txt", "\n".join(texts)), lang=lang, keep_case=True)
    assert found == spacy_tokens(blank(lang), texts)


def test_rules_that_see_across_a_space(prepared, write):
    assert prepared(write("es.txt", "los EE. UU. son"), lang="es") == [["los", "ee. uu.", "son"]]
    found = prepared(write("en.txt", "good:) )\ngood:)"))
    assert found == spacy_tokens(blank("en"), ["good:) )", "good:)"])
    assert found[0][:-1] != found[1]


def test_case_is_folded_after_tokenizing_and_spellings_are_kept(tmp_path, write):
    corpus = spacy_w2v.prepare(write("a.txt", "The U.S. and THE the"), tmp_path / "corpus")
    lexicon = corpus.lexicon()
    assert list(corpus.texts()) == [["the", "u.s.", "and", "the", "the"]]
    assert (lexicon.words, lexicon.counts.tolist()) == (["the", "and", "u.s."], [3, 1, 1])
    assert lexicon.spellings == {"The": 0, "THE": 0, "U.S.": 2}


@pytest.mark.parametrize(("workers", "start"), [(1, "fork"), (3, "fork"), (2, "spawn")])
def test_many_batches_and_a_cache_that_overflows(prepared, write, monkeypatch, workers, start):
    monkeypatch.setattr("spacy_w2v.corpus.tokenizer.workers.START_METHOD", start)
    monkeypatch.setattr(reading, "FAST_BATCH", 2000)
    monkeypatch.setattr(chunk_cache, "MOST_CHUNKS", 1500)
    texts = awkward_texts(blank("es"), 600)
    found = prepared(write("a.txt", "\n".join(texts)), lang="es", keep_case=True, workers=workers)
    assert found == spacy_tokens(blank("es"), texts)


@pytest.mark.parametrize("text", ["EE. UU. EE. UU. x " * 900, " ".join(BITS * 300) + "y" * 400])
def test_a_long_line_stays_one_text_with_the_same_tokens(prepared, write, monkeypatch, text):
    monkeypatch.setattr("spacy_w2v.corpus.readers.files.LONGEST_READ", 333)
    monkeypatch.setattr(batches, "PIECE", 100)
    monkeypatch.setattr(batches, "SEARCH", 23)
    monkeypatch.setattr(reading, "FAST_BATCH", 2000)
    found = prepared(write("a.txt", f"{text}\nnext\n{text}"), lang="es", keep_case=True)
    assert found == spacy_tokens(blank("es"), [text, "next", text])


def test_a_line_beyond_spacys_length_limit(tmp_path, write):
    corpus = spacy_w2v.prepare(write("a.txt", "one, two. " * 300_000), tmp_path / "corpus")
    assert (corpus.size, corpus.manifest["texts"]) == (1_200_000, 1)
    assert (corpus.blocks.ravel()[: corpus.size] != END).all()


def test_a_long_line_without_spaces(prepared, write, monkeypatch):
    monkeypatch.setattr(batches, "LONGEST_CHUNK", 20_000)
    text = "我爱北京。" * 3000 + "天安门" * 9000
    assert prepared(write("a.txt", text), lang="zh") == [list(text)]
    with pytest.raises(InputError, match="without white space"):
        prepared(write("a.txt", text))


def test_a_pipelines_own_rules_are_used(prepared, write, tmp_path):
    nlp = spacy.blank("en")
    nlp.tokenizer.add_special_case("New York", [{"ORTH": "New York"}])
    nlp.tokenizer.infix_finditer = re.compile("~").finditer
    nlp.to_disk(tmp_path / "pipeline")
    found = prepared(write("a.txt", "New York well-known a~b"), model=tmp_path / "pipeline")
    assert found == [["new york", "well-known", "a", "~", "b"]]


class Backwards(Tokenizer):
    def __call__(self, text):
        return super().__call__(" ".join(text.split()[::-1]))


@pytest.mark.parametrize("subclass", [True, False])
def test_a_custom_tokenizer_is_used_and_never_swapped_for_another(
    prepared, write, tmp_path, subclass
):
    nlp = spacy.blank("en")
    backwards = Backwards(nlp.vocab)
    nlp.tokenizer = backwards if subclass else lambda text: backwards(text)
    assert prepared(write("a.txt", "a b c"), model=nlp) == [["c", "b", "a"]]
    with pytest.raises(InputError, match="spaCy cannot rebuild"):
        spacy_w2v.train(tmp_path / "prepared", dim=2).to_spacy()


PIECES = ["a", "b+", "[^a]", "(?:ab|c)", "(a|)", "c?", "(?<=a)", "(?!b)", "(?i:B)", r"\d", r"\b"]
ALTERNATIVES = st.lists(st.sampled_from([*PIECES, "(?>a|b)", "$", "$"]), min_size=1, max_size=3)


@given(st.lists(ALTERNATIVES.map("".join), min_size=1, max_size=4), st.sampled_from([0, re.I]))
def test_faster_affix_searches_find_the_same(alternatives, flags):
    draw = random.Random(0)
    for shape in ("{}", "{}$", "^{}"):
        pattern = re.compile("|".join(map(shape.format, alternatives)), flags)
        search, find = faster_suffix_search(pattern.search), faster_infix_finditer(pattern.finditer)
        for size in range(100):
            text = "".join(draw.choices("abcAB1.\n", k=size % 5))
            assert repr(search(text)) == repr(pattern.search(text))
            assert repr([*find(text)]) == repr([*pattern.finditer(text)])


def test_dropping_punctuation_and_stop_words(prepared, write):
    path = write("a.txt", "The king, and $5!\n...\nthe")
    assert prepared(path, drop_punctuation=True) == [["the", "king", "and", "$", "5"], ["the"]]
    assert prepared(path, drop_stop_words=True) == [["king", ",", "$", "5", "!"], ["..."]]


def test_pretokenized_text_is_split_at_white_space_only(prepared, write):
    path = write("a.txt", "SKU-1,a\tsku-1,a  (x)")
    assert prepared(path, pretokenized=True) == [["SKU-1,a", "sku-1,a", "(x)"]]
    assert prepared(path, pretokenized=True, keep_case=False) == [["sku-1,a", "sku-1,a", "(x)"]]


def test_a_blob_is_tokenized_in_pieces(prepared, write):
    (tokens,) = prepared(write("a.txt", blob := '{"a":"b"},' * 3000), format="text")
    assert "".join(tokens) == blob
    assert max(map(len, tokens)) < 600


@Language.component("toy_tagger")
def toy_tagger(doc):
    for token in doc:
        token.lemma_ = token.text.removesuffix("s")
        token.pos_ = "VERB" if token.i and doc[token.i - 1].text == "to" else "NOUN"
    return doc


def test_lemmas_and_tags(prepared, write, monkeypatch):
    monkeypatch.setattr(reading, "SLOW_BATCH", 5)
    nlp = spacy.blank("en")
    nlp.add_pipe("toy_tagger")
    lines = ["Ducks duck", "to duck"]
    path = write("a.txt", "\n".join(lines))
    tagged = [["ducks|NOUN", "duck|NOUN"], ["to|NOUN", "duck|VERB"]]
    assert prepared(path, model=nlp, lemmas=True) == [["duck", "duck"], ["to", "duck"]]
    assert prepared(path, model=nlp, pos=True) == tagged
    assert prepared(nlp.pipe(lines), pos=True) == tagged
    assert prepared(map(str.split, lines), model=nlp, pos=True) == tagged
    with pytest.raises(InputError, match="Name a trained pipeline"):
        prepared(path, lemmas=True)


def test_plain_spellings_lead_to_their_commonest_reading(write):
    nlp = spacy.blank("en")
    nlp.add_pipe("toy_tagger")
    path = write("a.txt", "Ducks to duck to duck a duck")
    vectors = spacy_w2v.train(path, model=nlp, lemmas=True, pos=True, dim=4)
    doc = vectors.to_spacy()("DUCK ducks")
    assert (doc[0].vector == vectors["duck|VERB"]).all()
    assert (doc[1].vector == vectors["duck|NOUN"]).all()


def test_a_long_text_is_cut_into_pieces_where_no_rule_joins_two_chunks():
    text = "xx y " * 5000
    found = [*batches.pieces([text], lambda first, second: first == "y", spaced=True)]
    assert "".join(found) == text
    assert len(found) > 2
    assert all(len(piece) <= batches.PIECE and piece.endswith("y ") for piece in found)


def test_a_models_rules_do_not_apply_to_pretokenized_text(prepared, write):
    found = prepared(write("a.txt", "don't, go"), model=blank("en"), pretokenized=True)
    assert found == [["don't,", "go"]]


def test_a_special_case_that_starts_with_white_space_is_heeded(prepared, write):
    nlp = spacy.blank("en")
    nlp.tokenizer.add_special_case("\tx", [{"ORTH": "\tx"}])
    assert not has_plain_rules(nlp.tokenizer)
    assert prepared(write("a.txt", "a\tx"), model=nlp) == spacy_tokens(nlp, ["a\tx"])
