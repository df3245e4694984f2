"""Names that are short, and tell a report's reader nothing of its author's folders."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from spacy_w2v.io.display import shown


def short_names(names: Iterable[Any]) -> list[str]:
    """A path becomes its last part. If several have the same, each gets the nearest folder that
    the others lack, as in `news/vectors`. Any other name stays as it is."""
    parts = [_parts(name) for name in names]
    found: list[str] = []
    for own in parts:
        others = [other for other in parts if other != own and other[-1] == own[-1]]
        shared = set.intersection(*map(set, others)) if others else {*own}
        short = shown("/".join([*[part for part in own if part not in shared][-1:], own[-1]]))
        found.append(f"{short} ({len(found) + 1})" if short in found else short)
    return found


def _parts(name: Any) -> tuple[str, ...]:
    if isinstance(name, os.PathLike) or os.path.isabs(str(name)) or os.path.exists(str(name)):
        return Path(os.path.abspath(name if isinstance(name, os.PathLike) else str(name))).parts
    return (str(name),)
