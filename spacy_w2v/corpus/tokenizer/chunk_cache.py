"""Tokenizing each distinct chunk between spaces only once, and most of those by their shape."""

import os
from array import array
from collections.abc import Iterable
from itertools import accumulate, chain
from typing import TYPE_CHECKING
from unicodedata import is_normalized

import numpy as np

from spacy_w2v.corpus.readers.units import NUL
from spacy_w2v.corpus.tokenizer import chunk_kernels as kernels
from spacy_w2v.corpus.tokenizer.chunk_kernels import LONGEST_SHAPE, LOW_BITS, Numbers
from spacy_w2v.corpus.tokenizer.chunk_table import Chunks, ChunkTable
from spacy_w2v.corpus.tokenizer.forms import Encoded, Numbering
from spacy_w2v.corpus.tokenizer.shapes import Kinds, character_kinds

if TYPE_CHECKING:
    from spacy_w2v.corpus.tokenizer.rules import Rules

MOST_CHUNKS = 1 << 21  # the cache starts afresh rather than hold more
FIRST_ACCENT = 0x300  # a chunk of earlier characters is in the normal form NFC


def joined(texts: Iterable[str]) -> str:
    return f" {NUL} ".join([*texts, ""])


class ChunkCache:
    """Without `rules`, each chunk is one token. A span is as `kernels.expand` takes it."""

    def __init__(self, rules: "Rules | None", most: int | None = None) -> None:
        self.rules, self.most = rules, most or MOST_CHUNKS
        self.kinds = character_kinds(rules.searches) if rules else None
        # By the low bits of the characters on either side, whether `rules.joins` is worth asking.
        self.suspect = np.zeros((LOW_BITS + 1, LOW_BITS + 1), bool)
        self.special = ChunkTable()  # what keeps a chunk from being cut by its shape
        if rules:
            for last, first in map(tuple, rules.halves):
                self.suspect[ord(last) & LOW_BITS, ord(first) & LOW_BITS] = True
            cases = Chunks.of(joined("".join(rule.split()) for rule in rules.special))
            self.special.values(cases, lambda new: [s in rules.splitting for s in new.strings()])
        self._forget()

    def _forget(self) -> None:
        self.spans, self.cuts, self.numbers = ChunkTable(), ChunkTable(), ChunkTable()
        self.store = array("i")  # the chunks' tokens, as numbers of forms
        self.forms, self.sent = Numbering(), 0
        self.runs: dict[str, int] = {}  # the spans of chunks that went to spaCy together

    def encode(self, texts: list[str]) -> Encoded:
        return self.encode_joined(joined(texts))

    def encode_joined(self, text: str) -> Encoded:
        if self.spans.size + len(self.runs) > self.most:
            self._forget()
        chunks = Chunks.of(text)
        spans = self.spans.values(chunks, self._learn)
        if self.rules:
            self._join(chunks, spans, self.rules)
        tokens = np.empty((spans & 0xFFFFFFFF).sum(), np.int32)
        kernels.expand(spans, np.frombuffer(self.store, np.int32), tokens)
        known, self.sent = self.sent, len(self.forms.names)
        return Encoded(self.forms.names[known:], tokens, os.getpid(), known)

    def _learn(self, chunks: Chunks) -> Numbers:
        if self.rules is None:
            return self._stored([*zip(chunks.strings())])
        spans = np.zeros(len(chunks.keys), np.int64)
        if self.kinds is not None:
            spans = self._by_shape(chunks, self.rules, self.kinds)
        split, rest = self.rules.split_for_corpus, np.flatnonzero(spans & 0xFFFFFFFF == 0)
        spans[rest] = self._stored(
            [(chunk,) if chunk == NUL else split(chunk) for chunk in chunks.at(rest).strings()]
        )
        return spans

    def _by_shape(self, chunks: Chunks, rules: "Rules", kinds: Kinds) -> Numbers:
        """A chunk that its shape does not settle gets an empty span."""

        def learn_cuts(new: Chunks) -> list[int]:
            split = (rules.by_patterns(s) if len(s) <= LONGEST_SHAPE else () for s in new.strings())
            return [sum(1 << end - 1 for end in accumulate(map(len, some))) for some in split]

        text, codes, starts, ends, _ = chunks
        shapes, highest, sizes = np.empty((3, len(starts)), np.int64)
        kernels.find_shapes(codes, starts, ends, *kinds, shapes, highest)
        cuts = self.cuts.values(chunks._replace(keys=shapes), learn_cuts)
        cuts[codes[starts] == ord(NUL)] = 0
        accented = np.flatnonzero(highest >= FIRST_ACCENT)
        cuts[accented[[not is_normalized("NFC", s) for s in chunks.at(accented).strings()]]] = 0
        found = np.empty((3, np.bitwise_count(cuts).sum()), np.int64)
        count = kernels.cut_chunks(codes, starts, cuts, self.special.rows, sizes, found)
        tokens = Chunks(text, codes, *found[:, :count])
        numbers = self.numbers.values(tokens, lambda new: self.forms.numbers(new.strings()))
        return self._appended(sizes, numbers)

    def _join(self, chunks: Chunks, spans: Numbers, rules: "Rules") -> None:
        """Chunks that a special case might join go to spaCy together."""
        text, codes, starts, ends, _ = chunks
        found = np.empty_like(starts)
        lefts = found[: kernels.find_borders(codes, starts, ends, self.suspect, found)]
        pairs = chunks.at(lefts).strings(), chunks.at(lefts + 1).strings()
        runs: list[list[int]] = []
        for i in lefts[[*map(rules.joins, *pairs)]].tolist():
            runs.append([runs.pop()[0] if runs and runs[-1][1] == i else i, i + 1])
            spans[i + 1] = 0
        for first, last in runs:
            if (together := text[starts[first] : ends[last]]) not in self.runs:
                (self.runs[together],) = self._stored([rules.by_spacy(together)])
            spans[first] = self.runs[together]

    def _stored(self, runs: list[tuple[str, ...]]) -> Numbers:
        sizes = np.fromiter(map(len, runs), np.int64)
        return self._appended(sizes, self.forms.numbers([*chain.from_iterable(runs)]))

    def _appended(self, sizes: Numbers, numbers: np.ndarray) -> Numbers:
        """Store runs of forms' numbers, and return their spans."""
        starts = len(self.store) + np.cumsum(sizes) - sizes
        self.store.frombytes(numbers.astype(np.int32).tobytes())
        return starts << 32 | sizes
