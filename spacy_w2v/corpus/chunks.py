"""spaCy's rule tokenizer, run once for each distinct chunk between spaces.

The tokenizer splits each chunk on its own, and then matches its special cases over the tokens.
Only that last pass can see across a space (Spanish `EE. UU.`, English `:) )`), so a text in
which it might is handed to the tokenizer whole.
"""

from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import ORTH
from spacy.tokenizer import Tokenizer
from spacy.vocab import Vocab

from spacy_w2v.corpus.affixes import faster_infix_finditer, faster_suffix_search
from spacy_w2v.corpus.encoding import Encoded, Numbering, chunks_of
from spacy_w2v.corpus.store import END
from spacy_w2v.corpus.units import NUL

MOST_CHUNKS = 1_500_000  # the cache starts afresh past this, at about 600 MB
SEPARATOR = "\x1f"  # white space to spaCy, and no special case, which would stop its caching
CHUNKS_PER_CALL = 64  # spaCy stops caching for the rest of a call once it meets a special case


class Bridges:
    """The places at which a special case could match across white space."""

    def __init__(self, tokenizer: Any) -> None:
        affixes_only = _copy(tokenizer, rules={})
        self.halves: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for rule in tokenizer.rules:
            tokens = [token.text for token in affixes_only(rule) if not token.is_space]
            for cut in range(1, len(tokens)):
                left, right = "".join(tokens[:cut]), "".join(tokens[cut:])
                self.halves[left[-1] + right[0]].add((left, right))
        self.codes = np.array([ord(pair[0]) << 32 | ord(pair[1]) for pair in self.halves], np.int64)

    def joins(self, first: str, second: str) -> bool:
        """Whether a match might run from the end of one chunk into the next."""
        return any(
            (first.endswith(left) or left.endswith(first))
            and (second.startswith(right) or right.startswith(second))
            for left, right in self.halves.get(first[-1] + second[0], ())
        )


def is_cacheable(tokenizer: Any) -> bool:
    """Whether this is the rule tokenizer, with no rule that hangs on the white space around it."""
    return type(tokenizer) is Tokenizer and all(
        rule.isspace() or rule == rule.strip() for rule in tokenizer.rules
    )


def _copy(tokenizer: Any, rules: Any, suffixes: Any = None, infixes: Any = None) -> Any:
    """The same tokenizer on a bare vocabulary, which works out no lexical attributes."""
    return Tokenizer(
        Vocab(),
        rules,
        tokenizer.prefix_search,
        suffixes or tokenizer.suffix_search,
        infixes or tokenizer.infix_finditer,
        tokenizer.token_match,
        tokenizer.url_match,
        faster_heuristics=tokenizer.faster_heuristics,
        max_cache_size=MOST_CHUNKS,
    )


class ChunkCache:
    """Gives the tokens that `tokenizer` gives."""

    def __init__(self, tokenizer: Any) -> None:
        self.original = tokenizer
        self.bridges = Bridges(tokenizer)
        self.suffixes = faster_suffix_search(tokenizer.suffix_search)
        self.infixes = faster_infix_finditer(tokenizer.infix_finditer)
        self._forget()

    def _forget(self) -> None:
        self.tokenizer = _copy(self.original, self.original.rules, self.suffixes, self.infixes)
        self.chunks = Numbering([NUL])
        # Chunk c is hashes[bounds[c]:bounds[c + 1]]; its first and last characters are ends[c].
        self.hashes = np.zeros(1, np.uint64)
        self.bounds = np.arange(2)
        self.ends = np.zeros((1, 2), np.int64)

    def encode(self, texts: list[str]) -> Encoded:
        if len(self.chunks) > MOST_CHUNKS:
            self._forget()
        chunks = chunks_of(texts)
        ids = self.chunks.numbers(chunks)
        self._learn(self.chunks.names[len(self.ends) :])

        sizes = self.bounds[ids + 1] - self.bounds[ids]
        shifts = np.repeat(self.bounds[ids + 1] - np.cumsum(sizes), sizes)
        hashes = self.hashes[shifts + np.arange(len(shifts))]
        if bridged := self._bridged(chunks, ids):
            parts = np.split(hashes, np.flatnonzero(hashes == 0) + 1)
            for text in bridged:
                parts[text] = np.append(self.tokenizer(texts[text]).to_array(ORTH), np.uint64(0))
            hashes = np.concatenate(parts)

        distinct, tokens = np.unique(hashes, return_inverse=True)  # 0, the end of a text, is first
        strings = self.tokenizer.vocab.strings
        forms = [strings[key] for key in distinct[1:].tolist()]
        return Encoded(forms, (tokens + END).astype(np.int32))

    def _learn(self, chunks: list[str]) -> None:
        if not chunks:
            return
        calls = (chunks[i : i + CHUNKS_PER_CALL] for i in range(0, len(chunks), CHUNKS_PER_CALL))
        docs = (self.tokenizer(SEPARATOR.join(call) + SEPARATOR) for call in calls)
        hashes = np.concatenate([doc.to_array(ORTH) for doc in docs])
        separators = hashes == self.tokenizer.vocab.strings[SEPARATOR]
        bounds = np.flatnonzero(separators) - np.arange(len(chunks)) + len(self.hashes)
        self.bounds = np.concatenate([self.bounds, bounds])
        self.hashes = np.concatenate([self.hashes, hashes[~separators]])
        ends = "".join([chunk[0] + chunk[-1] for chunk in chunks]).encode("utf-32-le")
        self.ends = np.concatenate([self.ends, np.frombuffer(ends, "<u4").reshape(-1, 2)])

    def _bridged(self, chunks: list[str], ids: NDArray[np.int32]) -> set[int]:
        """The texts in which a special case might match across white space."""
        codes = self.ends[ids[:-1], 1] << 32 | self.ends[ids[1:], 0]
        suspects = np.flatnonzero(np.isin(codes, self.bridges.codes)).tolist()
        places = [i for i in suspects if self.bridges.joins(chunks[i], chunks[i + 1])]
        return set(np.searchsorted(np.flatnonzero(ids == 0), places).tolist())
