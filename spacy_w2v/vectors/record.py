"""What training leaves besides the vectors that users see."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]


@dataclass(frozen=True)
class Record:
    """Both tables of a trained model, and how they came to be."""

    inputs: Matrix
    outputs: Matrix  # the context vectors
    settings: dict[str, Any]  # every setting, with the derived ones filled in
    losses: list[float]  # each epoch's mean loss per positive pairing
    tokens: int  # in the corpus
    seconds: float  # of training alone

    def rows(self, part: slice = slice(None)) -> Matrix:
        """Rows of the table that the setting `use` chooses."""
        if self.settings["use"] == "sum":
            return self.inputs[part] + self.outputs[part]
        return (self.inputs if self.settings["use"] == "input" else self.outputs)[part]
