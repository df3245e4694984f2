"""Subwords: speed and quality beside the floret package, rare words, and unseen inflections.

    python -m benchmarks.subwords --text TEXT --rare PAIRS --german TEXT --russian TEXT

`--text` has spaces between its tokens, and needs `pip install floret`. PAIRS has rated pairs of
rare words. The other texts are raw. Each part runs only if its file is given.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

import spacy_w2v
from benchmarks.measurement import command, options_of, row, scores
from benchmarks.training import SKIPGRAM
from spacy_w2v.host.machine import cores

SUBWORDS = {"min_n": 4, "max_n": 5, "buckets": 50_000, "hashes": 2}
# Lemmas, and a form of each that is deleted from the text before training.
INFLECTED = {
    "de": {
        "Kind": "Kindern",
        "Freund": "Freunden",
        "Stunde": "Stunden",
        "Zimmer": "Zimmers",
        "Vater": "Vaters",
        "schön": "schönes",
        "klein": "kleinem",
        "fragen": "fragten",
        "lachen": "lachten",
        "Gesicht": "Gesichter",
        "Buch": "Büchern",
        "gehen": "gingen",
    },
    "ru": {
        "человек": "человеком",
        "голова": "головою",
        "комната": "комнатах",
        "дорога": "дорогой",
        "говорить": "говорили",
        "хороший": "хорошего",
        "женщина": "женщиной",
        "рука": "руками",
        "большой": "большими",
        "минута": "минуты",
        "день": "днями",
        "идти": "шли",
    },
}


def beside_floret(text: Path, rare: Path | None, folder: Path) -> None:
    import floret

    spacy_w2v.train([["a", "b"]], progress=False)  # fills numba's cache
    corpus = folder / "corpus"
    read = command("prepare", text, "-o", corpus, "--pretokenized", "--keep-case")["wall"]
    options = options_of(SKIPGRAM | SUBWORDS)
    ours = command("train", corpus, "-o", folder / "ours", "--subwords", *options)["wall"] + read
    started = time.perf_counter()
    hashing = {"minn": 4, "maxn": 5, "bucket": 50_000, "hashCount": 2, "mode": "floret"}
    model = floret.train_unsupervised(str(text), **hashing, thread=cores(), verbose=0)
    theirs = time.perf_counter() - started
    model.save_floret_vectors(str(folder / "peer.floret"))
    model.save_vectors(str(folder / "peer.vec"))
    sets = {
        "floret": spacy_w2v.load(folder / "peer.floret", vocabulary=folder / "peer.vec"),
        "ours": spacy_w2v.load(folder / "ours"),
    }
    row("Trainer", "From text s", "Analogies", "WordSim-353", "SimLex-999", "Speed")
    for (name, vectors), seconds in zip(sets.items(), (theirs, ours), strict=True):
        quality = (f"{score:.3f}" for score in scores(vectors))
        row(name, f"{seconds:.1f}", *quality, f"{theirs / seconds:.1f}x")
    words = ["kingdomish", "King", "Straße", "царство"]
    gap = max(np.abs(sets["floret"][word] - model[word]).max() for word in words)
    print(f"Largest difference between floret's vectors and ours from its table: {gap:.1e}")
    if rare:
        sets["ours, without subwords"] = spacy_w2v.train(
            corpus, progress=False, decay=0, **SKIPGRAM
        )
        row("Rare words", "Pairs covered", "Score", "Score on the pairs that all cover")
        for name, results in spacy_w2v.compare(sets, pairs=[rare], builtin=False).items():
            (one,) = results.values()
            shared = f"{one.shared.score:.3f} ({one.shared.covered})"
            row(name, f"{one.covered} of {one.total}", f"{one.score:.3f}", shared)


def inflections(text: Path, lang: str, folder: Path) -> None:
    left_out = {form.lower() for form in INFLECTED[lang].values()}
    texts = spacy_w2v.prepare(text, folder / lang, lang=lang, progress=False).texts()
    thinned = ([word for word in words if word not in left_out] for words in texts)
    vectors = spacy_w2v.train(thinned, subwords=True, progress=False)
    row("Left out", "Lemma", f"Its rank among {len(vectors):,} words", "Nearest")
    for lemma, form in INFLECTED[lang].items():
        ranked = [word for word, _ in vectors.most_similar(form, topn=len(vectors))]
        rank = ranked.index(lemma.lower()) + 1 if lemma.lower() in ranked else "too rare"
        row(form, lemma, rank, ", ".join(ranked[:3]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("text", "rare", "german", "russian"):
        parser.add_argument(f"--{name}", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for lang, text in {"de": given.german, "ru": given.russian}.items():
            if text:
                inflections(text, lang, Path(folder))
        if given.text:
            beside_floret(given.text, given.rare, Path(folder))


if __name__ == "__main__":
    main()
