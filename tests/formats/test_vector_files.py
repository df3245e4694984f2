"""Reading GloVe and word2vec files as they are published, saved and damaged."""

import bz2
import gzip
import json
import lzma
import re
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

import spacy_w2v
from spacy_w2v import InputError, InputWarning
from spacy_w2v.formats.rows import content
from spacy_w2v.io.inputs import gensim_data

FILES = Path(__file__).parent / "vector_files"
EXPECTED = json.loads((FILES / "expected.json").read_text())
WORDS = ["the", "3.5", "café", ",", '"', "nan", "1,000", "moss", "12", "word"]
MATRIX = np.random.default_rng(0).uniform(-1, 1, (len(WORDS), 12)).round(4).astype(np.float32)


def text(separator=" ", end="\n", key=str, number="{:.4f}".format, words=WORDS):
    rows = ([key(word), *map(number, row)] for word, row in zip(words, MATRIX, strict=True))
    return "".join(separator.join(row) + end for row in rows)


def binary(end=b"", words=WORDS, header=b"10 12\n"):
    rows = zip(words, MATRIX, strict=True)
    return header + b"".join(word.encode() + b" " + row.tobytes() + end for word, row in rows)


def quoted(cell):
    return '"' + cell.replace('"', '""') + '"'


def as_csv(cell):
    return quoted(cell) if {*cell} & {*',;"'} else cell


def with_comma(value):
    return f"{value:.4f}".replace(".", ",")


def with_line(number, line, lines=None):
    lines = (lines or text()).splitlines()
    lines[number - 1] = line(lines[number - 1])
    return "\n".join(lines) + "\n"


def loaded(path, **options):
    with warnings.catch_warnings(record=True, action="always") as caught:
        vectors = spacy_w2v.load(path, **options)
    return vectors, " ".join(str(one.message) for one in caught if one.category is InputWarning)


@pytest.fixture(params=[64, content.CHUNK], ids=["small chunks", "one chunk"])
def chunked(request, monkeypatch):
    monkeypatch.setattr(content, "CHUNK", request.param)
    monkeypatch.setattr(content, "HEAD", min(content.HEAD, 8 * request.param))


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.usefixtures("chunked")
def test_files_with_known_answers(name):
    expected = EXPECTED[name]
    if "error" in expected:
        with pytest.raises(InputError, match=name) as caught:
            spacy_w2v.load(FILES / name)
        message = str(caught.value).replace(str(FILES / name), "").lower()
        assert any(word.lower() in message for word in expected["error"])
        return
    vectors, warned = loaded(FILES / name)
    assert vectors.words == expected["keys"]
    assert np.array_equal(vectors.matrix, np.float32(expected["vectors"]))
    assert (
        any(word in warned for word in expected["warning"]) if "warning" in expected else not warned
    )


SAVED = {
    "no last newline": text().rstrip(),
    "old Mac": text(end="\r"),
    "doubled CR": text(end="\r\r\n"),
    "blank lines": "\n \n10 12\n\n" + text(end="\n\t\n"),
    "padded columns": text(key="  {:8}".format, number="{:9.4f}".format),
    "tab, then spaces": text(key="{}\t".format).replace("\t ", "\t"),
    "exponents": text(number="{:+.3E}".format),
    "no leading zeros": text(number=lambda value: f"{value:.4f}".replace("0.", ".")),
    "CSV": text(",", key=as_csv),
    "CSV with spaces": text(", ", key=as_csv),
    "CSV, all quoted": text(",", key=quoted, number='"{:.4f}"'.format),
    "spreadsheet": "\ufeff10,12,,,\r\n" + text(",", ",,\r\n", as_csv) + ",,,,\r\n",
    "spreadsheet tabs": text("\t", key=as_csv),
    "German spreadsheet": text(";", key=as_csv, number=with_comma),
    "decimal commas": text(number=with_comma),
    "R": text(key=quoted),
    "bars": text("|"),
    "gzip": gzip.compress(binary()),
    "xz": lzma.compress(text().encode("utf-8-sig")),
    "bzip2": bz2.compress(binary(b"\n")),
    "binary, CRLF": binary(b"\r\n", header=b"10 12\r\n"),
    "unquoted commas": text(";"),
}
TITLED = {
    "title": "Word vectors of 2024\n\n" + text(),
    "comment above the header": "# trained on news, version 2\n10 12\n" + text(),
    "pandas": "," + ",".join(map(str, range(12))) + "\n" + text(",", key=as_csv),
    "numbered columns": "word " + " ".join(map(str, range(1, 13))) + "\n" + text(),
    "named columns": "word\t" + "\t".join(f"d{n}" for n in range(12)) + "\n" + text("\t"),
    "Excel's hint": "sep=;\n" + text(";", key=as_csv),
}


