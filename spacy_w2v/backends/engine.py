"""What a back end gives the training loop: a kernel, and the sampler of its batches."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from spacy_w2v.backends.batch import Array, Table

if TYPE_CHECKING:
    from spacy_w2v.backends.word2vec import Word2Vec


class Kernel(Protocol):
    """The owner of the input and output tables while they train."""

    def update(self, batch: Any, first_rate: float, last_rate: float) -> tuple[float, float]:
        """Train on the batch at a linearly falling rate.

        Returns the summed loss, and the summed weight of the pairings with label 1, over all of the
        batch or a sample of it.
        """

    def state(self) -> list[Array]:
        """Writable views of all that training changes, starting with the two tables."""

    def tables(self) -> tuple[Table, Table]:
        """Give up the input and output tables, each (rows, width). Training is then over."""


@dataclass(frozen=True)
class Engine:
    kernel: Kernel
    sampler: Any  # with `chunks`, and `batch(epoch, chunk)`
    threads: int = 1  # how many chunks train at once
    queues: bool = False  # whether the kernel's `queue` is to be given a chunk ahead
    can_stop_soon: bool = True  # so that a signal can wait for one to end
    # For ranks: the model, and how often in an epoch they exchange their changes.
    model: "Word2Vec | None" = None
    rounds: int = 1


def on_host(array: Array) -> Table:
    """Part of a kernel's state as a numpy array."""
    return array if isinstance(array, np.ndarray) else array.cpu().numpy()


def assign(array: Array, values: Table, rows: Any = slice(None)) -> None:
    """Set rows of a kernel's state."""
    array[rows] = values if isinstance(array, np.ndarray) else array.new_tensor(values)
