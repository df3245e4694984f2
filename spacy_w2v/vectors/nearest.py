"""The rows that score highest for each of many queries, by exact search."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.host.machine import check_device, has_gpu
from spacy_w2v.vectors.matrix import Matrix

# (terms, cosines) in one matrix product. On a CPU the cosines should stay in the cache.
CPU_TILE, GPU_TILE = (256, 1 << 21), (16_384, 1 << 27)
WORTH_A_GPU = 1e11  # multiplications; an estimate of where starting torch repays itself
Found = tuple[NDArray[np.intp], Matrix]
Scorer = Callable[[Any], Any]  # from (queries, terms, rows) cosines to (queries, rows) scores


def first_term(cosines: Any) -> Any:
    return cosines[:, 0]


def nearest(
    matrix: Matrix,
    norms: Matrix,
    terms: Matrix,
    count: int,
    *,
    score: Scorer = first_term,
    device: Any = None,
) -> Found:
    """The `count` best rows of `matrix` and their scores, each (queries, count), best first.

    `terms` is (queries, terms, dim), of unit vectors. `device` is "cpu" for NumPy, a torch
    device, or None to take a GPU if there is one and the work would repay it.
    """
    if device is None:
        device = "cuda" if len(matrix) * terms.size >= WORTH_A_GPU and has_gpu() else "cpu"
    if device == "cpu":
        move, candidates, (most_terms, most_cosines) = np.asarray, _above_floor, CPU_TILE
    else:
        check_device(device)
        move, candidates, (most_terms, most_cosines) = _mover(device), _top, GPU_TILE
    found, queries = [], max(1, most_terms // terms.shape[1])
    for start in range(0, len(terms), queries):
        some = terms[start : start + queries]
        flat, best = move(some.reshape(-1, matrix.shape[1])), None
        step = max(most_cosines // len(flat), count)
        for first in range(0, len(matrix), step):
            cosines = flat @ move(matrix[first : first + step]).T
            cosines /= move(norms[first : first + step])
            scores = score(cosines.reshape(*some.shape[:2], -1))
            owners, columns, values = candidates(scores, count, best)
            best = _merged(best, owners, first + columns, values, len(some), count)
        assert best is not None
        found.append(best)
    if len(found) == 1:
        return found[0]
    rows, scores = zip(*found, strict=True)
    return np.concatenate(rows), np.concatenate(scores)


def _above_floor(scores: Matrix, count: int, best: Found | None) -> tuple[Any, Any, Any]:
    """Few scores beat the worst one kept so far, and comparing is far cheaper than sorting.

    At first, the floor is the `count`th best among the best scores of some groups of rows.
    """
    if best is None:
        groups = min(max(8 * count, 256), scores.shape[1])
        tops = scores[:, : scores.shape[1] // groups * groups].reshape(len(scores), -1, groups)
        hits = np.flatnonzero(scores >= np.partition(tops.max(1), -count)[:, -count, None])
    else:
        hits = np.flatnonzero(scores > best[1][:, -1:])
    owners, columns = np.divmod(hits, scores.shape[1])
    return owners, columns, scores[owners, columns]


def _top(scores: Any, count: int, best: Found | None) -> tuple[Any, Any, Any]:
    values, columns = scores.topk(min(count, scores.shape[1]))
    owners = np.arange(len(scores)).repeat(columns.shape[1])
    return owners, columns.cpu().numpy().ravel(), values.cpu().numpy().ravel()


def _mover(device: Any) -> Any:
    import torch

    return lambda array: torch.tensor(array, device=device)


def _merged(
    best: Found | None, owners: Any, rows: Any, scores: Any, queries: int, count: int
) -> Found:
    """Each query's best among those kept and the candidates; the earlier row wins a tie."""
    if best is not None:
        owners = np.concatenate([np.arange(queries).repeat(count), owners])
        rows = np.concatenate([best[0].ravel(), rows])
        scores = np.concatenate([best[1].ravel(), scores])
    order = np.lexsort((-scores, owners))
    kept = order[owners[order].searchsorted(np.arange(queries))[:, None] + np.arange(count)]
    return rows[kept], scores[kept]
