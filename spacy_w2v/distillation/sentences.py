"""The sample of a corpus's sentences that the table is fitted to."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.corpus.store import END, Corpus
from spacy_w2v.vectors.matrix import parts

# Short texts are what a mean of vectors is used on, so they go whole and fill up to this share of
# the sample. The rest are pieces of sentences, which teach as much as whole ones for less.
SHORT_TEXT, SHORT_SHARE, LONGEST_PIECE, FEWEST_TOKENS = 32, 0.75, 14, 2
SENTENCE_ENDS = {*".!?。！？؟।"}
BLOCKS_AT_ONCE, TOKENS_FOR_A_SENTENCE, FEWEST_RUNS = 64, 1000, 256  # bound what is read
Sentence = NDArray[np.int32]


def sample_sentences(corpus: Corpus, words: list[str], count: int, seed: int) -> list[Sentence]:
    """Up to `count` distinct runs of tokens, none of which crosses the end of a text."""
    draw = np.random.default_rng(seed)
    ends = [row for row, word in enumerate(words) if word in SENTENCE_ENDS]
    runs = [*parts(len(corpus.blocks), BLOCKS_AT_ONCE)]
    size = BLOCKS_AT_ONCE * corpus.blocks.shape[1]
    chosen = draw.permutation(len(runs))[: max(FEWEST_RUNS, count * TOKENS_FOR_A_SENTENCE // size)]
    found: tuple[list[Any], list[Any]] = [], []
    for run in (runs[number] for number in np.sort(chosen).tolist()):
        offset = run.start * corpus.blocks.shape[1]
        for kind, more in zip(found, _spans(corpus.blocks[run].ravel(), ends), strict=True):
            kind.append(more + offset)
    tokens, sample = corpus.blocks.reshape(-1), dict[bytes, Sentence]()
    texts, pieces = (draw.permutation(np.concatenate(spans)) for spans in found)
    for spans, wanted in ((texts, int(count * SHORT_SHARE)), (pieces, count), (texts, count)):
        for start, end in spans:
            if len(sample) >= wanted:
                break
            sample[tokens[start:end].tobytes()] = np.array(tokens[start:end])
    return [*sample.values()]


def _spans(tokens: Sentence, sentence_ends: list[int]) -> tuple[Any, Any]:
    """The (start, end) of each short text, and of each piece of the others."""
    is_end = np.append(tokens == END, True)
    stops = np.flatnonzero(is_end)
    starts = np.append(0, stops[:-1] + 1)
    is_short = stops - starts <= SHORT_TEXT
    is_long = np.repeat(~is_short, stops - starts + 1) & ~is_end
    follows = np.append(True, is_end[:-1] | np.isin(tokens, sentence_ends))
    firsts = np.flatnonzero(follows & is_long)
    cuts = np.flatnonzero(follows | is_end)
    sizes = cuts[cuts.searchsorted(firsts, "right")] - firsts
    # A long sentence falls into pieces of equal length.
    counts = -(-sizes // LONGEST_PIECE)
    owners = np.repeat(np.arange(len(firsts)), counts)
    places = np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
    pieces = (
        firsts[owners, None]
        + (places[:, None] + [0, 1]) * sizes[owners, None] // counts[owners, None]
    )
    texts = np.stack([starts, stops], 1)[is_short]
    return tuple(spans[spans[:, 1] - spans[:, 0] >= FEWEST_TOKENS] for spans in (texts, pieces))