@pytest.mark.parametrize("name", SAVED | TITLED)
@pytest.mark.usefixtures("chunked")
def test_ways_of_saving_give_the_same_vectors(write, name):
    vectors, warned = loaded(write("vectors", (SAVED | TITLED)[name]))
    assert (vectors.words, vectors.matrix.tolist()) == (WORDS, MATRIX.tolist())
    assert ("title line" in warned) if name in TITLED else not warned


def test_another_encoding_is_asked_for_unless_a_mark_names_it(write):
    path = write("vectors", text().encode("cp1252"))
    with pytest.raises(InputError, match="--encoding"):
        spacy_w2v.load(path)
    assert spacy_w2v.load(path, encoding="cp1252").words == WORDS
    assert spacy_w2v.load(write("wide", text().encode("utf-16"))).words == WORDS


@pytest.mark.parametrize(
    "key", ["a b", ". . .", "route 66", "a\u2028b", "\x85", "\u3000", "a\rb", "\x0c", " ", "", "\0"]
)
@pytest.mark.parametrize("place", [0, 4, 9])
@pytest.mark.parametrize("header", ["", "10 12\n"])
def test_odd_keys(write, key, place, header):
    words = [*WORDS[:place], key, *WORDS[place + 1 :]]
    vectors, warned = loaded(write("vectors", header + text(words=words)))
    assert (vectors.words, vectors.matrix.tolist(), warned) == (words, MATRIX.tolist(), "")


@pytest.mark.parametrize("delimiter", "\t,;")
def test_a_delimiter_ends_the_key(write, delimiter):
    rows = "apollo 11|0.5|0.25\napollo 13|0.5|0.75\n" + (
        "||0.25|0.5\n" if delimiter.strip() else ""
    )
    words = spacy_w2v.load(write("vectors", rows.replace("|", delimiter))).words
    assert words == ["apollo 11", "apollo 13", *delimiter.strip()]


def test_a_key_that_ends_in_a_decimal_is_kept_and_mentioned(write):
    vectors, warned = loaded(write("vectors", text(words=[*WORDS[:9], "web 2.0"])))
    assert vectors.words[-1] == "web 2.0"
    assert "line 10" in warned


DAMAGE = {
    "a value short": lambda line: line.rpartition(" ")[0],
    "a value too many": lambda line: line + " 0.1234",
    "two rows run together": lambda line: line + line,
    "no key": lambda line: line.partition(" ")[2],
    "a word among the values": lambda line: line.rpartition(" ")[0] + " oops",
    "two values run together": lambda line: line.rpartition(" ")[0] + " 0.1-0.2",
    "infinite": lambda line: line.rpartition(" ")[0] + " -inf",
    "too large for float32": lambda line: line.rpartition(" ")[0] + " 1e39",
    "Windows's NaN": lambda line: line.rpartition(" ")[0] + " -nan(ind)",
}


CAUSES = {
    "among|two values": "is not a number",
    "infinite|large": "not finite",
    "NaN": "(not a number|not finite)",
}


