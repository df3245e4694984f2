"""Lists, benchmarks and records, in the forms in which other programs save them."""

import pyarrow.parquet
import pytest

from spacy_w2v import InputError
from spacy_w2v.corpus.readers.files import read_texts
from spacy_w2v.evaluation.datasets import read_pairs, read_questions
from spacy_w2v.io.tables.word_lists import entries
from spacy_w2v.settings.text import text_settings


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("vocab.json", '{"king": 0, "1990": 1}'),
        ("frame.csv", ",0\n0,king\n1,1990"),
        ("titled.csv", "Words,Details\nword,count\nking,5\n1990,3"),
        ("counts.tsv", "5\tking\n3\t1990"),
        ("ruler.jsonl", '{"label": "A", "pattern": "king"}\n{"label": "B", "pattern": "1990"}'),
        ("other.jsonl", '{"n": 5, "lemma": "king"}\n{"n": 3, "lemma": "1990"}'),
    ],
)
def test_a_list_is_the_column_of_words(write, name, text):
    assert [entry for _, entry in entries(write(name, text), "utf-8")] == ["king", "1990"]


def test_a_list_among_keys_of_unknown_names_is_refused(write):
    with pytest.raises(InputError, match="which of kind, city"):
        entries(write("a.jsonl", '{"kind": "A", "city": "Rome"}\n' * 2), "utf-8")


@pytest.mark.parametrize(
    ("text", "columns", "pair"),
    [
        ("word1,word2,lemma1,lemma2,score\nas,bs,a,b,1", "lemma1,lemma2", ("a", "b")),
        ("left,right,word1,word2,score\n7,9,a,b,1", "left,right", ("7", "9")),
        ("word1,word2,score\n7,9,1\n5,3,2", None, ("7", "9")),
    ],
)
def test_the_columns_of_a_pair(write, text, columns, pair):
    pairs = read_pairs(write("a.csv", text), word_columns=columns)
    assert (pairs.items[0], pairs.ratings[0]) == (pair, 1)


@pytest.mark.parametrize("lines", [["ps3 ps4 xbox360 xbox1", "a b c e"], ["11 2 3 4", "5 6 7 8"]])
def test_analogies_of_words_with_digits(write, lines):
    assert read_questions(write("a.txt", "\n".join(lines))).items == [
        tuple(line.split()) for line in lines
    ]


@pytest.mark.parametrize(
    ("name", "text", "texts"),
    [
        ("a.csv", "text,label\nking,a\n,\n\nqueen,b", ["king", "", "queen"]),
        ("a.jsonl", '["a", "b"]\r\n["c"]', [["a", "b"], ["c"]]),
        ("a.json", '[["a", "b"],\n["c"]]', [["a", "b"], ["c"]]),
    ],
)
def test_each_record_is_a_text(write, name, text, texts):
    assert [*read_texts(write(name, text), text_settings({}), by_record=True)] == texts


def test_parquet_with_times_that_python_cannot_hold(tmp_path):
    times = pyarrow.array([1234567891234567891], pyarrow.timestamp("ns"))
    pyarrow.parquet.write_table(pyarrow.table({"Text": ["a"], "t": times}), path := tmp_path / "p")
    assert [*read_texts(path, text_settings({}))] == ["a"]
    assert entries(path, "utf-8") == [(1, "a")]
