"""Start-up costs: the plugin's share of `spacy.blank`, `--help`, and numba's cache.

python -m benchmarks.startup
"""

import os
import subprocess
import sys
import tempfile
import time

from benchmarks.measuring import row

BLANK = """
import time, spacy
started = time.perf_counter()
import spacy_w2v.pipeline.component
print(f"{1000 * (time.perf_counter() - started):.1f} ms")
"""
TRAIN = "import spacy_w2v; spacy_w2v.train([['a', 'b']], backend='numba', progress=False)"


def seconds(*arguments: str, **environment: str) -> str:
    started = time.perf_counter()
    command = [sys.executable, *arguments]
    subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)
    return f"{time.perf_counter() - started:.2f} s"


def main() -> None:
    row("What", "Cost")
    row("---", "---")
    added = subprocess.check_output([sys.executable, "-c", BLANK], text=True).strip()
    row("Added to `spacy.blank`, which imports the component", added)
    row("`--help`", seconds("-m", "spacy_w2v", "--help"))
    with tempfile.TemporaryDirectory() as cache:
        for which in ("First", "Later"):
            row(f"{which} training on two words", seconds("-c", TRAIN, NUMBA_CACHE_DIR=cache))


if __name__ == "__main__":
    main()
