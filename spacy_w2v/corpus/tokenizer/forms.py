"""A batch of texts as numbers."""

from dataclasses import dataclass
from itertools import count, filterfalse

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.corpus.readers.units import NUL
from spacy_w2v.corpus.store import END


@dataclass(frozen=True)
class Encoded:
    """`tokens` are numbers of forms, with END after each text.

    A worker keeps its numbering from batch to batch, and sends only the `forms` that follow the
    `known` ones which it, the `sender`, has sent before.

    A form is a token's spelling, followed by NUL, its lemma, NUL and its tag if annotated.
    """

    forms: list[str]
    tokens: NDArray[np.int32]
    sender: int = 0
    known: int = 0


class Numbering(dict[str, int]):
    """Numbers strings in the order in which they are first looked up. NUL is END."""

    def __init__(self) -> None:
        super().__init__({NUL: END})
        self.names: list[str] = []

    def __missing__(self, name: str) -> int:
        self.enter([name])
        return self[name]

    def numbers(self, names: list[str]) -> NDArray[np.int32]:
        new = [*filterfalse(self.__contains__, dict.fromkeys(names))]
        self.enter(new)
        return np.fromiter(map(self.__getitem__, names), np.int32, len(names))

    def enter(self, new: list[str]) -> None:
        self.update(zip(new, count(len(self.names))))
        self.names += new


def encode_forms(forms: list[str]) -> Encoded:
    """From forms with NUL after each text."""
    numbering = Numbering()
    return Encoded(numbering.names, numbering.numbers(forms))
