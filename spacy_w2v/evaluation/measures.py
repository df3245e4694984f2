"""Accuracy and rank correlation over weighted items, so that a bootstrap is only weights."""

from collections.abc import Iterator

import numpy as np

from spacy_w2v.evaluation.outcomes import Values

RESAMPLES, Z_95 = 1000, 1.959964
FEWEST_ITEMS, LEAST_SHARE = 100, 0.05
WEIGHTS_AT_ONCE = 1 << 21


def ranks(values: Values, weights: Values) -> Values:
    """Each value's rank when items are repeated as a row of `weights` says. Ties get their mean."""
    order = np.argsort(values, kind="stable")
    distinct, starts = np.unique(values[order], return_index=True)
    sizes = np.add.reduceat(weights[:, order], starts, axis=1)
    return (sizes.cumsum(1) - (sizes - 1) / 2)[:, distinct.searchsorted(values)]


def weighted(values: Values, ratings: Values | None, weights: Values) -> Values:
    """For each row of `weights`, the mean of `values`, or their Spearman's correlation with
    `ratings`; NaN where either is constant."""
    total = weights.sum(1, keepdims=True)
    if ratings is None:
        return weights @ values / np.where(total > 0, total, np.nan)[:, 0]
    first, second = (ranks(side, weights) - (total + 1) / 2 for side in (values, ratings))
    spread = np.sqrt((weights * first**2).sum(1) * (weights * second**2).sum(1))
    return (weights * first * second).sum(1) / np.where(spread > 0, spread, np.nan)


def is_enough(covered: int, total: int) -> bool:
    """Whether a score on so many of a benchmark's items says something about the benchmark."""
    return covered >= min(total / 2, max(FEWEST_ITEMS, total * LEAST_SHARE))


def statistic(values: Values, ratings: Values | None = None) -> float | None:
    """None where there are too few items, or too little variety, to give a score."""
    if len(values) < (1 if ratings is None else 3):
        return None
    score = float(weighted(values, ratings, np.ones((1, len(values))))[0])
    return None if np.isnan(score) else score


def resamples(items: int, room: int = 0) -> Iterator[Values]:
    """How often each item is drawn in each resample, the same at every call."""
    draw, step = np.random.default_rng(0), max(1, WEIGHTS_AT_ONCE // max(items, room))
    for first in range(0, RESAMPLES, step):
        count = min(step, RESAMPLES - first)
        drawn = draw.integers(items, size=(count, items)) + items * np.arange(count)[:, None]
        yield np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float)


def resampled_questions(questions: list[tuple[str, ...]]) -> Iterator[Values]:
    """The same for analogies, which are far fewer in effect than in number: each is made of two
    word pairs that many others share. So it is the pairs that are drawn."""
    numbers: dict[tuple[str, ...], int] = {}
    halves = [numbers.setdefault(pair, len(numbers)) for q in questions for pair in (q[:2], q[2:])]
    first, second = np.array(halves).reshape(-1, 2).T
    if len(numbers) > len(questions):  # the questions share little
        yield from resamples(len(questions))
        return
    for weights in resamples(len(numbers), len(questions)):
        yield weights[:, first] * weights[:, second]


def middle(resampled: Values) -> tuple[float, float] | None:
    """The range of the middle 95% of the values that are numbers."""
    resampled = resampled[~np.isnan(resampled)]
    return tuple(np.percentile(resampled, [2.5, 97.5]).tolist()) if len(resampled) else None


def accuracy_interval(marks: Values) -> tuple[float, float]:
    """Wilson's 95% interval for ones among zeros. Unlike a bootstrap's, it holds if all are 1."""
    pad, right, count = Z_95**2, float(marks.sum()), len(marks)
    reach = Z_95 * (right * (count - right) / count + pad / 4) ** 0.5
    return (right + pad / 2 - reach) / (count + pad), (right + pad / 2 + reach) / (count + pad)
