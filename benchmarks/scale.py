"""Time and memory on a text and on ten times as much.

    python -m benchmarks.scale TEXT

TEXT is raw English. In each further copy, a different half of the words seen under 50
times gain a suffix, so that the vocabulary grows about as it does in real text. Ten plain copies
show what depends on the corpus's length alone.
"""

import argparse
import tempfile
import zlib
from collections import Counter
from pathlib import Path

from benchmarks.measurement import command, row

COPIES, RARE, EPOCHS = 10, 50, 1


def write_copies(text: Path, path: Path, growing: bool) -> None:
    lines = text.read_text(encoding="utf-8").splitlines()
    counts = Counter(word for line in lines for word in line.split()) if growing else {}
    rare = [word for word, count in counts.items() if count < RARE and word.isalpha()]
    with path.open("w", encoding="utf-8") as file:
        for copy in range(COPIES):
            forms = ((word, f"{word}x{'abcdefghij'[copy]}") for word in rare if copy)
            new = {word: form for word, form in forms if zlib.crc32(form.encode()) % 2}
            for line in lines:
                words = line.split()
                file.write(" ".join(map(new.get, words, words)) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    text = parser.parse_args().text
    headers = ["prepare s", "prepare MB", "Words trained", "train s", "train MB"]
    row("Text", "Tokens", "Distinct words", *headers)
    with tempfile.TemporaryDirectory() as folder:
        large, corpus, output = (Path(folder, name) for name in ("large.txt", "corpus", "vectors"))
        for name, min_count in {"once": 5, "growing": 5, "copies": 5 * COPIES}.items():
            if name != "once":
                write_copies(text, large, growing=name == "growing")
            made = command("prepare", text if name == "once" else large, "-o", corpus)
            options = [f"--epochs={EPOCHS}", f"--min-count={min_count}"]
            trained = command("train", corpus, "-o", output, *options)
            row(
                *(name, f"{made['tokens']:,}", f"{made['words']:,}"),
                *(f"{made['wall']:.1f}", f"{made['peak_mb']:.0f}", f"{trained['words']:,}"),
                *(f"{trained['wall']:.1f} ({trained['seconds']:.1f})", f"{trained['peak_mb']:.0f}"),
            )


if __name__ == "__main__":
    main()
