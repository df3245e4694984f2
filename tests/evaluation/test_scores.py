"""Benchmark files, scores against gensim's, and comparisons."""

import json
from itertools import permutations

import numpy as np
import pytest
from command_line import run
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

import spacy_w2v
from spacy_w2v import InputError, InputWarning, WordVectors
from spacy_w2v.evaluation import outcomes
from spacy_w2v.evaluation.datasets import Pairs, Questions, read_pairs, read_questions
from spacy_w2v.evaluation.measures import resampled_questions, weighted
from spacy_w2v.io.inputs import gensim_data
from spacy_w2v.vocab.lexicon import Lexicon

PAIRS = Pairs(
    [("old", "new"), ("null", "café"), ("1984", "book"), ("cat", "dog")], [1.5, 9, 0, 7.25]
)
QUESTIONS = Questions(
    [("man", "king", "woman", "queen"), ("he", "she", "his", "her"), ("go", "went", "do", "did")],
    ["family", "family", "past tense"],
)


def pairs(row, top="", comma=False):
    ratings = [f"{rating:g}".replace(".", "," if comma else ".") for rating in PAIRS.ratings]
    rows = enumerate(zip(PAIRS.items, ratings, strict=True))
    return top + "".join(row.format(*pair, rating, n=n) for n, (pair, rating) in rows)


def questions(row, top=""):
    rows = zip(QUESTIONS.items, QUESTIONS.categories, strict=True)
    return top + "".join(row.format(*words, kind=kind) for words, kind in rows)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "text",
    [
        pairs("{}\t{}\t{}\n"),
        pairs("{} {}  {}\n", "word1 word2 score\n"),
        pairs("{},{},{}\r\n", "Word 1,Word 2,Human (mean)\r\n"),
        pairs("{}\t{}\tN\t{}\t{n}.5\t1\n", "word1\tword2\tPOS\tSimLex999\tconc(w1)\tSD(SimLex)\n"),
        pairs("{},{},{n},{}\n", "word1,word2,SD,score\n"),
        pairs("{}\t{}\t{}\t{n}\t3\n", "Word 1\tWord 2\tHuman (mean)\t1\t2\n"),
        pairs("{}\t{}\tV\t{}\tSYNONYMS\n"),
        pairs("{}-n {}-j {}\n"),
        pairs("{},{},{n},{}\n", "w1,w2,mean frequency,human\n"),
        pairs("{}\t{}\t{n}\t{}\n", "# by Ann\n# w1\tw2\tsd\tmean\n"),
        pairs("{n},{},{},{}\n", ",0,1,2\n"),
        pairs("{},n,{},v,{}\n", "word1,pos1,word2,pos2,score\n"),
        pairs("{},n,{},v,{}\n"),
        pairs("{n},{},{},{}\n", ",word1,word2,similarity\n"),
        pairs("{},{},{}\n", "0,1,2\n"),
        pairs("{2},{0},{1}\n", "score,w1,w2\n"),
        pairs("N,{},{},{}\n", "POS,word1,word2,rating\n"),
        pairs("{};{};{};;\r\n;;;;\r\n", "\ufeffsep=;\r\nWort 1;Wort 2;Wert;;\r\n", comma=True),
        pairs('"{}","{}","{}"\n', "# a comment, with, commas\n\n", comma=True),
        pairs('"{} {} {}",,\n'),
        pairs("{n},{2},{0},{1}\n"),
        pairs("{2},{0},{1},{n}\n"),
        pairs("p{n},{},{},{}\n"),
        pairs("{},{},{n},{}\n"),
        pairs("{},{},{}\n", "#word1,word2,score\n"),
        json.dumps(
            [
                {"w1": a, "w2": b, "score": n}
                for (a, b), n in zip(*vars(PAIRS).values(), strict=True)
            ]
        ),
    ],
    ids=lambda text: ascii(text[:24]),
)
def test_rated_pairs_as_published_and_saved(write, text):
    assert read_pairs(write("pairs.txt", text)) == PAIRS


