"""Scores, and how they show in a terminal, a notebook and a data frame."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from spacy_w2v.io.display import as_html, as_text
from spacy_w2v.io.frames import frame

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Part:
    """A score on some items; None when too little is covered to give one."""

    score: float | None
    covered: int
    total: int

    def __str__(self) -> str:
        score = "no score" if self.score is None else f"{self.score:.3f}"
        return f"{score} ({self.covered:,} of {self.total:,} covered)"


@dataclass(frozen=True)
class Difference:
    """One score less another, with its 95% interval from a paired bootstrap."""

    difference: float
    low: float | None
    high: float | None


@dataclass(frozen=True, repr=False)
class Score(Part):
    """One benchmark's result, with the rules that gave it."""

    limit: int  # only this many of the commonest words count
    case: str  # "ignored" or "kept"
    categories: dict[str, Part] = field(default_factory=dict)
    # From `compare`: on the items that all sets cover, and less each earlier set's score on them.
    shared: Part | None = None
    differences: dict[str, Difference] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Score: {self}; vocabulary limit {self.limit:,}, case {self.case}>"


class Scores(dict[str, Score]):
    """One set's score on each benchmark."""

    def __repr__(self) -> str:
        return repr(Comparison(score=self))

    def _repr_html_(self) -> str:
        return Comparison(score=self)._repr_html_()

    def to_pandas(self, categories: bool = False) -> "DataFrame":
        """A row for each benchmark, or else for each of their `categories`."""
        return Comparison(score=self).to_pandas(categories).droplevel("vectors")


class Comparison(dict[str, Scores]):
    """Each named set's scores."""

    def table(self) -> list[list[str]]:
        """A column for each set of vectors, and a row for each benchmark."""
        rows = [
            [
                name,
                *(str(some[name]) for some in self.values()),
                " / ".join(dict.fromkeys(f"{some[name].limit:,}" for some in self.values())),
                one.case,
            ]
            for name, one in next(iter(self.values()), Scores()).items()
        ]
        return [["", *map(str, self), "vocabulary limit", "case"], *rows]

    def __repr__(self) -> str:
        return as_text(self.table())

    def _repr_html_(self) -> str:
        return as_html(self.table())

    def to_pandas(self, categories: bool = False) -> "DataFrame":
        """A row for each set and benchmark, or else for each of the benchmarks' `categories`."""
        index, rows = ["vectors", "benchmark", *["category"] * categories], []
        for label, scores in self.items():
            for name, one in scores.items():
                keys = {"vectors": label, "benchmark": name}
                if categories:
                    rows += [
                        keys | {"category": kind} | vars(part)
                        for kind, part in one.categories.items()
                    ]
                else:
                    rows.append(
                        keys | vars(one) | {"shared_score": one.shared and one.shared.score}
                    )
        columns = ["score", "covered", "total"]
        columns += [] if categories else ["limit", "case", *["shared_score"] * (len(self) > 1)]
        numbers = {name: float for name in columns if name.endswith("score")}
        return frame(rows, index + columns).astype(numbers).set_index(index)
