"""What training leaves besides the vectors that users see."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
ROWS_AT_ONCE = 16_384


def lengths(matrix: Matrix) -> Matrix:
    """Each row's length, with 1 for a row of zeros."""
    norms = np.sqrt(np.vecdot(np.asarray(matrix), np.asarray(matrix)))
    return np.where(norms == 0, np.float32(1), norms)


def not_finite(matrix: Matrix) -> Iterator[int]:
    """The rows that hold NaN or infinity."""
    for first in range(0, len(matrix), ROWS_AT_ONCE):
        finite = np.isfinite(matrix[first : first + ROWS_AT_ONCE])
        yield from () if finite.all() else (first + np.flatnonzero(~finite.all(1))).tolist()


def has_contexts(settings: dict[str, Any]) -> bool:
    """Whether a model's output table holds word vectors. Else it has a tree's nodes, or what LSA
    adds up for a query."""
    return settings.get("loss") != "hierarchical" and settings["method"] != "lsa"


@dataclass(frozen=True)
class Items:
    """Vectors of something other than words: documents, or pairs of words."""

    labels: list[str]
    matrix: Matrix

    @cached_property
    def norms(self) -> Matrix:
        return lengths(self.matrix)


@dataclass(frozen=True)
class Record:
    """Both tables of a trained model, and how they came to be."""

    inputs: Matrix
    outputs: Matrix  # the context vectors
    settings: dict[str, Any]  # every setting, with the derived ones filled in
    losses: list[float]  # each epoch's mean loss per positive pairing
    tokens: int  # in the corpus
    seconds: float  # of training alone
    singular_values: list[float] = field(default_factory=list)
    items: Items | None = None
    identity: dict[str, Any] | None = None  # what a checkpoint of the run would have had

    def rows(self, part: slice = slice(None)) -> Matrix:
        """Rows of the table that the setting `use` chooses."""
        if self.settings["use"] == "sum":
            return self.inputs[part] + self.outputs[part]
        return (self.inputs if self.settings["use"] == "input" else self.outputs)[part]