@given(
    st.lists(st.tuples(*[st.text("efgé'", min_size=2)] * 2, st.integers(-99, 99)), min_size=1),
    st.sampled_from(["\t", ",", ";", " ", "|"]),
)
def test_any_pairs_read_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.mktemp("pairs") / "pairs"
    path.write_text("".join(separator.join((a, b, str(n / 4))) + "\n" for a, b, n in rows), "utf-8")
    assert read_pairs(path) == Pairs([row[:2] for row in rows], [row[2] / 4 for row in rows])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "text",
    [
        ": family\nman king woman queen\nhe she his her\n\n: past tense\ngo went do did",
        ":,family,,\r\nman,king,woman,queen\r\nhe,she,his,her\r\n: past tense,,,\r\ngo,went,do,did",
        questions("{};{};{};{};{kind}\n", "a;b;c;d;category\n"),
        questions("{kind}\t{}\t{}\t{}\t{}\n", "type\tword1\tword2\tword3\ttarget\n"),
        questions("{},{},{},{},{kind}\n"),
        questions("{},{},{},{},{kind}\n", "first,second,third,answer,type\n"),
        questions("{3},{2},{1},{0},{kind}\n", "d,c,b,a,section\n"),
    ],
)
def test_questions_as_published_and_saved(write, text):
    assert read_questions(write("questions.txt", text)) == QUESTIONS


def test_hashtags_are_words_and_other_lines_with_the_mark_are_comments(write):
    text = "# king\tqueen\t1\n#rain\t#storm\t7.5\n#todo: more\nboat\tship\t9\nsun\t#sun\t8\n"
    assert read_pairs(write("a.tsv", text)).items == [
        ("#rain", "#storm"),
        ("boat", "ship"),
        ("sun", "#sun"),
    ]
    assert len(read_pairs(write("b.tsv", "#a\t#b\t1\n#c\t#d\t2\n")).items) == 2


def test_a_heading_may_have_any_number_of_words(write):
    text = ": one two three\na b c d\n:four five six seven\ne f g h\n:) :( good bad\n"
    found = read_questions(write("a.txt", text))
    assert found.categories == ["one two three", *["four five six seven"] * 2]


def test_ambiguous_words_are_named_by_an_option(write):
    path = write("a.csv", "zq,old,new,1.5\nab,cat,dog,7\nkk,sea,sky,2.5\n")
    with pytest.raises(InputError, match=r"--word-columns.*1, 2, 3"):
        read_pairs(path)
    assert read_pairs(path, word_columns="2,3").items[0] == ("old", "new")
    ids = write("ids.csv", "a,b,score\n17,4,0.5\n8,23,1.5\n")
    assert read_pairs(ids, word_columns="a,b") == Pairs([("17", "4"), ("8", "23")], [0.5, 1.5])


def test_a_sliver_of_a_benchmark_has_no_score(twins):
    few = spacy_w2v.evaluate(twins[0].first(400))["wordsim353"]
    assert few.score is None
    assert 3 < few.covered < 40


