"""Checkpoints, and real faults: signals, a full disk and two runs at once."""

import errno
import json
import os
import random
import re
import resource
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from command_line import wait_for
from planted import planted_texts

import spacy_w2v
from spacy_w2v import InputError, InputWarning, WordVectors
from spacy_w2v.corpus.store import Corpus
from spacy_w2v.formats import native
from spacy_w2v.training import checkpoints, loop

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
SMALL = {"dim": 8, "epochs": 3, "workers": 1, "device": "cpu", "progress": False}


@pytest.fixture(autouse=True)
def ctrl_c_heeded():
    """A shell starts background jobs with SIGINT ignored."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, usual)


@contextmanager
def interrupting(monkeypatch, after, number=signal.SIGINT):
    """Send this process a signal while it trains its chunk number `after`."""
    train, calls = loop.Loop._draw, []

    def signalling(*arguments):
        calls.append(1)
        if len(calls) == after:
            signal.raise_signal(number)
        return train(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(loop.Loop, "_draw", signalling)
        with pytest.raises(KeyboardInterrupt):
            yield


@pytest.fixture
def stopped(planted, tmp_path, monkeypatch):
    """The output of a run that Ctrl-C stopped."""
    with interrupting(monkeypatch, 1):
        spacy_w2v.train(planted, tmp_path / "vectors", **SMALL)
    return tmp_path / "vectors"


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "cbow", "subwords": True, "buckets": 100},
        {"backend": "torch", "loss": "hierarchical"},
        {"method": "glove"},
        {"method": "glove", "backend": "torch"},
    ],
    ids=str,
)
def test_a_resumed_run_has_the_bits_of_an_unbroken_one(planted, tmp_path, monkeypatch, options):
    for size, value in {"numba.BLOCKS": 2, "torch.CPU_BLOCKS": 2, "numba.CPU_COUNTS": 500}.items():
        monkeypatch.setattr(f"spacy_w2v.backends.{size}", value)
    output, options = tmp_path / "vectors", SMALL | options
    whole = spacy_w2v.train(planted, **options)
    for _ in range(2):
        with interrupting(monkeypatch, 1):
            spacy_w2v.train(planted, output, resume=True, **options)
        assert not output.exists()
    position = json.loads((tmp_path / "vectors.checkpoint/run.json").read_text())["position"]
    assert position["epoch"] * position["chunks"] + position["chunk"] == 2
    resumed = spacy_w2v.train(planted, output, resume=True, **options)
    assert (resumed.matrix.tobytes(), resumed.losses) == (whole.matrix.tobytes(), whole.losses)
    assert [path.name for path in tmp_path.iterdir()] == ["vectors"]


def test_resuming_names_what_differs(planted, stopped):
    with pytest.raises(InputError, match=r"with dim = 8 \(here 9\), window = 6 \(here 2\)"):
        spacy_w2v.train(planted, stopped, resume=True, **SMALL | {"dim": 9, "window": 2})
    with pytest.raises(InputError, match="on another corpus"):
        spacy_w2v.train(planted_texts(3000, seed=1), stopped, resume=True, **SMALL)
    resumed = spacy_w2v.train(planted_texts(3000), stopped, resume=True, **SMALL | {"workers": 2})
    assert len(resumed.losses) == 3


@pytest.mark.parametrize("name", ["state-1.npy", "run.json", "checkpoint.json"])
@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data[:-1] + b"?"])
def test_a_damaged_checkpoint_is_refused(planted, stopped, name, damage):
    file = stopped.with_name("vectors.checkpoint") / name
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(InputError, match=r"vectors.checkpoint.* is damaged.*[Dd]elete"):
        spacy_w2v.train(planted, stopped, resume=True, **SMALL)


def test_a_changed_position_is_damage(planted, stopped):
    file = stopped.with_name("vectors.checkpoint") / "run.json"
    file.write_text(re.sub(r'"epoch": \d', '"epoch": 9', file.read_text()))
    with pytest.raises(InputError, match=r"contents of run.json have changed"):
        spacy_w2v.train(planted, stopped, resume=True, **SMALL)


def test_a_long_runs_checkpoint_is_not_discarded_unasked(planted, stopped, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setattr(checkpoints, "PRECIOUS", 0)
        with pytest.raises(InputError, match="Pass --resume"):
            spacy_w2v.train(planted, stopped, **SMALL)
    assert spacy_w2v.train(planted, stopped, **SMALL | {"dim": 5}).dim == 5
    assert "Starting from the beginning" in capsys.readouterr().err


@contextmanager
def files_of_at_most(size):
    """The system then fails larger writes, much as on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


WRITERS = {
    "prepare": lambda source, output: spacy_w2v.prepare(planted_texts(900), output, progress=False),
    "train": lambda source, output: spacy_w2v.train(planted_texts(9), output, progress=False),
    "convert": lambda source, output: spacy_w2v.convert(source, output, "word2vec"),
    "pipeline": lambda source, output: spacy_w2v.convert(source, output, "spacy"),
    "package": lambda source, output: spacy_w2v.package(
        spacy_w2v.load(source), output, version="1"
    ),
}


