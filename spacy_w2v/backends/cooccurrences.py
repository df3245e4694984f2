"""A file of word-context counts, in order of row."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

ENTRY = np.dtype([("row", "<i4"), ("column", "<i4"), ("value", "<f4")])
MOST_ENTRIES = 1 << 22  # in one thread's buffer; more would gain nothing
READ_AT_ONCE = 1 << 19  # entries, which stay in the cache
Entries = NDArray[np.void]


@dataclass(frozen=True)
class Cooccurrences:
    """A file of `size` entries, which holds (i, j) and (j, i) alike."""

    path: Path
    size: int

    def parts(self) -> Iterator[Entries]:
        with self.path.open("rb") as file:
            while len(entries := np.fromfile(file, ENTRY, READ_AT_ONCE)):
                yield entries
