"""Writing every format, and reading it back here, in gensim and in spaCy."""

import gzip
import os
import pickle
import tracemalloc
from itertools import product

import numpy as np
import pytest
import spacy
from gensim.models import KeyedVectors, Word2Vec
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from spacy.cli.init_pipeline import convert_vectors

import spacy_w2v
from spacy_w2v import InputError, WordVectors

ROW_FORMATS = ("glove", "word2vec", "word2vec-binary")

WITH_WORDS = ("native", *ROW_FORMATS, "gensim", "spacy")

WORDS = ["the", "The", "café", "a\u00a0b", "POS", "3.5", "河", "<unk>"]
VECTORS = WordVectors(WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 5)))
KEYS = st.text(st.characters(codec="utf-8", exclude_characters=" \t\r\n\ufeff"), max_size=6)


@st.composite
def tables(draw):
    words = draw(st.lists(KEYS, min_size=1, max_size=8, unique=True))
    finite = st.floats(width=32, allow_nan=False, allow_infinity=False)
    shape = (len(words), draw(st.integers(1, 12)))
    return WordVectors(words, draw(arrays(np.float32, shape, elements=finite)))


def read(path, format):
    return spacy_w2v.load(path, format="gensim" if format == "gensim" else None)


def contents(vectors):
    return vectors.words, vectors.matrix.tobytes()


@given(tables(), st.sampled_from([*ROW_FORMATS, "native", "gensim"]))
def test_any_keys_and_values_come_back_exactly(tmp_path_factory, vectors, format):
    path = tmp_path_factory.mktemp("round") / "vectors"
    vectors.save(path, format)
    assert contents(read(path, format)) == contents(vectors)


@pytest.mark.parametrize(("first", "second"), [*product(WITH_WORDS, WITH_WORDS)])
def test_any_format_converts_to_any(tmp_path, first, second):
    VECTORS.save(tmp_path / "first", first)
    written = spacy_w2v.convert(tmp_path / "first", tmp_path / "second", second, format=first)
    assert (written.words, written.dim) == VECTORS.matrix.shape
    assert contents(read(written.path, second)) == contents(VECTORS)
    assert sorted(os.listdir(tmp_path)) == ["first", "second"]
    assert spacy_w2v.load(tmp_path / "first", format=first, limit=3).words == WORDS[:3]


@pytest.mark.parametrize("compression", ["", ".gz", ".bz2", ".xz"])
@pytest.mark.parametrize(
    ("suffix", "options"),
    [(".glove", {"no_header": True}), (".txt", {}), (".bin", {"binary": True}), (".kv", None)],
)
def test_gensim_reads_what_we_write(tmp_path, suffix, options, compression):
    VECTORS.save(tmp_path / "source", "glove")
    path = str(spacy_w2v.convert(tmp_path / "source", tmp_path / f"a{suffix}{compression}").path)
    if options is None:
        theirs = KeyedVectors.load(path)
    else:
        theirs = KeyedVectors.load_word2vec_format(path, **options)
    assert (theirs.index_to_key, theirs.vectors.tobytes()) == contents(VECTORS)
    assert theirs.most_similar("the")[0][0] == VECTORS.most_similar("the")[0][0]


def test_spacy_reads_our_text(tmp_path):
    VECTORS.save(tmp_path / "a.txt", "word2vec")
    nlp = spacy.blank("en")
    convert_vectors(nlp, tmp_path / "a.txt", truncate=0, prune=-1)
    assert [nlp.vocab[word].vector.tolist() for word in WORDS] == VECTORS.matrix.tolist()


