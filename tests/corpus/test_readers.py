"""Each kind of input, as people really save it, and the errors for what cannot be read."""

import bz2
import csv
import gzip
import html
import io
import json
import lzma
import subprocess
import sys
import zipfile
from unicodedata import normalize

import numpy as np
import pyarrow.parquet
import pytest
import spacy
from command_line import run
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin

import spacy_w2v
from spacy_w2v import InputError
from spacy_w2v.corpus.store import Corpus

TEXT = "café, au lait\nsecond one\n"
TOKENS = [["café,", "au", "lait"], ["second", "one"]]
JSONL = '{"id": 1, "text": "café, au lait"}\n{"text": null}\n\n{"text": "second\\none"}'
CSV = 'id,text\n1,"café, au lait"\n2,"second\none"\n'


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def parquet(**columns):
    buffer = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), buffer)
    return buffer.getvalue()


ARRAY = [{"id": 1, "text": "café, au lait"}, {"text": None}, {"Text": "second one"}]
SAME = {
    "array.json": json.dumps(ARRAY, indent=2),
    "minified.txt": json.dumps(ARRAY, separators=(",", ":")),
    "strings.json": json.dumps(TEXT.splitlines()),
    "a.parquet": parquet(id=[1, 2, 3], text=["café, au lait", None, "second one"]),
    "parquet_without_suffix": parquet(text=TOKENS),
    "notepad.txt": TEXT.encode("utf-16"),
    "big_endian.txt": ("\ufeff" + TEXT).encode("utf-16-be"),
    "excel_unicode.csv": "id\ttext\r\n1\tcafé, au lait\r\n2\tsecond one".encode("utf-16"),
    "wide_json": JSONL.encode("utf-16"),
    "decomposed.txt": normalize("NFD", TEXT),
    "plain.txt": TEXT,
    "windows.txt": "\ufeff" + TEXT.replace("\n", "\r\n\r\n"),
    "old_mac.txt": TEXT.replace("\n", "\r"),
    "joined.txt": "\ufeffcafé, au lait\n\ufeffsecond one",
    "a.txt.gz": gzip.compress(TEXT.encode()),
    "a.bz2": bz2.compress(TEXT.encode()),
    "xz_without_suffix": lzma.compress(TEXT.encode()),
    "a.zip": zipped(**{"b.txt": "second one", "a.txt": "café, au lait", "__MACOSX/._a": "\0"}),
    "nested.zip": zipped(**{"a.csv.gz": gzip.compress(CSV.encode())}),
    "a.jsonl": JSONL,
    "json_without_suffix": "\ufeff" + JSONL,
    "lists.jsonl": "\n".join(json.dumps({"text": tokens}) for tokens in TOKENS),
    "a.csv": CSV,
    "excel.CSV": "\ufeffsep=;\r\nTitle;\r\n;\r\nid; Text \r\n1;café, au lait\r\n;\r\n2;second one;",
    "tabs.tsv": "text\tid\ncafé, au lait\t1\nsecond one\t2",
    "tall_header.csv": CSV.replace("id", '"long\nname"'),
    "one_column.csv": "text\n" + TEXT,
}


@pytest.mark.parametrize("name", SAME)
def test_every_way_of_saving_gives_the_same_texts(prepared, write, name):
    assert prepared(write(name, SAME[name]), pretokenized=True) == TOKENS


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.txt", TEXT.encode("utf-16"), {"encoding": "utf-16"}),
        ("a.txt", TEXT.encode("cp1252"), {"encoding": "cp1252"}),
        ("a.txt", "café, au\n  lait\n \n\nsecond\none", {"paragraphs": True}),
        ("a.txt", CSV.replace("text", "body"), {"field": "body"}),
        ("a.txt", JSONL.replace("text", "body"), {"field": "body"}),
        ("a.csv", TEXT, {"format": "text"}),
        ("a.tsv", 'id\ttext\n"1\tcafé, au lait\n2\tsecond one', {"format": "tsv"}),
    ],
)
def test_options_for_reading(prepared, write, name, content, options):
    assert prepared(write(name, content), pretokenized=True, **options) == TOKENS


def test_folders_are_read_in_order_without_hidden_files_or_our_output(prepared, write, tmp_path):
    write("b/c.txt", "second one")
    write("a.txt", "café, au lait")
    write(".git/config", "hidden")
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    for _ in range(2):  # the second time, the first output lies within the folder
        assert prepared(tmp_path, pretokenized=True) == TOKENS


def test_stdin(tmp_path):
    command = [sys.executable, "-m", "spacy_w2v", "prepare", "-", "--pretokenized", "-o", tmp_path]
    subprocess.run(command, input=gzip.compress(JSONL.encode()), check=True)
    assert list(Corpus.open(tmp_path).texts()) == TOKENS


