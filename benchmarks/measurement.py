"""Running our commands as a user would, with their time and memory."""

import json
import subprocess
import sys
from typing import Any

import spacy_w2v

# A child's peak starts at its parent's size, so a small process stands between.
MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def command(*arguments: object, quiet: bool = True) -> dict[str, Any]:
    """A command's JSON result, with `wall` in seconds and its largest process's `peak_mb`."""
    words = [sys.executable, "-m", "spacy_w2v", *map(str, arguments), "--json"]
    words += ["--quiet"] * quiet
    output = subprocess.check_output([sys.executable, "-c", MEASURE, *words], text=True)
    result, wall, peak = output.rsplit(maxsplit=2)
    unit = 1 if sys.platform == "darwin" else 1024
    return {**json.loads(result), "wall": float(wall), "peak_mb": int(peak) * unit / 1e6}


def options_of(settings: dict[str, Any]) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]


def scores(vectors: spacy_w2v.WordVectors) -> list[float]:
    """Analogies, WordSim-353 and SimLex-999; NaN where nothing is covered."""
    results = spacy_w2v.evaluate(vectors).values()
    return [float("nan") if result.score is None else result.score for result in results]


def row(*cells: object) -> None:
    """Print a row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)
