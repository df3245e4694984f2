"""From the forms that tokenizers give to words: dropping, counting, folding and ranking."""

import unicodedata
from array import array
from collections import Counter, defaultdict
from collections.abc import Container

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.corpus.encoding import Encoded, Numbering
from spacy_w2v.corpus.settings import TextSettings
from spacy_w2v.corpus.store import END
from spacy_w2v.corpus.units import NUL
from spacy_w2v.lexicon import Lexicon, Tokenization

DROPPED = END - 1


class Vocabulary(Numbering):
    """Numbers and counts the forms of a whole corpus."""

    def __init__(self, settings: TextSettings, stop_words: Container[str]) -> None:
        super().__init__()
        self.settings, self.stop_words = settings, stop_words
        self.counts = np.zeros(0, np.int64)
        self.numbers_by_sender: dict[int, array[int]] = {}

    def __missing__(self, form: str) -> int:
        text = form.partition(NUL)[0]
        if (
            not text.strip()
            or (self.settings.drop_stop_words and text.lower() in self.stop_words)
            or (self.settings.drop_punctuation and _is_punctuation(text))
        ):
            self[form] = DROPPED
            return DROPPED
        return super().__missing__(form)

    def add(self, encoded: Encoded) -> NDArray[np.int32]:
        """Count a batch, and return its tokens as numbers of forms."""
        numbers = self.numbers_by_sender.setdefault(encoded.sender, array("i"))
        del numbers[encoded.known :]
        numbers.extend(map(self.__getitem__, encoded.forms))
        numbers.append(END)  # in the last place, where END finds it
        tokens = np.frombuffer(numbers, np.int32).take(encoded.tokens)
        tokens = tokens[tokens != DROPPED]
        if len(self.names) > len(self.counts):
            self.counts = np.concatenate([self.counts, np.zeros(len(self.names), np.int64)])
        np.add.at(self.counts, tokens[tokens != END], 1)
        return tokens

    def lexicon(self, tokenization: Tokenization) -> tuple[Lexicon, NDArray[np.int32]]:
        """The words, commonest first and then in code point order, and each form's word."""
        folded, used = not self.settings.keep_case, np.flatnonzero(self.counts)
        forms, form_counts = [self.names[number] for number in used.tolist()], self.counts[used]
        if self.settings.annotated:
            keys = [self._annotated_word(form) for form in forms]
        else:
            keys = list(map(str.lower, forms)) if folded else forms
        numbering = Numbering()
        numbers = numbering.numbers(keys)
        names = numbering.names
        counts = np.zeros(len(names), np.int64)
        np.add.at(counts, numbers, form_counts)
        order = np.array(sorted(range(len(names)), key=names.__getitem__), np.int64)
        order = order[np.argsort(-counts[order], kind="stable")]
        rows = np.argsort(order).astype(np.int32)[numbers]
        if self.settings.annotated:
            spellings = self._commonest_readings(forms, rows.tolist(), form_counts.tolist())
        else:
            triples = zip(forms, keys, rows.tolist(), strict=True)
            spellings = {form: row for form, key, row in triples if form != key}
        words = [names[number] for number in order.tolist()]
        row_of_form = np.zeros(len(self.names), np.int32)
        row_of_form[used] = rows
        return Lexicon(words, counts[order], spellings, folded, tokenization), row_of_form

    def _fold(self, text: str) -> str:
        return text if self.settings.keep_case else text.lower()

    def _annotated_word(self, form: str) -> str:
        _, word, tag = form.split(NUL)
        return self._fold(word) + (f"|{tag}" if self.settings.pos else "")

    def _commonest_readings(
        self, forms: list[str], rows: list[int], counts: list[int]
    ) -> dict[str, int]:
        """Lead each spelling to the lemma or word|POS that it most often was, so that
        `nlp("kings").vector` works without a tagger."""
        texts = [form.partition(NUL)[0] for form in forms]
        readings: dict[str, Counter[int]] = defaultdict(Counter)
        for text, row, count in zip(texts, rows, counts, strict=True):
            readings[self._fold(text)][row] += count
        best = {text: max(sorted(seen), key=seen.__getitem__) for text, seen in readings.items()}
        return best | {text: best[self._fold(text)] for text in texts}


def _is_punctuation(text: str) -> bool:
    """spaCy's `is_punct`, for sequences that are prepared without spaCy."""
    return all(unicodedata.category(character).startswith("P") for character in text)