def test_docs_keep_their_tokens(prepared, write):
    docs = list(spacy.blank("de").pipe(["Gibt's  z.B. das?", "Ja"]))
    expected = [[token.lower_ for token in doc if not token.is_space] for doc in docs]
    assert prepared(iter(docs)) == expected
    assert prepared(docs[0]) == expected[:1]
    assert prepared(doc[:] for doc in docs) == expected
    assert prepared(write("a.spacy", DocBin(docs=docs).to_bytes())) == expected


def test_token_lists_in_a_file_carry_a_tokenizer_that_keeps_them_whole(write, tmp_path):
    corpus = spacy_w2v.prepare(write("a.jsonl", """{"text": ["isn't"]}"""), tmp_path / "corpus")
    assert len(corpus.lexicon().tokenization.pipeline()("isn't")) == 1


def test_an_error_in_the_users_iterator_stays_their_own(prepared, tmp_path):
    texts = ((tmp_path / name).read_text().split() if name else ["a"] for name in ("", "gone"))
    with pytest.raises(FileNotFoundError, match="gone"):
        prepared(texts)


def test_a_mediawiki_dump_gives_the_prose_of_articles(prepared, write):
    page = "<page><ns>{}</ns>{}<revision><text>{}</text></revision></page>".format
    prose = "{{box|x=1}}'''Ada''' met [[Charles Babbage|him]]&lt;ref&gt;No&lt;/ref&gt;\n== Life =="
    pages = page(0, "", prose) + page(1, "", "talk") + page(0, "<redirect/>", "#REDIRECT")
    dump = f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{pages}</mediawiki>'
    found = prepared(write("wiki.xml-p1p9.bz2", bz2.compress(dump.encode())), pretokenized=True)
    assert found == [["Ada", "met", "him"], ["Life"]]


@pytest.mark.parametrize(
    ("markup", "prose"),
    [
        (
            "If x < 5 it stops.\n\nIt opens.\nIf y > 3 go",
            "If x < 5 it stops.|It opens.|If y > 3 go",
        ),
        ("A<ref>B</ref> is old<Ref name=c>D</Ref><ref name=c /> now", "A is old now"),
        (
            "Lang [[Datei:Ufer|mini|Das [[Ufer]]]][[kategorie:Fluss]][[Bild:a.jpg]][[fr:Eau]]",
            "Lang",
        ),
        (
            "[[Star Trek: Voyager]] [[Hilfe:Links|links]] [[river]]s",
            "Star Trek: Voyager links rivers",
        ),
        ("a<br>b &amp; c&#233; <b>d</b> <math>x^2</math><!-- e -->", "a b & cé d"),
        ("[http://a.org the site] http://b.org\n* item\n{|\n| cell\n|}", "the site|item"),
    ],
)
def test_markup_is_parsed(prepared, write, markup, prose):
    names = '<namespace key="6">Datei</namespace><namespace key="14">Kategorie</namespace>'
    page = f"<page><ns>0</ns><revision><text>{html.escape(markup)}</text></revision></page>"
    dump = f"<mediawiki><siteinfo><namespaces>{names}</namespaces></siteinfo>{page}</mediawiki>"
    assert "|".join(map(" ".join, prepared(write("a.xml", dump), pretokenized=True))) == prose


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "a b\n\nb\n"),
        ("a.csv", 'id,text\n1,"a\nb"\n\n2,\n3,b\n'),
        ("one.csv", 'text\na b\n""\nb\n'),
        ("a.jsonl", '{"text": "a b", "id": "a"}\n{"text": null}\n{"text": ["b"]}'),
        ("a.parquet", parquet(text=["a b", None, "b"])),
    ],
    ids=lambda value: str(value)[:9],
)
def test_embed_gives_a_row_for_each_record(write, tmp_path, name, content):
    vectors = write("v.txt", "a 2.0 0.0\nb 0.0 2.0\ntext 9.0 9.0\nid 9.0 9.0\n")
    run("embed", vectors, write(name, content), "-o", tmp_path / "rows.npy")
    assert np.load(tmp_path / "rows.npy").tolist() == [[1, 1], [0, 0], [0, 2]]


ANY_TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff"))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(st.lists(ANY_TEXT | st.text('a ,;"\n\r\t')), st.sampled_from(",;\t"))
def test_any_texts_survive_csv_and_jsonl(prepared, write, texts, separator):
    texts = [*texts, "end"]
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows([("n", "text"), *enumerate(texts)])
    lines = "\n".join(json.dumps({"text": text}, ensure_ascii=False) for text in texts)
    for format, content in ("csv", table.getvalue()), ("jsonl", lines):
        found = prepared(write("a", content), format=format, pretokenized=True, keep_case=True)
        assert found == [normalize("NFC", text).split() for text in texts if text.split()]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(st.lists(st.lists(ANY_TEXT.filter(str.strip), min_size=1), min_size=1))
