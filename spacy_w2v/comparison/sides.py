"""Which side of a comparison each text is on, and which texts are shuffled together."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.corpus.store import Corpus
from spacy_w2v.errors import InputError
from spacy_w2v.io.tables.sheets import number

FEWEST_NATURAL = 10  # files or values on each side, for those to be the groups unasked
RUN, FEWEST_RUNS = 5000, 50  # tokens in a run of texts, unless a side would have too few
ISO_DATE = re.compile(r"\d{4}-\d\d\b")
MOST_GROUPS = 2500  # on a side; past that, neighbouring groups are bundled


@dataclass(frozen=True)
class Split:
    groups: NDArray[np.int32]  # each text's
    is_second: NDArray[np.bool_]  # for each group
    kind: str  # what the groups are, in the plural
    names: tuple[str, str]  # of the sides


def split_of(
    corpus: Corpus, group: list[str], by: str | None, at: str | None, names: tuple[str, str]
) -> Split:
    """The corpus's groups are named by source, then by any `by`, then by `group` or file."""
    labels, numbers = corpus.groups()
    sides = np.array([label[0] == "1" for label in labels])
    if by is not None:
        sides, names = _by_value([label[1] for label in labels], by, str(at))
    is_second = sides[numbers]
    if is_second.all() or not is_second.any():
        name = names[not is_second.any()]
        raise InputError(f"There is no text on the side {name}. Check the paths and --at.")
    kind = f"groups by {', '.join(group)}" if group else f"values of {by}" if by else "files"
    first = 1 + bool(by and group)
    keys = [tuple(label[first : first + (len(group) or 1)]) for label in labels]
    # A group that is on both sides, such as an author, counts as one on each.
    distinct: dict[Any, int] = {}
    groups = np.array(
        [distinct.setdefault(key, len(distinct)) for key in zip(sides, keys, strict=True)]
    )[numbers]
    is_natural = (
        group or min(len(np.unique(groups[is_second == side])) for side in (0, 1)) >= FEWEST_NATURAL
    )
    sizes, offset = np.diff(corpus.bounds()), 0
    for own in (~is_second, is_second):
        if is_natural:
            found: Any = np.unique(groups[own], return_inverse=True)[1]
            found = found * min(found.max() + 1, MOST_GROUPS) // (found.max() + 1)
        else:
            starts, total = sizes[own].cumsum() - sizes[own], sizes[own].sum()
            runs = min(max(total // RUN, FEWEST_RUNS), MOST_GROUPS)
            found, kind = np.unique(starts * runs // total, return_inverse=True)[1], "runs of texts"
        groups[own], offset = found + offset, offset + found.max() + 1
    return Split(groups.astype(np.int32), np.arange(offset) > groups[~is_second].max(), kind, names)


def _by_value(values: list[str], by: str, at: str) -> tuple[Any, tuple[str, str]]:
    """Numbers and ISO dates are cut at `at`. Any other value is set against the rest."""
    if number(at) is None and not ISO_DATE.match(at):
        return np.array([value == at for value in values]), (f"{by} not {at}", f"{by} {at}")
    names = f"{by} before {at}", f"{by} from {at}"
    if all(map(ISO_DATE.match, values)):
        if not ISO_DATE.match(at + "-01"):
            raise InputError(f"{by} holds dates, and {at} is none. Write it as in --at 1880-01-31.")
        return np.array([value >= at for value in values]), names
    cut, numbers = number(at), [*map(number, values)]
    for value, found in zip(values, numbers, strict=True):
        if found is None or cut is None:
            raise InputError(
                f"{by} has the value {value[:40]!r}, which cannot be set before or after {at}. "
                "Mend it, or choose another --by."
            )
    return np.array(numbers) >= cut, names
