"""`project.yml`, run by spaCy's own project runner."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import zipfile
from itertools import product
from pathlib import Path
from random import Random

import pytest
from command_line import app
from planted import planted_texts
from typer.testing import CliRunner
from weasel.cli import run as runner

import spacy_w2v
from spacy_w2v import InputError
from spacy_w2v.corpus.store import Corpus

ROOT = Path(__file__).parents[2]
TEXT = "\n".join(map(" ".join, planted_texts(300)))


@pytest.fixture
def project(tmp_path):
    shutil.copy(ROOT / "project.yml", tmp_path)
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    return tmp_path


@pytest.fixture
def run(project, monkeypatch):
    """A function that runs a workflow, with our commands in this process, for their output."""
    printed = []

    def run_command(command, capture):
        assert command[:3] == [sys.executable, "-m", "spacy_w2v"]
        result = CliRunner().invoke(app, command[3:], catch_exceptions=False)
        if result.exit_code:
            raise InputError(result.stderr)
        printed.append(result.stdout)

    def run(workflow, **variables):
        printed.clear()
        overrides = {f"vars.{name}": value for name, value in variables.items()}
        runner.project_run(project, workflow, overrides=overrides)
        return "".join(printed)

    monkeypatch.setattr(runner, "run_command", run_command)
    return run


@pytest.mark.usefixtures("no_wordnet")
def test_the_sample_runs_and_says_what_it_is(run, project, monkeypatch):
    printed = run("all", epochs=1, dim=8, min_count=40)
    assert "This is a sample" in printed
    assert re.search(r"Neighbours in output/package/en_vectors.*\n  january +\w+, ", printed)
    assert "--vars.corpus my_text.txt --vars.teacher" in printed.splitlines()[-1]
    assert "Neighbours of war in" in run("neighbors", word="war")
    assert "WordNet is not installed" in (project / "output" / "report.html").read_text("utf-8")
    assert "is up to date" in run("report")
    with monkeypatch.context() as changed:
        changed.setattr("spacy_w2v.cli.workflow_steps.find_spec", lambda name: None)
        assert "Wrote output/report.html" in run("report")
    (project / "l.csv").write_text("text,label\n" + "the war,a\nan acid,b\n" * 40)
    assert "lead over TF-IDF" in run("evaluate", labelled="l.csv")
    (project / "old.csv").write_text("text,label\n" + "the war,é\nan acid,b\n" * 40, "cp1252")
    assert "lead over TF-IDF" in run("evaluate", labelled="old.csv", encoding="cp1252")
    (project / "ner.txt").write_text("Paris B-LOC\n")
    assert "TF-IDF" not in run("evaluate", labelled="ner.txt", component="ner")
    run("report", labelled="l.csv")
    assert "On your own data" in (project / "output" / "report.html").read_text("utf-8")


@pytest.mark.usefixtures("no_wordnet")
def test_a_change_reruns_what_depends_on_it(run, project, write):
    text, config = write("Ann's texts/é.txt", TEXT), project / "configs" / "skipgram.cfg"

    def written(**variables):
        printed = run("all", corpus="Ann's texts", epochs=2, pretokenized=True, **variables)
        assert "stands in" in printed
        return [
            part for part in ("corpus", "vectors", "package") if f"Wrote output/{part}" in printed
        ]

    assert written() == ["corpus", "vectors", "package"]
    assert written() == []
    assert written(name="other") == ["package"]
    assert written(dim=7) == ["vectors", "package"]
    config.write_text(config.read_text().replace("dim = null", "dim = 9"))
    assert written() == ["vectors", "package"]
    assert spacy_w2v.load(project / "output" / "vectors").dim == 9
    before = text.stat()
    text.write_text(TEXT.replace("role", "part"))  # the same size, and then the same time
    os.utime(text, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert written() == ["corpus", "vectors", "package"]


def trained(project):
    return spacy_w2v.load(project / "output" / "vectors")


@pytest.mark.usefixtures("no_wordnet")
def test_without_a_corpus_the_output_goes_on_with_its_text_and_settings(run, project, write):
    text = write("a.txt", TEXT)
    run("baseline", corpus="a.txt", dim=7, epochs=1, drop_stop_words=True)
    before = trained(project).matrix.tolist()
    assert "Wrote output/vectors" not in run("all") + run("baseline")
    assert trained(project).matrix.tolist() == before
    text.write_text(TEXT + "\nThe Zebra")
    run("train", window=2, negative=3, min_count=1)
    assert (trained(project).dim, trained(project).words[-1]) == (7, "zebra")
    run("train", keep_case=True, dim="")
    assert (trained(project).dim, trained(project).settings["window"]) == (100, 2)
    assert "Zebra" in trained(project).words
    with pytest.raises(InputError, match=r'negative does not apply.*--vars\.negative ""'):
        run("train", loss="softmax")
    text.unlink()
    assert "Wrote" not in run("prepare") + run("train")
    run("train", config="configs/cbow.cfg", epochs=1)
    assert (trained(project).settings["method"], trained(project).settings["window"]) == ("cbow", 8)
    run("train", corpus=write("b.txt", "x y z").name, epochs=1)
    assert (trained(project).words, trained(project).settings["window"]) == ([*"xyz"], 6)


def test_an_output_that_the_workflow_did_not_make_is_kept(run, project, write):
    vectors, corpus = project / "output" / "vectors", project / "output" / "corpus"
    shutil.copytree(ROOT / "tests" / "stored" / "vectors-2", vectors)
    with pytest.raises(InputError, match=r"text that output/vectors came from.*--vars\.corpus"):
        run("baseline")
    shutil.copytree(ROOT / "tests" / "stored" / "corpus-2", corpus)
    assert "Wrote" not in run("prepare") + run("train")
    with pytest.raises(InputError, match="keep_case needs the text"):
        run("train", keep_case=True)
    spacy_w2v.train([["a", "b"]], vectors, epochs=1)
    with pytest.raises(InputError, match="was not trained on output/corpus"):
        run("train")
    assert trained(project).words == ["a", "b"]


def test_no_variable_is_ignored(run, project, write):
    run("train", corpus=write("a.txt", TEXT).name, dim=5, epochs=1)
    with pytest.raises(InputError, match=r"no setting 'dims'\. Did you mean 'dim'"):
        run("train", dims=20)
    for step, variables in [("package", {"dim": 9}), ("evaluate", {"corpus": "b.txt"})]:
        with pytest.raises(InputError, match="was not trained with"):
            run(step, **variables)
    run("package", dim=5, lemmas=False, limit=3)
    assert len(spacy_w2v.load(*(project / "output" / "package").iterdir())) == 3


def test_rerunning_after_new_training_replaces_the_workflows_own_files(run, project, write):
    converted, theirs = project / "back.txt", project / "output" / "package" / "notes.txt"
    for dim in (3, 4):
        run("train", corpus=write("a.txt", TEXT).name, dim=dim, epochs=1)
        run("convert", converted="back.txt")
        run("package")
        theirs.write_text("mine")
        (wheel,) = theirs.parent.glob("*.whl")
        assert spacy_w2v.load(wheel).dim == spacy_w2v.load(converted).dim == dim
    converted.write_text("mine")
    with pytest.raises(InputError, match="will not be replaced"):
        run("convert", converted="back.txt")


@pytest.mark.parametrize("windows", [False, True])
def test_backslashes_reach_the_step(run, project, write, monkeypatch, windows):
    monkeypatch.setattr("weasel.util.commands.is_windows", windows)
    name = r"C:\Users\new text, é\a.txt"  # which is a legal name for one file here
    run("prepare", corpus=write(name, "A b").name, drop_stop_words=True)
    assert [*Corpus.open(project / "output" / "corpus").texts()] == [["b"]]


def test_init_writes_a_project_that_needs_no_variables(run, project, write, monkeypatch):
    monkeypatch.chdir(write("texts/a b.txt", "Der König, z.B.").parent)
    with pytest.raises(InputError, match=r"project\.yml was not written by spacy_w2v"):
        spacy_w2v.init(project, "a b.txt")
    for options in (["--force"], ["--lang", "de", "--epochs", "1"]):
        command = ["init", str(project), "--corpus", "a b.txt", *options]
        assert CliRunner().invoke(app, command).exit_code == 0
    run("train", dim=3)
    assert "Wrote" not in run("train")
    assert ("z.b." in trained(project), trained(project).dim) == (True, 3)


def test_our_own_wheel_has_the_project(tmp_path):
    for name in (
        "pyproject.toml",
        "setup.py",
        "README.md",
        "LICENSE",
        "project.yml",
        "configs",
        "spacy_w2v",
    ):
        (tmp_path / name).symlink_to(ROOT / name)
    command = [sys.executable, "setup.py", "--quiet", "build_py", "--build-lib", "built"]
    subprocess.run(command, cwd=tmp_path, check=True)
    command = [sys.executable, "-m", "spacy_w2v", "init", "new"]
    subprocess.run(command, cwd=tmp_path / "built", check=True)
    made = tmp_path / "built" / "new"
    assert sorted(os.listdir(made / "configs")) == sorted(os.listdir(ROOT / "configs"))
    assert (made / "project.yml").read_text().startswith((ROOT / "project.yml").read_text())


def test_text_settings_are_variables(run, project, write):
    path = write("a.jsonl", '{"body": "Der König, z.B."}')
    run("prepare", corpus=str(path), field="body", lang="de", drop_punctuation=True)
    assert list(Corpus.open(project / "output" / "corpus").texts()) == [["der", "könig", "z.b."]]


def test_subwords_and_phrases_are_variables(run, project, write):
    text = write("a.txt", TEXT + "\nNew York" * 9)
    run("prepare", corpus=str(text), phrases=True, phrase_threshold=0.9)
    run("train", subwords=True, buckets=300, epochs=1, resume=True)
    vectors = spacy_w2v.load(project / "output" / "vectors")
    assert (vectors.lexicon.phrases, len(vectors.subwords.table)) == (("new york",), 300)


def test_the_baseline_has_the_same_settings(run, project, write):
    printed = run("baseline", corpus=str(write("a.txt", TEXT)), epochs=2, window=3)
    ours, theirs = (spacy_w2v.load(project / "output" / name) for name in ("vectors", "gensim"))
    assert ours.settings | {"backend": "gensim", "device": "cpu", "decay": 0} == theirs.settings
    assert ours.words == theirs.words
    assert "output/gensim (gensim)" in printed
    assert "\nseconds" in printed


def test_text8_is_verified_and_then_trained_on(project):
    def text8(md5):
        variables = ["--vars.text8", "t.zip", "--vars.text8_md5", md5, "--vars.min_count", "4"]
        command = [sys.executable, "-m", "spacy", "project", "run", "text8", ".", *variables]
        return subprocess.run(command, cwd=project, capture_output=True, text=True)

    with zipfile.ZipFile(project / "t.zip", "w") as archive:
        archive.writestr("text8", TEXT.replace("\n", " king "))
    refused = text8("f" * 32)
    assert (refused.returncode, (project / "output").exists()) == (1, False)
    assert "has the MD5 checksum" in refused.stderr
    accepted = text8(hashlib.md5((project / "t.zip").read_bytes()).hexdigest())
    assert "Neighbours of king" in accepted.stdout, accepted.stderr
    assert spacy_w2v.load(project / "output" / "vectors").settings["min_count"] == 4


def test_glove_converts_to_word2vec_and_back(run, project, write):
    glove = write("my vectors.txt", "king 0.5 1.0\nqueen 1.0 -0.25\n")
    run("convert", vectors=str(glove))
    assert (project / "output/converted/word2vec.txt").read_text() == "2 2\n" + glove.read_text()
    run("convert", vectors="output/converted/word2vec.txt", converted="back.txt", to="glove")
    assert (project / "back.txt").read_text() == glove.read_text()


def test_downstream_shows_what_vectors_add(run, project, write):
    """The test texts' words were not in training, so only the vectors can tell their labels."""
    words = Random(0).sample(["".join(letters) for letters in product("bcdfg", repeat=3)], 125)
    kinds = {word: n % 2 for n, word in enumerate(words)}
    write(
        "v.txt", "".join(f"{word} {3.0 * kind} {3.0 - 3 * kind}\n" for word, kind in kinds.items())
    )
    write("train.csv", "Intent;Text\r\n" + "".join(f"k{kinds[w]};{w}\r\n" for w in words[:85] * 4))
    write("test.jsonl", "".join(f'{{"text": "{w}", "label": "k{kinds[w]}"}}\n' for w in words[85:]))
    config = project / "configs" / "textcat.cfg"
    config.write_text(config.read_text().replace("= 20000", "= 31").replace("= 200\n", "= 30\n"))
    printed = run(
        "downstream", vectors="v.txt", labelled="train.csv", labelled_test="test.jsonl", runs=1
    )
    assert "306 train, 34 dev, 40 test" in printed
    without, given = (float(line.split()[2]) for line in printed.splitlines()[-2:])
    assert without < 0.8 < 0.95 < given


