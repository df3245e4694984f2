"""Finding and merging phrases, beside gensim's `Phrases`.

    python -m benchmarks.phrases TEXT

TEXT has a text on each line, with spaces between its tokens. Ours is the whole `prepare` command.
gensim gets the token lists in memory, and finds pairs by NPMI; a second pass gives longer phrases.
"""

import argparse
import tempfile
import time
from pathlib import Path

from gensim.models.phrases import Phrases

from benchmarks.measurement import command, row
from spacy_w2v.corpus.store import Corpus


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    text = parser.parse_args().text
    with tempfile.TemporaryDirectory() as folder:
        preparing = ("prepare", text, "-o", Path(folder, "corpus"), "--pretokenized", "--keep-case")
        plain, ours = command(*preparing), command(*preparing, "--phrases")
        found = {*Corpus.open(Path(folder, "corpus")).lexicon().phrases}
    row("Program", "Seconds", "Phrases", "Of its pairs, in ours", "Our speed", "Peak MB")
    row("Ours, without phrases", f"{plain['wall']:.1f}", 0, "", "", f"{plain['peak_mb']:.0f}")
    row("Ours", f"{ours['wall']:.1f}", len(found), "", "", f"{ours['peak_mb']:.0f}")
    with text.open(encoding="utf-8") as lines:
        texts, seconds = [line.split() for line in lines], 0.0
    for passes in (1, 2):
        started = time.perf_counter()
        model = Phrases(texts, min_count=5, threshold=0.5, scoring="npmi", delimiter=" ").freeze()
        texts = [model[words] for words in texts]
        seconds += time.perf_counter() - started
        theirs = {word for words in texts for word in words if " " in word}
        pairs = {phrase for phrase in theirs if phrase.count(" ") == 1}
        figures = len(theirs), f"{len(pairs & found) / len(pairs):.0%}"
        row(
            f"gensim, {passes} passes", f"{seconds:.1f}", *figures, f"{seconds / ours['wall']:.1f}x"
        )


if __name__ == "__main__":
    main()
