"""Running our commands as a user would, with their time and memory."""

import json
import os
import subprocess
import sys
import time
from typing import Any

import spacy_w2v


def command(*arguments: object) -> dict[str, Any]:
    """A command's JSON result, with `wall` in seconds and its largest process's `peak_mb`."""
    words = [sys.executable, "-m", "spacy_w2v", *map(str, arguments), "--json", "--quiet"]
    started = time.perf_counter()
    with subprocess.Popen(words, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(words)}")
    wall, unit = time.perf_counter() - started, 1 if sys.platform == "darwin" else 1024
    return {**json.loads(output), "wall": wall, "peak_mb": usage.ru_maxrss * unit / 1e6}


def scores(vectors: spacy_w2v.WordVectors) -> list[float]:
    """Analogies, WordSim-353 and SimLex-999; NaN where nothing is covered."""
    results = spacy_w2v.evaluate(vectors).values()
    return [float("nan") if result.score is None else result.score for result in results]


def row(*cells: object) -> None:
    """Print a row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)
