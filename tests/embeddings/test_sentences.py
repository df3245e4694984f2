"""`embed` has spaCy's tokens by every route, and `search` ranks any texts."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import numpy as np
import pytest
from command_line import result, run
from hypothesis import given
from hypothesis import strategies as st

from spacy_w2v import InputError, WordVectors
from spacy_w2v.corpus.tokenizer.chunk_cache import ChunkCache
from spacy_w2v.embeddings import sentences, text_rows
from spacy_w2v.vectors.subwords import Subwords
from spacy_w2v.vocab.hashing import Hashing
from spacy_w2v.vocab.lexicon import Lexicon
from spacy_w2v.vocab.tokenization import Tokenization

pytestmark = pytest.mark.filterwarnings("ignore::spacy_w2v.InputWarning")
WORDS = ["ee. uu.", "ee.", "hola", "hola,", ",", "\n", "王", "do", "n't", ":)", ")", ":", "a", "."]
PIECES = [*WORDS, "EE.", "UU.", "Hola", "don't", "nada", " ", " ", " ", "\u00a0", "\t", "("]
texts = st.lists(st.lists(st.sampled_from(PIECES), max_size=9).map("".join), max_size=6)
DRAW = np.random.default_rng(0)


def table(how, subwords=None):
    lexicon = Lexicon(WORDS, folded=True, tokenization=how)
    return WordVectors(lexicon, DRAW.normal(size=(len(WORDS), 5)), subwords=subwords)


TABLES = {
    "en": table(Tokenization()),
    "es": table(Tokenization("es")),
    "zh": table(Tokenization("zh")),
    "spaces": table(Tokenization(whitespace=True)),
    "subwords": table(Tokenization(), Subwords(Hashing(50, 2, 3), DRAW.random((50, 5), "f"))),
}


@pytest.mark.parametrize("name", TABLES)
@given(texts)
def test_one_text_and_a_batch_are_the_means_of_spacys_tokens(name, texts):
    vectors, expected = TABLES[name], []
    for doc in vectors.lexicon.nlp.pipe(texts):
        rows = [
            vectors[token.text] for token in doc if not token.is_space and token.text in vectors
        ]
        expected.append(np.mean(rows or [np.zeros(5)], 0))
    singly = np.reshape([*map(vectors.embed, texts)], (-1, 5))
    np.testing.assert_allclose(singly, np.reshape(expected, (-1, 5)), atol=1e-6)
    np.testing.assert_array_equal(vectors.embed(texts), singly)
    with (
        patch.multiple(text_rows, WORTH_A_BATCH=0, CHARACTERS_AT_ONCE=20),
        patch.object(sentences, "TEXTS_FOR_THREADS", 2),
    ):
        np.testing.assert_array_equal(vectors.embed(iter(texts)), singly)


def test_the_caches_survive_threads_overflow_an_interrupt_and_pickling(monkeypatch):
    vectors = table(Tokenization())
    batches = [[f"hola x{n}{m}, don't a" for m in range(150 + 90 * (n % 3))] for n in range(12)]
    expected = vectors.embed(["hola", ",", "do", "n't", "a"]).mean(0)
    monkeypatch.setattr("spacy_w2v.embeddings.text_rows.MOST_CHUNKS", 10)
    with (
        patch.object(ChunkCache, "_learn", side_effect=KeyboardInterrupt),
        pytest.raises(KeyboardInterrupt),
    ):
        vectors.embed(batches[0])
    with ThreadPoolExecutor(3) as pool:
        rows = np.concatenate([*pool.map(vectors.embed, batches)])
    np.testing.assert_allclose(rows, np.broadcast_to(expected, rows.shape), atol=1e-6)
    assert np.array_equal(pickle.loads(pickle.dumps(vectors)).embed(batches[0][0]), rows[0])


@pytest.mark.parametrize("copies", [1, 2000])
def test_nul_is_a_space_and_half_a_character_is_refused(copies):
    vectors = TABLES["en"]
    assert np.array_equal(vectors.embed(["a\0do"] * copies)[-1], vectors.embed("a do"))
    with pytest.raises(InputError, match="half of a character"):
        vectors.embed(["a \ud800"] * copies)


def test_search_ranks_texts_across_batches(monkeypatch):
    vectors = WordVectors(["cat", "dog", "car"], [[1, 0], [3, 4], [-1, 0]])
    monkeypatch.setattr(sentences, "SEARCHED_AT_ONCE", 2)
    hits = vectors.search("a cat", 4, texts=iter(["car", "", "dog", ["cat"], "nothing", "Cat!"]))
    assert [hit[:2] for hit in hits] == [(4, "cat"), (6, "Cat!"), (3, "dog"), (1, "car")]
    assert [hit.similarity for hit in hits] == pytest.approx([1, 1, 0.6, -1])
    for query, given_texts, message in [
        ("bird", ["cat"], "No word of the query"),
        ("cat", ["bird"], "No text has a word"),
        ("cat", "cat", "must be a list"),
    ]:
        with pytest.raises(InputError, match=message):
            vectors.search(query, texts=given_texts)


def test_the_command_numbers_lines_and_records(write):
    vectors = write("v.txt", "cat 1 0\ndog 3 4\n")
    for texts_file in (
        write("a.txt", "dog\r\n\r\nthe cat\r\n"),
        write("a.csv", "id,text\n1,dog\n2,\n3,the cat\n"),
    ):
        [hit] = result("search", vectors, "cat", "--texts", texts_file, "-n", 1)
        assert hit == {"number": 3, "label": "the cat", "similarity": pytest.approx(1)}
    assert "1.000  3  the cat" in run("search", vectors, "cat", "--texts", texts_file).stdout
