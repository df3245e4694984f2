"""From texts to the rows of their words, with the tokens that spaCy gives."""

import threading
from array import array
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import batched, groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.corpus.readers.units import NUL, checked_text
from spacy_w2v.corpus.store import END
from spacy_w2v.corpus.tokenizer.chunk_cache import ChunkCache, joined
from spacy_w2v.corpus.tokenizer.encoder import Encoder
from spacy_w2v.corpus.tokenizer.forms import Numbering
from spacy_w2v.settings.text import text_settings
from spacy_w2v.vectors.table import VectorTable
from spacy_w2v.vocab.tokens import checked_sequence, words_of

NO_ROW, COMPOSED = -2, -3  # for a word with no vector, and for one that only subwords have
TEXTS_AT_ONCE, DOCS_AT_ONCE, CHARACTERS_AT_ONCE = 2048, 256, 1 << 18
WORTH_A_BATCH = 2000  # characters; fewer are quicker in plain Python
MOST_REMEMBERED, MOST_CHUNKS = 200_000, 1 << 19  # chunks of single texts, and of batches
Rows = NDArray[np.int32]


class Piece(NamedTuple):
    rows: Rows  # each token's row or NO_ROW, with END after each text
    texts: int
    composed: list[str]  # the words that only subwords have, numbered on from the table's rows


class TextRows:
    """Remembers how each chunk between spaces was split. Any thread may use it."""

    def __init__(self, vectors: VectorTable) -> None:
        self.vectors, self.lock = vectors, threading.Lock()
        # Each chunk's rows, and the last characters of chunks that a special case may join it to.
        self.chunks: dict[str, tuple[tuple[int, ...], str]] = {}
        self.cache: ChunkCache | None = None  # for batches
        self.forms: list[str] = []  # as that numbers them
        self.form_rows = array("i")
        self._remembered = lru_cache(MOST_REMEMBERED)(self._row)

    @cached_property
    def encoder(self) -> Encoder | None:
        """None where texts must go to spaCy whole, as to have their phrases merged."""
        lexicon = self.vectors.lexicon
        encoder = Encoder(text_settings({}), lexicon.nlp, lexicon.tokenization)
        return encoder if encoder.is_fast and not lexicon.nlp.pipeline else None

    def _row(self, word: str) -> int:
        row = self.vectors.find(word) if word.strip() else NO_ROW
        return row if row is not None else COMPOSED if self.vectors.subwords else NO_ROW

    def of_short(self, text: str) -> list[int] | None:
        """The rows of a short string's known words, or None if it must go to `of_texts`."""
        if len(text) > WORTH_A_BATCH or (encoder := self.encoder) is None:
            return None
        rows: list[int] = []
        known, last = self.chunks.get, " "
        for chunk in text.split():
            own, after = known(chunk) or self._learn(chunk, encoder)
            if last[-1] in after and not encoder.can_cut(last, chunk):
                return None
            rows += own
            last = chunk
        return None if self.vectors.subwords and COMPOSED in rows else rows

    def _learn(self, chunk: str, encoder: Encoder) -> tuple[tuple[int, ...], str]:
        if len(self.chunks) >= MOST_REMEMBERED:
            self.chunks.clear()
        words, rules = checked_text(chunk, "The text").split(), encoder.rules
        if rules:
            words = [token for word in words for token in rules.split_for_corpus(word)]
        rows = tuple(row for row in map(self._remembered, words) if row != NO_ROW)
        found = self.chunks[chunk] = rows, rules.joining.get(chunk[0], "") if rules else ""
        return found

    def of_texts(self, texts: Iterable[Any]) -> Iterator[Piece]:
        """The texts, a few thousand at a time."""
        for kind, run in groupby(checked_sequence(texts), type):
            for some in batched(run, TEXTS_AT_ONCE if issubclass(kind, str) else DOCS_AT_ONCE):
                yield from self._pieces(some, issubclass(kind, str))

    def _pieces(self, texts: tuple[Any, ...], are_strings: bool) -> Iterator[Piece]:
        text = joined(texts) if are_strings and self.encoder else ""
        if len(text) > CHARACTERS_AT_ONCE and len(texts) > 1:
            for half in batched(texts, -(-len(texts) // 2)):
                yield from self._pieces(half, are_strings)
            return
        composed = Numbering()
        if len(text) > WORTH_A_BATCH:
            rows = self._encoded(texts, text, composed)
        else:
            rows = np.array([row for one in texts for row in self._of_one(one, composed)], np.int32)
        yield Piece(rows, len(texts), composed.names)

    def _of_one(self, text: Any, composed: Numbering) -> list[int]:
        if isinstance(text, str) and self.encoder:
            if (rows := self.of_short(text)) is None:
                return [*self._encoded((text,), joined([text]), composed).tolist()]
        else:
            pairs = (
                (word, self._remembered(word)) for word in words_of(self.vectors.lexicon, text)
            )
            rows = [
                len(self.vectors) + composed[word] if row == COMPOSED else row
                for word, row in pairs
            ]
        return [*rows, END]

    def _encoded(self, texts: tuple[str, ...], text: str, composed: Numbering) -> Rows:
        """`text` is the `texts` joined."""
        if text.count(NUL) > len(texts):
            text = joined(checked_text(one, "A text") for one in texts)
        with self.lock:
            assert self.encoder
            # While it is out, an interrupt cannot leave a half-filled cache for the next call.
            chunks, self.cache = self.cache or ChunkCache(self.encoder.rules, MOST_CHUNKS), None
            try:
                encoded = chunks.encode_joined(text)
            except UnicodeEncodeError:
                checked_text(text, "A text")  # which says so
                raise
            self.forms[encoded.known :] = encoded.forms
            # END as a form's number finds the last entry.
            self.form_rows[encoded.known :] = array("i", [*map(self._row, encoded.forms), END])
            self.cache = chunks
            rows = np.frombuffer(self.form_rows, np.int32).take(encoded.tokens)
            if self.vectors.subwords:
                places = np.flatnonzero(rows == COMPOSED)
                numbers = composed.numbers([self.forms[n] for n in encoded.tokens[places].tolist()])
                rows[places] = len(self.vectors) + numbers
        return rows
