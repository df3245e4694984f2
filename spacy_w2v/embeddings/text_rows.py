"""From texts to the rows of their words, with the tokens that spaCy gives."""

import threading
from array import array
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import batched, groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.corpus.readers.units import checked_text
from spacy_w2v.corpus.store import END
from spacy_w2v.corpus.tokenizer.chunk_cache import ChunkCache
from spacy_w2v.corpus.tokenizer.encoder import Encoder
from spacy_w2v.settings.text import text_settings
from spacy_w2v.vectors.table import VectorTable
from spacy_w2v.vocab.tokens import checked_sequence, words_of

NO_ROW, COMPOSED = -2, -3  # for a word with no vector, and for one that only subwords have
TEXTS_AT_ONCE, CHARACTERS_AT_ONCE = 4096, 1 << 20
WORTH_A_BATCH = 2000  # characters; fewer are quicker in plain Python
MOST_REMEMBERED = 200_000  # chunks of single texts
Rows = NDArray[np.int32]


class TextRows:
    """Remembers how each chunk between spaces was split. Any thread may use it."""

    def __init__(self, vectors: VectorTable) -> None:
        self.vectors, self.lock = vectors, threading.Lock()
        # Each chunk's rows, and the last characters of chunks that a special case may join it to.
        self.chunks: dict[str, tuple[tuple[int, ...], str]] = {}
        self.cache: ChunkCache | None = None  # for batches
        self.forms: list[str] = []  # as that numbers them
        self.form_rows = array("i")

    @cached_property
    def encoder(self) -> Encoder | None:
        """None where texts must go to spaCy whole, as to have their phrases merged."""
        lexicon = self.vectors.lexicon
        encoder = Encoder(text_settings({}), lexicon.nlp, lexicon.tokenization)
        return encoder if encoder.is_fast and not lexicon.nlp.pipeline else None

    def _row(self, word: str) -> int:
        if not word.strip():
            return NO_ROW
        row = self.vectors.find(word)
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
        rows = tuple(row for row in map(self._row, words) if row != NO_ROW)
        found = self.chunks[chunk] = rows, rules.joining.get(chunk[0], "") if rules else ""
        return found

    def of_texts(self, texts: Iterable[Any]) -> tuple[Rows, list[str]]:
        """Each token's row or NO_ROW, with END after each text; and the words that only subwords
        have, whose rows are numbered on from the table's."""
        composed: dict[str, int] = {}

        def beyond(word: str) -> int:
            return len(self.vectors) + composed.setdefault(word, len(composed))

        @cache
        def row_of(word: str) -> int:
            return beyond(word) if (row := self._row(word)) == COMPOSED else row

        found = array("i")
        for batch in _batches(checked_sequence(texts)):
            if isinstance(batch, tuple) and self.encoder and sum(map(len, batch)) > WORTH_A_BATCH:
                found.frombytes(self._encoded(batch, self.encoder, beyond).tobytes())
                continue
            for text in batch:
                rows: Any = self.of_short(text) if isinstance(text, str) else None
                if rows is None and isinstance(text, str) and self.encoder:
                    rows = self._encoded((text,), self.encoder, beyond)[:-1].tolist()
                elif rows is None:
                    rows = map(row_of, words_of(self.vectors.lexicon, text))
                found.extend(rows)
                found.append(END)
        return np.frombuffer(found, np.int32), [*composed]

    def _encoded(self, texts: tuple[str, ...], encoder: Encoder, beyond: Any) -> Rows:
        if checked_text(joined := "".join(texts), "A text") != joined:
            texts = tuple(checked_text(text, "A text") for text in texts)
        with self.lock:
            # While it is out, an interrupt cannot leave a half-filled cache for the next call.
            chunks, self.cache = self.cache or ChunkCache(encoder.rules), None
            encoded = chunks.encode([*texts])
            self.forms[encoded.known :] = encoded.forms
            # END as a form's number finds the last entry.
            self.form_rows[encoded.known :] = array("i", [*map(self._row, encoded.forms), END])
            self.cache = chunks
            rows = np.frombuffer(self.form_rows, np.int32).take(encoded.tokens)
            if self.vectors.subwords:
                places = np.flatnonzero(rows == COMPOSED)
                rows[places] = [beyond(self.forms[n]) for n in encoded.tokens[places].tolist()]
        return rows


def _batches(texts: Iterable[Any]) -> Iterator[Iterable[Any]]:
    """Tuples of strings, and other runs of other texts."""
    for kind, run in groupby(texts, type):
        if not issubclass(kind, str):
            yield run
            continue
        for some in batched(run, TEXTS_AT_ONCE):
            pieces = 1 + sum(map(len, some)) // CHARACTERS_AT_ONCE
            yield from batched(some, -(-len(some) // pieces))
