"""The processes that train one model. This is the usual case of one; see `ranks` for several."""

from typing import Any

from spacy_w2v.backends.batch import Array
from spacy_w2v.backends.engine import like


class Team:
    rank, size = 0, 1

    def gathered(self, value: Any) -> list[Any]:
        """Each rank's value."""
        return [value]

    def begin(self, state: list[Array], model: Any) -> None:
        """Give all ranks the first one's weights."""

    def note(self, batch: Any) -> None:
        """Learn which rows a batch will change."""

    def exchange(self, totals: list[float], rate: float, share: float, late: bool) -> list[float]:
        """Merge the ranks' changes over a `share` of an epoch, and add up their `totals`. If
        `late`, the changes reach the weights only at the next exchange."""
        return totals

    def settle(self) -> None:
        """Wait for late changes, and take them in."""

    def undo(self) -> None:
        """Drop all changes that have not been merged and taken in."""

    def scale(self, tables: list[Array], factors: Array) -> None:
        """Multiply each of the tables' rows by its factor, once all changes are settled."""
        for table in tables:
            table *= like(table, factors)
