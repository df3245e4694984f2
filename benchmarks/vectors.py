"""Reading, writing, converting and querying vectors, beside gensim.

python -m benchmarks.vectors [--words 400000] [--dim 300] [--vectors FILE]

Without a file, the vectors are random, with the five significant digits that GloVe prints.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

import spacy_w2v
from benchmarks.measurement import command, row

BATCH, SINGLE = 1000, 20


def made_up(words: int, dim: int) -> spacy_w2v.WordVectors:
    matrix = np.random.default_rng(0).standard_normal((words, dim), np.float32) * 0.4
    return spacy_w2v.WordVectors([f"word{n}" for n in range(words)], matrix.round(5))


def as_gensim(ours: spacy_w2v.WordVectors) -> KeyedVectors:
    theirs = KeyedVectors(ours.dim)
    theirs.add_vectors(ours.words, np.array(ours.matrix))
    theirs.expandos["count"] = np.arange(len(ours), 0, -1)
    return theirs


def seconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def compare(what: str, theirs: Callable[[], object], ours: Callable[[], object]) -> None:
    """Each side's best of three turns, or of one where gensim takes long."""
    times = [(seconds(theirs), seconds(ours))]
    times += [(seconds(theirs), seconds(ours)) for _ in range(2 if times[0][0] < 10 else 0)]
    slow, fast = np.min(times, 0)
    row(what, f"{slow:.3g}", f"{fast:.3g}", f"{slow / fast:.1f}x")


def files(ours: spacy_w2v.WordVectors, theirs: KeyedVectors, folder: Path) -> None:
    for what, format, binary in (("text", "word2vec", False), ("binary", "word2vec-binary", True)):
        path, other = folder / what, folder / f"gensim-{what}"
        compare(
            f"Writing {what}",
            partial(theirs.save_word2vec_format, other, binary=binary),
            partial(ours.save, path, format, force=True),
        )
        compare(
            f"Reading {what}",
            partial(KeyedVectors.load_word2vec_format, other, binary=binary),
            partial(spacy_w2v.load, other),
        )
        if not np.array_equal(spacy_w2v.load(other).matrix, ours.matrix):
            raise SystemExit(f"The {what} file read back differently.")
        other.unlink()


def queries(ours: spacy_w2v.WordVectors, theirs: KeyedVectors) -> None:
    words = np.random.default_rng(1).choice(ours.words, BATCH).tolist()
    triples = [
        {"positive": words[n : n + 2], "negative": [words[n - 1]]} for n in range(BATCH // 5)
    ]

    def each(query: Callable[..., list[tuple[str, float]]], some: list[str]) -> list[list[str]]:
        return [[word for word, _ in query(word)] for word in some]

    def fresh(count: int = SINGLE) -> None:
        """On vectors that have answered no query yet, but like gensim's know their norms."""
        vectors = spacy_w2v.WordVectors(ours.lexicon, ours.matrix)
        vars(vectors).update(norms=ours.norms, filled=ours.filled)
        each(vectors.most_similar, words[:count])

    singles = [partial(each, table.most_similar, words[:SINGLE]) for table in (theirs, ours)]
    same = sum(a == b for a, b in zip(*(single() for single in singles), strict=True))
    compare(
        f"The first {SINGLE} single queries ({same} with the same ten words)", singles[0], fresh
    )
    compare(
        f"{BATCH:,} single queries",
        partial(each, theirs.most_similar, words),
        partial(fresh, BATCH),
    )
    compare(
        f"{BATCH:,} queries in a batch",
        partial(each, theirs.most_similar, words),
        partial(ours.most_similar_batch, words),
    )
    compare(
        f"{len(triples)} 3CosMul queries in a batch",
        lambda: [theirs.most_similar_cosmul(**query) for query in triples],
        partial(ours.most_similar_batch, triples, method="mul"),
    )


def conversions(folder: Path) -> None:
    row("Command", "Seconds", "Peak MB")
    row(*["---"] * 3)
    for source, format in (("text", "word2vec-binary"), ("binary", "word2vec"), ("text", "glove")):
        result = command(
            "convert", folder / source, folder / "out", "--to", format, "--force", quiet=False
        )
        row(f"`convert`, {source} to {format}", f"{result['wall']:.1f}", f"{result['peak_mb']:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=400_000)
    parser.add_argument("--dim", type=int, default=300)
    parser.add_argument("--vectors")
    given = parser.parse_args()
    ours = spacy_w2v.load(given.vectors) if given.vectors else made_up(given.words, given.dim)
    theirs = as_gensim(ours)
    with tempfile.TemporaryDirectory() as folder:
        row(f"{len(ours):,} x {ours.dim}", "gensim s", "Ours s", "Speed")
        row(*["---"] * 4)
        files(ours, theirs, Path(folder))
        queries(ours, theirs)
        print()
        conversions(Path(folder))


if __name__ == "__main__":
    main()