def test_a_pickle_opens_only_when_asked(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (tmp_path / "a.kv").write_bytes(gzip.compress(pickle.dumps(Trap())))
    with pytest.raises(InputError, match="--from gensim"):
        spacy_w2v.load(tmp_path / "a.kv")
    assert not (tmp_path / "ran").exists()


def test_gensims_models_and_their_counts(tmp_path):
    model = Word2Vec([["a"] * 9 + ["b"] * 5 + ["c"]], min_count=1, vector_size=4)
    model.save(str(tmp_path / "model"), sep_limit=1)
    vectors = spacy_w2v.load(tmp_path / "model", format="gensim")
    assert (vectors.counts.tolist(), vectors.matrix.tobytes()) == (
        [9, 5, 1],
        model.wv.vectors.tobytes(),
    )
    vectors.save(tmp_path / "a.txt", "word2vec")
    KeyedVectors.load_word2vec_format(tmp_path / "a.txt").save(str(tmp_path / "a.kv"))
    assert spacy_w2v.load(tmp_path / "a.kv", format="gensim").counts is None
    with pytest.raises(InputError, match="gensim cannot open"):
        spacy_w2v.load(tmp_path / "a.txt", format="gensim")


@pytest.mark.parametrize("format", ROW_FORMATS)
def test_spaces_are_refused_or_replaced(tmp_path, format):
    path, vectors = tmp_path / "out", WordVectors(["a b", "c\nd", "a_b"], np.eye(3))
    with pytest.raises(InputError, match=r"'a b' .* --replace-spaces"):
        vectors.save(path, format)
    with pytest.raises(InputError, match="both be written as 'a_b'"):
        vectors.save(path, format, replace_spaces="_")
    assert not os.listdir(tmp_path)
    vectors.save(path, format, replace_spaces="\\")
    assert spacy_w2v.load(path).words == ["a\\b", "c\\d", "a_b"]


@pytest.mark.parametrize("format", [*WITH_WORDS, "projector"])
@pytest.mark.parametrize(
    ("words", "value", "message"),
    [
        (["a", "b"], np.nan, "not finite"),
        (["a", "a"], 1, "both be written as 'a'"),
        (["a", "\ud800"], 1, r"cannot hold the key '\\ud800'"),
    ],
)
def test_what_would_not_read_back_is_refused(tmp_path, format, words, value, message):
    with pytest.raises(InputError, match=message):
        WordVectors(words, np.full((2, 2), value)).save(tmp_path / "out", format)


def test_the_projector_gets_a_label_for_each_row(tmp_path):
    vectors = WordVectors(["new york", "é"], [[0.5, -1], [0.1, 2]])
    vectors.save(tmp_path, "projector")
    assert (tmp_path / "metadata.tsv").read_text("utf-8") == "new york\né\n"
    assert (tmp_path / "vectors.tsv").read_text() == "0.5\t-1.0\n0.1\t2.0\n"
    with pytest.raises(InputError, match="white space"):
        WordVectors([" "], [[1]]).save(tmp_path, "projector")


def test_keys_that_share_a_row_all_reach_a_flat_file(tmp_path):
    trained = spacy_w2v.train([["King", "king", "queen", "rex"]], dim=3)
    pruned, _ = trained.pruned(2)
    pruned.save(tmp_path / "a.txt", "word2vec")
    flat = spacy_w2v.load(tmp_path / "a.txt")
    assert flat.words == trained.words
    assert all((flat[word] == pruned[word]).all() for word in ("King", "queen", "rex"))


def test_a_failed_conversion_keeps_the_earlier_output_and_the_input(write, tmp_path):
    out = tmp_path / "out.bin"
    spacy_w2v.convert(write("a.txt", "a 0.5\nb 0.25\n"), out)
    before = out.read_bytes()
    with pytest.raises(InputError, match="line 3"):
        spacy_w2v.convert(write("a.txt", "a 0.5\nb 0.25\nc nan\n"), out)
    with pytest.raises(InputError, match="holds the input"):
        spacy_w2v.convert(out, out, limit=1)
    with pytest.raises(InputError, match="implies no format"):
        spacy_w2v.convert(out, tmp_path / "out.csv")
    assert (out.read_bytes(), sorted(os.listdir(tmp_path))) == (before, ["a.txt", "out.bin"])


def test_converting_holds_no_table(tmp_path):
    vectors = WordVectors(list(map(str, range(3000))), np.full((3000, 3000), 0.5))
    vectors.save(tmp_path / "a.bin", "word2vec-binary")
    tracemalloc.start()
    spacy_w2v.convert(tmp_path / "a.bin", tmp_path / "a.txt")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < vectors.matrix.nbytes / 2
    assert contents(spacy_w2v.load(tmp_path / "a.txt")) == contents(vectors)