def test_the_wordnet_workflow(run, project, write, wordnet, monkeypatch):
    monkeypatch.setattr(spacy_w2v, "WordNet", lambda path: wordnet)
    write("v.txt", "car 1.0 0.0\nauto 0.0 1.0\ntruck 1.0 0.5\n")
    printed = run("wordnet", vectors="v.txt", word="car")
    assert "\ntruck  0.894   sister" in printed
    assert "random words" in printed
    assert spacy_w2v.load(project / "output" / "retrofitted").similarity("car", "auto") > 0.5


def test_a_copied_output_leaves_the_original_alone(run, project, write):
    run("train", corpus=str(write("a.txt", TEXT)), dim=8, epochs=1)
    run("package")
    shutil.copytree(project / "output", project / "copy")
    run("train", output="copy", dim=12)
    run("package", output="copy")
    dims = [spacy_w2v.load(wheel).dim for wheel in sorted(project.glob("*/package/*.whl"))]
    assert dims == [12, 8]


@pytest.mark.parametrize("name", ["corpus", "dim"])
def test_a_forgotten_override_of_the_project_replaces_nothing(run, project, write, name):
    spacy_w2v.init(project, write("a.txt", TEXT), force=True, dim=8, epochs=1)
    override = {name: {"corpus": str(write("b.txt", TEXT + " more")), "dim": 12}[name]}
    run("train", **override)
    before = (manifest := project / "output/vectors/vectors.json").read_bytes()
    with pytest.raises(InputError, match=f"Pass --vars.{name} again"):
        run("baseline")
    run("train", **override)
    assert manifest.read_bytes() == before
    run("train", force=True)
    assert manifest.read_bytes() != before
    assert "Kept" in run("train")


