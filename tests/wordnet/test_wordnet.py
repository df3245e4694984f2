"""Comparisons with real WordNet, where it is installed."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from command_line import run

import spacy_w2v
from spacy_w2v import InputError, WordVectors
from spacy_w2v.evaluation.datasets import built_in

ANGLES = {
    "hot": 0,
    "cold": 5,
    "car": 60,
    "cars": 62,
    "auto": 70,
    "zxqv": 150,
    "big": 200,
    "large": 240,
}
VECTORS = WordVectors([*ANGLES], [[np.cos(a), np.sin(a)] for a in np.radians([*ANGLES.values()])])


@pytest.mark.usefixtures("no_wordnet")
def test_without_wordnet_it_says_how_to_get_it(write, tmp_path):
    failed = run("wordnet", write("v.txt", "a 0.5\nb 0.25\n"))
    assert (failed.exit_code, "apt install wordnet-base" in failed.stderr) == (1, True)
    with pytest.raises(InputError, match=r"data\.noun is missing"):
        spacy_w2v.WordNet(tmp_path)
    write("data.noun", "")
    with pytest.raises(InputError, match="is damaged"):
        spacy_w2v.WordNet(tmp_path)


def test_a_zip_opens_by_its_path_and_in_nltks_folder(wordnet, tmp_path, monkeypatch):
    """Only adverbs are kept, for speed."""
    folder = tmp_path / "wordnet"
    folder.mkdir()
    for name in wordnet.reader.fileids():
        is_kept = name in ("data.adj", "data.adv", "index.adv")
        (folder / name).write_text(wordnet.reader.raw(name) if is_kept else "", newline="")
    archive = shutil.make_archive(tmp_path / "nltk/corpora/wordnet", "zip", tmp_path, "wordnet")
    monkeypatch.setattr("nltk.data.path", [str(tmp_path / "nltk")])
    for reader in (spacy_w2v.WordNet(path).reader for path in (None, archive, tmp_path)):
        assert (reader.synsets("quickly")[0].lexname(), reader.synsets("cat")) == ("adv.all", [])


@pytest.mark.parametrize(
    ("word", "other", "relation"),
    [
        ("mouse", "Mice", "inflection"),
        ("was", "been", "inflection"),
        ("hotter", "cold", "antonym"),
        ("cars", "automobile", "synonym"),
        ("dog", "animals", "hypernym"),
        ("city", "Paris", "hyponym"),
        ("lion", "tiger", "sister"),
        ("big", "huge", "other link"),
        ("was", "washington", "unrelated"),
        ("discuss", "discus", "unrelated"),
        ("cat", "zxqv", "not in WordNet"),
    ],
)
def test_relations(wordnet, word, other, relation):
    assert wordnet.relation(word, other) == relation


def test_a_word_beside_its_neighbours(wordnet):
    view = wordnet.explain(VECTORS, "Car", topn=2)
    assert [(one.word, one.relation) for one in view.neighbors] == [
        ("cars", "inflection"),
        ("auto", "synonym"),
    ]
    first = view.senses[0]
    assert (first.name, first.hypernyms[0], first.hypernyms[-1]) == (
        "car.n.01",
        "motor vehicle",
        "entity",
    )
    assert "automobile" in first.synonyms
    assert wordnet.senses("hot")[0].antonyms == ["cold"]
    assert wordnet.reader.synset("dog.n.01").lexname() == "noun.animal"


def test_the_survey_against_worked_numbers(wordnet):
    survey = wordnet.survey(VECTORS, topn=1)
    every = survey.groups["all"]
    shares = {name: round(share * 7) for name, share in every.neighbors.items() if share}
    assert shares == {"antonym": 2, "inflection": 2, "synonym": 3}
    # car and cars miss auto; auto, big and large find theirs.
    assert (every.words, every.synonym_pairs, every.synonym_recall) == (7, 5, 3 / 5)
    assert (every.antonym_pairs, every.auc) == (2, 0)
    assert sum(every.random.values()) == pytest.approx(1)
    assert survey.groups["adjective"].words == 4
    assert survey.lacking["words 1 to 8"].commonest == ["zxqv"]
    with pytest.raises(InputError, match="English only"):
        wordnet.survey(WordVectors(["кот", "пёс"], np.eye(2)))


def test_measures_against_ratings(wordnet, write):
    assert wordnet.similarity("lion", "tiger") == pytest.approx(1 / 3)
    assert wordnet.similarity("cars", "auto", "wup") == 1
    assert wordnet.similarity("quickly", "slowly") is None
    rated = write("r.txt", "car auto 9\ncar car 10\ncar cold 1\ncar hot 2\ncar cat 3\n")
    (found,) = wordnet.ratings(VECTORS, pairs=rated, builtin=False).values()
    assert (found.covered, found.total) == (3, 5)
    tied = 0.75**0.5
    expected = {"cosine": 1, "path": tied, "wup": tied, "lch": tied, "one-hot": tied}
    assert found.scores == pytest.approx(expected)
    assert [(one.first, one.second) for one in found.wordnet_closer] == [("car", "auto")]
    assert (found.wordnet_closer[0].cosine, found.wordnet_closer[0].path) == (0.5, 0.75)


def test_retrofitting_reaches_the_papers_fixed_point(wordnet):
    vectors = WordVectors(
        ["car", "auto", "cat", "or", "surgery", "men", "manpower"],
        [[3, 0], [0, 2], *[[0.1, 0.7]] * 5],
    )
    fitted, change = wordnet.retrofit(vectors, rounds=30)
    assert fitted.matrix[:2] == pytest.approx(np.array([[6, 3], [2, 4]]) / 5**0.5)
    assert (fitted["cat"] == vectors["cat"]).all()
    assert (change.moved, change.links, vectors["car"].tolist()) == (2, 1, [3, 0])


def test_the_commands(wordnet, tmp_path, monkeypatch):
    monkeypatch.setattr(spacy_w2v, "WordNet", lambda path=None: wordnet)
    monkeypatch.chdir(tmp_path)
    VECTORS.save("glove.txt", "glove")
    found = json.loads(run("wordnet", "glove.txt", "--word", "hot", "--json").stdout)
    assert found["hot"]["glove.txt"]["neighbors"][0]["relation"] == "antonym"
    found = json.loads(run("wordnet", "glove.txt", "--json").stdout)
    assert found["glove.txt"]["survey"]["groups"]["all"]["words"] == 7
    assert "4 words moved" in run("retrofit", "glove.txt", "-o", "fitted.vec").stdout
    assert run("report", "glove.txt", "-o", "r.html").exit_code == 0
    assert "Words that WordNet lacks" in Path("r.html").read_text("utf-8")


def test_a_cycle_of_hypernyms_is_cut(wordnet, tmp_path):
    """As Princeton's WordNet 3.0 has. Here the first of a verb's hyponyms becomes its hypernym."""
    for name in wordnet.reader.fileids():
        text = wordnet.reader.raw(name) if name.endswith(("verb", "verb.exc", ".adj")) else ""
        if name == "data.verb":
            at = text.index(" ~ ", wordnet.reader.synset("restrain.v.01").offset())
            text = f"{text[:at]} @ {text[at + 3 :]}"
        (tmp_path / name).write_text("" if name == "index.adj" else text, newline="")
    mended = spacy_w2v.WordNet(tmp_path)
    assert 0 < mended.similarity("restrain", "run", "wup") < 1
    reader = mended.reader
    looped, other = reader.synset("restrain.v.01"), reader.synset("run.v.01")
    assert looped.hypernym_paths()
    assert 0 < looped.wup_similarity(other) < 1


def test_a_file_that_is_no_archive_is_no_wordnet(write):
    with pytest.raises(InputError, match=r"has no WordNet: data\.noun is missing"):
        spacy_w2v.WordNet(write("wordnet.zip", "not found"))


def test_our_reader_agrees_with_nltks(wordnet):
    pairs = [*built_in()["simlex999"].items[::6], ("was", "geese"), ("better", "galore")]
    for pair in pairs:
        ours = [[sense.name for sense in wordnet.senses(word)] for word in pair]
        first, second = ([*map(wordnet.reader.synset, names)] for names in ours)
        assert [(one.name, one.definition) for one in wordnet.senses(pair[0])] == [
            (sense.name(), sense.definition()) for sense in first
        ]
        assert {*second} == {*wordnet.reader.synsets(pair[1])}
        both = [(a, b) for a in first for b in second if a.pos() == b.pos() in "nv"]
        for way in ("path", "wup"):
            best = max((getattr(a, f"{way}_similarity")(b) for a, b in both), default=None)
            assert wordnet.similarity(*pair, way) == best
    assert wordnet.similarity("dog", "cat", "lch") == pytest.approx(2.0281482)
    verbs = wordnet.reader.synset("devour.v.01"), wordnet.reader.synset("adore.v.01")
    assert wordnet.hierarchy.similarity(*(f"{v.offset():08} v" for v in verbs), "lch") == (
        pytest.approx(wordnet.reader.lch_similarity(*verbs))
    )


def test_a_file_that_was_cut_is_named(wordnet, tmp_path):
    for name in wordnet.reader.fileids():
        if name != "lexnames" and (wordnet.database.folder / name).exists():
            (tmp_path / name).write_bytes(wordnet.database.read(name))
    (tmp_path / "data.adv").write_bytes(wordnet.database.read("data.adv")[:9000])
    with pytest.raises(InputError, match=r"damaged \(data.adv has no synset at byte"):
        spacy_w2v.WordNet(tmp_path).senses("quickly")
