"""Quality on sequences that are not prose, beside gensim with the same settings.

    python -m benchmarks.sequences [--models skipgram cbow] [--backends numba torch] [--sample 0]

Each sequence has planted groups of words. Purity is the share of words' nearest neighbours that
are of their own group. Where some words are disturbed, as by a long run, only those are scored.
"""

import argparse
import random
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import spacy_w2v
from benchmarks.measurement import row

Texts = list[list[str]]
MODELS: dict[str, dict[str, Any]] = {
    "skipgram": {},
    "cbow": {"method": "cbow"},
    "skipgram-hierarchical": {"loss": "hierarchical"},
    "cbow-hierarchical": {"method": "cbow", "loss": "hierarchical"},
    "skipgram-sampled": {"loss": "sampled"},
    "cbow-sampled": {"method": "cbow", "loss": "sampled"},
    "subwords": {"subwords": True, "min_n": 20, "max_n": 20},  # spelling would give groups away
    "glove": {"method": "glove"},
    "ppmi": {"method": "ppmi"},
    "lsa": {"method": "lsa"},
}


def grouped(count: int, length: int, groups: int = 20, size: int = 10, noise: float = 0) -> Texts:
    """Texts that each keep to one group, apart from `noise`. The word 3.7 is in group 3."""
    draw = random.Random(1)
    return [
        [
            f"{draw.randrange(groups) if draw.random() < noise else group}.{draw.randrange(size)}"
            for _ in range(length)
        ]
        for group in draw.choices(range(groups), k=count)
    ]


def cycling(period: int, length: int, every: int = 20) -> Texts:
    """Some texts get stuck on its group's first `period` words."""
    texts = grouped(2000, 10)
    for text in texts[::every]:
        group = text[0].partition(".")[0]
        text[5:5] = [f"{group}.{place % period}" for place in range(length)]
    return texts


def repeated(texts: Texts, times: int) -> Texts:
    return [text for text in texts for _ in range(times)]


def filled(filler: str) -> Texts:
    texts = grouped(2000, 10, size=20, noise=0.5)
    return [[token for word in text for token in (word, *filler)] for text in texts]


# How each is made, its epochs, and how many of each group's words are scored.
SEQUENCES: dict[str, tuple[Callable[[], Texts], int, int]] = {
    "plain": (lambda: grouped(2000, 10, noise=0.3), 5, 10),
    "run-8": (lambda: cycling(1, 8, every=4), 5, 1),
    "run-50": (lambda: cycling(1, 50), 5, 1),
    "run-1000": (lambda: cycling(1, 1000), 5, 1),
    "alternating": (lambda: cycling(2, 100), 5, 2),
    "cycle-5": (lambda: cycling(5, 200), 5, 5),
    "lines-30": (lambda: repeated(grouped(4000, 5, groups=800), 30), 8, 10),
    "lines-100": (lambda: repeated(grouped(400, 4), 100), 3, 10),
    "long-lines": (lambda: repeated(grouped(400, 20, noise=0.3), 30), 3, 10),
    "each-4": (lambda: [[*np.repeat(t, 4).tolist()] for t in grouped(2000, 10, noise=0.3)], 5, 10),
    "filler": (lambda: filled("xxx"), 5, 20),
    "fillers": (lambda: filled("xyz"), 5, 20),
    "padding": (lambda: [text + ["x"] * 90 for text in grouped(2000, 10, noise=0.3)], 5, 10),
}


def purity(vectors: spacy_w2v.WordVectors, scored: int) -> float:
    words = [w for w in vectors if "." in w and int(w.partition(".")[2]) < scored and w in vectors]
    found = zip(words, vectors.most_similar_batch(words, topn=5), strict=True)
    return float(
        np.mean([a.split(".")[0] == b.split(".")[0] for a, near in found for b, _ in near])
    )


def measured(corpus: Any, scored: int, **settings: Any) -> str:
    try:
        vectors = spacy_w2v.train(corpus, dim=32, workers=1, progress=False, **settings)
    except spacy_w2v.InputError as error:
        return "diverged" if "diverged" in str(error) else ""
    return f"{purity(vectors, scored):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--sequences", nargs="+", choices=SEQUENCES, default=list(SEQUENCES))
    parser.add_argument("--backends", nargs="+", default=["gensim", "numba", "torch"])
    parser.add_argument("--sample", type=float)
    parser.add_argument("--epochs", type=int, help="in place of each sequence's own")
    parser.add_argument("--use", default="input")
    arguments = parser.parse_args()
    row("Model", "Trainer", *arguments.sequences)
    row(*["---"] * (2 + len(arguments.sequences)))
    with tempfile.TemporaryDirectory() as folder:
        corpora = {
            name: spacy_w2v.prepare(SEQUENCES[name][0](), Path(folder, name), progress=False)
            for name in arguments.sequences
        }
        for model in arguments.models:
            settings = MODELS[model] | ({} if model == "lsa" else {"sample": arguments.sample})
            for backend in ["scipy"] if model in ("ppmi", "lsa") else arguments.backends:
                cells = []
                for name, corpus in corpora.items():
                    _, epochs, scored = SEQUENCES[name]
                    passes: dict[str, Any] = {}
                    if model not in ("glove", "ppmi", "lsa"):
                        passes = {"epochs": arguments.epochs or epochs, "use": arguments.use}
                    cells.append(measured(corpus, scored, backend=backend, **settings, **passes))
                if any(cells):
                    row(model, backend, *cells)


if __name__ == "__main__":
    main()
