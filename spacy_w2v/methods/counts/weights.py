"""Weighted count matrices (Turney and Pantel, 2010)."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csr_array

from spacy_w2v.backends.cooccurrences import Cooccurrences
from spacy_w2v.io.frames import frame
from spacy_w2v.vectors.matrix import Matrix

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False)
class CountMatrix:
    """A weighted sparse matrix, with a label for each row and column."""

    matrix: csr_array
    rows: list[str]
    columns: list[str]

    def __repr__(self) -> str:
        shape = f"{len(self.rows):,} rows x {len(self.columns):,} columns"
        return f"<CountMatrix: {shape}, {self.matrix.nnz:,} cells that are not zero>"

    def to_pandas(self) -> "DataFrame":
        """The `row`, `column` and `value` of each cell that is not zero."""
        cells = self.matrix.tocoo()
        rows, columns = (np.array(labels, object) for labels in (self.rows, self.columns))
        return frame({"row": rows[cells.row], "column": columns[cells.col], "value": cells.data})


def positive_pmi(
    entries: tuple[Any, Any, Any], totals: tuple[Any, Any], smoothing: float, shift: float
) -> tuple[Any, Any, Matrix]:
    """The (rows, columns, counts) whose log(P(c | r) / P(c) / shift) is positive, with that value.

    `totals` are the rows' and the columns' sums. P(c) goes with its sum to the power `smoothing`
    (Levy, Goldberg and Dagan, 2015).
    """
    rows, columns, counts = entries
    smoothed = totals[1] ** smoothing
    chances = (shift * smoothed / smoothed.sum()).astype(np.float32)
    ratios = counts / (totals[0].astype(np.float32)[rows] * chances[columns])
    kept = np.flatnonzero(ratios > 1)
    return rows[kept], columns[kept], np.log(ratios[kept], dtype=np.float32)


def word_context(
    counts: Cooccurrences, labels: list[str], smoothing: float | None = None, shift: float = 1
) -> CountMatrix:
    """PPMI, or without a `smoothing` the counts themselves."""
    words = len(labels)
    totals = sum(np.bincount(part["row"], part["value"], words) for part in counts.parts())
    # Pages that are never written take no memory.
    columns, values = np.empty(counts.size, np.int32), np.empty(counts.size, np.float32)
    sizes, size = np.zeros(words + 1, np.int64), 0
    for part in counts.parts():
        entries = part["row"], part["column"], part["value"]
        if smoothing is not None:
            entries = positive_pmi(entries, (totals, totals), smoothing, shift)
        sizes[1:] += np.diff(entries[0].searchsorted(np.arange(words + 1, dtype=np.int32)))
        place = slice(size, size := size + len(entries[0]))
        columns[place], values[place] = entries[1:]
    for array in (columns, values):
        array.resize(size, refcheck=False)  # SciPy would copy a part of an array
    starts = np.cumsum(sizes, dtype=np.int32 if size < 2**31 else np.int64)
    matrix = csr_array((values, columns, starts), (words, words))
    return CountMatrix(matrix, labels, labels)
