"""Which group each text belongs to."""

from array import array
from collections.abc import Iterable, Iterator
from typing import Any

from spacy_w2v.corpus.readers.mediawiki import paragraphs
from spacy_w2v.corpus.readers.units import Fragment, Group, Markup, Unit


class Groups:
    def __init__(self) -> None:
        self.names: dict[Group, int] = {}
        self.numbers = array("i")  # for each text that was read, empty ones included

    def noting(self, units: Iterable[Any]) -> Iterator[Unit]:
        """The texts alone. An empty one that comes before any group is left out."""
        number = None
        for unit in units:
            if isinstance(unit, Group):
                number = self.names.setdefault(unit, len(self.names))
            elif number is not None:
                for text in paragraphs(unit) if isinstance(unit, Markup) else [unit]:
                    if not isinstance(text, Fragment):
                        self.numbers.append(number)
                    yield text
