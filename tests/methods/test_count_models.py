"""Count matrices against plain counting, the SVD against a dense one, and searching."""

import json
import random
import tracemalloc

import numpy as np
import pytest
from command_line import run
from gensim.models import TfidfModel
from hypothesis import given
from hypothesis import strategies as st
from planted import planted_texts
from scipy.sparse import csr_array

import spacy_w2v
from spacy_w2v import InputError
from spacy_w2v.methods.counts import svd
from spacy_w2v.methods.counts.cooccurrence import counted

DOCUMENTS = ["cats chase mice", "", "mice eat cheese", "stocks fell sharply", "banks buy stocks"]


def plain_counts(texts, words, weights):
    counts = np.zeros((words, words))
    for text in texts:
        for distance, weight in enumerate(weights, 1):
            for a, b in zip(text, text[distance:], strict=False):
                counts[a, b] += weight
                counts[b, a] += weight
    return counts


@given(
    st.lists(st.lists(st.integers(0, 7), min_size=2, max_size=20), min_size=1, max_size=8),
    st.integers(1, 6),
    st.sampled_from([32, 200, 1 << 20]),
    st.integers(1, 3),
)
def test_counts_are_the_same_in_any_budget(texts, window, budget, workers):
    weights = 1 / np.arange(1, window + 1)
    parts = (np.array([*text, -1], np.int32) for text in texts)
    with counted(parts, 8, weights, budget, workers) as counts:
        (entries,) = counts.parts()
    found = np.zeros((8, 8))
    found[entries["row"], entries["column"]] = entries["value"]
    assert (np.diff(entries["row"]) >= 0).all()
    np.testing.assert_allclose(found, plain_counts(texts, 8, weights), rtol=1e-6)


def test_counting_keeps_to_its_budget():
    draw, budget = np.random.default_rng(0), 2 << 20
    parts = (np.append(draw.integers(0, 2000, 9999), -1).astype(np.int32) for _ in range(100))
    with counted(iter([np.int32([0, 1, -1])]), 2, np.ones(1), budget, 1):
        tracemalloc.start()  # now that the kernels are loaded
    with counted(parts, 2000, np.ones(3), budget, 2) as counts:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert counts.path.stat().st_size > 10 * budget > 8 * peak


def test_glove_skips_rare_words_and_weights_by_distance():
    found = spacy_w2v.count_matrix([["a", "rare", "b", "a"], ["b"]], "glove", window=2, min_count=2)
    assert (found.rows, found.matrix.toarray().tolist()) == (["a", "b"], [[1, 2], [2, 0]])


@pytest.mark.parametrize(("smoothing", "shift"), [(1, 1), (0.75, 1.5)])
def test_ppmi_against_its_formula(smoothing, shift):
    texts = [*planted_texts(200)]
    found = spacy_w2v.count_matrix(
        texts, "ppmi", window=2, sample=0, smoothing=smoothing, shift=shift
    )
    rows = [[*map(found.rows.index, text)] for text in texts]
    counts = plain_counts(rows, len(found.rows), [1, 0.5])
    contexts = counts.sum(0) ** smoothing
    ratios = counts / counts.sum(1, keepdims=True) / (contexts / contexts.sum()) / shift
    np.testing.assert_allclose(found.matrix.toarray(), np.log(np.maximum(ratios, 1)), atol=1e-5)


def test_tf_idf_is_gensims():
    texts = [[*text, "always"] for text in planted_texts(50)]
    found = spacy_w2v.count_matrix(texts, "lsa")
    bags = [[(found.rows.index(word), text.count(word)) for word in {*text}] for text in texts]
    expected = np.zeros(found.matrix.shape)
    for column, weights in enumerate(TfidfModel(bags)[bags]):
        for row, weight in weights:
            expected[row, column] = weight
    np.testing.assert_allclose(found.matrix.toarray(), expected, atol=1e-6)
    assert found.columns[0] == " ".join(texts[0])


