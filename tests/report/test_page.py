"""The report, as a reader uses it in a browser."""

import numpy as np
import pytest
from browsers import overlaps
from playwright.sync_api import expect

import spacy_w2v
from spacy_w2v import WordVectors
from spacy_w2v.report import word_map

PERSIAN, ODD_NAME = "می\u200cخواهم", "</title><i>odd</i>"
TRICKY = ["</script>", "$x$", "<b>bold</b>", "a&amp;b", "{{ 7 }}", "<!--", "__proto__", "'\"\\"]
WORDS = [
    *TRICKY,
    PERSIAN,
    "w" * 40,
    "河川",
    "bell\x07",
    *(f"word{n}" for n in range(300)),
    "harbour",
]
FIRST, SECOND = (
    WordVectors(WORDS, np.random.default_rng(seed).normal(size=(len(WORDS), 6))) for seed in (0, 1)
)
LABELS = """() => [...document.querySelectorAll("#map text")].map((text) => {
    const box = text.getBBox();
    return [text.textContent, [box.x, box.y, box.x + box.width, box.y + box.height]];
})"""
PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    texts = [["a", "b", "c"]] * 5
    sets = {ODD_NAME: FIRST, "second": SECOND}
    sets |= {way: spacy_w2v.train(texts, method=way, min_count=2) for way in ("skipgram", "glove")}
    path = tmp_path_factory.mktemp("report") / "report.html"
    return spacy_w2v.write_report(sets, path, map_words=200, wordnet=False)


@pytest.fixture
def opened(browser):
    """A function that opens a page, which must log nothing and ask the network for nothing."""
    problems = []

    def opened(path, **device):
        page = browser.new_context(offline=True, **device).new_page()
        page.on("pageerror", problems.append)
        page.on("console", problems.append)
        page.on("request", lambda asked: asked.url.startswith("file:") or problems.append(asked))
        page.goto(path.as_uri())
        return page

    yield opened
    assert problems == []


def listed(page, table="nearest"):
    return page.locator(f"#{table} a").all_text_contents()


def neighbors(vectors, word, **options):
    return [repr(w) if "\x07" in w else w for w, _ in vectors.most_similar(word, **options)]


def test_the_verdict_comes_first_and_everything_is_explained(opened, report):
    page = opened(report)
    assert page.title() == f"Word vectors: {ODD_NAME}, second, skipgram, glove"
    assert page.locator("h2").all_inner_texts()[:3] == [
        "Are they good?",
        "Which is better?",
        "What should I change?",
    ]
    assert all(page.locator("#settings .note, details .note").all_text_contents())
    assert [text.split()[0] for text in page.locator(".loss figcaption").all_inner_texts()] == [
        "skipgram",
        "glove",
    ]
    assert page.locator("i").count() == 0


def test_any_word_gets_its_neighbours_and_a_label(opened, report):
    page = opened(report)
    assert len(whole := page.evaluate(LABELS)) > 50
    assert not overlaps([box for _, box in whole])
    for word in [*TRICKY, PERSIAN, "河川", *WORDS[12::25], "harbour"]:
        page.fill("#search", word.upper())
        assert page.text_content("#status") == f"Neighbours of {word}"
        assert listed(page) == neighbors(FIRST, word)
        assert listed(page, "near") == neighbors(FIRST, word, restrict_vocab=200)
        assert page.text_content("#map text.chosen") == word
    assert "not among the 200 mapped words" in page.text_content("#reason")
    assert page.locator("#found b b").count() == 0


def test_an_unknown_word_gets_the_reason_and_close_spellings(opened, report):
    page = opened(report)
    for typed, meant in {"harbuor": "harbour", "میخواهم": PERSIAN}.items():
        page.fill("#search", typed)
        assert "not among these 313 words" in page.text_content("#reason")
        assert listed(page) == [meant]
    page.select_option("#set", "skipgram")
    assert "only if the text has it 2 times or more" in page.text_content("#reason")


def test_a_page_that_holds_part_of_the_words_says_so(opened, tmp_path, monkeypatch):
    monkeypatch.setattr(word_map, "TABLE_BYTES", 600)
    page = opened(spacy_w2v.write_report(FIRST, tmp_path / "r.html", map_words=9, wordnet=False))
    page.fill("#search", "harbour")
    assert "holds the first 100 of 313 words" in page.text_content("#reason")
    page.fill("#search", "word5")
    assert listed(page)[:3] == neighbors(FIRST, "word5", restrict_vocab=100)[:3]


def test_back_shows_the_neighbours_of_the_set_that_is_shown(opened, report):
    page = opened(report)
    page.locator("#search").press_sequentially("word12")
    page.locator("#nearest a").first.click()
    expect(page.locator("#search")).to_have_value(followed := neighbors(FIRST, "word12")[0])
    page.select_option("#set", "second")
    assert listed(page) == neighbors(SECOND, followed)
    for word in (followed, "word12"):
        page.go_back()
        expect(page.locator("#nearest a")).to_have_text(neighbors(FIRST, word))
        assert (page.input_value("#set"), page.input_value("#search")) == (ODD_NAME, word)
    page.go_back()
    expect(page.locator("#search")).to_have_value("")


def test_the_wheel_scrolls_the_page_and_zooms_only_with_ctrl(opened, report):
    page = opened(report)
    page.hover("#map")
    whole, top = page.evaluate(LABELS), page.evaluate("scrollY")
    page.mouse.wheel(0, 60)
    page.wait_for_function(f"scrollY > {top}")
    assert page.evaluate(LABELS) == whole
    page.keyboard.down("Control")
    page.mouse.wheel(0, -60)
    expect(page.locator("#map")).to_have_class("zoomed")
    page.keyboard.up("Control")
    page.click("#whole")
    assert page.evaluate(LABELS) == whole
    page.locator("#map text", has_text="河川").click()
    expect(page.locator("#status")).to_have_text("Neighbours of 河川")


def test_on_a_phone_nothing_overflows_and_fingers_zoom_move_and_choose(opened, report):
    page = opened(report, **PHONE)
    page.evaluate("document.querySelectorAll('details').forEach((one) => one.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.locator("#map").scroll_into_view_if_needed()
    box, touches = page.locator("#map").bounding_box(), page.context.new_cdp_session(page)
    y = box["y"] + box["height"] / 2

    def slide(*fingers):
        for step, kind in enumerate(["touchStart", *["touchMove"] * 4]):
            points = [{"x": a + (b - a) * step / 4, "y": y, "id": a} for a, b in fingers]
            touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        touches.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    slide((160, 120), (200, 240))
    page.wait_for_function("Math.abs(map.zoom - 3) < 0.01")
    before = page.evaluate("map.centre[0]")
    slide((200, 120))
    page.wait_for_function(f"map.centre[0] > {before} + 0.1 && !map.pointers.size")
    assert page.input_value("#search") == ""
    label = page.locator("#map text", has_text="word").first
    word = label.text_content()
    label.tap()
    expect(page.locator("#status")).to_have_text(f"Neighbours of {word}")


def test_a_word_that_shares_a_row_says_whose(opened, tmp_path):
    pruned, _ = WordVectors(["car", "cat", "auto"], [[1, 0], [0, 1], [9, 1]]).pruned(
        2, counts={"car": 3, "cat": 2, "auto": 1}
    )
    page = opened(spacy_w2v.write_report(pruned, tmp_path / "r.html", wordnet=False))
    page.fill("#search", "auto")
    assert page.inner_text("#status") == "Neighbours of car"
    assert page.inner_text("#reason") == "“auto” has this word's vector."
