"""`axis` and `weat` on worked numbers, and the intervals that replicates give."""

import numpy as np
import pytest
from command_line import result, run
from planted import planted_texts
from scipy.stats import t

import spacy_w2v
from spacy_w2v import InputError, InputWarning, WordVectors
from spacy_w2v.comparison import associations
from spacy_w2v.corpus import resample
from spacy_w2v.training import replicates
from spacy_w2v.vectors.intervals import Estimate

ROWS = {"he": [2, 0], "she": [0, 5], "x1": [1, 0], "x2": [4, 3], "y1": [3, 4], "y2": [0, 1]}
V = WordVectors(ROWS, [*ROWS.values()])
QUICK = {"dim": 8, "epochs": 3, "min_count": 1, "progress": False}
TEXTS = [*planted_texts(1500), ["once", "t0r0"]]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    spacy_w2v.train(TEXTS, folder := tmp_path_factory.mktemp("model") / "v", replicates=6, **QUICK)
    return folder


def test_an_axis_runs_from_the_first_words_to_the_second():
    with pytest.warns(InputWarning, match="no vector: 'him', 'z'"):
        places = spacy_w2v.axis(V, [("he", "she"), ("him", "she")], ["y2", "x2", "z"])
    assert [place.score for place in places] == pytest.approx([0.5**0.5, -0.2 * 0.5**0.5])
    assert (places.pairs, places[0].low) == ([("he", "she")], None)
    for pairs, words, message in [
        ([("he", "she"), ("she", "he")], "x1", "cancel out"),
        ([("he", "shee")], "x1", "Did you mean 'she'"),
        ([("he", "she")], "z", "'z' is not among"),
        (["he"], "x1", "A pair is two words"),
    ]:
        with pytest.raises(InputError, match=message):
            spacy_w2v.axis(V, pairs, words)


def test_weat_on_worked_numbers(write, tmp_path):
    # The targets lean by 1, 0.2, -0.2 and -1. Of the 6 splits, only this one is so uneven.
    V.save(tmp_path / "v")
    lists = ["\ufeffx1\r\nX1\r\nx2\r\nunknown\r\n", "y1\n\ny2\n", "he\n", "she\n"]
    x, y, a, b = (write(f"{n}.txt", text) for n, text in enumerate(lists))
    found = result("weat", tmp_path / "v", "--targets", x, y, "--attributes", a, b)
    expected = {"effect_size": 1.2 / 0.52**0.5, "statistic": 2.4, "p_value": 1 / 6}
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert (found["missing"], found["sizes"], found["exact"]) == (["unknown"], [2, 2, 1, 1], True)
    assert (
        "no vector: unknown"
        in run("weat", tmp_path / "v", "--targets", x, y, "--attributes", a, b).stdout
    )
    with pytest.raises(InputError, match="None of the second attributes"):
        spacy_w2v.weat(V, (x, y), (a, ["her"]))
    with pytest.raises(InputError, match="leans the same"):
        spacy_w2v.weat(V, (x, y), (a, a))


def test_random_splits_agree_with_all_of_them(monkeypatch):
    vectors = WordVectors(range(20), np.random.default_rng(0).normal(size=(20, 5)))
    lists = (range(7), range(7, 16)), ([16, 17], [18, 19])
    exact = spacy_w2v.weat(vectors, *lists)
    monkeypatch.setattr(associations, "MOST_SPLITS", 10_000)
    sampled = spacy_w2v.weat(vectors, *lists)
    assert (exact.splits, sampled.exact) == (11_440, False)
    assert sampled.p_value == pytest.approx(exact.p_value, abs=0.02)


def test_an_interval_is_students_around_the_value():
    reach = t.ppf(0.975, 2) * 0.1
    found = Estimate.of(0.7, [0.1, np.nan, 0.2, 0.3], bound=1)
    assert (found.low, found.high, found.replicates) == pytest.approx((0.7 - reach, 1, 3))
    assert Estimate.of(0.7, [0.1, np.nan]).low is None