def test_any_tokens_survive_the_stored_corpus(prepared, texts):
    assert prepared(iter(texts)) == [[normalize("NFC", token) for token in text] for text in texts]


BAD = {
    "empty.txt": ("", "no words in .*empty.txt"),
    "blank.txt": (" \n\n", "no words"),
    "latin.txt": (b"fine\n" * 9000 + b"caf\xe9\n", "latin.txt, line 9001: .*not utf-8.*--encoding"),
    "wide.txt": (TEXT.encode("utf-16-le"), "line 1: .*--encoding utf-16"),
    "cut.txt.gz": (gzip.compress(TEXT.encode() * 99)[:-9], "cut.txt.gz is damaged or cut short"),
    "cut.zip": (zipped(a="x" * 99)[:60], "cut.zip is damaged"),
    "cut.jsonl": ('{"text": "a"}\n{"text": "b', "line 2 is not one whole JSON object"),
    "array.json": ('[{"text": "a"},\n{"text": }]', "line 2 is not one whole JSON object"),
    "keys.json": ('[{"text": "a"}, {"body": "b"}]', "record 2 has no key 'text'"),
    "cut.parquet": (parquet(text=["a"])[:-9], "cut.parquet is not whole Parquet"),
    "columns.parquet": (parquet(body=["a"]), "no key 'text', only: body.*--field"),
    "key.jsonl": ('{"body": "a"}', "line 1 has no key 'text', only: body.*--field"),
    "number.jsonl": ('{"text": 5}', "line 1: 'text' holds 5"),
    "half.jsonl": ('{"text": "\\ud83d"}', "line 1: .*half of a character"),
    "column.csv": ("id,body\n1,a", "no column 'text'.*id,body.*--field"),
    "chat.csv": ("id,type,message\n1,text,hello there", "no column 'text'.*id,type,message"),
    "inches.tsv": ('text\tid\n"best\t1\nit is 5"\t2', "line 2: a quote opens.*--format tsv"),
    "wiki_00": ('<doc id="1">\na b\n</doc>', "wiki_00 is not plain text"),
    "twice.csv": ("text,text\na,b", "line 1: two columns"),
    "comma.csv": ('id,text\n1,"a\nb"\n2,c, d', "line 4: 3 cells, where the header has 2"),
    "short.csv": ("id,title,text\n1,a\n", "line 2: 2 cells"),
    "quote.csv": ('id,text\n1,a\n2,"b\n3,c', "line 3: a quoted cell is malformed"),
    "cut.xml": ("<mediawiki><page>", "cut.xml is not whole XML"),
    "page.html": ("<p>a b</p>", "page.html is not plain text"),
    "report.docx": (zipped(a="<w:p/>"), "report.docx is not a text file"),
    "a.spacy": ("nonsense", "a.spacy is not a whole DocBin"),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_files_are_named_and_leave_earlier_output_whole(prepared, write, tmp_path, name):
    content, message = BAD[name]
    prepared(TOKENS)
    with pytest.raises(InputError, match=message):
        prepared(write(name, content), pretokenized=True)
    assert list(Corpus.open(tmp_path / "prepared").texts()) == TOKENS
    assert {path.name for path in tmp_path.iterdir()} == {name, "prepared"}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (["the cat sat", "on the mat"], "no file or folder 'the cat sat'.*lists of tokens"),
        ("a long text " * 99, "no file or folder"),
        ([["a", "b"], "c d"], "Text 2 is 'c d', not a list of tokens"),
        ([["a", 1.5]], "Text 1: tokens must be strings or integer ids, but one is 1.5"),
        ([[["a", "b"]]], "tokens must be strings"),
        ([1, 2], "Text 1 is 1"),
        ([{"text": "a"}], "not a list of tokens"),
        ([b"a b"], "not a list of tokens"),
        ({"a": "b"}, "Cannot read text from 'dict'"),
        (None, "Give the text, and in one way only"),
        (5, "Cannot read text from 'int'"),
        ([], "no words"),
    ],
)
def test_python_input_of_the_wrong_shape(prepared, source, message):
    with pytest.raises(InputError, match=message):
        prepared(source)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lang": "english"}, "no language 'english'"),
        ({"lang": "english", "pretokenized": True}, "no language 'english'"),
        ({"model": "no_such_pipeline"}, "Cannot load the spaCy pipeline"),
        ({"model": "a", "lang": "en"}, "not both"),
        ({"encoding": "utf-9"}, "no encoding 'utf-9'"),
    ],
)
def test_bad_options(prepared, write, options, message):
    with pytest.raises(InputError, match=message):
        prepared(write("a.txt", TEXT), **options)
