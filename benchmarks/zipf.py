"""A made-up corpus with a vocabulary of any size."""

from pathlib import Path

import numpy as np

import spacy_w2v
from spacy_w2v.corpus.store import BLOCK, END, TOKEN, TOKENS, Corpus, Runs

TEXT_LENGTH = 100


def zipf_corpus(folder: Path, words: int, tokens: int) -> Corpus:
    """Independent words by Zipf's law, made unless the folder has them. Only a list of the words is
    prepared, which saves minutes, so `Corpus.open` must be made to return the result."""
    path, edges = folder / TOKENS, np.log(np.arange(3, words + 4))
    if not path.exists():
        spacy_w2v.prepare([[f"w{n}" for n in range(words)]], folder / "words", progress=False)
        draws = np.random.default_rng(0).uniform(edges[0], edges[-1], (tokens // BLOCK, BLOCK))
        blocks = (np.exp(draws, out=draws).astype(TOKEN) - 3).clip(0, words - 1)
        blocks[:, ::TEXT_LENGTH] = END
        blocks.tofile(path)
    listed, blocks = Corpus.open(folder / "words"), np.memmap(path, TOKEN, "r").reshape(-1, BLOCK)
    texts = blocks[:, ::TEXT_LENGTH].size
    manifest = listed.manifest | {"tokens": blocks.size - texts, "texts": texts}
    counts = np.ceil(np.diff(edges) / np.ptp(edges) * manifest["tokens"]).astype(np.int64)
    return Corpus(listed.path, manifest, np.asarray(blocks), counts, Runs(path, TOKEN, BLOCK))
