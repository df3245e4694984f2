import json
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest
from planted import planted_texts
from typer.testing import CliRunner

from spacy_w2v.cli.app import app
from spacy_w2v.corpus.settings import TextSettings
from spacy_w2v.training.settings import Settings, read_config

ROOT = Path(__file__).parent.parent


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_the_commands_chain_and_print_only_json_on_stdout(write, tmp_path):
    def result(*arguments):
        return json.loads(run(*arguments, "--json").stdout)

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
        (["evaluate", "a.txt"], "neither a folder that train wrote"),
    ],
)
def test_errors_are_one_line_on_stderr(write, tmp_path, monkeypatch, arguments, message):
    write("a.txt", "a b")
    monkeypatch.chdir(tmp_path)
    result = run(*arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr


def test_every_setting_is_an_option_and_is_documented():
    usage, manual = run("train", "--help").stdout, (ROOT / "docs" / "reference.md").read_text()
    for field in fields(Settings) + fields(TextSettings):
        assert f"--{field.name.replace('_', '-')} " in usage
        assert f"`{field.name}`" in manual


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
def test_the_configs_are_valid(method):
    assert read_config(ROOT / "configs" / f"{method}.cfg")["method"] == method


def test_the_command_line_loads_no_heavy_library_and_spacy_blank_none_of_ours():
    script = (
        "import sys, spacy_w2v.cli.app\n"
        "print({'numpy', 'spacy', 'torch', 'numba', 'gensim'} & {*sys.modules})\n"
        "[sys.modules.pop(name) for name in [*sys.modules] if name.startswith('spacy_w2v')]\n"
        "import spacy; spacy.blank('en'); print('spacy_w2v' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\nFalse\n"


def test_spacy_has_our_sub_command():
    usage = subprocess.check_output([sys.executable, "-m", "spacy", "w2v", "--help"], text=True)
    assert "neighbors" in usage
