"""How fast `embed` is beside model2vec's `encode`, in batches and for one text.

    python -m benchmarks.serving VECTORS TEXTS [--teacher NAME]

TEXTS has a short text on each line. It needs model2vec, whose model here has the teacher's
tokenizer and as wide a table as the vectors. Its values are random, as they do not bear on speed.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median

import numpy as np
from model2vec import StaticModel
from tokenizers import Tokenizer

import spacy_w2v
from benchmarks.measurement import row
from spacy_w2v.settings.training import TEACHER

TURNS, SINGLES = 9, 3000


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors")
    parser.add_argument("texts", type=Path)
    parser.add_argument("--teacher", default=TEACHER)
    given = parser.parse_args()
    warnings.simplefilter("ignore", spacy_w2v.InputWarning)
    ours, texts = spacy_w2v.load(given.vectors), given.texts.read_text("utf-8").splitlines()
    (tokenizer := Tokenizer.from_pretrained(given.teacher)).no_padding()
    table = np.random.default_rng(0).normal(size=(tokenizer.get_vocab_size(), ours.dim))
    theirs = StaticModel(table.astype(np.float16), tokenizer, normalize=True)

    # Each program's first call starts it, and the next meets these texts for the first time.
    programs = {"Ours": ours.embed, "model2vec": theirs.encode}
    times = {name: ([], []) for name in programs}
    for embed in programs.values():
        embed(["Some words to start with."] * 1000)
    for _ in range(TURNS):
        for name, embed in programs.items():
            times[name][0].append(len(texts) / seconds(embed, texts))
            times[name][1].append(1e6 * mean(seconds(embed, text) for text in texts[:SINGLES]))
    row(f"{len(texts):,} texts", "A second, new", "Seen before", "Microseconds, new", "Seen before")
    for name, ((new, *rates), (first, *singles)) in times.items():
        row(name, f"{new:,.0f}", f"{median(rates):,.0f}", f"{first:.1f}", f"{median(singles):.1f}")


if __name__ == "__main__":
    main()
