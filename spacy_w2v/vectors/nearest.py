"""The rows that score highest for each of many queries, by exact search."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.host.machine import best_gpu, check_device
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
        device = (len(matrix) * terms.size >= WORTH_A_GPU and best_gpu()) or "cpu"
    if device != "cpu":
        return _on_device(matrix, norms, terms, count, score, device)
    most_terms, most_cosines = CPU_TILE
    found, queries = [], max(1, most_terms // terms.shape[1])
    for start in range(0, len(terms), queries):
        some = terms[start : start + queries]
        flat, best = some.reshape(-1, matrix.shape[1]), None
        step = max(most_cosines // len(flat), count)
        for first in range(0, len(matrix), step):
            cosines = flat @ np.asarray(matrix[first : first + step]).T
            cosines /= norms[first : first + step]
            scores = score(cosines.reshape(*some.shape[:2], -1))
            owners, columns, values = _above_floor(scores, count, best)
            best = _merged(best, owners, first + columns, values, len(some), count)
        assert best is not None
        found.append(best)
    if len(found) == 1:
        return found[0]
    rows, scores = zip(*found, strict=True)
    return np.concatenate(rows), np.concatenate(scores)


def floor_of(scores: Matrix, count: int) -> Matrix:
    """For each query, a score that `count` rows reach: it is that many groups' best or less."""
    groups = min(max(8 * count, 256), scores.shape[1])
    tops = scores[:, : scores.shape[1] // groups * groups].reshape(len(scores), -1, groups)
    return np.partition(tops.max(1), -count)[:, -count, None]


def _above_floor(scores: Matrix, count: int, best: Found | None) -> tuple[Any, Any, Any]:
    """Few scores beat the worst one kept so far, and comparing is far cheaper than sorting. Where
    many do, as when rare words come to meet their like, these rows set a floor of their own."""
    hits = None if best is None else np.flatnonzero(scores > best[1][:, -1:])
    if hits is None or len(hits) > 4 * count * len(scores):
        hits = np.flatnonzero(scores >= floor_of(scores, count))
    owners, columns = np.divmod(hits, scores.shape[1])
    return owners, columns, scores[owners, columns]


def _on_device(
    matrix: Matrix, norms: Matrix, terms: Matrix, count: int, score: Scorer, device: Any
) -> Found:
    """Each row is sent once, and the best so far stay there until the end."""
    import torch

    check_device(device)
    most_terms, most_cosines = GPU_TILE
    groups = torch.tensor(terms, device=device).split(max(1, most_terms // terms.shape[1]))
    step = max(
        min(most_cosines // len(groups[0].flatten(0, 1)), most_cosines // terms.shape[2]), count
    )
    best = [(some.new_empty(len(some), 0).long(), some.new_empty(len(some), 0)) for some in groups]
    for first in range(0, len(matrix), step):
        part = torch.tensor(matrix[first : first + step], device=device)
        part /= torch.tensor(norms[first : first + step], device=device)[:, None]
        for number, some in enumerate(groups):
            values, columns = score(some @ part.T).topk(min(count, len(part)))
            rows = torch.cat([best[number][0], first + columns], 1)
            values, order = torch.cat([best[number][1], values], 1).sort(
                descending=True, stable=True
            )
            best[number] = rows.gather(1, order[:, :count]), values[:, :count]
    found, scores = (torch.cat(parts).cpu().numpy() for parts in zip(*best, strict=True))
    return found, scores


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
