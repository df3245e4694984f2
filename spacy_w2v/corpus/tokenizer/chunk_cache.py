"""Tokenizing each distinct chunk between spaces only once."""

import os
from array import array
from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.corpus.readers.units import NUL
from spacy_w2v.corpus.tokenizer.chunk_kernels import expand, find_chunks
from spacy_w2v.corpus.tokenizer.forms import Encoded, Numbering

if TYPE_CHECKING:
    from spacy_w2v.corpus.tokenizer.rules import Rules

MOST_CHUNKS = 1 << 21  # the cache starts afresh rather than hold more
LOW_BITS = 0xFF


def joined(texts: Iterable[str]) -> str:
    return f" {NUL} ".join([*texts, ""])


class ChunkCache:
    """Without `rules`, each chunk is one token."""

    def __init__(self, rules: "Rules | None", most: int | None = None) -> None:
        self.rules, self.most = rules, most or MOST_CHUNKS
        # By the low bits of the characters on either side, whether `rules.joins` is worth asking.
        self.suspect = np.zeros((LOW_BITS + 1, LOW_BITS + 1), bool)
        for last, first in map(tuple, rules.halves if rules else ()):
            self.suspect[ord(last) & LOW_BITS, ord(first) & LOW_BITS] = True
        self._forget(0)

    def _forget(self, room: int) -> None:
        self.room, self.sent = room, 0
        self.table = np.zeros((2 << (room - 1).bit_length(), 2), np.int64)  # hash, span
        self.store = array("i")  # the chunks' tokens, as numbers of forms
        self.forms = Numbering()
        self.runs: dict[str, int] = {}  # the spans of chunks that went to spaCy together
        if self.rules:
            self.rules.cores.clear()

    def encode(self, texts: list[str]) -> Encoded:
        return self.encode_joined(joined(texts))

    def encode_joined(self, text: str) -> Encoded:
        most = len(text) // 2
        if most > self.room:
            self._forget(min(max(most, self.most), 64 * most))
        codes = np.frombuffer(text.encode("utf-32-le"), "<u4")
        found = np.empty((4, most), np.int64)
        starts, ends, rows, is_new = found[:, : find_chunks(codes, self.table, found)]

        new = np.flatnonzero(is_new)
        places = zip(starts[new].tolist(), ends[new].tolist(), strict=True)
        chunks = [text[start:end] for start, end in places]
        split = self.rules.split_for_corpus if self.rules else None
        self.table[rows[new], 1] = self._learn(
            [(chunk,) if chunk == NUL or not split else split(chunk) for chunk in chunks]
        )
        spans = self.table.reshape(-1).take(2 * rows + 1)

        if rules := self.rules:
            # Chunks that a special case might join go to spaCy together.
            lefts, rights = codes.take(ends[:-1] - 1) & LOW_BITS, codes.take(starts[1:]) & LOW_BITS
            runs: list[list[int]] = []
            for i in np.flatnonzero(self.suspect.take(lefts * (LOW_BITS + 1) + rights)).tolist():
                if rules.joins(text[starts[i] : ends[i]], text[starts[i + 1] : ends[i + 1]]):
                    runs.append([runs.pop()[0] if runs and runs[-1][1] == i else i, i + 1])
                    spans[i + 1] = 0
            together = [text[starts[first] : ends[last]] for first, last in runs]
            unseen = [one for one in dict.fromkeys(together) if one not in self.runs]
            self.runs |= zip(
                unseen, self._learn([*map(rules.by_spacy, unseen)]).tolist(), strict=True
            )
            spans[[first for first, _ in runs]] = [*map(self.runs.__getitem__, together)]

        tokens = np.empty((spans & 0xFFFFFFFF).sum(), np.int32)
        expand(spans, np.frombuffer(self.store, np.int32), tokens)
        known, self.sent = self.sent, len(self.forms.names)
        return Encoded(self.forms.names[known:], tokens, os.getpid(), known)

    def _learn(self, runs: list[tuple[str, ...]]) -> NDArray[np.int64]:
        """Store runs of tokens, and return their spans."""
        self.room -= len(runs)
        sizes = np.fromiter(map(len, runs), np.int64)
        starts = len(self.store) + np.cumsum(sizes) - sizes
        self.store.extend(map(self.forms.__getitem__, chain.from_iterable(runs)))
        return starts << 32 | sizes
