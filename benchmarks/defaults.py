"""Our defaults beside gensim's, on the start of a text.

    python -m benchmarks.defaults TEXT --tagger en_core_web_sm --pairs FILE... --sentences FILE

"Tags" is a ridge probe for words' commonest tags, tested on a fifth of the words that it never saw.
The tags are model-labelled: the tagger is run on every 50th line of the whole text.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from itertools import islice
from pathlib import Path

import numpy as np
import spacy
from gensim.models import Word2Vec

import spacy_w2v
from benchmarks.measurement import row
from spacy_w2v.host.machine import cores


def tags_of(lines: list[str], tagger: str) -> dict[str, str]:
    seen = defaultdict(Counter)
    for doc in spacy.load(tagger, enable=["tok2vec", "tagger"]).pipe(islice(lines, 0, None, 50)):
        for token in doc:
            if token.is_alpha:
                seen[token.lower_][token.tag_] += 1
    return {word: counts.most_common(1)[0][0] for word, counts in seen.items()}


def probed(vectors: spacy_w2v.WordVectors, tags: dict[str, str]) -> float:
    words = [word for word in vectors.words if word in tags]
    rows = np.array([[*vectors.direction(word), 1] for word in words])
    names, truth = np.unique([tags[word] for word in words], return_inverse=True)
    seen = np.arange(len(words)) % 5 > 0
    gram = rows[seen].T @ rows[seen] + np.eye(rows.shape[1])
    weights = np.linalg.solve(gram, rows[seen].T @ np.eye(len(names))[truth[seen]])
    return ((rows[~seen] @ weights).argmax(1) == truth[~seen]).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--tagger", required=True)
    parser.add_argument("--pairs", nargs="*", default=[])
    parser.add_argument("--sentences", nargs="*", default=[])
    parser.add_argument("--words", type=float, nargs="+", default=[1e6, 3e6, np.inf])
    given = parser.parse_args()
    with given.text.open(encoding="utf-8") as file:
        lines = [*file]
    tags, sizes = tags_of(lines, given.tagger), np.cumsum([len(line.split()) for line in lines])
    for words in given.words:
        with tempfile.TemporaryDirectory() as folder:
            texts = lines[: sizes.searchsorted(words, "right") + 1]
            corpus = spacy_w2v.prepare(texts=texts, output=folder, progress=False)
            models = {
                "Ours": spacy_w2v.train(corpus, progress=False),
                "Ours, --positions": spacy_w2v.train(corpus, positions=True, progress=False),
            }
            for name, sg in (("gensim, skip-gram", 1), ("gensim, CBOW", 0)):
                models[name] = spacy_w2v.load(Word2Vec([*corpus.texts()], sg=sg, workers=cores()))
        for name, vectors in models.items():
            found = spacy_w2v.evaluate(vectors, pairs=given.pairs, sentences=given.sentences)
            figures = [*(one.score or np.nan for one in found.values()), probed(vectors, tags)]
            row(f"{corpus.size:,}", name, *(f"{figure:.3f}" for figure in figures))


if __name__ == "__main__":
    main()
