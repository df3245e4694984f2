"""Intervals for any figure, from its spread over vectors that were trained on resamples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

FEWEST_REPLICATES = 2


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval, which is None if it has too few `replicates`."""

    value: float
    low: float | None = None
    high: float | None = None
    replicates: int = 0  # those that had the words

    @classmethod
    def of(cls, value: float, replicated: Sequence[float], bound: float = np.inf) -> "Estimate":
        """The interval lies around the `value`, since resamples, which repeat some texts and lack
        others, are biased. Student's t allows for their being few. NaN is left out."""
        found = [one for one in replicated if not np.isnan(one)]
        if len(found) < FEWEST_REPLICATES:
            return cls(value, replicates=len(found))
        from scipy.special import stdtrit

        reach = float(stdtrit(len(found) - 1, 0.975) * np.std(found, ddof=1))
        return cls(value, max(value - reach, -bound), min(value + reach, bound), len(found))

    def __str__(self) -> str:
        interval = "" if self.low is None else f" ({self.low:.3f} to {self.high:.3f})"
        return f"{self.value:.3f}{interval}"