def test_a_title_is_skipped_aloud(write):
    with pytest.warns(InputWarning, match="line 1, 'Ratings of 2024'"):
        assert (
            read_pairs(write("a.csv", pairs("{},{},{}\n", "Ratings of 2024,,\n,,\nw1,w2,x\n")))
            == PAIRS
        )
    with pytest.warns(InputWarning, match="line 1"):
        found = read_questions(write("b.txt", questions("{} {} {} {}\n", "My questions\n")))
    assert found == Questions(QUESTIONS.items, [""] * 3)


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_pairs, pairs("{},{},{}\n") + "cat,cow,n/a\n", "line 5: expected two words"),
        (read_pairs, pairs("{},{},{}\n") + "cat,,3\n", "line 5"),
        (read_pairs, pairs("{} {} {}\n") + "cat 12 cow 3\n", "line 5"),
        (read_pairs, pairs("{} {} {}\n") + "route 66 5 3\n", "line 5"),
        (read_pairs, pairs("{},{},{}\n") + "cat,cow,3,5\n", "line 5"),
        (
            read_pairs,
            pairs("{},{},{},1\n", "w1,w2,Ann,Bo\n"),
            "--score-column with one of: Ann, Bo",
        ),
        (read_pairs, questions("{} {} {} {}\n"), "give it as --analogies"),
        (read_pairs, pairs("{},{},{}\n", "w1,w2,score\ncat,cow,n/a\n"), "line 2"),
        (read_pairs, pairs("{},{},{}\n", 'cat,"big\ncow",3\n'), "line 1: a quoted cell"),
        (read_questions, questions("{},{},{},{kind}\n", "b,c,d,category\n"), "line 2"),
        (read_pairs, "cat,dog,8,5\nold,new,1,25\n", "which column"),
        (read_pairs, "\n# nothing\n", "is empty"),
        (read_pairs, "8.5,cat,dog,31\n1.5,old,new,7\n", "--score-column with one of: 1, 4"),
        (read_questions, questions("{} {} {} {}\n") + "a b c\n", "line 4: expected four words"),
        (read_questions, pairs("{} {} {}\n"), "give it as --pairs"),
    ],
)
def test_bad_benchmark_files(write, reader, text, message):
    with pytest.raises(InputError, match=message):
        reader(write("bad.txt", text))


@pytest.mark.parametrize("case_sensitive", [False, True])
def test_scores_are_gensims(twins, monkeypatch, case_sensitive):
    ours, theirs = twins
    monkeypatch.setattr(outcomes, "COSINES_AT_ONCE", 100_000)
    found = spacy_w2v.evaluate(ours, restrict_vocab=1800, case_sensitive=case_sensitive)
    rules = {"restrict_vocab": 1800, "case_insensitive": not case_sensitive}
    _, sections = theirs.evaluate_word_analogies(gensim_data("questions-words.txt"), **rules)
    parts = found["analogies"].categories | {"Total accuracy": found["analogies"]}
    assert [*parts] == [section["section"] for section in sections]
    for part, section in zip(parts.values(), sections, strict=True):
        assert part.covered == len(section["correct"] + section["incorrect"])
        assert round((part.score or 0) * part.covered) == len(section["correct"])
    assert found["analogies"].score > 0.05
    for name, file in (("wordsim353", "wordsim353.tsv"), ("simlex999", "simlex999.txt")):
        _, spearman, missing = theirs.evaluate_word_pairs(gensim_data(file), **rules)
        assert found[name].score == pytest.approx(spearman[0], abs=1e-4)
        assert found[name].covered / found[name].total == pytest.approx(1 - missing / 100)


@pytest.mark.parametrize("case_sensitive", [False, True])
def test_ignoring_case_merges_no_other_words(write, case_sensitive):
    vectors = WordVectors(["masse", "maße", "a"], [[1, 0], [0, 1], [1, 0.2]])
    rated = write("a.tsv", "masse\ta\t9\nmaße\ta\t3\nmasse\tmaße\t1\n")
    found = spacy_w2v.evaluate(vectors, pairs=rated, builtin=False, case_sensitive=case_sensitive)
    assert found["a.tsv"].score == pytest.approx(1)


def test_nothing_covered_gives_no_score():
    vectors = WordVectors(["x1", "x2"], np.eye(2))
    found = spacy_w2v.compare({"a": vectors, "b": vectors})["b"].values()
    assert {(one.score, one.covered, one.shared.score, *one.differences) for one in found} == {
        (None, 0, None)
    }


def test_weights_are_repeated_items():
    draw = np.random.default_rng(0)
    values, ratings, counts = draw.integers(9, size=(3, 40))
    expected = spearmanr(values.repeat(counts), ratings.repeat(counts))[0]
    assert weighted(values, ratings, counts[None] * 1.0) == pytest.approx([expected])


