"""`evaluate` beside gensim, and the effect of retrofitting.

python -m benchmarks.scores VECTORS...
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import spacy_w2v
from benchmarks.measurement import command, row
from benchmarks.vectors import as_gensim, compare
from spacy_w2v.io.inputs import gensim_data

QUESTIONS = gensim_data("questions-words.txt")


def analogies(name: str) -> None:
    ours = spacy_w2v.load(name)
    theirs = partial(as_gensim(ours).evaluate_word_analogies, QUESTIONS, restrict_vocab=30_000)
    mine = partial(spacy_w2v.evaluate, ours, analogies=QUESTIONS, builtin=False)
    scores = f"gensim {theirs()[0]:.4f}, ours {mine()[QUESTIONS.name].score:.4f}"
    compare(f"{Path(name).name}, {ours.dim} dimensions ({scores})", theirs, mine)


def retrofitting(name: str, folder: Path) -> None:
    before, after = command("retrofit", name, "-o", folder / "fitted", quiet=False)[
        "scores"
    ].values()
    changes = [f"{n} {before[n]['score']:.3f} to {after[n]['score']:.3f}" for n in before]
    print(f"Retrofitting {Path(name).name}:", ", ".join(changes))


def main() -> None:
    names = sys.argv[1:] or sys.exit(__doc__)
    row("Analogies", "gensim s", "Ours s", "Speed")
    row(*["---"] * 4)
    for name in names:
        analogies(name)
    print()
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            retrofitting(name, Path(folder))


if __name__ == "__main__":
    main()
