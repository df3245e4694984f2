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
import sys, spacy
spacy.blank("en")
print(sum(name.startswith("spacy_w2v") for name in sys.modules))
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
    modules = subprocess.check_output([sys.executable, "-c", BLANK], text=True).strip()
    row("Our modules that `spacy.blank` imports", modules)
    row("`--help`", seconds("-m", "spacy_w2v", "--help"))
    with tempfile.TemporaryDirectory() as cache:
        for which in ("First", "Later"):
            row(f"{which} training on two words", seconds("-c", TRAIN, NUMBA_CACHE_DIR=cache))


if __name__ == "__main__":
    main()
