"""Batches, sums, sentence vectors, centring and pruning."""

import numpy as np
import pytest
import spacy
import torch
from gensim.models import KeyedVectors

from spacy_w2v import InputError, InputWarning, WordVectors
from spacy_w2v.host.machine import has_gpu
from spacy_w2v.vectors import nearest
from spacy_w2v.vocab.lexicon import Lexicon

WORDS = [f"w{n}" for n in range(700)]
MATRIX = np.random.default_rng(0).normal(0.2, 1, (len(WORDS), 9)).astype(np.float32)
OURS, THEIRS = (
    WordVectors(Lexicon(WORDS, np.arange(700, 0, -1), folded=True), MATRIX.copy()),
    KeyedVectors(9),
)
THEIRS.add_vectors(WORDS, MATRIX)
DEVICES = [
    "cpu",
    pytest.param(torch.device("cpu"), id="torch"),
    pytest.param("cuda", marks=pytest.mark.skipif(not has_gpu(), reason="needs a GPU")),
]


def same(ours, theirs):
    return [*dict(ours)] == [*dict(theirs)] and dict(ours) == pytest.approx(dict(theirs), rel=1e-4)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("tile", [(4, 200), nearest.CPU_TILE], ids=["small tiles", "one tile"])
@pytest.mark.parametrize("topn", [1, 10, 80])
@pytest.mark.parametrize("method", ["add", "mul"])
def test_batches_agree_with_gensim(monkeypatch, device, tile, topn, method):
    monkeypatch.setattr(nearest, "CPU_TILE", tile)
    monkeypatch.setattr(nearest, "GPU_TILE", tile)
    queries = [
        {"positive": WORDS[n : n + 1 + n % 3], "negative": WORDS[50 : 50 + n % 2]}
        for n in range(13)
    ]
    theirs = THEIRS.most_similar if method == "add" else THEIRS.most_similar_cosmul
    answers = OURS.most_similar_batch(queries, topn, method=method, device=device)
    for query, found in zip(queries, answers, strict=True):
        assert same(found, theirs(**query, topn=topn))
    assert np.array_equal(OURS.matrix, MATRIX)


def test_every_way_to_give_terms():
    expected = THEIRS.most_similar(["w1", "w3"], ["w2"])
    assert same(OURS.most_similar("w1 - W2 + w3"), expected)
    assert same(OURS.most_similar([("w1", 1), ("w2", -1.0), "w3"]), expected)
    assert same(OURS.most_similar(np.array(["w1", "w3"]), ("w2",)), expected)
    raw = MATRIX[5].copy()
    for vector in (raw, raw.tolist(), [raw], torch.tensor(raw)):
        assert same(OURS.most_similar(vector), THEIRS.most_similar(raw))
    assert np.array_equal(raw, MATRIX[5])
    assert [found[0][0] for found in OURS.most_similar_batch(MATRIX[:3])] == WORDS[:3]
    assert same(
        OURS.most_similar("w9", restrict_vocab=50), THEIRS.most_similar("w9", restrict_vocab=50)
    )
    assert len(OURS.most_similar("w1", topn=10**6)) == len(WORDS) - 1
    assert OURS.most_similar_batch([]) == []


def test_a_key_with_an_operator_is_one_word():
    vectors = WordVectors(["a - b", "a", "b", "c"], [[1, 0], [0, 1], [0, 2], [1, 0.1]])
    assert vectors.most_similar("a - b", topn=1)[0][0] == "c"
    with pytest.raises(InputError, match="'a-c' is not among"):
        vectors.most_similar("a-c")


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (5, "'5' is not among these 700 words"),
        ({"plus": "w1"}, "positive, negative and exclude, not 'plus'"),
        ([], "The query is empty"),
        ([None], "The query is empty"),
        ([1.0, "w1"], r"finite numbers; got 1\.0"),
        ([np.nan] * 9, r"finite numbers; got \[nan"),
        (b"w1", "finite numbers; got b'w1'"),
    ],
)
def test_a_bad_query_is_an_input_error_that_knows_its_place(query, message):
    with pytest.raises(InputError, match=message) as caught:
        OURS.most_similar_batch(["w1", query])
    assert caught.value.index == 1


def test_the_odd_one_out_is_gensims():
    groups = [WORDS[n : n + 3 + n % 4] for n in range(40)]
    assert [*map(OURS.odd_one_out, groups)] == [*map(THEIRS.doesnt_match, groups)]
    with pytest.raises(KeyError, match="Did you mean 'w333'"):
        OURS.odd_one_out(["w1", "w2", "ww333"])


def test_ties_go_to_the_commoner_word():
    vectors = WordVectors(WORDS, np.ones((len(WORDS), 2)))
    assert [word for word, _ in vectors.most_similar("w1", topn=3)] == ["w0", "w2", "w3"]


def test_cases_with_equal_rows_in_a_pruned_table_are_one_neighbour():
    cases = [
        *dict.fromkeys(f"{a}{b}{c}{d}" for a in "Ee" for b in "Vv" for c in "Ii" for d in "Ll")
    ]
    matrix = [[1, 0], [1, 0], *[[1, 0.5]] * len(cases), [0, 1]]
    vectors = WordVectors(Lexicon(["KING", "king", *cases, "cat"], spellings={"rex": 0}), matrix)
    assert [word for word, _ in vectors.most_similar("rex", topn=2)] == ["evil", "cat"]


