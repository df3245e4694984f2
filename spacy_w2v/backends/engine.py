"""What a back end gives the training loop: a kernel, and the sampler of its batches."""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from spacy_w2v.backends.batch import Array, Table

if TYPE_CHECKING:
    from spacy_w2v.backends.word2vec import Word2Vec


Totals = tuple[float, float]  # of the loss, and of the weight of the pairings with label 1
Draw = Callable[[], tuple[Any, float, float]]  # gives a batch, and its first and last rate


class Kernel(Protocol):
    """The owner of the input and output tables while they train."""

    def updates(self, draws: Iterable[Draw]) -> Generator[Totals]:
        """Train on each batch in turn, at a linearly falling rate. Batches may be drawn a little
        ahead, on any thread. Totals are over all of a batch or a sample of it."""

    def state(self) -> list[Array]:
        """Writable views of all that training changes, starting with the two tables."""

    def tables(self) -> tuple[Table, Table]:
        """Give up the input and output tables, each (rows, width). Training is then over."""


@dataclass(frozen=True)
class Engine:
    kernel: Kernel
    sampler: Any  # with `chunks`, and `batch(epoch, chunk)`
    can_stop_soon: bool = True  # so that a signal can wait for one to end
    # For ranks: the model, and how often in an epoch they exchange their changes.
    model: "Word2Vec | None" = None
    rounds: int = 1


def on_host(array: Array) -> Table:
    """Part of a kernel's state as a numpy array."""
    return array if isinstance(array, np.ndarray) else array.cpu().numpy()


def like(array: Array, values: Table) -> Array:
    """The values on the device of part of a kernel's state."""
    return values if isinstance(array, np.ndarray) else array.new_tensor(values)


def assign(array: Array, values: Table, rows: Any = slice(None)) -> None:
    """Set rows of a kernel's state."""
    array[rows] = like(array, values)
