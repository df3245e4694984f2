"""Adapting general vectors to a domain: what is gained there, and what is lost elsewhere.

    python -m benchmarks.warm_start VECTORS TRAIN.csv TEST.csv [--words pin declined]

The files have a `text` and a label. Training sees TRAIN's texts alone. A test text takes the label
of the training text whose mean vector is nearest.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

import spacy_w2v
from benchmarks.measurement import row, scores
from spacy_w2v.pipeline.labelled import read_labelled


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("vectors", "train", "test"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--words", nargs="*", default=[])
    given = parser.parse_args()
    train, test = (
        [*zip(*read_labelled(path, "text", "", "utf-8"), strict=True)]
        for path in (given.train, given.test)
    )
    sets = {"As they were": spacy_w2v.load(given.vectors)}
    for options in ({}, {"learning_rate": 0.05}, {"freeze": True}):
        adapted = spacy_w2v.train(given.train, init=given.vectors, progress=False, **options)
        sets[f"init {options or ''}"] = adapted
    row("Vectors", "Words", "Accuracy", "Analogies", "WordSim-353", "SimLex-999", *given.words)
    for name, vectors in sets.items():
        nearest = KNeighborsClassifier(1, metric="cosine").fit(vectors.embed(train[0]), train[1])
        figures = [nearest.score(vectors.embed(test[0]), np.array(test[1])), *scores(vectors)]
        near = [", ".join(dict(vectors.most_similar(word, topn=3))) for word in given.words]
        row(name, f"{len(vectors):,}", *(f"{figure:.3f}" for figure in figures), *near)


if __name__ == "__main__":
    main()