@pytest.mark.parametrize("name", DAMAGE)
@pytest.mark.parametrize("number", [1, 8, 10])
@pytest.mark.parametrize("header", ["", "10 12\n\n"])
@pytest.mark.usefixtures("chunked")
def test_a_damaged_line_is_named_or_skipped(write, name, number, header):
    path = write("vectors", header + with_line(number, DAMAGE[name]))
    cause = next(
        (cause for kind, cause in CAUSES.items() if re.search(kind, name)), "values, where"
    )
    with pytest.raises(
        InputError, match=f"vectors, line {number + header.count(chr(10))}: .*{cause}"
    ):
        spacy_w2v.load(path)
    vectors, warned = loaded(path, skip_damaged=True)
    assert vectors.words == WORDS[: number - 1] + WORDS[number:]
    assert np.array_equal(vectors.matrix, np.delete(MATRIX, number - 1, 0))
    assert "skipped: 1." in warned
    if number > 1:
        assert spacy_w2v.load(path, limit=number - 1).words == WORDS[: number - 1]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("10 11\n" + text(), "line 2: .* 12 values, where the header says 11"),
        ("3 1\na 7 0.5\nb 8 0.5\nc 9 0.5\n", "line 2: the rows have 2 values"),
        ("a;0.5;0.5\n&amp;;0.5;0.5\n", "line 2: it has several cells"),
        ("a NA NA\nb 0.5 0.5\nc 0.5 0.5\n", "line 1: 'NA' is not a number"),
        (
            b"a.txt".ljust(257, b"\0") + b"ustar".ljust(255, b"\0") + text().encode(),
            "a tar archive",
        ),
        ("10 13\n" + text(), "line 2: .* 12 values, where the header says 13"),
        (binary(header=b"10 11\n"), "row [12]: .* misaligned"),
        (binary(header=b"10 13\n"), "row [12]: .* misaligned"),
        (binary(b"\n", header=b"10 11\n"), "row [12]: .* misaligned"),
        (binary()[:100] + binary()[102:], "misaligned"),
        (binary(b"\n")[:100] + binary(b"\n")[104:], "misaligned"),
        ("10 12\n", "promises 10 rows and 0"),
        ("5 4000000000\n" + text(), "over the limit"),
        (text(key=lambda word: "").replace("\n ", "\n")[1:], "it has numbers but no words"),
        ("the 1061396\nof 593677\n", "word counts"),
        ("Dear reader,\nthis is prose from 1999\nand no more.\n", "it starts with 'Dear reader,'"),
        ("2 2 3 6 2 2166136261 < >\n", "is a floret table without rows"),
        ("0,a,0.5,0.25\n1,b,0.5,0.75\n", "line 1: it has several cells"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "binary",
)
def test_refusals(write, data, message):
    with pytest.raises(InputError, match=message):
        spacy_w2v.load(write("vectors", data))


@pytest.mark.parametrize("phrase", ["tide pool", "a big", "New York City", "río grande", "no 1"])
@pytest.mark.parametrize("end", [b"", b"\n"])
@pytest.mark.parametrize("place", [0, 4, 9])
def test_a_phrase_in_a_binary_file(write, phrase, end, place):
    path = write("vectors", binary(end, [*WORDS[:place], phrase, *WORDS[place + 1 :]]))
    with pytest.raises(InputError, match=f"row {place + 1}: the key '{phrase}' has a space"):
        spacy_w2v.load(path)
    vectors, _ = loaded(path, skip_damaged=True)
    assert np.array_equal(vectors.matrix, np.delete(MATRIX, place, 0))