def test_a_project_among_its_texts_does_not_read_itself(run, project, write):
    write("a.txt", TEXT)
    run("prepare", corpus=".")
    assert Corpus.open(project / "output/corpus").size == len(TEXT.split())


def test_init_writes_nothing_beside_someone_elses_project(write):
    theirs = write("p/project.yml", "title: mine")
    with pytest.raises(InputError, match=r"project\.yml was not written by spacy_w2v"):
        spacy_w2v.init(theirs.parent)
    assert [*theirs.parent.iterdir()] == [theirs]


def test_the_baseline_resumes_and_refuses_what_gensim_cannot_match(run, write, monkeypatch):
    from spacy_w2v.backends.gensim import GensimKernel

    run("train", corpus=str(write("a.txt", TEXT)), epochs=3, dim=4)
    update, calls = GensimKernel.update, []

    def stopping(*arguments):
        calls.append(1)
        if len(calls) == 3:
            raise InputError("stopped")
        return update(*arguments)

    monkeypatch.setattr(GensimKernel, "update", stopping)
    with pytest.raises(InputError, match="stopped"):
        run("train-gensim", checkpoint_every=0)
    assert "Wrote output/gensim" in run("train-gensim", resume="true")
    assert len(calls) == 4
    run("train", window=2)
    with pytest.raises(InputError, match="differ in text or settings"):
        run("compare")
    with pytest.raises(InputError, match="baseline has no subwords"):
        run("baseline", subwords="true")


def test_init_copies_the_configs_and_keeps_edited_ones(write):
    mine = write("p/configs/cbow.cfg", "[train]")
    spacy_w2v.init(mine.parents[1])
    assert {p.name for p in mine.parent.iterdir()} == {p.name for p in (ROOT / "configs").iterdir()}
    assert mine.read_text() == "[train]"


def test_encoding_is_that_of_the_labelled_texts_and_not_of_the_vectors(run, write, project):
    rows = "text,label\n" + "é,a\nb,b\n" * 10
    files = {
        "vectors": write("v.txt", "é 0.5 0.5\nb 0.5 1.5\n"),
        "labelled": write("l.csv", rows.encode("cp1252")),
    }
    run("labelled", encoding="cp1252", **{name: str(path) for name, path in files.items()})
    assert spacy_w2v.load(project / "output/labelled/vectors").words == ["é", "b"]


def test_a_corpus_whose_phrase_list_has_gone_is_not_taken_as_current(run, write):
    listed = write("phrases.txt", "t0r0 topic0a")
    run("prepare", corpus=str(write("a.txt", "t0r0 topic0a b")), phrase_list=str(listed))
    listed.unlink()
    with pytest.raises(InputError, match=r"phrases\.txt: No such file"):
        run("prepare")
