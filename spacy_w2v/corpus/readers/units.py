"""What readers hand to the tokenizer.

A plain `str` is a whole text, or the end of one. A `list[str]` is a text's tokens.
"""

from typing import TYPE_CHECKING, Any, Union

from spacy_w2v.errors import InputError
from spacy_w2v.vocab.lexicon import as_word

if TYPE_CHECKING:
    from spacy.tokens import Doc

# Stands between a token's spelling and its lemma or tag, and after each text in a batch.
# Readers let none through.
NUL = "\0"


class Fragment(str):
    """Part of a text, which goes on in the next unit."""


class Markup(str):
    """A MediaWiki page."""

    not_links: set[str]  # its wiki's names for the namespaces of files and categories


class Group(tuple[str, ...]):
    """The values of the fields that name a group. The texts that follow it are that group's."""


Unit = Union[str, list[str], "Doc"]


def checked_text(text: str, where: str) -> str:
    """Text from JSON or Python, which unlike decoded text can hold anything."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"{where}: {text[error.start]!r} is half of a character. Remove or complete it."
        ) from None
    return text.replace(NUL, " ")


def checked_tokens(tokens: list[Any], where: str) -> list[str]:
    if not {*map(type, tokens)} <= {str}:
        words = [*map(as_word, tokens)]
        if None in words:
            odd = tokens[words.index(None)]
            raise InputError(
                f"{where}: tokens must be strings or integer ids, but one is {odd!r:.40}. Drop "
                "missing values, and convert the rest with int() or str()."
            )
        tokens = words
    joined = "".join(tokens)
    if checked_text(joined, where) == joined:
        return tokens
    return [checked_text(token, where) for token in tokens]