def test_sets_are_compared_on_what_all_cover(twins):
    ours = twins[0]
    noise = np.random.default_rng(1).normal(0, 0.5, ours.matrix.shape)
    noisy = WordVectors(ours.lexicon, ours.matrix + noise).first(1500)
    found = spacy_w2v.compare({"ours": ours, "same": ours, "noisy": noisy})
    first, last = found["ours"]["analogies"], found["noisy"]["analogies"]
    assert first.covered > first.shared.covered == last.shared.covered == last.covered
    assert vars(found["same"]["simlex999"].differences["ours"]) == dict.fromkeys(
        ["difference", "low", "high"], 0
    )
    gap = last.differences["ours"]
    assert gap.low < gap.difference == last.shared.score - first.shared.score < gap.high < 0


def test_intervals_for_analogies_cover_the_truth_though_questions_share_pairs():
    draw, covered = np.random.default_rng(0), []
    asked = [*permutations(range(30), 2)]
    (weights,) = resampled_questions([(a, -a, b, -b) for a, b in asked])
    for _ in range(200):
        is_known = draw.random(30) < 0.7  # a question is answered if both its pairs are known
        right = np.array([is_known[a] and is_known[b] for a, b in asked], float)
        low, high = np.percentile(weighted(right, None, weights), [2.5, 97.5])
        covered.append(low < 0.49 < high)
    assert 0.88 < np.mean(covered) < 0.99


def test_the_command_shows_the_rules_and_the_users_files(write):
    vectors = write(
        "v.txt", "old 1.0 0.0\nnew 0.0 1.0\ncat 1.0 1.0\ndog 1.0 0.5\nnull 1.0 0.0\ncafé 1.0 0.0\n"
    )
    rated = write("mine.csv", pairs("{},{},{},1\n", "w1,w2,Ann,Bo\n").encode("cp1252"))
    options = ["--pairs", rated, "--no-builtin", "--score-column", "ann"]
    assert "--text-encoding cp1252" in run("evaluate", vectors, *options).stderr
    options += ["--text-encoding", "cp1252"]
    line = run("evaluate", vectors, *options).stdout.splitlines()[1]
    assert line.split() == ["mine.csv", "1.000", "(3", "of", "4", "covered)", "300,000", "ignored"]
    other = write("w.txt", vectors.read_bytes())
    found = json.loads(run("evaluate", vectors, other, *options, "--json").stdout)
    assert found[str(other)]["mine.csv"]["differences"][str(vectors)]["difference"] == 0


@pytest.mark.parametrize(
    "text",
    [
        "a b 7 1.5\nc d 3 2.5\ne f 9 0.5\n",  # distinct whole numbers may be ids
        "a,b,1,5\nc,d,1,5\ne,f,0,5\n",  # and two columns of them a rating's two halves
    ],
)
def test_whole_numbers_beside_a_rating_are_not_guessed_at(write, text):
    with pytest.raises(InputError, match="which column holds the ratings"):
        read_pairs(write("pairs.txt", text))


def test_named_word_columns_win_and_a_section_needs_no_space(write):
    pairs = read_pairs(write("a.csv", "left,word1,right,word2,score\nw,a,x,b,1.5\ny,c,z,d,2.5\n"))
    assert pairs.items == [("a", "b"), ("c", "d")]
    questions = read_questions(write("q.txt", ":1st\na b c d\n:2nd\ne f g h\n"))
    assert questions.categories == ["1st", "2nd"]


def test_a_spelling_beyond_the_limit_is_not_covered(write):
    vectors = WordVectors(Lexicon(["cat", "b", "c"], spellings={"cs": 2}), np.eye(3) + 1)
    options = {"pairs": write("p.txt", "cat b 1.5\ncat cs 2.5\n"), "builtin": False}
    found = (spacy_w2v.evaluate(vectors, restrict_vocab=n, **options)["p.txt"] for n in (2, 3))
    assert [score.covered for score in found] == [1, 2]
