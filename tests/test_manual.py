"""The manual's examples run, on small stand-ins for their files, and its tables are current."""

import json
import lzma
import random
import re
from functools import cache

import numpy as np
import pytest
from command_line import run
from teachers import transformer

import spacy_w2v
from scripts import manual
from spacy_w2v.settings.training import TEACHER

PAGES = {page: page.read_text("utf-8") for page in manual.pages()}
ASKED_FOR = """king queen man woman violin cello frog breakfast cereal dinner lunch pin card cheap
expensive paris france italy rome japan tokyo station train carriage platform horse railway he she
his her himself herself soldier doctor clerk servant cook nurse governess love my has"""
WORDS = ASKED_FOR.split()


def write_stand_ins(folder):
    draw = random.Random(0)
    lines = [" ".join(draw.choices(WORDS, k=9)) + " New York" * (n % 9 == 0) for n in range(400)]
    (folder / "my_text.txt").write_text("\n".join(lines))
    for name, some in {"train.csv": lines[:300], "test.csv": lines[300:]}.items():
        (folder / name).write_text("text,category\n" + "".join(f"{t},{t < 'l'}\n" for t in some))
    (folder / "sts.csv").write_text("".join(f"{lines[n]},{lines[-n]},{n % 5}\n" for n in range(30)))
    books = [{"book": n % 24, "year": 1868 + n % 24, "text": t} for n, t in enumerate(lines * 2)]
    (folder / "novels.jsonl.xz").write_bytes(
        lzma.compress("\n".join(map(json.dumps, books)).encode())
    )
    sizes = [*draw.choices([2, 3, 4], k=150), *[9] * 10_000]  # as if the commonest came first
    made_up = [*dict.fromkeys("".join(draw.choices("bcdfgjklm", k=size)) for size in sizes)]
    words = [*made_up[:100], *WORDS, *made_up[100:]]
    rows = np.random.default_rng(0).normal(size=(len(words), 5))
    spacy_w2v.WordVectors(words, rows).save(folder / "glove.txt", "glove")
    (folder / TEACHER).parent.mkdir()
    (folder / TEACHER).symlink_to(transformer(folder / "teacher", "bpe"))


@pytest.mark.filterwarnings("ignore::spacy_w2v.InputWarning")
def test_the_examples_run_and_print_what_the_pages_show(wordnet, tmp_path, monkeypatch):
    """The tutorial needs no file, so its output is exact. Elsewhere the data differ, so only what
    a command says in its own words is compared."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(spacy_w2v, "WordNet", lambda path=None: wordnet)
    write_stand_ins(tmp_path)
    outputs = []

    def checked(shown, printed):
        outputs.append(printed)
        assert bool(shown) == bool(printed)
        if start := re.match(r"Wrote [^\d:]*|Neighbours of .*|A: [^;]*", shown):
            assert printed.startswith(start[0])
        return manual.as_printed(shown, printed)

    for page, text in PAGES.items():
        assert (manual.with_output(text, checked) == text) or page.name != "tutorial.md"
    assert len(outputs) > 100


def test_the_tables_are_those_of_the_declarations():
    """To renew them: python -m scripts.manual"""
    assert [page.name for page, text in PAGES.items() if manual.with_tables(text) != text] == []


def test_commands_that_are_not_run_have_real_options():
    usage = cache(lambda command: run(command, "--help").stdout)
    for text in PAGES.values():
        for command, rest in re.findall(r"^spacy-w2v (\S+)(.*)", text, re.MULTILINE):
            for flag in re.findall(r"--[\w-]+", rest):
                assert f"{flag} " in usage(command), (command, flag)


def test_the_readme_reaches_every_page_and_links_lead_somewhere():
    assert {*(manual.ROOT / "docs").rglob("*.md")} <= {*PAGES}
    for page in [*PAGES, manual.ROOT / "CHANGELOG.md"]:
        for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            text = (page.parent / (name or page.name)).read_text("utf-8")
            headings = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
            assert not anchor or anchor in anchors, (page.name, name, anchor)
