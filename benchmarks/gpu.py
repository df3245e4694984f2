"""Everything that needs a GPU, in under ten minutes: tests, speeds and scores.

    python -m benchmarks.gpu TEXT [--parts tests methods] [--full-w2v PROGRAM] [--output FILE]

TEXT has spaces between its tokens, and may be compressed. Each part runs in a process of its own,
so that one may fail without the rest. All that they print also goes into the output file.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import torch

import spacy_w2v
from benchmarks.gpu_speeds import PARTS
from spacy_w2v.host.machine import cores

TESTS = [
    "tests/backends",
    "tests/methods/test_methods.py",
    "tests/methods/test_sequences.py",
    "tests/training/test_devices.py",
    "tests/training/test_train.py",
    "--ignore=tests/backends/test_triton_builds.py",
]
PATIENCE = 240  # seconds for a part


def command_of(part: str, text: Path, corpus: Path, peer: Path | None) -> list[object]:
    if part != "tests":
        return ["benchmarks.gpu_speeds", part, text, corpus, *[peer] * bool(peer)]
    workers = [f"--numprocesses={min(cores(), 12)}"] * bool(find_spec("xdist"))
    return ["pytest", "-q", "-rfE", "--tb=short", "--disable-warnings", *workers, *TESTS]


def run(words: list[object]) -> tuple[bool, str]:
    """Whether a module ran well, and what it printed."""
    threads = {"OMP_NUM_THREADS": "1"} if words[0] == "pytest" else {}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "env": os.environ | threads}
    try:
        done = subprocess.run([sys.executable, "-m", *map(str, words)], timeout=PATIENCE, **pipes)
    except subprocess.TimeoutExpired as late:
        return False, f"{(late.stdout or b'').decode()}\nStopped after {PATIENCE} s.\n"
    return done.returncode == 0, done.stdout.decode()


def main() -> None:
    parts = ["tests", *PARTS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--full-w2v", type=Path, help="The built program of tlranda/FULL-W2V.")
    parser.add_argument("--output", type=Path, default=Path("gpu-results.md"))
    given, failed = parser.parse_args(), []
    if not torch.cuda.is_available():
        sys.exit("torch finds no GPU.")
    with tempfile.TemporaryDirectory() as folder, given.output.open("w") as file:

        def say(text: str) -> None:
            for stream in (sys.stdout, file):
                print(text, file=stream, flush=True)

        corpus = spacy_w2v.prepare(given.text, Path(folder, "c"), pretokenized=True, progress=False)
        releases = ", ".join(f"{name} {version(name)}" for name in ("torch", "triton", "numba"))
        say(f"# {torch.cuda.get_device_name()}\n\n{cores()} cores; {releases}.")
        say(f"{given.text.name} has {corpus.size:,} tokens.\n")
        for part in given.parts:
            started = time.perf_counter()
            is_well, printed = run(command_of(part, given.text, corpus.path, given.full_w2v))
            failed += [part] * (not is_well)
            say(f"## {part} ({time.perf_counter() - started:.0f} s)\n\n{printed}")
        say(f"Failed: {', '.join(failed)}." if failed else "Nothing failed.")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