def contents(folder):
    return {path: path.is_dir() or path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def source(tmp_path):
    matrix = np.random.default_rng(0).normal(size=(3000, 50))
    WordVectors([f"w{row}" for row in range(3000)], matrix).save(tmp_path / "source")
    return tmp_path / "source"


@pytest.mark.parametrize("writer", WRITERS)
def test_a_full_disk_leaves_earlier_output_whole(source, tmp_path, writer):
    WRITERS[writer](source, tmp_path / "output")
    earlier = contents(tmp_path)
    with pytest.raises(InputError, match="Cannot write"), files_of_at_most(10_000):
        WRITERS[writer](source, tmp_path / "output")
    assert contents(tmp_path) == earlier


def test_a_checkpoint_that_does_not_fit_is_a_warning(planted, stopped):
    earlier, options = contents(stopped.parent), SMALL | {"resume": True, "checkpoint_every": 0}
    with (
        pytest.warns(InputWarning, match="No checkpoint was saved"),
        pytest.raises(InputError, match="Cannot write"),
        files_of_at_most(1000),
    ):
        spacy_w2v.train(planted, stopped, **options)
    assert contents(stopped.parent) == earlier


# Imports take far longer than the work, so one process forks a child for each trial.
KILLER = """
import os, random, signal, sys, time
sys.modules["torch"] = None
import training.test_checkpoints as tests
from pathlib import Path
folder, draw = Path(sys.argv[1]), random.Random(0)
for name, writer in tests.WRITERS.items():
    for _ in range(2):
        started = time.perf_counter()
        writer(folder / "source", folder / name)
    seconds = time.perf_counter() - started
    for _ in range(4):
        if not (child := os.fork()):
            while True:
                writer(folder / "source", folder / name)
        time.sleep(draw.uniform(0, seconds))
        os.kill(child, signal.SIGKILL)
        assert os.waitpid(child, 0)[1] == signal.SIGKILL
        tests.assert_whole(name, folder / name)
    writer(folder / "source", folder / name)
"""


def assert_whole(writer, output):
    if writer == "prepare":
        assert [*Corpus.open(output).texts()] == [*planted_texts(900)]
    elif writer == "train":
        assert len(spacy_w2v.load(output).losses) == 100
    else:
        (path,) = output.glob("*.whl") if writer == "package" else [output]
        assert (
            spacy_w2v.load(path).matrix == spacy_w2v.load(output.parent / "source").matrix
        ).all()


def test_sigkill_at_random_moments_leaves_outputs_whole(source, tmp_path):
    subprocess.run(
        [sys.executable, "-c", KILLER, tmp_path], cwd=Path(__file__).parents[1], check=True
    )
    assert not [*tmp_path.rglob(".*")]


def test_signals_to_the_command_and_a_second_run(planted, tmp_path):
    output, manifest = tmp_path / "vectors", tmp_path / "vectors.checkpoint" / "checkpoint.json"
    options, draw = SMALL | {"epochs": 400}, random.Random(0)
    command = [sys.executable, "-m", "spacy_w2v", "train", planted.path, "-o", output, "-q"]
    command += ["--dim=8", "--epochs=400", "--workers=1", "--device=cpu", "--resume"]
    for number, status in [(signal.SIGKILL, -9), (signal.SIGTERM, 143), (signal.SIGINT, 130)]:
        earlier = manifest.exists() and manifest.read_bytes()
        run = subprocess.Popen(
            [*command, "--checkpoint-every=0"],
            stderr=subprocess.PIPE,
            text=True,
        )
        wait_for(lambda: manifest.exists() and manifest.read_bytes() != earlier)  # noqa: B023
        with pytest.raises(InputError, match="Another run is writing"):
            spacy_w2v.train(planted, output, **options)
        time.sleep(draw.uniform(0, 0.02))
        run.send_signal(number)
        errors = run.communicate()[1]
        assert (run.returncode, output.exists()) == (status, False)
        assert ("Continue with --resume" in errors) == (number != signal.SIGKILL)
        assert "Traceback" not in errors
    resumed = spacy_w2v.train(planted, output, resume=True, **options)
    assert resumed.matrix.tobytes() == spacy_w2v.train(planted, **options).matrix.tobytes()


def test_resuming_a_finished_run_does_nothing(planted, tmp_path, capsys):
    output = tmp_path / "vectors"
    whole = spacy_w2v.train(planted, output, **SMALL)
    before = contents(tmp_path)
    again = spacy_w2v.train(planted_texts(3000), output, resume=True, **SMALL | {"workers": 2})
    assert "finished" in capsys.readouterr().err
    assert (contents(tmp_path), again.matrix.tolist()) == (before, whole.matrix.tolist())
    backwards = [text[::-1] for text in planted_texts(3000)]
    for source, more in (planted, {"seed": 1}), (backwards, {"seed": 1}):
        later = spacy_w2v.train(source, output, resume=True, **SMALL | more)
        assert later.matrix.tolist() != again.matrix.tolist()
        again = later


@pytest.mark.parametrize("fault", ["a file appears", "the disk fills"])
def test_vectors_that_cannot_be_saved_are_kept_elsewhere(tmp_path, monkeypatch, fault):
    output, write_table = tmp_path / "disk" / "vectors", native.write_table

    def texts():
        yield from planted_texts(50)
        if fault == "a file appears":
            output.mkdir()
            (output / "notes.txt").write_text("mine")

    def unless_on_the_disk(path, *rest):
        if fault == "the disk fills" and path.is_relative_to(output.parent):
            raise OSError(errno.ENOSPC, "No space left on device")
        write_table(path, *rest)

    monkeypatch.setattr(native, "write_table", unless_on_the_disk)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="were saved in") as failure:
        spacy_w2v.train(texts(), output, **SMALL)
    rescued = spacy_w2v.load(re.search(r"saved in (.*) instead", str(failure.value))[1])
    assert rescued.matrix.tolist() == spacy_w2v.train(planted_texts(50), **SMALL).matrix.tolist()
    assert [path.name for path in output.glob("*")] == ["notes.txt"] * (fault == "a file appears")
