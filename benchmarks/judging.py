"""`evaluate` beside gensim, and the time and effect of the WordNet commands.

python -m benchmarks.judging VECTORS...
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import spacy_w2v
from benchmarks.measuring import command, row
from benchmarks.vectors import as_gensim, compare
from spacy_w2v.files import gensim_data

QUESTIONS = gensim_data("questions-words.txt")


def analogies(name: str) -> None:
    ours = spacy_w2v.load(name)
    theirs = partial(as_gensim(ours).evaluate_word_analogies, QUESTIONS, restrict_vocab=30_000)
    mine = partial(spacy_w2v.evaluate, ours, analogies=QUESTIONS, builtin=False)
    scores = f"gensim {theirs()[0]:.4f}, ours {mine()[QUESTIONS.name].score:.4f}"
    compare(f"{Path(name).name}, {ours.dim} dimensions ({scores})", theirs, mine)


def commands(name: str, folder: Path) -> None:
    for words, quiet in (
        (["evaluate"], False),
        (["wordnet"], False),
        (["retrofit", "-o", folder / "fitted"], False),
        (["plot", "-o", folder / "plot.png"], False),
        (["report", "-o", folder / "report.html"], True),
    ):
        result = command(words[0], name, *words[1:], quiet=quiet)
        before, after = result.get("scores", {"before": {}, "after": {}}).values()
        changes = [f"{n} {before[n]['score']:.3f} to {after[n]['score']:.3f}" for n in before]
        cells = f"{result['wall']:.1f}", f"{result['peak_mb']:.0f}", ", ".join(changes)
        row(f"`{words[0]}` {Path(name).name}", *cells)


def main() -> None:
    names = sys.argv[1:] or sys.exit(__doc__)
    row("Analogies", "gensim s", "Ours s", "Speed")
    row(*["---"] * 4)
    for name in names:
        analogies(name)
    print()
    row("Command", "Seconds", "Peak MB", "Scores")
    row(*["---"] * 4)
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            commands(name, Path(folder))


if __name__ == "__main__":
    main()
