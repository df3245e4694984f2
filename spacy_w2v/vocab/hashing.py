"""From a word to the rows that its character n-grams hash to.

In spaCy's floret mode, a word between "<" and ">" and each of its n-grams are hashed as UTF-8 with
MurmurHash3 x64_128. The first `hashes` 32-bit parts of the result, modulo the table's height, are
rows. fastText has another hash, and rows of their own for the words that it was trained on.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.errors import require

WORDS_AT_ONCE = 1 << 15
HashedRows = tuple[
    NDArray[np.int64], NDArray[np.int32]
]  # where each word's rows start, and all rows


@dataclass(frozen=True)
class Hashing:
    """How a word is turned into rows."""

    buckets: int
    min_n: int
    max_n: int
    hashes: int = 1
    seed: int = 2166136261  # floret's
    bow: str = "<"
    eow: str = ">"
    scheme: str = "floret"  # or "fasttext"

    @property
    def is_floret(self) -> bool:
        """Whether spaCy can hash in the same way."""
        return self.scheme == "floret"

    def rows(self, words: Sequence[str]) -> HashedRows:
        """Word i's rows lie between the bounds i and i + 1."""
        hashed = self._floret if self.is_floret else self._fasttext
        sizes, rows = [0], [np.zeros(0, np.int32)]
        for first in range(0, len(words), WORDS_AT_ONCE):
            some = [*map(hashed, words[first : first + WORDS_AT_ONCE])]
            parts = np.frombuffer(b"".join(some), "<u4") % np.uint32(self.buckets)
            rows.append(parts.astype(np.int32))
            sizes += [len(one) // 4 for one in some]
        return np.cumsum(sizes, dtype=np.int64), np.concatenate(rows)

    def _floret(self, word: str) -> bytes:
        from mmh3 import mmh3_x64_128_digest as digest

        text = self.bow + word + self.eow
        sizes = range(self.min_n, min(self.max_n, len(text)) + 1)
        grams = [text, *[text[i : i + n] for n in sizes for i in range(len(text) - n + 1)]]
        keys = map(str.encode, grams, repeat("utf-8"), repeat("surrogatepass"))
        return b"".join([digest(key, self.seed)[: 4 * self.hashes] for key in keys])

    def _fasttext(self, word: str) -> bytes:
        require("gensim", "Hashing as fastText does")
        from gensim.models.fasttext import ft_ngram_hashes

        word = word.encode(errors="replace").decode()
        return np.array(ft_ngram_hashes(word, self.min_n, self.max_n, 2**32), "<u4").tobytes()
