"""Plots and the report, as a browser shows them."""

import shutil
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from command_line import run
from playwright.sync_api import expect, sync_playwright

import spacy_w2v
from spacy_w2v import InputError, WordVectors
from spacy_w2v.report.charts import words_chart
from spacy_w2v.report.projection import project

TRICKY = ["</script>", "$x$", "<b>bold</b>", "a&amp;b", "{{ 7 }}", "<!--", "__proto__", "'\"\\"]
WORDS = [*TRICKY, "WWWWWWWW", "河川", "Жюльен", *(f"word{n}" for n in range(150))]
MATRIX = np.random.default_rng(0).normal(size=(len(WORDS), 6))
MATRIX[1], MATRIX[20:30] = MATRIX[0] + 0.01, MATRIX[19]
VECTORS = WordVectors(WORDS, MATRIX)
OFFLINE = "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
OFFLINE += " --disable-component-update --disable-sync"
# The word, box and position of each label that the map shows.
LABELS = """() => document.getElementById("map").view.scenegraph().root.items[0].items
    .find((mark) => mark.name === "labels_marks").items.filter((item) => item.opacity)
    .map(({ datum, bounds }) => [datum.word, [bounds.x1, bounds.y1, bounds.x2, bounds.y2]])"""


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if path is None:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE.split())


def overlaps(boxes):
    return [
        (a, b)
        for a, b in combinations(boxes, 2)
        if min(a[2], b[2]) - max(a[0], b[0]) > 1 and min(a[3], b[3]) - max(a[1], b[1]) > 1
    ]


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


def test_the_report_works_offline_and_words_stay_text(browser, tmp_path):
    sets = {"</title><i>odd</i>": VECTORS, "trained": spacy_w2v.train([["a", "b"]], epochs=2)}
    path = spacy_w2v.write_report(sets, tmp_path / "report.html", wordnet=False)
    page, problems = browser.new_context(offline=True).new_page(), []
    page.on("pageerror", problems.append)
    page.on("console", problems.append)
    page.on("request", lambda request: request.url == path.as_uri() or problems.append(request))
    page.goto(path.as_uri())
    page.wait_for_function("document.getElementById('map').view")
    assert page.title() == "Word vectors: </title><i>odd</i>, trained"
    expect(page.locator("#loss")).to_contain_text("Training loss")
    expect(page.locator("body")).to_contain_text("no score (0 of 353 covered)")

    whole = dict(page.evaluate(LABELS))
    assert len(whole) > 50
    assert not overlaps(whole.values())
    left, top, right, bottom = whole["WWWWWWWW"]
    corner = page.locator("#map canvas").bounding_box()
    page.mouse.click(corner["x"] + 6 + (left + right) / 2, corner["y"] + 6 + (top + bottom) / 2)
    expect(page.locator("#status")).to_have_text("Neighbours of WWWWWWWW")
    page.mouse.wheel(0, -900)
    page.wait_for_function(f"({LABELS})().length < {len(whole)} / 2")
    assert not overlaps([box for _, box in page.evaluate(LABELS)])

    page.fill("#search", "</SCRIPT>")
    expect(page.locator("#status")).to_have_text("Neighbours of </script>")
    listed = page.locator("#near td:first-child").all_inner_texts()
    assert listed == [word for word, _ in VECTORS.most_similar("</script>")]
    page.wait_for_function(f"({LABELS})().some(([word]) => word === '</script>')")
    page.locator("#near button").first.click()
    expect(page.locator("#status")).to_have_text("Neighbours of $x$")
    page.select_option("#set", index=1)
    expect(page.locator("#status")).to_have_text("$x$ is not on the map.")
    assert (page.locator("i, #found b b").count(), problems) == (0, [])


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
