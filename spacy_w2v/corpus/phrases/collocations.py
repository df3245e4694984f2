"""Finding pairs and triples of words that keep each other's company.

NPMI (Bouma, 2009) is log(p(x, y) / (p(x) p(y))) / -log p(x, y): 0 for independent parts, and 1 for
parts that never occur apart. A triple must pass however it is split in two, unless its middle is a
stop word, as in "bank of america"; then its outer words must.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.corpus.token_file import TokenFile

BITS = 21  # of a word's number, so that three fit in an int64; rarer words are in no phrase
MASK = (1 << BITS) - 1
MOST_CANDIDATES = 1 << 23  # counted at once; past that the rarest are forgotten
OTHER, STOP, CONTENT = range(3)  # a word's kinds
Numbers = NDArray[np.int64]
Floats = NDArray[np.float64]


def collocations(
    file: TokenFile,
    word_of: Numbers,
    counts: Numbers,
    kinds: NDArray[np.int8],
    threshold: float,
    min_count: int,
) -> list[list[int]]:
    """Phrases as the numbers of their words. `word_of` maps the file's tokens, END last."""
    usable = np.flatnonzero((kinds != OTHER) & (counts >= min_count))
    usable = usable[np.argsort(-counts[usable], kind="stable")[:MASK]]
    # From here on, usable words are numbered from 1, and everything else is 0.
    short = np.zeros(len(counts) + 1, np.int64)
    short[usable] = np.arange(1, len(usable) + 1)
    short, kind = short[word_of], np.append(np.int8(OTHER), kinds[usable])
    seen, total = np.append(0, counts[usable]).astype(float), float(counts.sum())

    def passes(together: Numbers, left: Floats, right: Floats) -> NDArray[np.bool_]:
        return np.log(together * total / left / right) >= threshold * np.log(total / together)

    def pair_codes() -> Iterator[Numbers]:
        for part in file.parts(1):
            words = short.take(part)
            content = kind.take(words) == CONTENT
            at = np.flatnonzero(content[:-1] & content[1:])
            yield words[at] << BITS | words[at + 1]

    pairs, pair_counts = _counted(pair_codes(), min_count)
    firsts, seconds = pairs >> BITS, pairs & MASK

    def triple_codes() -> Iterator[Numbers]:
        for part in file.parts(2):
            words = short.take(part)
            sort = kind.take(words)
            at = np.flatnonzero(
                (sort[:-2] == CONTENT) & (sort[1:-1] > OTHER) & (sort[2:] == CONTENT)
            )
            yield (words[at] << BITS | words[at + 1]) << BITS | words[at + 2]

    def pair_count(codes: Numbers) -> Floats:
        """Huge for a pair that was forgotten, whose triple then fails."""
        at = np.searchsorted(pairs, codes)
        return np.where(np.append(pairs, -1)[at] == codes, np.append(pair_counts, 0)[at], total**2)

    triples, together = _counted(triple_codes(), min_count)
    a, b, c = triples >> 2 * BITS, triples >> BITS & MASK, triples & MASK
    whole = passes(together, pair_count(a << BITS | b), seen[c])
    whole &= passes(together, seen[a], pair_count(b << BITS | c))
    chosen = np.where(kind[b] == STOP, passes(together, seen[a], seen[c]), whole)
    found = (
        np.stack([firsts, seconds], 1)[passes(pair_counts, seen[firsts], seen[seconds])],
        np.stack([a, b, c], 1)[chosen],
    )
    return [phrase for some in found for phrase in usable[some - 1].tolist()]


def _counted(parts: Iterable[Numbers], min_count: int) -> tuple[Numbers, Numbers]:
    """The codes seen `min_count` times, in order, and their counts."""
    codes = counts = np.zeros(0, np.int64)
    for batch in _batches(parts):
        batch.sort()
        firsts = np.flatnonzero(np.diff(batch, prepend=-1))
        new, new_counts = batch[firsts], np.diff(firsts, append=len(batch))
        at = np.searchsorted(codes, new)
        known = np.append(codes, -1)[at] == new
        counts[at[known]] += new_counts[known]
        codes = np.insert(codes, at[~known], new[~known])
        counts = np.insert(counts, at[~known], new_counts[~known])
        if len(codes) > MOST_CANDIDATES:
            kept = counts > np.partition(counts, len(codes) // 4)[len(codes) // 4]
            codes, counts = codes[kept], counts[kept]
    return codes[counts >= min_count], counts[counts >= min_count]


def _batches(parts: Iterable[Numbers]) -> Iterator[Numbers]:
    """Enough at once that merging them with the counts so far costs little."""
    held: list[Numbers] = []
    for part in parts:
        held.append(part)
        if sum(map(len, held)) >= MOST_CANDIDATES // 2:
            yield np.concatenate(held)
            held = []
    if held:
        yield np.concatenate(held)
