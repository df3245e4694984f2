"""The timed parts of `benchmarks.gpu`. Speeds are words of text a second, before subsampling."""

import math
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

import spacy_w2v
from benchmarks.measurement import command, row, scores
from benchmarks.threads import scaling
from benchmarks.zipf import zipf_corpus
from spacy_w2v.corpus.store import Corpus
from spacy_w2v.host.machine import cores
from spacy_w2v.io.inputs import streams

DIM = 128
SECONDS = 2.0  # a speed is that of a run about this long, or longer
HEADERS = ["Epochs", "Training s", "Analogies", "WordSim-353", "SimLex-999", "M words/s"]
METHODS: dict[str, dict[str, Any]] = {
    "Skip-gram": {},
    "CBOW": {"method": "cbow"},
    "Skip-gram, 300 dimensions": {"dim": 300},
    "CBOW with positions": {"positions": True},
    "Subwords": {"subwords": True},
    "Sampled softmax": {"loss": "sampled"},
    "Hierarchical softmax": {"loss": "hierarchical"},
    "GloVe": {"method": "glove"},
    "Skip-gram on torch": {"backend": "torch"},
}


@dataclass
class Given:
    text: Path
    corpus: Path
    peer: Path | None = None


def table(*headers: str) -> None:
    row(*headers)
    row(*["---"] * len(headers))


def train(corpus: Path, **options: Any) -> spacy_w2v.WordVectors:
    return spacy_w2v.train(corpus, progress=False, **{"backend": "triton", "dim": DIM} | options)


def quality(vectors: spacy_w2v.WordVectors) -> list[str]:
    return [f"{score:.3f}" for score in scores(vectors)] if find_spec("gensim") else [""] * 3


def speed(vectors: spacy_w2v.WordVectors) -> float:
    return vectors.record.tokens * vectors.settings["epochs"] / vectors.record.seconds / 1e6


def timed(name: str, corpus: Path, scored: bool = True, **options: Any) -> None:
    """Score a run, and if it is short, take the speed from one with more epochs."""
    first = held = train(corpus, **options)
    epochs, seconds = first.settings["epochs"], first.record.seconds
    if seconds < SECONDS / 2:
        held = train(corpus, **options | {"epochs": math.ceil(epochs * SECONDS / seconds)})
    found = quality(first) if scored else [""] * 3
    row(name, epochs, f"{seconds:.2f}", *found, f"{speed(held):,.0f}")


def methods(given: Given) -> None:
    table("Model", *HEADERS)
    for name, options in METHODS.items():
        timed(name, given.corpus, **options)


def sizes(given: Given) -> None:
    """A corpus that is read from the host, and a vocabulary of a million."""
    table("Case", *HEADERS)
    with tempfile.TemporaryDirectory() as folder:
        large = zipf_corpus(Path(folder), 1_000_000, 200_000_000)
        for place, share in {"on the card": 1, "streamed": 0}.items():
            with patch("spacy_w2v.backends.torch.feeding.RESIDENT_SHARE", share):
                timed(f"The text, {place}", given.corpus)
                with patch.object(Corpus, "open", return_value=large):
                    timed(f"1M words, {place}", large.path, False, epochs=5, min_count=1)


def peer(given: Given) -> None:
    """FULL-W2V's fixed window of 3 stands for word2vec's random one of up to 5."""
    if not given.peer:
        print("FULL-W2V was not named.")
        return
    shared = {"negative": 5, "sample": 1e-4, "epochs": 10}
    table("Trainer", *HEADERS)
    with tempfile.TemporaryDirectory() as folder:
        text, output = Path(folder, "text"), Path(folder, "vectors.bin")
        text.write_bytes(b"".join(stream.read() for _, stream in streams(given.text)))
        for threads in (cores() // 2, cores()):
            flags = shared | {"train": text, "output": output, "binary": 1, "size": DIM}
            flags |= {"window": 3, "min-count": 5, "threads": threads, "debug": 0}
            words = [str(word) for name, value in flags.items() for word in (f"-{name}", value)]
            printed = subprocess.check_output([given.peer.resolve(), *words], text=True)
            seconds = float(re.findall(r"Overall time: ([\d.]+)", printed)[0])
            rate = Corpus.open(given.corpus).size * shared["epochs"] / seconds / 1e6
            found = quality(spacy_w2v.load(output))
            name = f"FULL-W2V, {threads} threads"
            row(name, shared["epochs"], f"{seconds:.2f}", *found, f"{rate:,.0f}")
    timed("Ours", given.corpus, window=5, **shared)


def commands(given: Given) -> None:
    """Whole commands from a prepared corpus, with nothing compiled and then with everything."""
    table("Back end", "First command s", "Later command s", "Training s")
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(TRITON_CACHE_DIR=folder, NUMBA_CACHE_DIR=folder)
        for backend in ("triton", "numba"):
            words = "train", given.corpus, "-o", Path(folder, "v"), "--backend", backend
            first, later = command(*words), command(*words)
            row(backend, *(f"{s:.2f}" for s in (first["wall"], later["wall"], later["seconds"])))


def neighbors(given: Given) -> None:
    """The 10 nearest of 400,000 random rows, for each of 20,000 of them."""
    matrix = np.random.default_rng(0).standard_normal((400_000, 300), np.float32)
    vectors = spacy_w2v.WordVectors([f"w{number}" for number in range(len(matrix))], matrix)
    table("Device", "Queries a second")
    for device, count in {"cuda": 20_000, "cpu": 2000}.items():
        for queries in (vectors.words[:10], vectors.words[:count]):  # the first warms up
            started = time.perf_counter()
            vectors.most_similar_batch(queries, device=device)
        row(device, f"{count / (time.perf_counter() - started):,.0f}")


def threads(given: Given) -> None:
    """The CPU kernel on this host."""
    scaling(given.corpus)


PARTS = {part.__name__: part for part in (methods, sizes, peer, commands, neighbors, threads)}

if __name__ == "__main__":
    PARTS[sys.argv[1]](Given(*map(Path, sys.argv[2:])))
