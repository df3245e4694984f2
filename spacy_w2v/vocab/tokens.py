"""The words of a text, whichever way it is given."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from spacy_w2v.errors import InputError
from spacy_w2v.vocab.lexicon import Lexicon, as_word

NO_SPACE = re.compile(r" (?=[,.;:!?)]( |$)|n?['’]\w)")


def words_of(lexicon: Lexicon, text: Any) -> Iterable[str]:
    text = [text] if hasattr(text, "is_space") else text  # a Token
    if is_missing(text):
        return ()
    if isinstance(text, str):
        text = lexicon.nlp.tokenizer(str(text))
        for _, merge in lexicon.nlp.pipeline:  # calling `nlp` would limit the length
            text = merge(text)
    if hasattr(text, "vocab"):
        return [token.text for token in text]
    return [token if type(token) is str else _token(token) for token in checked_sequence(text)]


def checked_sequence(items: Any) -> Iterable[Any]:
    """A record or a data frame would give the names of its fields."""
    if isinstance(items, bytes | Mapping) or hasattr(items, "columns") or not np.iterable(items):
        raise InputError(
            f"A text is a string, a list of tokens or a Doc, not {type(items).__name__}. Of "
            "records, pass the field or column that holds the text."
        )
    return items


def _token(token: Any) -> str:
    if (word := as_word(getattr(token, "text", token))) is None:
        raise InputError(f"A token is a string or an integer id, not {token!r:.40}.")
    return word


def is_missing(item: Any) -> bool:
    """None, NaN, and pandas' NA."""
    return item is None or (not hasattr(item, "__len__") and str(item) in ("nan", "<NA>"))


def as_prose(tokens: Any, words: list[str]) -> str:
    """From an array of rows. A corpus keeps no white space, so this puts it where prose has it."""
    return NO_SPACE.sub("", " ".join([words[token] for token in tokens.tolist()]))
