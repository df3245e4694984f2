"""Sentence vectors beside model2vec's: their scores.

    python -m benchmarks.sentences VECTORS --sentences FILE... --labelled TRAIN TEST

It needs model2vec[distill], which holds transformers back, so give it an environment of its own.
model2vec distils the teacher to the vectors' width, with its defaults. Its own tokenizer splits the
texts, and a word's vector is that of the word as a text.
"""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from model2vec.distill import distill

import spacy_w2v
from benchmarks.measurement import row, scores
from spacy_w2v.corpus.readers.labelled import read_labelled
from spacy_w2v.evaluation.measures import statistic
from spacy_w2v.evaluation.tasks import read_sentence_pairs
from spacy_w2v.vectors.matrix import lengths


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors")
    parser.add_argument("--sentences", type=Path, nargs="+", required=True)
    parser.add_argument("--labelled", type=Path, nargs=2, required=True)
    parser.add_argument("--teacher", default="sentence-transformers/all-MiniLM-L6-v2")
    given = parser.parse_args()
    ours, rated = spacy_w2v.load(given.vectors), [*map(read_sentence_pairs, given.sentences)]
    train, test = (read_labelled(path, "text", "", "utf-8") for path in given.labelled)
    theirs = distill(given.teacher, pca_dims=ours.dim, device="cpu")

    def score(name: str, words: spacy_w2v.WordVectors, embed: Callable) -> None:
        def unit(texts):
            means = np.asarray(embed([*texts]), np.float32)
            return means / lengths(means)[:, None]

        found = scores(words)
        for pairs in rated:
            cosines = np.vecdot(*map(unit, zip(*pairs.items, strict=True)))
            found.append(statistic(cosines, np.array(pairs.ratings)))
        nearest = (unit(text for text, _ in test) @ unit(text for text, _ in train).T).argmax(1)
        found.append(
            np.mean([train[n][1] == label for n, (_, label) in zip(nearest, test, strict=True)])
        )
        row(name, *(f"{one:.3f}" for one in found))

    row(
        "Table",
        "Analogies",
        "WordSim-353",
        "SimLex-999",
        *(path.name for path in given.sentences),
        "Nearest text",
    )
    score("model2vec", spacy_w2v.WordVectors(ours.words, theirs.encode(ours.words)), theirs.encode)
    for precision in ("float32", "float16", "int8"):
        with tempfile.TemporaryDirectory() as folder:
            ours.save(Path(folder, "v"), precision=precision)
            stored = spacy_w2v.load(Path(folder, "v"))
            wheel = spacy_w2v.package(stored, folder).stat().st_size / 1e6
            score(f"Ours, {precision}; a wheel of {wheel:.0f} MB", stored, stored.embed)


if __name__ == "__main__":
    main()