@pytest.mark.parametrize("dense", [True, False])
@pytest.mark.parametrize("method", ["lsa", "ppmi"])
def test_singular_values_are_a_dense_svds(monkeypatch, dense, method):
    monkeypatch.setattr(svd, "DENSE_UP_TO", svd.DENSE_UP_TO if dense else 0)
    texts = np.random.default_rng(0).zipf(1.3, (900, 30)).clip(max=900).astype(str).tolist()
    vectors = spacy_w2v.train(texts, method=method, dim=20, power=1, workers=2)
    matrix = spacy_w2v.count_matrix(texts, method).matrix.toarray()
    left, values, _ = np.linalg.svd(matrix.astype(float), full_matrices=False)
    assert vectors.singular_values == pytest.approx(values[:20], rel=1e-3)
    np.testing.assert_allclose(abs(vectors.matrix[:, :2]), abs(left * values)[:, :2], atol=2e-3)


def test_an_svd_that_does_not_settle_says_so(monkeypatch):
    monkeypatch.setattr(svd, "DENSE_UP_TO", 0)
    monkeypatch.setattr(svd, "TOLERANCE", 0)
    with pytest.warns(spacy_w2v.InputWarning, match="before it settled"):
        spacy_w2v.train(planted_texts(200), method="lsa", dim=2)


def test_a_large_matrix_of_low_rank(monkeypatch):
    monkeypatch.setattr(svd, "DENSE_UP_TO", 0)
    texts = [[f"w{kind}-{n}" for n in range(100)] for kind in range(3)] * 100
    assert spacy_w2v.train(texts, method="lsa", dim=3).singular_values == pytest.approx(
        [10] * 3, 1e-4
    )
    with pytest.raises(InputError, match="has rank 3"):
        spacy_w2v.train(texts, method="lsa", dim=20)


def test_search_ranks_documents(write, tmp_path):
    text = write("a.txt", "\n".join(DOCUMENTS))
    run("train", text, "-o", tmp_path / "v", "--method", "lsa", "--dim", 2)
    hits = json.loads(run("search", tmp_path / "v", "Cats, zebras", "-n", 3, "--json").stdout)
    # The second has no word of the query.
    assert {(hit["number"], hit["label"]) for hit in hits[:2]} == {
        (1, DOCUMENTS[0]),
        (2, DOCUMENTS[2]),
    }
    assert hits[1]["similarity"] > 0.9 > 0.1 > hits[2]["similarity"]
    assert "Did you mean 'cats'" in run("search", tmp_path / "v", "catz").stderr
    vectors = spacy_w2v.train(text, method="lsa", dim=4)
    assert vectors.search(DOCUMENTS[3], 1) == [(3, DOCUMENTS[3], pytest.approx(1))]


def test_search_ranks_pairs_by_their_relation(tmp_path):
    draw, texts = random.Random(0), []
    for _ in range(2000):
        n = draw.randrange(8)
        pair, ways = draw.choice(
            [
                ("city{n} %s land{n}", ["lies in", "rules", "is within"]),
                ("smith{n} %s iron{n}", ["works", "hammers at", "bends"]),
            ]
        )
        texts.append((pair.format(n=n) % draw.choice(ways)).split())
    spacy_w2v.train(texts, tmp_path, method="pair-pattern", dim=6, min_count=10)
    vectors = spacy_w2v.load(tmp_path)
    assert {hit.label for hit in vectors.search("City0:land0", 7)} == {
        f"city{n} : land{n}" for n in range(1, 8)
    }
    assert vectors.search(("iron3", "smith3"), 1)[0].label.startswith("iron")
    assert vectors.most_similar("city0", topn=1)[0][0].startswith("city")
    assert {"X lies in Y", "Y hammers at X"} <= {
        *spacy_w2v.count_matrix(texts, "pair-pattern").columns
    }
    with pytest.raises(InputError, match="such as 'city0 : "):
        vectors.search("city0 iron0")


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ([["a", "b", "c"]] * 9, {"method": "ppmi", "dim": 4}, "rank at most 3. Lower --dim to 3"),
        ([["a", "b"], ["c", "d"]] * 9, {"method": "lsa", "dim": 3}, "has rank 2"),
        ([["a", "b"]], {"method": "lsa", "dim": 1}, "one on each line"),
        ([["a"], ["b"]], {"method": "glove"}, "No text has two words"),
        ([["a", "b"]], {"method": "ppmi", "dim": 1, "sample": 1e-30}, "Raise --sample"),
        ([["a", "b"]], {"method": "pair-pattern"}, "No two words come"),
        ([["a", "a"]], {"loss": "hierarchical"}, "needs two words"),
    ],
)
def test_corpora_that_cannot_give_the_model(texts, options, message):
    with pytest.raises(InputError, match=message):
        spacy_w2v.train(texts, **options)


