"""What readers hand to the tokenizer.

A plain `str` is a whole text, or the end of one. A `list[str]` is a text's tokens.
"""

from typing import TYPE_CHECKING, Union

if TYPE_CHECKING:
    from spacy.tokens import Doc

# Stands between a token's spelling and its lemma or tag, and after each text in a batch.
# Readers let none through.
NUL = "\0"


class Fragment(str):
    """Part of a text, which goes on in the next unit."""


class Markup(str):
    """A MediaWiki page."""


Unit = Union[str, list[str], "Doc"]
