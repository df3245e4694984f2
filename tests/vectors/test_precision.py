"""Tables at 16 and 8 bits, in our folders and in wheels."""

import subprocess
import sys
import zipfile

import numpy as np
import pytest
from command_line import result, run
from hypothesis import given
from hypothesis import strategies as st

import spacy_w2v
from spacy_w2v import WordVectors
from spacy_w2v.vectors.precision import packed, unpacked
from spacy_w2v.vectors.subwords import Subwords
from spacy_w2v.vocab.hashing import Hashing
from spacy_w2v.vocab.lexicon import Lexicon

ERRORS = {"float16": 2**-11, "int8": 1 / 254}  # of a row's largest value
MATRIX = np.random.default_rng(0).normal(size=(2000, 256)).astype("f")
VECTORS = WordVectors(["king", *(f"w{number}" for number in range(1999))], MATRIX)
both = pytest.mark.parametrize("precision", ERRORS)
LOAD = """
import sys
sys.modules["spacy_w2v"] = sys.modules["torch"] = None
sys.path[:0] = sys.argv[1:]
import en_float16, en_int8, spacy
spacy.util.registry._entry_point_factories.entry_points = False
for package in (en_float16, en_int8):
    package.load(exclude=["ner"]).to_disk("saved")
    for nlp in (package.load(), spacy.load("saved")):
        print(nlp("King")[0].vector.tobytes().hex())
"""


def test_worked_numbers():
    rows = packed(np.array([[-254, 3.2, 254], [0, 0, 0]], "f"), "int8")
    assert rows["values"].tolist() == [[-127, 2, 127], [0, 0, 0]]
    assert unpacked(rows).tolist() == [[-254, 4, 254], [0, 0, 0]]


@both
@given(st.lists(st.integers(-30, 30), min_size=1, max_size=5), st.integers(1, 9))
def test_rows_of_any_length_keep_their_values(precision, powers, dim):
    matrix = (MATRIX[: len(powers), :dim] * 10.0 ** np.array(powers)[:, None]).astype("f")
    errors = np.abs(unpacked(packed(matrix, precision)) - matrix)
    assert (errors <= 1.001 * ERRORS[precision] * np.abs(matrix).max(1, keepdims=True)).all()


@pytest.mark.parametrize(("precision", "share"), [("float16", 0.51), ("int8", 0.26)])
def test_a_folder_is_smaller_and_remembers_its_precision(tmp_path, precision, share):
    VECTORS.save(tmp_path / "full")
    result("convert", tmp_path / "full", tmp_path / "small", "--precision", precision)
    spacy_w2v.convert(tmp_path / "small", tmp_path / "copy", limit=1999)
    spacy_w2v.convert(tmp_path / "small", tmp_path / "back", precision="float32")
    small, copy, back = (spacy_w2v.load(tmp_path / name) for name in ("small", "copy", "back"))
    assert (small.precision, copy.precision, back.precision) == (precision, precision, "float32")
    assert (tmp_path / "small" / "matrix.npy").stat().st_size < share * MATRIX.nbytes
    assert np.array_equal(small.matrix, unpacked(packed(MATRIX, precision)))
    assert np.array_equal(back.matrix, small.matrix)
    with pytest.warns(spacy_w2v.InputWarning):
        assert not small.embed([[], ["unknown"]]).any()


@both
def test_a_trained_model_keeps_all_its_tables(planted, tmp_path, precision):
    trained = spacy_w2v.train(planted, dim=8, epochs=1, subwords=True, buckets=100)
    trained.save(tmp_path / "v", precision=precision)
    (loaded := spacy_w2v.load(tmp_path / "v")).verify()
    assert np.array_equal(loaded.context, unpacked(packed(trained.context, precision)))
    np.testing.assert_allclose(loaded["unseen"], trained["unseen"], atol=0.01)


def test_other_formats_and_precisions_are_refused(write, tmp_path):
    source = write("v.txt", "a 1 2\n")
    assert (
        "float32 only" in run("convert", source, tmp_path / "a.vec", "--precision", "int8").stderr
    )
    assert "must be one of" in run("convert", source, tmp_path / "a", "--precision", "int4").stderr


def test_a_small_wheel_needs_only_spacy(tmp_path):
    buckets = Subwords(Hashing(2000, 3, 4), MATRIX)
    hashed = WordVectors(Lexicon.of(["king"]), buckets.vectors(["king"]), subwords=buckets)
    expected = []
    for precision, vectors, share in (("float16", hashed, 0.53), ("int8", VECTORS, 0.31)):
        wheel = spacy_w2v.package(vectors, tmp_path, name=precision, precision=precision)
        assert wheel.stat().st_size < share * MATRIX.nbytes
        zipfile.ZipFile(wheel).extractall(tmp_path / "site")
        loaded = spacy_w2v.load(wheel)
        assert loaded.precision == precision
        np.testing.assert_allclose(loaded["King"], vectors["king"], atol=0.02)
        expected += [loaded["king"]] * 2
    printed = subprocess.check_output([sys.executable, "-c", LOAD, "site"], cwd=tmp_path, text=True)
    found = [np.frombuffer(bytes.fromhex(line), "f") for line in printed.split()]
    np.testing.assert_allclose(found, expected, atol=1e-6)
