"""How each set was trained: its settings with their meanings, and its loss."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from spacy_w2v.embeddings.word_vectors import WordVectors
from spacy_w2v.io.display import shown
from spacy_w2v.settings.declarations import declared
from spacy_w2v.settings.training import ConfigSettings

SETTINGS = declared(ConfigSettings)
FACTS = {
    "words": "How many words have a vector of their own.",
    "tokens": "The length of the text. More is better, and ten million is a fair start.",
    "seconds": "The time that training took.",
}
# The settings that put a loss on another scale.
KIND = {
    "method": "{method}",
    "loss": "with the loss “{loss}”",
    "negative": "and {negative} noise words",
    "x_max": "with x_max {x_max}",
}


@dataclass(frozen=True)
class SettingRow:
    name: str
    meaning: str
    values: list[str]  # for each set


@dataclass(frozen=True)
class LossChart:
    """Sets whose losses are of one kind. Points run from 0 to 100, across and then down."""

    kind: str
    epochs: int
    low: float
    high: float
    losses: dict[str, list[float]]

    def points(self, name: str) -> list[tuple[float, float]]:
        losses = np.array(self.losses[name])
        across = np.arange(len(losses)) / max(1, self.epochs - 1)
        down = (self.high - losses) / ((self.high - self.low) or 1)
        return [*zip((100 * across).round(2).tolist(), (100 * down).round(2).tolist(), strict=True)]


def setting_rows(sets: dict[str, WordVectors]) -> list[SettingRow]:
    columns = []
    for vectors in sets.values():
        column: dict[str, Any] = {"words": f"{len(vectors):,}", "dim": vectors.dim}
        if record := vectors.record:
            column |= {"tokens": f"{record.tokens:,}", "seconds": f"{record.seconds:.1f}"}
        columns.append(column | vectors.settings)
    return [
        SettingRow(
            name,
            SETTINGS[name].meaning if name in SETTINGS else FACTS.get(name, ""),
            [_shown(name, column.get(name, "")) for column in columns],
        )
        for name in dict.fromkeys(name for column in columns for name in column)
    ]


def _shown(name: str, value: Any) -> str:
    """Of a path, only the last part. It may have been written on any system."""
    is_path = name in SETTINGS and SETTINGS[name].is_path
    text = PureWindowsPath(value).name if is_path else str(value)
    return text and shown(text)


def loss_charts(sets: dict[str, WordVectors]) -> list[LossChart]:
    kinds: dict[str, dict[str, list[float]]] = defaultdict(dict)
    for name, vectors in sets.items():
        if vectors.losses:
            stated = (
                text.format_map(vectors.settings)
                for key, text in KIND.items()
                if key in vectors.settings
            )
            kinds[" ".join(stated)][name] = vectors.losses
    return [
        LossChart(
            kind,
            max(map(len, losses.values())),
            min(map(min, losses.values())),
            max(map(max, losses.values())),
            losses,
        )
        for kind, losses in kinds.items()
    ]
