"""The two distributions over words that word2vec samples from."""

import numpy as np
from numpy.typing import NDArray

NOISE_EXPONENT = 0.75  # word2vec.c's


def keep_probabilities(counts: NDArray[np.int64], sample: float) -> NDArray[np.float32]:
    """The chance that each word survives subsampling: sqrt(t / f) + t / f, as in word2vec.c.

    f is the word's share of the text and t is `sample`; 0 keeps everything.
    """
    if not sample:
        return np.ones(len(counts), np.float32)
    ratio = sample * counts.sum() / counts
    return np.minimum(np.sqrt(ratio) + ratio, 1).astype(np.float32)


def keep_table(counts: NDArray[np.int64], types: int, sample: float) -> NDArray[np.float32]:
    """The same for any token of a corpus: 0 for rarer words, and for END in the last place."""
    return np.pad(keep_probabilities(counts, sample), (0, types + 1 - len(counts)))


def kept_counts(counts: NDArray[np.int64], sample: float) -> NDArray[np.float64]:
    """How often an epoch trains on each word, in expectation."""
    return np.multiply(keep_probabilities(counts, sample), counts, dtype=np.float64)


def noise_shares(counts: NDArray[np.int64], exponent: float) -> NDArray[np.float64]:
    """The chance of each word being drawn as a negative."""
    mass = counts.astype(np.float64) ** exponent
    return mass / mass.sum()


def noise_table(shares: NDArray[np.float64]) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """Walker's alias table for `noise_shares`.

    To draw, pick a row uniformly and keep it with chance `own[row]`, else take `alias[row]`.

    Lay the light rows' shortfalls end to end, and the heavy rows' surpluses beside them. A
    light row is topped up by the heavy row in whose surplus its shortfall starts. A heavy row
    that thereby gives too much is topped up by the next heavy row.
    """
    mass = shares / shares.mean()
    is_heavy = mass >= min(1, mass.max())
    light, heavy = np.flatnonzero(~is_heavy), np.flatnonzero(is_heavy)
    shortfalls = np.concatenate([[0], np.cumsum(1 - mass[light])])
    surpluses = np.cumsum(mass[heavy] - 1)
    alias = np.empty(len(mass), np.int32)
    alias[light] = heavy[
        np.searchsorted(surpluses, shortfalls[:-1], "right").clip(max=len(heavy) - 1)
    ]
    alias[heavy] = np.append(heavy[1:], heavy[-1])
    given = shortfalls[np.searchsorted(shortfalls, surpluses).clip(max=len(light))]
    mass[heavy] = 1 - (given - surpluses)
    return mass.astype(np.float32), alias