def test_sentence_vectors_against_worked_numbers():
    lexicon = Lexicon(["the", "cat"], np.array([999, 1]), folded=True)
    vectors = WordVectors(lexicon, [[4, 0], [0, 2]])
    assert vectors.embed("The cat!").tolist() == [2, 1]
    sif = [4 * 0.001 / 1.0 / 2, 2 * 0.001 / 0.002 / 2]
    texts = ["the cat?", ["the", "zebra", "cat"], spacy.blank("en")("THE cat")]
    assert vectors.embed(iter(texts), "sif") == pytest.approx(np.array([sif] * 3))
    assert vectors.embed("the", "sif", counts={"the": 1, "Cat": 999})[0] == pytest.approx(2)
    with pytest.warns(InputWarning, match="zeros: 2. The first: text 2"):
        assert vectors.embed(["cat", "", "zebra"]).tolist() == [[0, 2], [0, 0], [0, 0]]


def test_sif_can_remove_the_common_direction():
    texts = [WORDS[n : n + 30] for n in range(0, 600, 10)]
    plain = OURS.embed(texts, "sif")
    first = np.linalg.svd(plain)[2][0]
    expected = plain - np.outer(plain @ first, first)
    assert OURS.embed(texts, "sif", components=1) == pytest.approx(expected, abs=1e-5)


def test_centring_and_removing_components():
    plain = MATRIX - MATRIX.mean(0)
    top = np.linalg.svd(plain, full_matrices=False)[2][:2]
    assert OURS.centered().matrix == pytest.approx(plain, abs=1e-5)
    assert OURS.centered(2).matrix == pytest.approx(plain - plain @ top.T @ top, abs=1e-3)
    assert np.array_equal(OURS.matrix, MATRIX)
    with pytest.raises(InputError, match="would leave nothing"):
        OURS.centered(9)


def test_pruning_remaps_to_the_nearest_kept_row_and_says_the_cost(tmp_path):
    pruned, cost = OURS.pruned(100)
    nearest = {
        word: THEIRS.most_similar(THEIRS[word], topn=1, restrict_vocab=100)[0]
        for word in WORDS[100:]
    }
    assert pruned.words == WORDS[:100]
    assert all(pruned.words[pruned.row(word)] == to for word, (to, _) in nearest.items())
    assert cost.mean_similarity == pytest.approx(np.mean([one[1] for one in nearest.values()]))
    assert (cost.kept, cost.remapped) == (100, 600)
    assert cost.worst[0][0] == min(nearest, key=lambda word: nearest[word][1])
    assert {word for word, _ in pruned.most_similar("w650", topn=99)} == {*WORDS[:100]} - {
        nearest["w650"][0]
    }
    assert (pruned.to_spacy()("W650")[0].vector == pruned["w650"]).all()


def test_padding_stands_in_for_no_word():
    vectors = WordVectors(
        ["<pad>", "a", "b", "c", "<unk>"], [[0, 0], [1, 0], [0, 1], [-1, -2], [0, 0]]
    )
    assert vectors.pruned(3, counts={"a": 2, "b": 1})[0].keys == {
        "a": 0,
        "b": 1,
        "<pad>": 2,
        "c": 0,
    }


@pytest.mark.parametrize("dim", [1, 3, 50])
def test_the_shortlist_for_single_queries_changes_no_answer(monkeypatch, dim):
    """Near ties, a row of zeros and one far longer value are what rounding could get wrong."""
    draw = np.random.default_rng(0)
    matrix = draw.normal(size=dim) + draw.normal(0, 0.05, (900, dim))
    matrix[5], matrix[7, 0] = 0, 500
    vectors = WordVectors([f"w{n}" for n in range(900)], matrix)
    queries = [*vectors.words[6:60], -matrix[0]]

    def answers():
        return [
            [score for _, score in vectors.most_similar(query, restrict_vocab=limit)]
            for query in queries
            for limit in (None, 301)
        ]

    expected = answers()
    for name in ("table.WORTH_A_SHORTLIST", "table.START_UP", "shortlist.WORTH_A_THREAD"):
        monkeypatch.setattr(f"spacy_w2v.vectors.{name}", 1)
    np.testing.assert_allclose(answers(), expected, atol=5e-7)
    assert "_shortlist" in vars(vectors)


def test_a_batch_is_exact_when_later_rows_keep_beating_earlier_ones(monkeypatch):
    monkeypatch.setattr("spacy_w2v.vectors.nearest.CPU_TILE", (2, 200))
    angles = np.linspace(1.5, 0.5, 450)
    vectors = WordVectors(range(450), np.stack([np.cos(angles), np.sin(angles)], 1))
    found = vectors.most_similar_batch([np.array([1.0, 0]), np.array([0, 1.0])], 3)
    assert [[word for word, _ in some] for some in found] == [
        ["449", "448", "447"],
        ["0", "1", "2"],
    ]
