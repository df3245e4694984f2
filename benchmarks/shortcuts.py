"""Two shortcuts beside the plain ways: narrowed affix patterns, and importing spaCy without torch.

    python -m benchmarks.shortcuts TEXT [--lang en] [--runs 3]

TEXT is raw. Each figure is the median time of a whole process, and the cases take turns.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from statistics import median

from benchmarks.measurement import row

PREPARE = """
import sys, regex
from spacy_w2v.host.imports import import_spacy, keep_torch_from_spacy
keep_torch_from_spacy(), import_spacy()
from spacy_w2v import prepare
from spacy_w2v.corpus.tokenizer import rules
{}
prepare(sys.argv[1], sys.argv[2], lang=sys.argv[3], progress=False)
"""
PLAIN = "rules.faster_suffix_search = rules.faster_infix_finditer = lambda search: search"
# The `regex` package can match backwards from a word's end, taking the longest match.
BACKWARDS = (
    "rules.faster_suffix_search = lambda s: regex.compile('(?rp)' + s.__self__.pattern).match"
)
IMPORT = "from spacy_w2v.host.imports import *; {}; import_spacy()"
CASES = {
    "`prepare`, with patterns narrowed through `re._parser`": PREPARE.format(""),
    "With spaCy's patterns as they are": PREPARE.format(PLAIN),
    "With `regex` matching suffixes backwards": PREPARE.format(f"{PLAIN}; {BACKWARDS}"),
    "Importing spaCy, with torch marked as missing": IMPORT.format("keep_torch_from_spacy()"),
    "With torch": IMPORT.format("pass"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text")
    parser.add_argument("--lang", default="en")
    parser.add_argument("--runs", type=int, default=3)
    given = parser.parse_args()
    seconds: dict[str, list[float]] = {name: [] for name in CASES}
    with tempfile.TemporaryDirectory() as folder:
        for name, script in [*CASES.items()] * given.runs:
            started = time.perf_counter()
            subprocess.run(
                [sys.executable, "-c", script, given.text, folder, given.lang], check=True
            )
            seconds[name].append(time.perf_counter() - started)
    row("Case", "Seconds")
    row("---", "---")
    for name, taken in seconds.items():
        row(name, f"{median(taken):.2f}")


if __name__ == "__main__":
    main()