@pytest.mark.parametrize("method", ["ppmi", "lsa", "pair-pattern"])
def test_the_seed_makes_no_difference(monkeypatch, method):
    monkeypatch.setattr(svd, "DENSE_UP_TO", 0)
    texts = np.random.default_rng(0).zipf(1.3, (900, 30)).clip(max=300).tolist()
    first, second = (spacy_w2v.train(texts, method=method, dim=4, seed=seed) for seed in (1, 2))
    assert first.matrix.tobytes() == second.matrix.tobytes()


def test_subsampled_counts_against_worked_numbers():
    # Word 1 is kept half the time, so word 2 is at a distance of 1.5 from word 0.
    text, keep = iter([np.int32([0, 1, 2, -1])]), np.float32([1, 0.5, 1])
    with counted(text, 3, np.array([1, 0.5]), 1 << 20, 1, keep=keep) as counts:
        (entries,) = counts.parts()
    found = np.zeros((3, 3))
    found[entries["row"], entries["column"]] = entries["value"]
    assert found.tolist() == [[0, 0.5, 0.75], [0.5, 0, 0.5], [0.75, 0.5, 0]]


def test_a_document_without_a_vector_is_no_hit():
    texts = [["x", "a", "b"], ["x"], ["x", "a", "c"]]
    hits = spacy_w2v.train(texts, method="lsa", dim=2).search("a b")
    assert [hit.number for hit in hits] == [1, 3]


def test_patterns_are_found_across_the_parts_of_a_text(monkeypatch):
    texts = np.random.default_rng(0).integers(0, 9, (3, 5000)).tolist()
    whole = spacy_w2v.count_matrix(texts, "pair-pattern", min_count=1)
    monkeypatch.setattr("spacy_w2v.methods.pair_pattern.BLOCKS_AT_ONCE", 1)
    in_parts = spacy_w2v.count_matrix(texts, "pair-pattern", min_count=1)
    assert (whole.matrix != in_parts.matrix).nnz == 0


def test_subsampling_widens_a_window_by_no_more_than_it_thins():
    text, keep = iter([np.array([0, 1, 1, 1, 1, 2, -1], np.int32)]), np.array([1, 0.5, 1], "f")
    with counted(text, 3, np.ones(2), 1 << 20, 1, keep=keep) as counts:
        (entries,) = counts.parts()
    assert entries[entries["row"] == 0][["column", "value"]].tolist() == [(1, 1.75)]


@pytest.mark.parametrize("dense", [True, False])
def test_an_empty_row_or_column_gets_zeros_and_no_direction(monkeypatch, dense):
    monkeypatch.setattr(svd, "DENSE_UP_TO", 1000 * dense)
    matrix = np.random.default_rng(0).random((90, 70), np.float32)
    matrix[7], matrix[:, 3] = 0, 0
    left, _, right = svd.truncated_svd(csr_array(matrix), 4, 1)
    assert [np.flatnonzero(~side.any(1)).tolist() for side in (left, right)] == [[7], [3]]
