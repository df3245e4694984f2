"""A corpus drawn again from its own texts or groups, with replacement."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.corpus.store import BLOCK, TOKEN, Corpus, Runs
from spacy_w2v.corpus.token_file import PART, TokenFile


def resampled(
    corpus: Corpus, draw: np.random.Generator, path: Path
) -> tuple[Corpus, NDArray[np.int64]]:
    """The new corpus, whose tokens are written to `path`, and how often it has each word. It keeps
    the first one's words and `counts`. Copies of a text lie far apart, in separate passes."""
    numbers = np.unique(corpus.groups()[1], return_inverse=True)[1]
    groups, bounds, tokens = numbers.max() + 1, corpus.bounds(), corpus.blocks.reshape(-1)
    copies = np.bincount(draw.integers(groups, size=groups), minlength=groups)[numbers]
    counts = np.zeros(len(corpus.counts) + 1, np.int64)
    with path.open("w+b") as stream:
        file = TokenFile(stream)
        for turn in range(copies.max()):
            for first in range(0, bounds[-1], PART):
                last = min(first + PART, bounds[-1])
                low, high = bounds.searchsorted(first, "right") - 1, bounds.searchsorted(last)
                sizes = np.diff(bounds[low : high + 1].clip(first, last))
                file.append(some := tokens[first:last][np.repeat(copies[low:high] > turn, sizes)])
                np.add.at(counts, some, 1)
        file.finish()
    manifest = corpus.manifest | {"tokens": file.size - file.texts, "texts": file.texts}
    blocks = np.asarray(np.memmap(path, TOKEN, "r")).reshape(-1, BLOCK)
    return replace(
        corpus, manifest=manifest, blocks=blocks, streamed=Runs(path, TOKEN, BLOCK)
    ), counts[:-1]
