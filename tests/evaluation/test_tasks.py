"""Scores on the user's own sentence pairs and labelled texts."""

import json

import numpy as np
import pytest
from command_line import result, run
from scipy.stats import binomtest, spearmanr

import spacy_w2v
from spacy_w2v import InputError, InputWarning, WordVectors
from spacy_w2v.evaluation.measures import accuracy_interval
from spacy_w2v.evaluation.tasks import read_sentence_pairs

PAIRS = [('He said "no", twice.', "#1 is a hit"), ("A cat; a dog.", "It's 5 o'clock")]
CSV = '"He said ""no"", twice.",#1 is a hit,4.5\n"A cat; a dog.",It\'s 5 o\'clock,1\n'
TSV = "".join(f"{a}\t{b}\t{score}\n" for (a, b), score in zip(PAIRS, (4.5, 1), strict=True))
FILES = {
    "plain.csv": CSV,
    "saved.csv": "\ufeffMy pairs\r\n\r\nfirst,second,score\r\n" + CSV.replace("\n", "\r\n\r\n"),
    "german.csv": "s1;s2;Note\n"
    + CSV.replace('",', '";').replace(",4.5", ";4,5").replace(",1", ";1").replace('""; ', '"", '),
    "plain.tsv": TSV,
    "ids.tsv": "id\tgenre\ta\tb\tscore\n"
    + "".join(f"{n}\tnews\t{line}\n" for n, line in enumerate(TSV.splitlines())),
    "a.jsonl": "".join(
        json.dumps({"score": s, "a": a, "b": b}) + "\n"
        for (a, b), s in zip(PAIRS, (4.5, 1), strict=True)
    ),
}
# The even words are of one kind and the odd ones of another.
KINDS = WordVectors(
    [f"w{n}" for n in range(60)], [[1, (-1) ** n * (1 + n / 99)] for n in range(60)]
)
TRAIN, TEST = ([(f"w{n}", n % 2) for n in some] for some in (range(20), range(20, 60)))


@pytest.mark.parametrize("name", FILES)
def test_sentence_pairs_as_people_save_them(write, name):
    pairs = read_sentence_pairs(write(name, FILES[name]))
    assert (pairs.items, pairs.ratings) == (PAIRS, [4.5, 1])


def test_between_tabs_a_stray_quote_is_text(write):
    pairs = read_sentence_pairs(write("a.tsv", '"One\tTwo\t1\nThree"\tFour\t2\nFive\tSix\t3\n'))
    assert pairs.items == [('"One', "Two"), ('Three"', "Four"), ("Five", "Six")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "two sentences and a rating"),
        ("one,1\ntwo,2\n", "two sentences and a rating"),
        (CSV + "a,b,high\n", "line 3: expected two sentences and a number"),
        ("a,b,x,y\nOne,Two,2.5,2\nThree,Four,1,1\n", "which column holds the ratings"),
    ],
)
def test_bad_sentence_pairs(write, text, message):
    with pytest.raises(InputError, match=message):
        read_sentence_pairs(write("a.csv", text))


def test_sentences_are_scored_by_the_cosines_of_their_means(write):
    rows = [(f"w{n} w{n + 7}.", f"The W{2 * n}", n % 7) for n in range(25)]
    path = write(
        "s.tsv", "".join(f"{a}\t{b}\t{score}\n" for a, b, score in [*rows, ("w1", "none", 3)])
    )
    score = spacy_w2v.evaluate(KINDS, sentences=path, builtin=False)["s.tsv"]
    means = [(KINDS[f"w{n}"] + KINDS[f"w{n + 7}"], KINDS[f"w{2 * n}"]) for n in range(25)]
    cosines = [a @ b / np.linalg.norm(a) / np.linalg.norm(b) for a, b in means]
    assert score.score == pytest.approx(spearmanr(cosines, [row[2] for row in rows])[0])
    assert (score.covered, score.total) == (25, 26)
    assert score.interval[0] < score.score < score.interval[1]


@pytest.mark.parametrize("right", [0, 7, 20])
def test_the_interval_of_an_accuracy_is_wilsons(right):
    expected = binomtest(right, 20).proportion_ci(method="wilson")
    assert accuracy_interval(np.arange(20) < right) == pytest.approx(tuple(expected), abs=1e-6)


def test_vectors_classify_words_that_tfidf_has_never_seen():
    noise = WordVectors(KINDS.words, np.random.default_rng(0).normal(size=(60, 2)))
    options = {"labelled": TRAIN, "labelled_test": [*TEST, ("unknown", 0)], "builtin": False}
    results = spacy_w2v.compare({"noise": noise, "kinds": KINDS}, **options)
    for score in results["kinds"].values():
        assert score.score == 40 / 41
        assert score.tfidf.score in (20 / 41, 21 / 41)
        assert 0 < score.tfidf.lead.low < score.tfidf.lead.difference
        assert score.differences["noise"].low > 0
    assert [*results["kinds"]] == ["nearest neighbour", "linear probe"]


def test_the_command_holds_out_a_fifth_and_prints_tfidf(write, tmp_path):
    KINDS.save(tmp_path / "v")
    path = write("a.csv", "Question;Topic\r\n" + "".join(f"{a};{b}\r\n" for a, b in TRAIN + TEST))
    words = ["evaluate", tmp_path / "v", "--no-builtin", "--labelled", path]
    assert "--text-field" in run(*words).stderr
    words += ["--text-field", "question", "--label-field", "topic"]
    [scores] = result(*words).values()
    assert (scores["linear probe"]["score"], scores["linear probe"]["total"]) == (1, 12)
    assert "linear probe       TF-IDF" in run(*words).stdout


def test_bad_labelled_texts():
    for options, message in [
        ({"labelled_test": TEST}, "no benchmark|need texts to learn from"),
        ({"labelled": ["w1", "w2"]}, "or .text, label. pairs; got 'w1'"),
        ({"labelled": TRAIN[::2]}, "two labels"),
    ]:
        with pytest.raises(InputError, match=message):
            spacy_w2v.evaluate(KINDS, builtin=False, **options)
    with pytest.warns(InputWarning, match="no training text has: 1. The first: 'odd'"):
        spacy_w2v.evaluate(KINDS, builtin=False, labelled=TRAIN, labelled_test=[("w1", "odd")])
