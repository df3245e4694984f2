"""A chunk that is cut by its shape has the tokens that spaCy gives it."""

import random
import re
from unittest.mock import patch

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokenizer import Tokenizer
from spacy.vocab import Vocab

from spacy_w2v.corpus.tokenizer.chunk_cache import ChunkCache
from spacy_w2v.corpus.tokenizer.rules import Rules

PIECES = ["a", "b+", "[^a]", "(?:ab|5)", "[0-4]", "'", r"\.", "(?<=[0-9])", "(?!b)", r"\d", r"\b"]
PIECES += ["(?<!')", "(?:'|c)", "5?", r"[\wx]", r"(?=\.)", "😀", "(?i:B)", r"(?P<n>.)(?P=n)"]
alternatives = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3, unique=True).map("".join)


def tokens(tokenizer, chunks):
    encoded = ChunkCache(Rules(tokenizer)).encode([" ".join(chunks)])
    return [encoded.forms[number] for number in encoded.tokens[:-1]]


@given(st.tuples(alternatives, alternatives, alternatives))
def test_any_patterns(patterns):
    prefix, suffix, infix = patterns
    tokenizer = Tokenizer(
        Vocab(),
        {"ab.": [{"ORTH": "a"}, {"ORTH": "b."}], "c'": [{"ORTH": "c'"}]},
        re.compile(f"^{prefix}").search,
        re.compile(f"{suffix}$").search,
        re.compile(infix).finditer,
    )
    draw = random.Random(0)
    chunks = ["".join(draw.choices("aabcdB357٣'.,é😀😁", k=1 + n % 5)) for n in range(600)]
    assert tokens(tokenizer, chunks) == [token.text for token in tokenizer(" ".join(chunks))]


def test_words_of_one_shape_are_split_once():
    chunks = ["harbour,", "village,", "kingdom,", "5km", "7km", "7kn"]
    with patch.object(Rules, "_strip", autospec=True, side_effect=Rules._strip) as strip:
        found = tokens(spacy.blank("en").tokenizer, chunks)
    assert " ".join(found) == "harbour , village , kingdom , 5 km 7 km 7kn"
    assert {call.args[1] for call in strip.mock_calls} & {*chunks} == {"harbour,", "5km", "7kn"}


@pytest.mark.parametrize("length", [61, 62, 63, 64, 65])
def test_chunks_about_as_long_as_a_shape_can_be(length):
    word = "x" * (length - 1)
    assert tokens(spacy.blank("en").tokenizer, [word + "!"]) == [word, "!"]


def test_a_chunk_with_a_loose_accent_is_cut_as_its_composed_form_is():
    assert tokens(spacy.blank("en").tokenizer, ["cafe\u0301."]) == ["caf\xe9", "."]
