"""A prepared corpus on disk.

`tokens.bin` holds little-endian int32 word ids, commonest word first, with END after each text,
padded with END to a whole number of blocks. The other files are the lexicon's.
"""

import json
import os
import threading
import weakref
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.io.manifests import CORPUS
from spacy_w2v.vocab.lexicon import Lexicon

TOKENS = "tokens.bin"
PHRASE_WORDS = "phrase_words.json"  # each spelling seen within a phrase, and its commonest phrase
GROUP_NAMES, GROUPS = "groups.json", "groups.npy"
TOKEN = np.dtype("<i4")
END = -1
BLOCK, BLOCKS_AT_ONCE = 4096, 256


class Runs:
    """A file as runs of equal length, which any thread can read. Zeros fill up a short last one.

    Unlike a memory map, this holds no memory. The file stays open, so replacing it changes nothing.
    """

    def __init__(self, path: Path, dtype: np.dtype[Any], length: int) -> None:
        self.file, self.lock = path.open("rb", buffering=0), threading.Lock()
        weakref.finalize(self, self.file.close)
        self.dtype, self.length = dtype, length
        self.count = -(-os.fstat(self.file.fileno()).st_size // (length * dtype.itemsize))

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, numbers: Any) -> NDArray[Any]:
        runs = np.zeros((len(numbers), self.length), self.dtype)
        size = self.length * self.dtype.itemsize
        starts = [size * int(number) for number in numbers]
        with self.lock:
            for run, start in zip(runs.view(np.uint8), starts, strict=True):
                self.file.seek(start)
                self.file.readinto(run.data)
        return runs


@dataclass(frozen=True, repr=False)
class Corpus:
    """An open prepared corpus."""

    path: Path
    manifest: dict[str, Any]
    blocks: NDArray[np.int32]  # (blocks, BLOCK), memory-mapped
    counts: NDArray[np.int64]  # of every word, falling
    streamed: Runs  # the same blocks

    @classmethod
    def open(cls, path: Path, verify: bool = False) -> "Corpus":
        with CORPUS.opening(path, verify) as manifest:
            blocks = np.asarray(np.memmap(path / TOKENS, TOKEN, "r")).reshape(-1, BLOCK)
            counts = np.load(path / "counts.npy", mmap_mode="r")
            return cls(path, manifest, blocks, counts, Runs(path / TOKENS, TOKEN, BLOCK))

    def __reduce__(self) -> tuple[Any, ...]:
        return Corpus.open, (self.path,)

    def __repr__(self) -> str:
        sizes = f"{self.size:,} tokens in {self.manifest['texts']:,} texts"
        return f"<Corpus at {self.path}: {sizes}, {len(self.counts):,} distinct words>"

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def size(self) -> int:
        """The number of tokens."""
        return int(self.manifest["tokens"])

    @property
    def fingerprint(self) -> list[str]:
        return [self.manifest["files"][name]["sha256"] for name in (TOKENS, "words.json")]

    @property
    def spelling(self) -> list[Any]:
        """What besides its words decides how the vectors will be looked up."""
        hashes = [self.manifest["files"][f]["sha256"] for f in ("spellings.json", "tokenizer.bin")]
        return [*hashes, self.manifest["folded"], self.manifest["tokenizer"]["lang"]]

    def lexicon(self, min_count: int = 1) -> Lexicon:
        """The words seen at least `min_count` times."""
        with CORPUS.opening(self.path):
            return Lexicon.read(self.path, self.manifest, int((self.counts >= min_count).sum()))

    def with_phrase_words(self, lexicon: Lexicon, rows: list[Any]) -> Lexicon:
        """Lead each word of a phrase that has no row of its own to its commonest phrase. `rows`
        has the lexicon's row for each of this corpus's first words."""
        if PHRASE_WORDS in self.manifest["files"]:
            parts = json.loads((self.path / PHRASE_WORDS).read_bytes())
        else:
            own = self.lexicon()
            places = sorted(map(own.keys.__getitem__, own.phrases), reverse=True)
            parts = {word: place for place in places for word in own.words[place].split(" ")}
        spellings: dict[str, int] = {}
        for spelling, place in parts.items():
            if place < len(rows):
                row = lexicon.find(key := lexicon.fold(spelling))
                forms = (form for form in (key, spelling) if form not in lexicon.keys)
                spellings |= dict.fromkeys(forms, rows[place] if row is None else row)
        return replace(lexicon, spellings=spellings | lexicon.spellings)

    def groups(self) -> tuple[list[list[str]], NDArray[np.int32]]:
        """Each group's name, as its fields' values, and each text's group. Without groups there are
        no names, and each text has a number of its own."""
        if GROUPS not in self.manifest["files"]:
            return [], np.arange(self.manifest["texts"], dtype=TOKEN)
        return json.loads((self.path / GROUP_NAMES).read_bytes()), np.load(self.path / GROUPS)

    def bounds(self) -> NDArray[np.int64]:
        """Text i and its END lie between the places i and i + 1 among the tokens."""
        firsts = range(0, len(self.blocks), BLOCKS_AT_ONCE)
        ends = [
            np.flatnonzero(self.blocks[n : n + BLOCKS_AT_ONCE] == END) + n * BLOCK for n in firsts
        ]
        return np.concatenate([[-1], *ends])[: self.manifest["texts"] + 1] + 1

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
