"""A text's chunks as arrays, and a table of what is known about each distinct one."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from spacy_w2v.corpus.tokenizer.chunk_kernels import Codes, Numbers, find_chunks, look_up


class Chunks(NamedTuple):
    """Parts of a text, with the key of each."""

    text: str
    codes: Codes
    starts: Numbers
    ends: Numbers
    keys: Numbers

    @classmethod
    def of(cls, text: str) -> "Chunks":
        """The runs between white space, in which the text ends."""
        codes = np.frombuffer(text.encode("utf-32-le"), "<u4")
        found = np.empty((3, len(text) // 2 + 1), np.int64)
        return cls(text, codes, *found[:, : find_chunks(codes, *found)])

    def at(self, places: Numbers) -> "Chunks":
        return Chunks(self.text, self.codes, *(column[places] for column in self[2:]))

    def strings(self) -> list[str]:
        text, places = self.text, zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [text[start:end] for start, end in places]


class ChunkTable:
    """A number from 0 up for each key."""

    def __init__(self) -> None:
        self.rows, self.size = np.zeros((2, 2), np.int64), 0

    def values(self, chunks: Chunks, learn: Callable[[Chunks], Iterable[int]]) -> Numbers:
        """Each chunk's number. `learn` gives those of the chunks whose keys are new."""
        if len(self.rows) <= (needed := 2 * self.size + len(chunks.keys)):
            held = self.rows[self.rows[:, 0] != 0]
            self.rows = np.zeros((2 << needed.bit_length(), 2), np.int64)
            self.rows[self._entered(held[:, 0].copy())[2], 1] = held[:, 1]
        values, places, rows = self._entered(chunks.keys)
        if len(rows):
            self.rows[rows, 1] = learned = np.asarray(learn(chunks.at(places)), np.int64)
            self.size += len(rows)
            waiting = np.flatnonzero(values < 0)
            values[waiting] = learned[~values[waiting]]
        return values

    def _entered(self, keys: Numbers) -> tuple[Numbers, Numbers, Numbers]:
        values, new = np.empty_like(keys), np.empty((2, len(keys)), np.int64)
        places, rows = new[:, : look_up(keys, self.rows, values, new)]
        return values, places, rows
