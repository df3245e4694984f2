"""Choosing phrases, and merging them in the file of tokens.

As in the pipeline's component, matching runs from the left and takes the longest phrase at each
token. A phrase is spelled as it is written, spaces included, so that spaCy looks it up unaided.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from spacy_w2v.corpus.phrases.collocations import CONTENT, OTHER, STOP, Numbers, collocations
from spacy_w2v.corpus.phrases.trie import Matcher
from spacy_w2v.corpus.store import END
from spacy_w2v.corpus.token_file import TokenFile, Tokens
from spacy_w2v.corpus.tokenizer.encoder import Encoder
from spacy_w2v.corpus.vocabulary import Vocabulary
from spacy_w2v.errors import InputError
from spacy_w2v.io.tables.word_lists import entries

THRESHOLD, MIN_COUNT = 0.5, 5
LONGEST = 20  # tokens in a listed phrase
UNSPACED = ("ja", "th", "zh")


class Phrase(NamedTuple):
    words: list[str]
    gaps: list[str]  # a space or nothing, after each word


def listed(source: Any, encoder: Encoder) -> list[Phrase]:
    """The phrases of a file with one on each line, or of an iterable of strings."""
    is_file = isinstance(source, str)
    if not isinstance(source, Iterable):
        raise InputError(f"phrase_list must be a path or a list of strings; got {source!r:.60}.")
    name, phrases = source if is_file else "phrase_list", []
    for number, line in _lines(Path(str(source))) if is_file else enumerate(source, 1):
        if not isinstance(line, str):
            raise InputError(f"phrase_list takes strings such as 'New York'; got {line!r:.60}.")
        phrase = _split(normalize("NFC", " ".join(line.split())), encoder)
        if len(phrase.words) > LONGEST:
            raise InputError(
                f"{name}, line {number}: this has over {LONGEST} tokens. Put each phrase on a line."
            )
        phrases += [phrase] * (len(phrase.words) > 1)
    if not phrases:
        raise InputError(f"{name} has no phrase. Put one on each line, with spaces: New York")
    return phrases


def _lines(path: Path) -> list[tuple[int, str]]:
    """Always UTF-8: `encoding` is the text's, and changing it for a list would spoil the text."""
    try:
        return entries(path, "utf-8")
    except InputError as error:
        raise InputError(re.sub("Name its encoding.*", "Save it as UTF-8.", str(error))) from None


def unseen(given: list[Phrase], merged: list[str], vocabulary: Vocabulary) -> list[str]:
    spelled = ("".join(chain(*zip(*phrase, strict=True))).rstrip(" ") for phrase in given)
    found = {*merged}
    return [text for text in spelled if vocabulary.fold(text) not in found]


def _split(text: str, encoder: Encoder) -> Phrase:
    if encoder.nlp is None or encoder.tokenization.whitespace:
        return Phrase(text.split(), [" "] * len(text.split()))
    doc = encoder.nlp.tokenizer(text)
    return Phrase([token.text for token in doc], [token.whitespace_ for token in doc])


def merge_phrases(
    file: TokenFile, vocabulary: Vocabulary, encoder: Encoder, given: list[Phrase]
) -> list[str]:
    """Replace phrases by new forms of the vocabulary, and return those that occur, as words."""
    numbering, of_forms = vocabulary.words()
    word_of = np.append(of_forms, END).astype(np.int64)
    gaps_of: dict[tuple[int, ...], list[str]] = {}
    if vocabulary.settings["phrases"]:
        gaps_of |= _found(file, vocabulary, encoder, numbering.names, word_of)
    for phrase in given:
        words = [*map(vocabulary.fold, phrase.words)]
        if all(word in numbering for word in words):
            gaps_of[tuple(map(numbering.__getitem__, words))] = phrase.gaps
    if not gaps_of:
        return []
    matcher, gaps = Matcher([*gaps_of], len(numbering)), [*gaps_of.values()]
    forms: dict[bytes, int] = {}  # from the tokens of each spelling

    def form(tokens: Tokens, phrase: int) -> int:
        parts = zip(tokens.tolist(), gaps[phrase], strict=True)
        spelling = "".join([vocabulary.names[token] + gap for token, gap in parts]).rstrip(" ")
        vocabulary.phrase_parts[vocabulary[spelling]] = tokens.tolist()
        return forms.setdefault(tokens.tobytes(), vocabulary[spelling])

    def merged(tokens: Tokens) -> tuple[Tokens, int]:
        starts, ends, phrases = matcher.find(word_of.take(tokens))
        data, size = tokens.tobytes(), tokens.itemsize
        numbers = [
            forms.get(data[size * start : size * end]) or form(tokens[start:end], phrase)
            for start, end, phrase in zip(starts, ends, phrases, strict=True)
        ]
        edges = np.zeros(len(tokens) + 1, np.int8)
        edges[1:][starts], edges[ends] = 1, -1  # around the tokens after a phrase's first
        tokens[starts] = numbers
        used = max([len(tokens) - matcher.ahead, *ends[-1:]])
        tokens = tokens[:used][edges[:used].cumsum(dtype=np.int8) == 0]
        vocabulary.count(tokens)
        return tokens, used

    vocabulary.counts[:] = 0
    file.rewrite(merged, matcher.ahead)
    return sorted({vocabulary.fold(vocabulary.names[number]) for number in forms.values()})


def _found(
    file: TokenFile, vocabulary: Vocabulary, encoder: Encoder, words: list[str], word_of: Numbers
) -> Iterator[tuple[tuple[int, ...], list[str]]]:
    settings, plain = vocabulary.settings, encoder.tokenization.whitespace
    stop_words = () if plain and not (settings["lang"] or settings["model"]) else encoder.stop_words
    # Numbers and punctuation end a phrase, but a sequence of identifiers may be all digits.
    fits = str.isalnum if plain else str.isalpha
    lower = vocabulary.lower
    kinds = [
        OTHER if not fits(w[0]) else STOP if lower(w) in stop_words else CONTENT for w in words
    ]
    counts = np.zeros(len(words), np.int64)
    np.add.at(counts, word_of[:-1], vocabulary.counts[: len(word_of) - 1])
    threshold = THRESHOLD if settings["phrase_threshold"] is None else settings["phrase_threshold"]
    least = settings["phrase_min_count"] or MIN_COUNT
    gap = "" if encoder.tokenization.lang in UNSPACED and not plain else " "
    for phrase in collocations(file, word_of, counts, np.array(kinds, np.int8), threshold, least):
        if not _may_touch([words[number] for number in phrase], encoder):
            yield tuple(phrase), [gap] * len(phrase)


def _may_touch(words: list[str], encoder: Encoder) -> bool:
    """Whether neighbours may have stood without a space, as "gon" and "na", or "l'" and "eau"."""
    if not (rules := encoder.rules) or encoder.nlp is None:
        return False
    cases = encoder.nlp.tokenizer.rules  # type: ignore[union-attr]
    return any(
        (a + b in cases or not a[-1].isalpha()) and [*rules.split(a + b)] == [a, b]
        for a, b in pairwise(words)
    )