@given(st.sampled_from(["text", "glove", "binary", "word2vec.c", "gzip"]), st.floats(0.05, 1))
def test_a_cut_off_download_never_gives_a_wrong_row(tmp_path_factory, kind, share):
    data = {
        "text": ("10 12\n" + text()).encode(),
        "glove": text().encode(),
        "binary": binary(),
        "word2vec.c": binary(b"\n"),
        "gzip": gzip.compress(text().encode()),
    }[kind]
    cut = data[: max(200, min(int(share * len(data)), len(data) - 2))]
    path = tmp_path_factory.mktemp("cut") / "vectors"
    path.write_bytes(cut)
    if kind != "glove" or b"\n" not in data[len(cut) - 1 : len(cut) + 1]:
        with pytest.raises(InputError, match="cut off"):
            spacy_w2v.load(path)
    vectors, _ = loaded(path, skip_damaged=True)
    assert vectors.words == WORDS[: len(vectors)]
    assert np.array_equal(vectors.matrix, MATRIX[: len(vectors)])


@pytest.mark.parametrize("rows", [text().encode(), binary(header=b"")], ids=["text", "binary"])
def test_a_header_that_promises_billions_allocates_nothing(write, rows):
    path = write("vectors", b"9000000000 12\n" + rows)
    spacy_w2v.load(path, limit=1)
    tracemalloc.start()
    with pytest.raises(InputError, match="promises 9,000,000,000 rows and 10"):
        spacy_w2v.load(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6


def test_a_zip_member_is_named_by_its_path():
    assert spacy_w2v.load(FILES / "glove_three_sizes.zip" / "tiny.8d.txt").dim == 8
    with pytest.raises(InputError, match=r"Name one of: .*tiny\.3d\.txt"):
        spacy_w2v.load(FILES / "glove_three_sizes.zip" / "tiny.9d.txt")


def test_a_named_format_settles_doubt_and_must_fit(write):
    path = write("vectors", "3 5\n4 1\n")
    assert spacy_w2v.load(path, format="glove").words == ["3", "4"]
    with pytest.raises(InputError, match="is glove, not word2vec"):
        spacy_w2v.load(write("vectors", text()), format="word2vec")
    with pytest.raises(InputError, match="is word2vec, not word2vec-binary"):
        spacy_w2v.load(write("vectors", "10 12\n" + text()), format="word2vec-binary")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("euclidean_vectors.bin", {"binary": True}),
        ("test_glove.txt", {"no_header": True}),
        ("toy-model.vec", {}),
        ("crime-and-punishment.vec", {}),
        ("EN.1-10.cbow1_wind5_hs0_neg10_size300_smpl1e-05.txt", {}),
    ],
)
def test_other_programs_files_read_as_in_gensim(name, options):
    ours = spacy_w2v.load(gensim_data(name))
    theirs = KeyedVectors.load_word2vec_format(gensim_data(name), **options)
    assert ours.words == theirs.index_to_key
    assert np.array_equal(ours.matrix, theirs.vectors)


def test_whole_numbers_can_be_vectors(write):
    assert spacy_w2v.load(write("v", "a 1 2\nb 3 4\n")).matrix.tolist() == [[1, 2], [3, 4]]


@pytest.mark.usefixtures("chunked")
def test_a_floret_table_is_read_across_chunks_and_converts_with_a_vocabulary(write, tmp_path):
    rows = "".join(f"{bucket} 0.5 {bucket}.5\n" for bucket in range(300))
    table = write("v.floret", "300 2 3 6 2 7 < >\n" + rows)
    assert spacy_w2v.load(table).subwords.table[:, 1].tolist() == [n + 0.5 for n in range(300)]
    with pytest.raises(InputError, match="list their own words"):
        spacy_w2v.convert(write("v", text()), tmp_path / "out.txt", vocabulary=write("w", "a"))


def test_commas_in_a_key_are_no_decimal_commas(write):
    vectors = spacy_w2v.load(write("v", "x 1,5 2,5 0.5 0.5\nb 0.5 1.5\nc 1.5 1.5\n"))
    assert (vectors.words[0], vectors.dim) == ("x 1,5 2,5", 2)
