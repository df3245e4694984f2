"""What the report concludes, and what it keeps to itself."""

import random
from pathlib import Path

import numpy as np
import pytest
from command_line import GLOVE, run

import spacy_w2v
from spacy_w2v import WordVectors
from spacy_w2v.evaluation.results import Baseline, Comparison, Difference, Score, Scores
from spacy_w2v.io.display import shown
from spacy_w2v.report.names import short_names
from spacy_w2v.report.verdict import ranking, verdict
from spacy_w2v.vectors.record import Record
from spacy_w2v.vocab.lexicon import Lexicon
from spacy_w2v.vocab.tokenization import Tokenization

VECTORS = WordVectors(["a", "b"], np.eye(2))
AHEAD, LEVEL, BEHIND = (Difference(mid, mid - 0.05, mid + 0.05) for mid in (0.1, 0.01, -0.1))


def score(value=0.5, covered=100, **more):
    return Score(value, covered, 100, None, "ignored", **more)


@pytest.mark.parametrize(
    ("values", "covered", "grade"),
    [
        ((0.02, 0.48, 0.22), 100, "weak"),
        ((0.51, 0.71, 0.1), 100, "good"),
        ((0.73, 0.79, 0.56), 100, "excellent"),
        ((0.73, 0.79, 0.56), 49, "fair"),
        ((None, None, None), 1, ""),
    ],
)
def test_the_grade_is_the_middle_one(values, covered, grade):
    names = ("analogies", "wordsim353", "simlex999")
    scores = Scores({name: score(v, covered) for name, v in zip(names, values, strict=True)})
    assert verdict(VECTORS, scores).grade == grade
    german = WordVectors(Lexicon(["a", "b"], tokenization=Tokenization("de")), np.eye(2))
    assert verdict(german, scores).findings[-1].endswith("because they are English.")


@pytest.mark.parametrize(
    ("lead", "words"), [(AHEAD, "better than"), (LEVEL, "not clearly"), (BEHIND, "worse than")]
)
def test_the_own_task_is_held_against_word_counts(lead, words):
    found = verdict(VECTORS, Scores({"linear probe": score(tfidf=Baseline(0.4, (0, 1), lead))}))
    assert f"That is {words}" in found.findings[0]
    assert any("into the corpus" in one.reason for one in found.advice) == (lead != AHEAD)


@pytest.mark.parametrize(
    ("leads", "answer"),
    [
        ({"analogies": AHEAD, "simlex999": LEVEL}, "new is better on these benchmarks."),
        ({"analogies": BEHIND}, "old is better on these benchmarks."),
        (
            {"analogies": AHEAD, "simlex999": BEHIND},
            "No set is clearly better on these benchmarks.",
        ),
        ({"analogies": LEVEL}, "No set is clearly better on these benchmarks."),
        ({"analogies": AHEAD, "mine.csv": BEHIND}, "old is better on your own data."),
    ],
)
def test_a_set_is_better_only_if_it_leads_beyond_chance_and_trails_nowhere(leads, answer):
    new = Scores({name: score(differences={"old": lead}) for name, lead in leads.items()})
    assert ranking(Comparison(old=Scores(dict.fromkeys(leads, score())), new=new))[0].startswith(
        answer
    )


def test_names_are_short_and_distinct():
    paths = ["/home/ann/news/output/vectors", "/home/ann/blogs/output/vectors", "/data/glove.txt"]
    assert short_names([*paths, "window 5/10", Path("x/glove.bin")]) == [
        *("news/vectors", "blogs/vectors", "glove.txt", "window 5/10", "glove.bin")
    ]
    assert len({*short_names(["/a/b/v", "/b/a/v", "v"])}) == 3


@pytest.mark.parametrize("word", ["می\u200cخواهم", "👩\u200d🔬", "क्\u200dष"])
def test_joiners_are_shown_and_other_invisible_characters_are_not(word):
    assert shown(word) == word
    assert [shown(one) for one in ("\u200c", "a\u202eb")] == ["'\\u200c'", "'a\\u202eb'"]


def test_the_page_shows_a_change_and_the_own_task_but_no_folder(write, tmp_path):
    draw = random.Random(0)
    lines = [" ".join(draw.choices(["king", "man", "woman", "queen"], k=8)) for _ in range(60)]
    old, new = (write(f"private/{name}.txt", "\n".join(lines)) for name in ("old", "new"))
    start = write("private/start.txt", GLOVE)
    spacy_w2v.train(old, vectors := tmp_path / "private/v", init=start)
    change = write("private/c.json", run("change", old, new, "--json").stdout)
    rows = "".join(f"{line},{line.split()[0]}\n" for line in lines)
    options = ["--change", change, "--labelled", write("private/l.csv", "text,label\n" + rows)]
    for folder in "ab":
        options += [
            "--pairs",
            write(f"private/{folder}/p.txt", "king man 1\nman woman 2\nking queen 3"),
        ]
    arguments = ["report", vectors, start, "-o", tmp_path / "r.html", "--no-wordnet"]
    assert run(*arguments, *options).exit_code == 0
    page = (tmp_path / "r.html").read_text("utf-8")
    for part in ("A is <b>old.txt</b>", "By linear probe, they label", "b/p.txt", "<td>start.txt"):
        assert part in page
    assert tmp_path.name not in page
    assert "old.txt is no result of change" in run(*arguments, "--change", old).stderr


def test_a_page_for_another_language_has_no_english_sections(tmp_path):
    german = WordVectors(Lexicon(["a", "b"], tokenization=Tokenization("de")), np.eye(2))
    page = spacy_w2v.write_report({"x": german, "y": german}, tmp_path / "r.html").read_text(
        "utf-8"
    )
    assert ("because they are English" in page, "WordNet" in page, "SimLex" in page) == (
        True,
        False,
        False,
    )


@pytest.mark.parametrize(
    ("changed", "covered", "advised"),
    [
        ({}, 100, ["Train with a teacher"]),
        ({"losses": [3, 2, 2.2]}, 100, ["The loss ended", "Train with a teacher"]),
        ({"settings": {"epochs": 1}}, 100, ["There were few passes", "Train with a teacher"]),
        ({"tokens": 500_000}, 100, ["Add text", "Train with a teacher"]),
        ({"tokens": 500_000, "settings": {"teacher": "t"}}, 100, []),
        ({"settings": {"teacher": "t"}}, 60, ["These vectors cover only 60%"]),
    ],
)
def test_advice_follows_the_run(changed, covered, advised):
    run = {"losses": [3, 2], "tokens": 20_000_000, "seconds": 1} | changed
    run["settings"] = {"use": "input", "epochs": 8, "learning_rate": 0.05} | run.get("settings", {})
    vectors = WordVectors(["a", "b"], record=Record(VECTORS.matrix, VECTORS.matrix, **run))
    found = verdict(vectors, Scores(simlex999=score(covered=covered))).advice
    assert [one.reason[: len(start)] for one, start in zip(found, advised, strict=True)] == advised
