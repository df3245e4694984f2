"""Testing each word against splits with the groups shuffled, at a false discovery rate of 5%.

A word's statistic is the squared distance between its mean contexts on the two sides, over what
noise would give for those sides' weights. So a word that is merely commoner on one side is not
flagged. Most words are soon reached by enough shuffles to be settled (Besag and Clifford, 1991),
and only the rest go on.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.comparison.contexts import Contexts, Uses
from spacy_w2v.io.progress import Meter

FALSE_DISCOVERY = 0.05
FIRST_ROUND, GROWTH, LONGEST_ROUND = 200, 4, 4000  # shuffles
FEW_WORDS = 100  # can afford finer p-values from the start
SETTLED = 10  # shuffles that reach a word's own statistic
CHANCE = 3  # standard deviations above the shuffles' mean
ROUNDING = 1e-4


@dataclass(frozen=True)
class Verdicts:
    changes: NDArray[np.float64]
    p_values: NDArray[np.float64]
    q_values: NDArray[np.float64]
    shuffles: int  # the most that a word had


def statistics(uses: Uses, splits: Any) -> Any:
    """For each column of `splits`, which has 1 for each group of the second side."""
    total, chosen = uses.weights.sum(), splits[uses.groups]
    centred = (uses.means - uses.weights @ uses.means / total) * uses.weights[:, None]
    sums, second = centred.T @ chosen, uses.weights @ chosen
    balance = second * (total - second) / total
    return np.einsum("ij,ij->j", sums, sums) / np.where(balance > 0.25, balance, np.inf)


def side_means(uses: Uses, is_second: Any) -> Any:
    """(2, dim)"""
    weights = uses.weights * (is_second[uses.groups] == [[False], [True]])
    return weights @ uses.means / weights.sum(1, keepdims=True).clip(min=1)


def shuffled(
    contexts: Contexts,
    words: Any,
    most: int,
    seed: int,
    progress: Meter,
    visit: Callable[[int, Uses], None],
) -> Verdicts:
    """Test the words against at `most` so many shuffles, and `visit` each once by its number."""
    from scipy.stats import false_discovery_control

    sides, draw = contexts.split.is_second, np.random.default_rng(seed)
    changes, (reached, tried) = np.zeros(len(words)), np.zeros((2, len(words)), np.int64)
    open_words, done = np.arange(len(words)), 0
    size = FIRST_ROUND if len(words) > FEW_WORDS else LONGEST_ROUND
    while True:
        size = min(size, most - done)
        splits = np.tile(sides, (1 + size, 1))  # the first is the real one
        draw.permuted(splits[1:], axis=1, out=splits[1:])
        splits = np.ascontiguousarray(splits.T, np.float32)
        progress.count(f"shuffles up to {done + size:,}", len(open_words))
        for count, number in enumerate(open_words.tolist(), 1):
            found = statistics(uses := contexts.uses(words[number]), splits)
            reached[number] += (found[1:] >= found[0] * (1 - ROUNDING) - 1e-9).sum()
            if not done:
                changes[number] = _beyond_chance(found, side_means(uses, sides))
                visit(number, uses)
            progress.reach(count)
        tried[open_words] = done = done + size
        q_values = false_discovery_control(p_values := (reached + 1) / (tried + 1))
        open_words = open_words[reached[open_words] < SETTLED]
        if done == most or (q_values[open_words] <= FALSE_DISCOVERY).all():
            return Verdicts(changes, p_values, q_values, done)
        size = min(size * GROWTH, LONGEST_ROUND)


def _beyond_chance(found: Any, means: Any) -> float:
    """The distance between the sides' means, about 1 less their cosine, without the part of it that
    shuffles can reach."""
    distance = np.square(means[0] - means[1]).sum() / max(np.square(means).sum(), 1e-12)
    chance = found[1:].mean() + CHANCE * found[1:].std()
    return float(distance * (1 - chance / found[0])) if found[0] > 1e-9 else -1.0
