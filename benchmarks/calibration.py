"""Whether `change` and the intervals keep their promises, on real text.

    python -m benchmarks.calibration TEXT [--parts split planted coverage] [--run 30] [--seed 0]

TEXT is raw English with a paragraph on each line. A document is `--run` consecutive lines, and
documents are dealt out at random. `change` is not told where they begin.
"""

import argparse
import random
import re
import tempfile
import warnings
from collections import Counter
from itertools import batched
from pathlib import Path

import numpy as np
import orjson

import spacy_w2v
from benchmarks.measurement import command, row

PLANTED, MIDDLING, FIRST = 20, range(400, 1000), 40  # words; their counts in a half; ranks
SAMPLES, REPLICATED, REPLICATES, PAIRS, LEAST_COUNT = 30, 8, 10, 1000, 30
WORD = re.compile(r"\b[a-z]{4,}\b")


def compared(halves: list[str], folder: Path) -> dict:
    paths = [folder / name for name in ("a.txt", "b.txt")]
    for path, text in zip(paths, halves, strict=True):
        path.write_text(text, "utf-8")
    return command("change", *paths)


def halves_of(documents: list[str]) -> list[str]:
    return ["".join(documents[first::2]) for first in (0, 1)]


def split(documents: list[str], folder: Path, draw: random.Random) -> None:
    found = compared(halves_of(documents), folder)
    words, costs = found["words"], f"{found['wall']:.0f} s, {found['peak_mb']:.0f} MB"
    low = np.mean([word["p_value"] <= 0.05 for word in words])
    flagged = sum(word["significant"] for word in words)
    row("A random split", f"{flagged} of {len(words):,} flagged; {low:.1%} have p <= 0.05", costs)


def planted(documents: list[str], folder: Path, draw: random.Random) -> None:
    """In one half, words of middling frequency give way to others that are half as frequent."""
    first, second = halves_of(documents)
    counts = Counter(re.findall(r"\w+", second.lower()))
    plain = sorted({*WORD.findall(second)})
    hosts: dict[str, str] = {}
    for donor in draw.sample([word for word in plain if counts[word] in MIDDLING], PLANTED):
        near = [word for word in plain if abs(counts[word] / counts[donor] - 0.5) < 0.03]
        hosts[donor] = draw.choice([word for word in near if word not in {*hosts, *hosts.values()}])
    pattern = re.compile(rf"\b({'|'.join(hosts)})\b", re.IGNORECASE)
    found = compared([first, pattern.sub(lambda match: hosts[match[0].lower()], second)], folder)
    flagged = [word["word"] for word in found["words"] if word["significant"]]
    top = (
        {word["word"] for word in found["words"][:FIRST]}
        & {
            *flagged,
        }
        & {*hosts.values()}
    )
    others = len({*flagged} - {*hosts.values()})
    result = f"{len(top)} of {PLANTED} flagged and in the first {FIRST}; {others} others flagged"
    row("Second senses", result, f"{found['wall']:.0f} s, {found['peak_mb']:.0f} MB")


def coverage(documents: list[str], folder: Path, draw: random.Random) -> None:
    """The truth is a cosine's mean over disjoint samples. Half of the pairs are near neighbours."""
    models = []
    for number in range(SAMPLES):
        records = (
            orjson.dumps({"document": place, "text": line})
            for place, document in enumerate(documents[number::SAMPLES])
            for line in document.splitlines()
        )
        (path := folder / "sample.jsonl").write_bytes(b"\n".join(records))
        replicates = REPLICATES if number < REPLICATED else None
        options = {"group": "document", "dim": 50, "seed": number, "progress": False}
        models.append(spacy_w2v.train(path, replicates=replicates, **options))
    last = models[-1]
    common = [
        word for word, count in zip(last.words, last.counts, strict=True) if count >= LEAST_COUNT
    ]
    shared = [word for word in common if all(word in model for model in models)]
    unit = np.array([*map(last.direction, shared)])
    chosen = [draw.randrange(len(shared)) for _ in range(PAIRS)]
    kinds = {
        "Random pairs": [draw.sample(shared, 2) for _ in range(PAIRS)],
        "Neighbours": [(shared[n], shared[np.argsort(unit @ unit[n])[-2]]) for n in chosen],
    }
    for kind, pairs in kinds.items():
        covered = []
        for pair in pairs:
            truth = np.mean([model.similarity(*pair) for model in models[:-1]])
            for model in models[:REPLICATED]:
                found = model.estimate(lambda vectors, pair=pair: vectors.similarity(*pair), 1)
                covered += [] if found.low is None else [found.low <= truth <= found.high]
        row(kind, f"{np.mean(covered):.1%} of {len(covered):,} intervals cover", "")


def main() -> None:
    parts = {part.__name__: part for part in (split, planted, coverage)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--parts", nargs="+", choices=parts, default=[*parts])
    parser.add_argument("--run", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    with given.text.open(encoding="utf-8") as lines:
        documents = [*map("".join, batched(lines, given.run))]
    (draw := random.Random(given.seed)).shuffle(documents)
    warnings.simplefilter("ignore", spacy_w2v.InputWarning)
    for part in given.parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[part](documents, Path(folder), draw)


if __name__ == "__main__":
    main()
