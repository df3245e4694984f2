"""One declaration serves Python, help, type checkers, commands, configs and projects."""

import inspect
import pydoc
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from command_line import run

import spacy_w2v
from spacy_w2v import InputError
from spacy_w2v.backends.backend import BACKENDS
from spacy_w2v.formats.format import FORMATS
from spacy_w2v.methods.method import METHODS
from spacy_w2v.settings.declarations import checked, declared, with_defaults
from spacy_w2v.settings.gensim_names import ATTRIBUTES, KEYWORDS
from spacy_w2v.settings.loading import ConvertSettings
from spacy_w2v.settings.scoring import ScoringSettings
from spacy_w2v.settings.training import TrainSettings
from spacy_w2v.settings.variables import VariableSettings

ROOT = Path(__file__).parents[2]


def public_functions():
    for name in spacy_w2v.__all__:
        item = getattr(spacy_w2v, name)
        members = (
            inspect.getmembers(item, inspect.isfunction)
            if inspect.isclass(item)
            else [(name, item)]
        )
        yield from (function for name, function in members if not name.startswith("_"))


def test_no_public_function_hides_its_keywords():
    functions = [*public_functions()]
    assert len(functions) > 40
    for function in functions:
        for parameter in inspect.signature(function).parameters.values():
            assert parameter.kind is not parameter.VAR_KEYWORD, function


def test_help_gives_each_settings_type_default_and_meaning():
    page = " ".join(pydoc.render_doc(spacy_w2v.train, renderer=pydoc.plaintext).split())
    assert "Model: method: Literal['skipgram', 'cbow'," in page
    assert "dim: int | None = 100 How many numbers a vector has." in page
    assert "and time. Default: 100. It is a whole number from 1 to 1,024." in page
    parameters = inspect.signature(spacy_w2v.train).parameters
    for name, setting in declared(TrainSettings).items():
        assert (
            f"{name}: {setting.annotation} = {parameters[name].default!r} {setting.meaning}" in page
        )


@pytest.mark.parametrize("section", [VariableSettings, ConvertSettings, ScoringSettings])
def test_each_meaning_states_the_declared_default(section):
    for name, setting in declared(section).items():
        assert setting.meaning.endswith("."), name
        assert not setting.default or f"Default: {setting.default}" in setting.meaning, name


def test_each_meaning_states_the_default_of_the_first_method_that_has_it():
    stated = {}
    for method in reversed([*METHODS.values()]):
        stated |= method.defaults_for({"subwords": True})
    numbers = {name: value for name, value in stated.items() if isinstance(value, int | float)}
    assert {"window", "negative", "ns_exponent", "x_max", "power"} <= numbers.keys()
    for name, value in numbers.items():
        assert f"Default: {value}" in declared(TrainSettings)[name].meaning


def test_a_type_checker_knows_the_settings(tmp_path):
    (script := tmp_path / "script.py").write_text(
        """import spacy_w2v
vectors = spacy_w2v.train("a.txt", dim=50, epochs=None, method="cbow", lang="de", resume=True)
spacy_w2v.train("a.txt", dim="wide")
spacy_w2v.train("a.txt", vector_size=50)
spacy_w2v.train("a.txt", method="skip")
spacy_w2v.load("a.txt", limit="all")
spacy_w2v.evaluate(vectors, case_sensitive=1.5)
vectors.wv
"""
    )
    command = [sys.executable, "-m", "mypy", script]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert re.findall(r"script.py:(\d+): error", printed) == [*"345678"]


def test_text_is_read_as_a_settings_kind():
    given = {
        "dim": "7",
        "sample": "1e-3",
        "subwords": "TRUE",
        "init": Path("a"),
        "lang": "",
        "seed": None,
    }
    assert checked(TrainSettings, given) == {
        "dim": 7,
        "sample": 0.001,
        "subwords": True,
        "init": "a",
    }
    filled = with_defaults(TrainSettings, {"dim": np.int64(7)})
    assert (type(filled["dim"]), filled["seed"], filled["window"]) == (int, 0, None)
    for name, bad in {"dim": 1025, "window": 0, "subwords": 1, "lang": 5}.items():
        with pytest.raises(InputError, match=f"^{name} must be .*; got {bad}"):
            checked(TrainSettings, {name: bad})
    assert checked(TrainSettings, {"dim": 1024, "window": 1}) == {"dim": 1024, "window": 1}


@pytest.mark.parametrize(
    ("keyword", "ours"),
    [("vector_size", "use dim"), ("alpha", "use learning_rate"), ("sg", 'method="skipgram"')],
)
def test_gensims_keywords_are_answered_with_ours(planted, write, keyword, ours):
    with pytest.raises(InputError, match=f"gensim's name; here, .*{ours}"):
        spacy_w2v.train(planted, **{keyword: 1})
    with pytest.raises(InputError, match=f"line 2: .*{ours}"):
        spacy_w2v.train(planted, config=write("a.cfg", f"[train]\n{keyword} = 1"))
    failed = run("train", planted.path, "-o", "out", f"--{keyword.replace('_', '-')}=1")
    assert (failed.exit_code, failed.stderr.count("\n"), ours in failed.stderr) == (1, 1, True)


def test_every_keyword_of_gensims_word2vec_is_ours_or_is_answered():
    from gensim.models import FastText, Word2Vec

    theirs = {name for cls in (Word2Vec, FastText) for name in inspect.signature(cls).parameters}
    assert theirs - declared(TrainSettings).keys() - KEYWORDS.keys() == set()
    assert not KEYWORDS.keys() & declared(VariableSettings).keys()
    with pytest.raises(InputError, match="here, pass it as the first argument"):
        spacy_w2v.train(sentences=[["a", "b"]])
    with pytest.raises(InputError, match="the format is recognised"):
        spacy_w2v.load("vectors.bin", binary=True)


def test_gensims_attributes_are_answered_with_ours():
    vectors = spacy_w2v.WordVectors(["a"], np.ones((1, 2)))
    with pytest.raises(AttributeError, match="here, use odd_one_out"):
        vectors.doesnt_match(["a"])
    with pytest.raises(AttributeError, match="here, use train with subwords=True"):
        spacy_w2v.FastText()
    assert not any(hasattr(vectors, name) for name in ATTRIBUTES)


def test_a_commands_help_groups_its_options_by_subject():
    groups = re.split(r"\n(\w[\w ]*):\n", run("train", "--help").stdout)
    listed = {
        subject: re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)", text)
        for subject, text in zip(groups[1::2], groups[2::2], strict=True)
    }
    assert listed["Subwords"] == ["--subwords", "--min-n", "--max-n", "--buckets", "--hashes"]
    assert listed["Hardware"] == ["--workers", "--backend", "--device"]
    assert listed["Output"] == ["--output", "--json", "--quiet"]
    assert listed["Options"] == ["--config", "--help"]


@pytest.mark.parametrize("registry", [METHODS, BACKENDS, FORMATS])
def test_each_entry_of_a_registry_has_its_own_name(registry):
    assert [entry.name for entry in registry.values()] == [*registry]
    assert "registry" not in registry
