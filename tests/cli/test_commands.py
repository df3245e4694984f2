import subprocess
import sys
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
import spacy
from command_line import GLOVE, result, run
from planted import planted_texts

import spacy_w2v
from spacy_w2v.methods.method import METHODS
from spacy_w2v.settings.declarations import declared
from spacy_w2v.settings.training import Loss, TrainSettings

ROOT = Path(__file__).parents[2]


def test_queries_on_a_glove_file(write):
    path, question = write("v.txt", GLOVE), "king - man + woman"
    asked = write("asked.txt", f"\ufeffKing\r\n\r\n{question} \r\n")
    batch = result("neighbors", path, "--queries", asked, "--vector", "0 -1", "-n", 1)
    best = {query: found[0]["word"] for query, found in batch.items()}
    assert best == {"King": "man", question: "queen", "0 -1": "-"}
    assert result("neighbors", path, *question.split(), "-n", 1) == {question: batch[question]}
    assert result("analogy", path, "man", "king", "woman", "--method", "mul")[0]["word"] == "queen"
    assert result("similarity", path, "man", "woman") == {"similarity": -1}
    assert run("odd-one-out", path, "woman", "man", "queen").stdout == "man\n"
    assert result("check", path, write("a.txt", "King Kong"))["missing"] == [["Kong", 1]]
    assert "50.00% of 2" in run("check", path, path.with_name("a.txt")).stdout


def test_commands_that_write_vectors(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("v.txt", GLOVE + "king 2.0 2.0\n")
    converted = run("convert", "v.txt", "v.bin")
    assert converted.stdout == "Wrote v.bin as word2vec-binary: 5 words, 2 dimensions.\n"
    assert converted.stderr.startswith("Warning: v.txt: duplicate")
    result("convert", "v.bin", "back.txt", "--to", "glove")
    assert Path("back.txt").read_text() == GLOVE
    pruning = "prune", "v.bin", "-o", "small", "--rows", 3, "--counts", write("t", "king man woman")
    assert result(*pruning)["cost"]["remapped"] == 2
    assert "as woman" in run(*pruning).stdout
    result("center", "v.bin", "-o", "centred.vec")
    assert np.allclose(spacy_w2v.load("centred.vec").matrix.mean(0), 0, atol=1e-6)
    result("embed", "v.bin", write("a.txt", "King, man\n\nqueen"), "-o", "a.npy")
    assert np.load("a.npy").tolist() == [[1, 0.5], [0, 0], [-1, 1]]
    result("attach", "v.bin", "blank:de", "-o", "nlp")
    assert spacy.load("nlp")("King").vector.tolist() == [1, 1]


def test_the_commands_chain_and_print_only_json_on_stdout(write, tmp_path):
    text = write("a.txt", "\n".join(map(" ".join, planted_texts(2000))))
    corpus, vectors = tmp_path / "corpus", tmp_path / "vectors"
    assert result("prepare", text, "-o", corpus, "--pretokenized")["tokens"] == 14_000
    assert result("train", corpus, "-o", vectors, "--dim", 20, "--epochs", 20)["dim"] == 20
    wheel = result("package", vectors, "-o", tmp_path / "dist", "--name", "toy")
    assert wheel["pipeline"] == "en_toy"
    nearest = result("neighbors", wheel["path"], "Topic1a", "-n", 3)["Topic1a"]
    assert {item["word"] for item in nearest} == {"topic1b", "topic1c", "topic1d"}
    assert result("analogy", vectors, "t0r0", "t0r1", "t2r0")[0]["word"] == "t2r1"
    assert result("evaluate", vectors)[str(vectors)]["simlex999"]["total"] == 999
    assert "no score (0 of 353 covered)" in run("evaluate", vectors).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "missing.txt", "-o", "out"], "no file or folder 'missing.txt'"),
        (["train", "a.txt", "-o", "out", "--dim", "wide"], "dim must be a whole number"),
        (["train", "a.txt", "-o", "out", "--config", "none.cfg"], "none.cfg: No such file"),
        (["neighbors", "missing", "king"], "no file, folder or installed pipeline 'missing'"),
        (["evaluate", "a.txt"], "a.txt is not a vector file"),
        (["evaluate", "."], "neither a folder that train wrote"),
        (["convert", "v.txt", "a.txt"], "a.txt exists and differs from the result"),
        (["convert", "v.txt", "out", "--to", "glov"], "Did you mean 'glove'"),
        (["convert", "v.txt", "out", "--limit", "0"], "limit must be a whole number from 1"),
        (["neighbors", "v.txt", "--queries", "a.txt"], "a.txt, line 1: 'a b' is not among"),
        (["neighbors", "v.txt", "--vector", "1,2,3"], "2 finite numbers"),
        (["neighbors", "v.txt", "king", "--device", "abacus"], "cannot use the device"),
        (["neighbors", "v.txt", "king", "-", "man", "+"], "no word and no whole sum"),
        (["neighbors", "v.txt"], "Give a word, --vector, or --queries"),
        (["neighbors", "v.txt", "--vector", "a,b"], "--vector takes numbers"),
        (["attach", "v.txt", "blank:de", "-o", "nlp", "--lang", "fr"], "keeps its language, de"),
        (["workflow", "trian", "[{}]"], "There is no step 'trian'"),
        (["workflow", "evaluate", "[{}]"], "There are no vectors yet"),
        (["workflow", "labelled", "[{}]"], "Name a table, a CoNLL file or a DocBin"),
        (
            ["workflow", "classify", "[{}]"],
            "has no labelled texts and config. Run the step `labelled`",
        ),
        (["workflow", "text8", "[{}]"], "text8.zip is missing"),
        (["workflow", "text8", "[{text8:", "a.txt}]"], "a.txt has the MD5 checksum 0cc9cd4d"),
        (["workflow", "prepare", "a.txt"], "from an earlier release"),
        (["similarity", "v.txt", "king", "quen"], "Did you mean 'queen'"),
    ],
)
def test_errors_are_one_line_on_stderr(write, tmp_path, monkeypatch, arguments, message):
    write("a.txt", "a b")
    write("v.txt", GLOVE)
    monkeypatch.chdir(tmp_path)
    failed = run(*arguments)
    assert (failed.exit_code, failed.stdout, failed.stderr.count("\n")) == (1, "", 1)
    assert message in failed.stderr


