"""The file of tokens while it is being prepared, which later passes read and shorten in place."""

import os
from collections.abc import Callable, Iterator
from typing import IO

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.corpus.store import BLOCK, END, TOKEN

PART = 1 << 20  # tokens
Tokens = NDArray[np.int32]


class TokenFile:
    """Holds no empty text."""

    def __init__(self, file: IO[bytes], keeps_track: bool = False) -> None:
        self.file = file
        # For each pass, which of the texts that it was given were not empty.
        self.passes: list[bytearray] | None = [bytearray()] if keeps_track else None
        self.size = self.texts = 0  # the size counts each END
        self._last = END

    def append(self, tokens: Tokens) -> None:
        previous = np.concatenate([[self._last], tokens])
        if self.passes:
            self.passes[-1] += (previous[:-1][tokens == END] != END).tobytes()
        tokens = tokens[(tokens != END) | (previous[:-1] != END)]
        self.file.seek(self.size * TOKEN.itemsize)
        self.file.write(tokens.astype(TOKEN).tobytes())
        self.size, self._last = self.size + len(tokens), previous[-1]
        self.texts += int(np.count_nonzero(tokens == END))

    def _read(self, first: int, last: int, ahead: int) -> Tokens:
        """A part, and `ahead` more tokens, for which END stands in past `last`."""
        size = min(PART, last - first)
        self.file.seek(first * TOKEN.itemsize)
        data = self.file.read(min(size + ahead, last - first) * TOKEN.itemsize)
        tokens = np.frombuffer(data, TOKEN)
        return np.pad(tokens, (0, size + ahead - len(tokens)), constant_values=END)

    def parts(self, ahead: int) -> Iterator[Tokens]:
        """Each part overlaps the next by `ahead` tokens."""
        return (self._read(first, self.size, ahead) for first in range(0, self.size, PART))

    def rewrite(self, change: Callable[[Tokens], tuple[Tokens, int]], ahead: int = 0) -> None:
        """`change` gives what replaces the start of a part, and how many tokens that start has."""
        first, last = 0, self.size
        self.size, self.texts, self._last = 0, 0, END
        if self.passes:
            self.passes.append(bytearray())
        while first < last:
            tokens, used = change(self._read(first, last, ahead))
            self.append(tokens)
            first += used

    def of_kept_texts(self, values: Tokens) -> Tokens:
        """From a value for each text that was appended, those of the texts that are left."""
        for kept in self.passes or ():
            values = values[np.frombuffer(kept, bool)]
        return values

    def finish(self) -> None:
        """Pad to whole blocks."""
        self.file.truncate(self.size * TOKEN.itemsize)
        self.file.seek(0, os.SEEK_END)
        self.file.write(np.full(-self.size % BLOCK, END, TOKEN).tobytes())
