"""From the forms that tokenizers give to words: dropping, counting, folding and ranking."""

import unicodedata
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Container
from itertools import filterfalse
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.corpus.readers.units import NUL
from spacy_w2v.corpus.store import END
from spacy_w2v.corpus.tokenizer.forms import Encoded, Numbering
from spacy_w2v.settings.text import TextSettings, is_annotated
from spacy_w2v.vocab.folding import Folding
from spacy_w2v.vocab.lexicon import Lexicon
from spacy_w2v.vocab.tokenization import Tokenization

DROPPED = END - 1


class Vocabulary(Numbering):
    """Numbers and counts the forms of a whole corpus."""

    def __init__(
        self,
        settings: TextSettings,
        stop_words: Container[str],
        folding: Callable[[bool], Folding],
        folded: bool,
    ) -> None:
        super().__init__()
        self.settings, self.stop_words = settings, stop_words
        self.fold, self.lower = folding(folded), folding(True)
        self.phrase_parts: dict[int, list[int]] = {}  # each merged form's own forms
        self.counts = np.zeros(0, np.int64)
        self.numbers_by_sender: dict[int, array[int]] = {}

    def enter(self, new: list[str]) -> None:
        """White space is no token."""
        blank = {form: DROPPED for form in new if not form.partition(NUL)[0].strip()}
        self.update(blank)
        super().enter([*filterfalse(blank.__contains__, new)])

    def add(self, encoded: Encoded) -> NDArray[np.int32]:
        """Count a batch, and return its tokens as numbers of forms."""
        numbers = self.numbers_by_sender.setdefault(encoded.sender, array("i"))
        del numbers[encoded.known :]
        numbers.frombytes(self.numbers(encoded.forms).tobytes())
        numbers.append(END)  # in the last place, where END finds it
        tokens = np.frombuffer(numbers, np.int32).take(encoded.tokens)
        tokens = tokens[tokens != DROPPED]
        self.count(tokens)
        return tokens

    def count(self, tokens: NDArray[np.int32]) -> None:
        if len(self.names) > len(self.counts):
            self.counts = np.concatenate([self.counts, np.zeros(len(self.names), np.int64)])
        np.add.at(self.counts, tokens[tokens != END], 1)

    def fold_if_lower_case(self) -> None:
        """Where no token has a capital, folding merges none, and lets `King` find `king`."""
        if all(name == name.lower() for name in self.names):
            self.fold = self.lower

    def words(self, forms: list[str] | None = None) -> tuple[Numbering, NDArray[np.int32]]:
        """The words of these forms, or of all, and each form's number among them."""
        forms, numbering = self.names if forms is None else forms, Numbering()
        if is_annotated(self.settings):
            return numbering, numbering.numbers([*map(self._annotated_word, forms)])
        return numbering, numbering.numbers([*map(self.fold, forms)])

    def kept(self) -> NDArray[np.intp]:
        """The numbers of the forms that occur, and are not to be dropped."""
        used = np.flatnonzero(self.counts)
        if self.settings["drop_stop_words"] or self.settings["drop_punctuation"]:
            return used[[not self._is_dropped(self.names[number]) for number in used.tolist()]]
        return used

    def word_counts(self) -> dict[str, int]:
        _, words, _, counts = self._counted(self.kept())
        return dict(zip(words, counts.tolist(), strict=True))

    def _counted(self, used: NDArray[np.intp]) -> tuple[list[str], list[str], Any, Any]:
        """These forms, their words, each form's number among those, and each word's count."""
        forms = [self.names[number] for number in used.tolist()]
        numbering, numbers = self.words(forms)
        counts = np.zeros(len(numbering.names), np.int64)
        np.add.at(counts, numbers, self.counts[used])
        return forms, numbering.names, numbers, counts

    def lexicon(self, tokenization: Tokenization) -> tuple[Lexicon, NDArray[np.int32]]:
        """The words, commonest first and then in code point order, and each form's word.

        Forms are dropped only now, so that phrases are found in the text as it was written.
        """
        used = self.kept()
        forms, names, numbers, counts = self._counted(used)
        order = np.array(sorted(range(len(names)), key=names.__getitem__), np.int64)
        order = order[np.argsort(-counts[order], kind="stable")]
        rows = np.argsort(order).astype(np.int32)[numbers]
        words = [names[number] for number in order.tolist()]
        if is_annotated(self.settings):
            spellings = self._commonest_readings(forms, rows.tolist(), self.counts[used].tolist())
        else:
            pairs = zip(forms, rows.tolist(), strict=True)
            spellings = {form: row for form, row in pairs if form != words[row]}
        row_of_form = np.full(len(self.names), DROPPED, np.int32)
        row_of_form[used] = rows
        known = words, counts[order], spellings, self.fold.folded, tokenization
        return Lexicon(*known, plain=not self.fold.composed), row_of_form

    def phrase_words(self, rows: NDArray[np.int32]) -> dict[str, int]:
        """Each spelling within a phrase, and the first row of a phrase that has its word."""
        first: dict[str, int] = {}
        seen: dict[str, str] = {}
        for row, form in sorted((int(rows[form]), form) for form in self.phrase_parts):
            for part in map(self.names.__getitem__, self.phrase_parts[form] if row >= 0 else ()):
                if part not in seen and not self._is_dropped(part):
                    seen[part] = self.fold(part)
                    first.setdefault(seen[part], row)
        return {part: first[word] for part, word in seen.items()}

    def _is_dropped(self, form: str) -> bool:
        text = form.partition(NUL)[0]
        is_stop_word = self.settings["drop_stop_words"] and self.lower(text) in self.stop_words
        return is_stop_word or (self.settings["drop_punctuation"] and _is_punctuation(text))

    def _annotated_word(self, form: str) -> str:
        _, word, tag = form.split(NUL)
        return self.fold(word) + (f"|{tag}" if self.settings["pos"] else "")

    def _commonest_readings(
        self, forms: list[str], rows: list[int], counts: list[int]
    ) -> dict[str, int]:
        """Lead each spelling to the lemma or word|POS that it most often was, so that
        `nlp("kings").vector` works without a tagger."""
        texts = [form.partition(NUL)[0] for form in forms]
        readings: dict[str, Counter[int]] = defaultdict(Counter)
        for text, row, count in zip(texts, rows, counts, strict=True):
            readings[self.fold(text)][row] += count
        best = {text: max(sorted(seen), key=seen.__getitem__) for text, seen in readings.items()}
        return best | {text: best[self.fold(text)] for text in texts}


def _is_punctuation(text: str) -> bool:
    """spaCy's `is_punct`, for sequences that are prepared without spaCy."""
    return all(unicodedata.category(character).startswith("P") for character in text)
