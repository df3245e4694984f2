"""`align` finds a planted rotation, and changes nothing else."""

import numpy as np
import pytest
from command_line import result, run
from scipy.linalg import orthogonal_procrustes
from scipy.stats import ortho_group

import spacy_w2v
from spacy_w2v import InputError, InputWarning, WordVectors

DRAW, TURN = np.random.default_rng(0), ortho_group.rvs(6, random_state=0).astype("f")
WORDS, MATRIX = [f"w{n}" for n in range(60)], DRAW.normal(size=(60, 6)).astype("f")
SOURCE = WordVectors([*WORDS, "own", "zero"], [*MATRIX, MATRIX[0] * 9, np.zeros(6)])
TARGET = WordVectors(["zero", *WORDS[::-1]], [np.ones(6), *(MATRIX @ TURN)[::-1] * 5])


def test_shared_words_give_the_rotation_for_every_row():
    found = spacy_w2v.align(SOURCE, TARGET)
    np.testing.assert_allclose(found.vectors.matrix, SOURCE.matrix @ TURN, atol=1e-4)
    assert not found.vectors["zero"].any()
    fit = found.fit
    assert (fit.anchors, fit.skipped, fit.held_out, fit.nearest) == (60, 2, 12, 1)
    assert fit.cosine == pytest.approx(1)


def test_the_fit_is_scored_on_anchors_that_it_never_saw():
    noise = WordVectors(WORDS[:30], DRAW.normal(size=(30, 20)))
    other = WordVectors(WORDS[:30], DRAW.normal(size=(30, 20)))
    found = spacy_w2v.align(noise, other)
    left, right = noise.unit(slice(None)), other.unit(slice(None))
    np.testing.assert_allclose(found.rotation, orthogonal_procrustes(left, right)[0], atol=1e-3)
    assert found.fit.cosine < 0.3 < 0.6 < np.vecdot(left @ found.rotation, right).mean()


def test_a_model_turns_whole_with_its_subwords(planted):
    model = spacy_w2v.train(planted, dim=6, epochs=1, subwords=True, buckets=200)
    moved = spacy_w2v.align(model, WordVectors(model.words, model.matrix @ TURN)).vectors
    np.testing.assert_allclose(moved["topical"], model["topical"] @ TURN, atol=1e-3)
    assert dict(moved.likely_contexts("t0r0")) == pytest.approx(
        dict(model.likely_contexts("t0r0")), abs=1e-4
    )


@pytest.mark.parametrize("line", ["{} {}\n", "{}\t{}\t0.9\r\n", "{};{}\n\n", '"{}","{}"\n'])
def test_a_dictionary_between_formats(write, tmp_path, line):
    SOURCE.save(tmp_path / "source.txt")
    WordVectors([f"x{word}" for word in WORDS], MATRIX @ TURN).save(tmp_path / "target")
    pairs = [("source", "target"), *((word, f"x{word}") for word in WORDS[:20])]
    anchors = write("d.csv", "\ufeff" + "".join(line.format(*pair) for pair in pairs))
    words = ["align", tmp_path / "source.txt", tmp_path / "target", "-o", tmp_path / "out.bin"]
    assert "There are 0 anchors" in run(*words).stderr
    found = result(*words, "--anchors", anchors)
    assert (found["anchors"], found["first_skipped"]) == (20, [["source", "target"]])
    np.testing.assert_allclose(spacy_w2v.load(found["path"])["w59"], MATRIX[59] @ TURN, atol=1e-4)


def test_widths_and_anchors_that_cannot_give_a_rotation():
    wide = WordVectors(WORDS, np.pad(MATRIX, ((0, 0), (2, 0))))
    np.testing.assert_allclose(spacy_w2v.align(SOURCE, wide).vectors["w1"], wide["w1"], atol=1e-4)
    with pytest.raises(InputError, match="Swap the source and target"):
        spacy_w2v.align(wide, SOURCE)
    with pytest.raises(InputError, match="There are 6 anchors"):
        spacy_w2v.align(SOURCE, TARGET, [*WORDS[:6], *WORDS[:6], "zero"])
    with pytest.warns(InputWarning, match="span only 6 of 8"):
        spacy_w2v.align(wide, wide)


def test_two_spaces_are_drawn_only_once_aligned():
    with pytest.raises(InputError, match="not in one space"):
        spacy_w2v.plot(SOURCE, around="w1", beside=TARGET)
    aligned = spacy_w2v.align(SOURCE, TARGET).vectors
    picture = spacy_w2v.plot(aligned, around="w1", topn=3, beside=TARGET, names=("old", "new"))
    assert all(f">{text}<" in picture._repr_svg_() for text in ("w1 (old)", "w1 (new)"))