def test_every_setting_is_an_option_and_is_documented():
    usage, manual = run("train", "--help").stdout, (ROOT / "docs/reference/settings.md").read_text()
    for name in declared(TrainSettings):
        assert f"--{name.replace('_', '-')} " in usage
        assert f"`{name}`" in manual


@pytest.mark.parametrize("name", [*METHODS, *get_args(Loss)[1:]])
def test_each_method_and_loss_has_a_config_whose_vectors_package(write, tmp_path, name):
    text, vectors = write("a.txt", "\n".join(map(" ".join, planted_texts(300)))), tmp_path / "v"
    options = ["--config", ROOT / "configs" / f"{name}.cfg", "--dim", 5, "--pretokenized"]
    options += ["--epochs", 2] if name in ("skipgram", "cbow", "glove", *get_args(Loss)) else []
    settings = result("train", text, "-o", vectors, *options)["settings"]
    assert name in (settings["method"], settings.get("loss"))
    wheel = result("package", vectors, "-o", tmp_path)["path"]
    assert np.array_equal(spacy_w2v.load(wheel).matrix, spacy_w2v.load(vectors).matrix)
    assert (run("predict", vectors, "t0r0").exit_code == 0) == ("loss" in settings)


def test_the_command_line_loads_no_heavy_library_and_spacy_blank_only_the_component():
    script = (
        "import sys, spacy_w2v.cli.app\n"
        "print({'numpy', 'spacy', 'torch', 'numba', 'gensim'} & {*sys.modules})\n"
        "[sys.modules.pop(name) for name in [*sys.modules] if name.startswith('spacy_w2v')]\n"
        "import spacy; spacy.blank('en').add_pipe('w2v_most_similar')\n"
        "print(*sorted(name for name in sys.modules if name.startswith('spacy_w2v')))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    light = "pipeline", "pipeline.component", "vocab", "vocab.folding", "vocab.runtime"
    ours = [f"spacy_w2v.{name}" for name in light]
    assert printed == "set()\nspacy_w2v " + " ".join(ours) + "\n"


def test_commands_import_spacy_only_if_they_need_it_and_never_torch(write, tmp_path):
    write("v.txt", GLOVE)
    script = """
import sys
from spacy_w2v.cli.app import COMMANDS, new_app
app = new_app(COMMANDS)
for commands in (["convert v.txt v.bin", "neighbors v.bin king", "evaluate v.bin"],
                 ["convert v.bin nlp --to spacy", "neighbors nlp king"]):
    for command in commands:
        app(command.split(), standalone_mode=False)
    print({"spacy", "torch", "gensim"} & {*sys.modules}, file=sys.stderr)
import torch
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "set()\n{'spacy'}\n")


def test_spacy_has_our_sub_command():
    usage = subprocess.check_output([sys.executable, "-m", "spacy", "w2v", "--help"], text=True)
    assert "neighbors" in usage


def test_commands_say_what_they_did(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("v.txt", GLOVE)
    assert (
        run("neighbors", "v.txt", "king", "-n", 1).stdout == "Neighbours of king:\n  man  0.707\n"
    )
    assert result("init", "p") == {"path": str(Path("p", "project.yml"))}
    assert run("plot", "v.txt", "-o", "a.svg").stdout == "Wrote a.svg\n"
    monkeypatch.setattr("spacy_w2v.write_report", lambda *_, wordnet, **__: print(wordnet))
    for options, asked in ([], True), (["--no-wordnet"], False), (["--wordnet", "w"], "w"):
        assert run("report", "v.txt", "-o", "r.html", *options).stdout == f"{asked}\nWrote r.html\n"
