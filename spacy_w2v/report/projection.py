"""From unit vectors to points in a plane."""

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.errors import InputError
from spacy_w2v.report.tsne import tsne
from spacy_w2v.vectors.matrix import Matrix

FEWEST_FOR_TSNE = 5
Points = NDArray[np.float64]  # (points, 2)


def project(unit: Matrix, method: str) -> tuple[Points, list[str], str]:
    """The points, the axes' titles, and a sentence on the method."""
    if method not in ("pca", "tsne"):
        raise InputError(f"method must be pca or tsne; got {method!r}.")
    centred = unit - unit.mean(0, np.float64)
    left, lengths, _ = np.linalg.svd(centred, full_matrices=False)
    points, kept = np.zeros((len(unit), 2)), np.zeros(2)
    if lengths[0] > 1e-6:
        count = min(2, len(lengths))
        points[:, :count] = left[:, :count] * lengths[:count]
        kept[:count] = lengths[:count] ** 2 / (lengths**2).sum()
    if method == "pca" or len(unit) < FEWEST_FOR_TSNE or not kept[1]:
        titles = [f"Component {n} ({share:.0%})" for n, share in enumerate(kept, 1)]
        return points, titles, f"PCA keeps {kept.sum():.0%} of the variance."
    note = "t-SNE keeps neighbours close; long distances mean little."
    return tsne(unit, points.astype(np.float32)).astype(np.float64), [], note