def test_commands_give_intervals_and_recurrence(model, write, tmp_path):
    vectors = spacy_w2v.load(model)
    assert np.array_equal(vectors.matrix, spacy_w2v.train(TEXTS, **QUICK).matrix)
    cosines = [one.similarity("t0r0", "t1r0") for one in vectors.replicates]
    found = result("similarity", model, "t0r0", "t1r0")
    assert found["similarity"] - found["low"] == pytest.approx(
        t.ppf(0.975, 5) * np.std(cosines, ddof=1)
    )
    assert (
        0
        < sum("once" in one for one in vectors.replicates)
        == result("similarity", model, "once", "t0r0")["replicates"]
        < 6
    )
    [place] = result("axis", model, "--pair", "t0r0:t0r1", "role1a")["words"]
    assert 0 < place["low"] < place["score"] < place["high"]
    effect = spacy_w2v.weat(vectors, (["t0r0", "t1r0"], ["t0r1", "t1r1"]), (["role0a"], ["role1a"]))
    assert 0 < effect.low < effect.effect_size
    shares = [one["recurs"] for one in result("neighbors", model, "topic0a", "-n", 5)["topic0a"]]
    assert shares[0] == 1 > shares[-1]
    assert "in 100% of replicates" in run("neighbors", model, "topic0a").stdout
    result(
        "plot", model, "-o", tmp_path / "a.svg", "--axis", "--pair", "t0r0:t0r1", "role1a", "once"
    )
    assert all(text in (tmp_path / "a.svg").read_text() for text in (">role1a<", "6 replicates"))
    assert len(spacy_w2v.load(model, limit=5).replicates[0]) == 5
    assert not vectors.using("output").replicates


def test_groups_are_drawn_whole(write, tmp_path, monkeypatch):
    """Empty texts, and those that dropping empties, must not shift the groups."""
    rows = [
        f"{n % 5},{text}" for n in range(40) for text in ("", f"w{n % 5} x{n % 5} new york", "!")
    ]
    options = {"group": "Book", "drop_punctuation": True, "phrase_list": ["new york"]}
    corpus = spacy_w2v.prepare(
        write("a.csv", "book,text\n" + "\n".join(rows)), tmp_path / "c", **options
    )
    names, numbers = corpus.groups()
    assert [f"w{names[n][0]}" for n in numbers] == [text[0] for text in corpus.texts()]
    monkeypatch.setattr(resample, "PART", 7)
    drawn, counts = resample.resampled(corpus, np.random.default_rng(0), tmp_path / "tokens")
    copies = np.bincount(np.random.default_rng(0).integers(5, size=5), minlength=5)
    expected = [[f"w{n}", f"x{n}", "new york"] for n in range(5) for _ in range(8 * copies[n])]
    assert sorted(drawn.texts()) == expected
    assert (counts.sum(), drawn.size) == (120, 120)


def test_finished_replicates_survive_a_stop(model, tmp_path, monkeypatch):
    trained, replicate = [], replicates._replicate

    def stopping(job, number, learn):
        trained.append(number)
        if len(trained) == 3:
            raise KeyboardInterrupt
        return replicate(job, number, learn)

    monkeypatch.setattr(replicates, "_replicate", stopping)
    with pytest.raises(KeyboardInterrupt):
        spacy_w2v.train(TEXTS, tmp_path / "v", replicates=6, **QUICK)
    resumed = spacy_w2v.train(TEXTS, tmp_path / "v", replicates=6, **QUICK)
    assert trained == [0, 1, 2, 2, 3, 4, 5]
    assert np.array_equal(resumed.record.replicates, spacy_w2v.load(model).record.replicates)


def test_what_cannot_be_resampled(write):
    for source, options, message in [
        (TEXTS[:2], {}, "needs 3 texts, and there are 2"),
        (TEXTS, {"group": "book"}, "a field of a table"),
        (write("a.txt", "a b"), {"group": "book"}, "no value for 'book'; it is no table"),
        (write("a.csv", "book,text\n1,a b\n,c d"), {"group": "book"}, "line 3 has no value"),
        (TEXTS, {"init": V}, "Leave out --teacher and --init"),
    ]:
        with pytest.raises(InputError, match=message):
            spacy_w2v.train(source, replicates=2, **options)
