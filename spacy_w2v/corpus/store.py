"""A prepared corpus on disk.

`tokens.bin` holds little-endian int32 word ids, commonest word first, with END after each text,
padded with END to a whole number of blocks. The other files are the lexicon's.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.lexicon import Lexicon
from spacy_w2v.outputs import CORPUS

TOKENS = "tokens.bin"
TOKEN = np.dtype("<i4")
END = -1
BLOCK = 4096


@dataclass(frozen=True)
class Corpus:
    """An open prepared corpus."""

    path: Path
    manifest: dict[str, Any]
    blocks: NDArray[np.int32]  # (blocks, BLOCK), memory-mapped
    counts: NDArray[np.int64]  # of every word, falling

    @classmethod
    def open(cls, path: Path) -> "Corpus":
        with CORPUS.opening(path) as manifest:
            blocks = np.asarray(np.memmap(path / TOKENS, TOKEN, "r")).reshape(-1, BLOCK)
            return cls(path, manifest, blocks, np.load(path / "counts.npy", mmap_mode="r"))

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def size(self) -> int:
        """The number of tokens."""
        return int(self.manifest["tokens"])

    def lexicon(self, min_count: int = 1) -> Lexicon:
        """The words seen at least `min_count` times."""
        with CORPUS.opening(self.path):
            return Lexicon.read(self.path, self.manifest, int((self.counts >= min_count).sum()))

    def texts(self) -> Iterator[list[str]]:
        """Each text as its words."""
        words, text = self.lexicon().words, []
        for block in self.blocks:
            for token in block.tolist():
                if token != END:
                    text.append(words[token])
                elif text:
                    yield text
                    text = []
