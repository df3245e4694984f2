"""Plots, as a browser shows them."""

from xml.etree import ElementTree

import numpy as np
import pytest
from browsers import overlaps
from command_line import run

import spacy_w2v
from spacy_w2v import InputError, WordVectors
from spacy_w2v.report.charts import words_chart
from spacy_w2v.report.projection import project

TRICKY = ["</script>", "$x$", "<b>bold</b>", "a&amp;b", "{{ 7 }}", "<!--", "__proto__", "'\"\\"]
WORDS = [*TRICKY, "WWWWWWWW", "河川", "Жюльен", *(f"word{n}" for n in range(150))]
MATRIX = np.random.default_rng(0).normal(size=(len(WORDS), 6))
MATRIX[1], MATRIX[20:30] = MATRIX[0] + 0.01, MATRIX[19]
VECTORS = WordVectors(WORDS, MATRIX)


def texts(path):
    return [node.text for node in ElementTree.parse(path).iterfind(".//{*}text")]


@pytest.mark.parametrize("method", ["pca", "tsne"])
def test_every_word_is_a_label_and_none_overlap(browser, tmp_path, method):
    path = spacy_w2v.plot(VECTORS, tmp_path / "a.svg", WORDS, method=method)
    assert {*WORDS} <= {*texts(path)}
    page = browser.new_page()
    page.goto(path.as_uri())
    boxes = page.evaluate(
        """() => [...document.querySelectorAll("text")].map((text) => text.getBoundingClientRect())
            .map((box) => [box.left, box.top, box.right, box.bottom])"""
    )
    assert len(boxes) > len(WORDS)
    assert not overlaps(boxes)


def test_pca_says_what_it_keeps():
    points, axes, note = project(
        np.float32([[3, 0, 0], [-3, 0, 0], [0, 2, 0], [0, -2, 0], [0, 0, 1], [0, 0, -1]]), "pca"
    )
    assert np.abs(points[[0, 2, 4]]) == pytest.approx(np.array([[3, 0], [0, 2], [0, 0]]))
    assert (axes, note) == (
        ["Component 1 (64%)", "Component 2 (29%)"],
        "PCA keeps 93% of the variance.",
    )


def test_the_command_draws_neighbours_pairs_and_the_loss(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trained = spacy_w2v.train([["a", "b", "c\x07", "d"]], "v", dim=1, epochs=3)
    run("plot", "v", "-o", "a.svg", "--around", "A", "-n", 3, "--pair", "a:b", "--pair", "b:d")
    assert {"Neighbours of A", "A", "b", "'c\\x07'", "d"} <= {*texts("a.svg")}
    assert (tmp_path / "a.svg").read_text().count("angle: ") == 2  # the arrows' heads
    run("plot", "v", "-o", "a.svg", "--loss")
    assert f"Epoch: 3; Mean loss: {trained.losses[2]:.2f}"[:-1] in (tmp_path / "a.svg").read_text()
    run("plot", "v", "-o", "a.png")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.jpg", {}, r"\.png or \.svg"),
        ("a.svg", {"loss": True}, "no record of their loss"),
        ("a.svg", {"words": "word1"}, "2 to 500 words"),
        ("a.svg", {"pairs": ["ab"]}, "A pair is two words"),
        ("a.svg", {"around": "wrod1"}, "Did you mean 'word1'"),
        ("a.svg", {"method": "umap"}, "pca or tsne"),
    ],
)
def test_bad_plots(tmp_path, name, options, message):
    with pytest.raises(InputError, match=message):
        spacy_w2v.plot(VECTORS, tmp_path / name, **options)


def test_an_arrow_runs_from_one_word_to_just_short_of_the_other():
    points = np.array([[0.0, 0.0], [1.0, 0.0], [0.5, 0.4]])
    spec = words_chart(["a", "b", "c"], points, ["", ""], {}, [(0, 1)], ["red"] * 3)
    (arrow,) = spec["layer"][1]["data"]["values"]
    assert [arrow[end] for end in ("x", "y", "y2")] == pytest.approx([0, 0, 0], abs=1e-9)
    assert 0.97 < arrow["x2"] < 1
    assert (spec["width"], spec["height"]) == (720, 500)  # uncrowded, it does not grow


def test_a_picture_without_a_path_is_saved_later(tmp_path):
    vectors = WordVectors(["a", "b", "c"], np.eye(3))
    saved = spacy_w2v.plot(vectors).save(tmp_path / "later.svg")
    direct = spacy_w2v.plot(vectors, tmp_path / "direct.svg")
    assert (saved, saved.read_bytes()) == (tmp_path / "later.svg", direct.read_bytes())


def test_tsne_keeps_planted_clusters_apart_when_it_samples():
    draw, groups = np.random.default_rng(0), np.arange(600) % 20
    rows = draw.normal(size=(20, 30))[groups] + draw.normal(0, 0.7, (600, 30))
    points = project(WordVectors(range(600), rows).unit(slice(None)), "tsne")[0]
    nearest = np.linalg.norm(points[:, None] - points, axis=2).argsort(1)[:, 1:11]
    assert (groups[nearest] == groups[:, None]).mean() > 0.98
