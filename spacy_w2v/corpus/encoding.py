"""A batch of texts as numbers."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.corpus.store import END
from spacy_w2v.corpus.units import NUL


@dataclass(frozen=True)
class Encoded:
    """`tokens` index `forms`, with END after each text.

    A form is a token's spelling, followed by NUL, its lemma, NUL and its tag if annotated.
    """

    forms: list[str]
    tokens: NDArray[np.int32]


class Numbering(dict[str, int]):
    """Numbers strings in the order in which they are first looked up."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.names = list(names)
        super().__init__((name, number) for number, name in enumerate(self.names))

    def __missing__(self, name: str) -> int:
        self[name] = len(self.names)
        self.names.append(name)
        return len(self.names) - 1

    def numbers(self, names: list[str]) -> NDArray[np.int32]:
        return np.fromiter(map(self.__getitem__, names), np.int32, len(names))


def chunks_of(texts: list[str]) -> list[str]:
    """The runs between white space, with NUL after each text."""
    return f" {NUL} ".join([*texts, ""]).split()


def encode_forms(forms: list[str]) -> Encoded:
    """From forms with NUL after each text."""
    numbering = Numbering([NUL])
    tokens = numbering.numbers(forms) + np.int32(END)
    return Encoded(numbering.names[1:], tokens)
