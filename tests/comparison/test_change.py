"""`change` flags a planted sense, and neither frequency nor one book's habits."""

import json
import random

import pytest
from command_line import result, run
from planted import planted_texts
from scipy.stats import false_discovery_control

import spacy_w2v
from spacy_w2v import InputError, InputWarning


def records():
    """From 1900 on, `mouse` moves to another topic and `often` is five times as common. Each
    side's first book has `tom` by the hundred, in a topic of its own."""
    draw = random.Random(0)
    for number, text in enumerate(planted_texts(6000)):
        book, topic = number % 40, next(word[1] for word in text if word[1].isdigit())
        is_late = book >= 20
        text += ["mouse"] * (topic == "01"[is_late] and draw.random() < 0.4)
        text += ["often"] * (topic == "2" and draw.random() < (0.1, 0.5)[is_late])
        if book % 20 == 0 and topic == "34"[is_late]:
            text += ["tom"] * 4
        text += ["tom"] * (topic == "5" and draw.random() < 0.05)
        yield {"book": f"b{book}", "year": 1880 + book, "text": " ".join(text)}


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    path = tmp_path_factory.mktemp("books") / "books.jsonl"
    path.write_text("\n".join(map(json.dumps, records())))
    return path


def test_only_the_new_sense_is_flagged(books):
    found = result(
        "change", books, "--by", "year", "--at", 1900, "--group", "book", "--pretokenized"
    )
    first, *rest = found["words"]
    assert (first["word"], first["significant"], found["too_small"]) == ("mouse", True, None)
    # The words of the first three topics have other company now, so they may be flagged.
    unchanged = {"tom", "often", *(f"topic{topic}{letter}" for topic in "345" for letter in "abcd")}
    assert unchanged <= {word["word"] for word in rest if not word["significant"]}
    assert [word["change"] for word in rest] == sorted(
        (word["change"] for word in rest), reverse=True
    )
    assert found["groups"] == [20, 20]
    q_values = false_discovery_control([word["p_value"] for word in found["words"]])
    assert [word["q_value"] for word in found["words"]] == pytest.approx(q_values)
    for side, topic in enumerate("01"):
        texts = [one["text"] for one in records() if (one["year"] >= 1900) == side]
        assert first["counts"][side] == sum("mouse" in text for text in texts)
        assert first["examples"][side] in texts
        assert "mouse" in first["examples"][side]
        assert first["neighbors"][side][0].startswith((f"topic{topic}", f"t{topic}r"))


def test_two_texts_or_corpora_and_chosen_words(tmp_path):
    sides = [
        [one["text"].split() for one in records() if (one["year"] >= 1900) == side]
        for side in (0, 1)
    ]
    stored = spacy_w2v.prepare(sides[1], tmp_path / "late", progress=False)
    with pytest.warns(InputWarning, match="Runs of texts are shuffled"):
        found = spacy_w2v.change(sides[0], stored, words=["often", "MOUSE"], progress=False)
    assert [(word.word, word.significant) for word in found.words] == [
        ("mouse", True),
        ("often", False),
    ]
    assert found.to_pandas().word.tolist() == ["mouse", "often"]


def test_too_few_groups_or_uses_cannot_tell(books):
    words = [
        "change",
        books,
        "--by",
        "book",
        "--at",
        "b20",
        "--group",
        "book",
        "--pretokenized",
        "-q",
    ]
    assert (
        "too small to tell. 39 and 1 groups by book can be split in 40 ways" in run(*words).stdout
    )
    found = result(*words, "--min-count", 1000)
    assert found["words"] == []
    assert "must be seen 1000 times on each side" in found["too_small"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give two texts"),
        ({"by": "year"}, "Give two texts"),
        ({"by": "year", "at": 1700}, "no text on the side year before 1700"),
        ({"by": "book", "at": 1900}, "value 'b0', which cannot be set before or after"),
        ({"by": "author", "at": "x"}, "line 1 has no value for 'author'; it has book, year, text"),
        ({"by": "year", "at": 1900, "words": "mouze"}, "Did you mean 'mouse'"),
    ],
)
def test_bad_requests(books, options, message):
    with pytest.raises(InputError, match=message):
        spacy_w2v.change(books, pretokenized=True, progress=False, **options)


@pytest.mark.filterwarnings("ignore::spacy_w2v.InputWarning")
@pytest.mark.parametrize(
    ("at", "tokens"), [("2020", (1, 6)), ("2020-02", (3, 4)), ("2020-02-11", (3, 4))]
)
def test_dates_cut_in_order(write, at, tokens):
    path = write("a.csv", "day,text\n2019-12-31,a\n2020-01-05,a a\n2020-02-11T10:00,a a a a\n")
    assert (
        spacy_w2v.change(path, by="day", at=at, pretokenized=True, progress=False).tokens == tokens
    )
