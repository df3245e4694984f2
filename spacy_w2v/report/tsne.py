"""t-SNE (van der Maaten and Hinton, 2008) for unit vectors.

Each point is drawn to its nearest neighbours and pushed from all points. In a large map, each step
takes the push from a sample of them, so a step's time grows only in line with their number.
"""

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.vectors.matrix import Matrix, parts
from spacy_w2v.vectors.nearest import nearest

PERPLEXITY, STEPS, PUSHING, MOMENTUM = 10, 300, 256, 0.8
EARLY_STEPS, EXAGGERATION = 60, 6


def tsne(unit: Matrix, start: Matrix) -> Matrix:
    """From points in the plane to better ones."""
    count, draw = len(unit), np.random.default_rng(0)
    neighbors, affinities = _affinities(unit, min(PERPLEXITY, max(2, count / 8)))
    points = start / start[:, 0].std() + draw.normal(0, 0.01, start.shape)  # equal rows part
    points, speed = points.astype(np.float32), np.zeros((count, 2), np.float32)
    for step in range(STEPS):
        strength = EXAGGERATION if step < EARLY_STEPS else 1
        force = strength * _pull(points, neighbors, affinities)
        force += _push(points, draw.permutation(count)[:PUSHING])
        rate = min(1, 3 * (1 - step / STEPS)) / strength  # falling, so that the noise dies down
        speed = MOMENTUM * speed + rate * force
        points += speed
    return points


def _affinities(unit: Matrix, perplexity: float) -> tuple[NDArray[np.intp], Matrix]:
    """Each row's nearest others, and a softmax of their cosines that has that perplexity."""
    count = min(len(unit), int(2 * perplexity) + 1)
    rows, cosines = nearest(unit, np.ones(len(unit), "f"), unit[:, None], count, device="cpu")
    rows, gaps = rows[:, 1:], cosines[:, 1:] - cosines[:, 1:2]
    log_sharpness = np.full((len(unit), 1), 4, np.float32)
    for halving in range(12):
        shares = np.exp(gaps * np.exp(log_sharpness))
        shares /= shares.sum(1, keepdims=True)
        is_flat = -np.vecdot(shares, np.log(shares + 1e-30)) > np.log(perplexity)
        log_sharpness += np.where(is_flat, 4, -4)[:, None] / 2**halving
    return rows, shares / 2


def _pull(points: Matrix, neighbors: NDArray[np.intp], affinities: Matrix) -> Matrix:
    gaps = [axis.take(neighbors) - axis[:, None] for axis in np.ascontiguousarray(points.T)]
    weights = affinities / (1 + gaps[0] ** 2 + gaps[1] ** 2)
    pulls = [gap * weights for gap in gaps]
    both = [p.sum(1) - np.bincount(neighbors.ravel(), p.ravel(), len(points)) for p in pulls]
    return np.stack(both, 1, dtype=np.float32)


def _push(points: Matrix, sample: NDArray[np.intp]) -> Matrix:
    """1 + |a - b|² is a product of rows, (a, |a|², 1) by (-2b, 1, 1 + |b|²)."""
    squares, ones = np.vecdot(points, points)[:, None], np.ones((len(points), 1), np.float32)
    ours = np.hstack([points, squares, ones])
    theirs = np.hstack([-2 * points, ones, 1 + squares])[sample].T
    sums, total = np.empty_like(ours), -float(len(sample))  # less each point's own term
    for part in parts(len(points), 256):
        closeness = np.reciprocal(ours[part] @ theirs)
        total += float(closeness.sum())
        sums[part] = np.square(closeness, out=closeness) @ ours[sample]
    return (points * sums[:, 3:] - sums[:, :2]) * (len(points) / total)
