"""What `change` finds, and reading it back from the JSON that the command prints."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from spacy_w2v.errors import InputError
from spacy_w2v.io.frames import frame
from spacy_w2v.io.inputs import lines_of

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class WordChange:
    """Each pair has the first side's, then the second's."""

    word: str
    change: float  # about 1 less the cosine of its two mean contexts, less what chance can give
    significant: bool
    p_value: float
    q_value: float  # the least false discovery rate at which it is flagged
    counts: tuple[int, int]
    neighbors: tuple[list[str], list[str]]
    examples: tuple[str, str]


@dataclass(frozen=True, repr=False)
class Changes:
    words: list[WordChange]  # all that were tested, the most changed first
    sides: tuple[str, str]
    tokens: tuple[int, int]
    groups: tuple[int, int]
    grouped_by: str
    shuffles: int
    too_small: str | None  # why the text cannot tell, if it cannot

    @property
    def flagged(self) -> list[WordChange]:
        return [word for word in self.words if word.significant]

    def __repr__(self) -> str:
        sides = " against ".join(self.sides)
        return f"<Changes: {len(self.flagged):,} of {len(self.words):,} words differ, {sides}>"

    def to_pandas(self) -> "DataFrame":
        return frame([vars(word) for word in self.words], [*WordChange.__annotations__])


def read_changes(path: Path) -> Changes:
    text = "\n".join(lines_of(path, "utf-8"))
    try:
        found = json.loads(text)
        return Changes(**found | {"words": [WordChange(**word) for word in found["words"]]})
    except (ValueError, TypeError, KeyError):
        raise InputError(
            f"{path} is no result of change. Write one with: spacy-w2v change ... --json > FILE"
        ) from None
