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

    def __str__(self) -> str:
        span = "too few items" if self.low is None else f"{self.low:+.3f} to {self.high:+.3f}"
        return f"{self.difference:+.3f} ({span})"


@dataclass(frozen=True)
class Baseline:
    """What the same classifier does on TF-IDF, and how far the vectors are ahead of it."""

    score: float
    interval: tuple[float, float]
    lead: Difference


@dataclass(frozen=True, repr=False)
class Score(Part):
    """One benchmark's result, with the rules that gave it."""

    limit: int | None  # only this many of the commonest words count; all do in whole texts
    case: str  # "ignored" or "kept"
    categories: dict[str, Part] = field(default_factory=dict)
    # From `compare`: on the items that all sets cover, and less each earlier set's score on them.
    shared: Part | None = None
    differences: dict[str, Difference] = field(default_factory=dict)
    interval: tuple[float, float] | None = None  # 95%, for whole texts
    tfidf: Baseline | None = None  # for labelled texts

    @property
    def shown_limit(self) -> str:
        return "none" if self.limit is None else f"{self.limit:,}"

    def __repr__(self) -> str:
        return f"<Score: {self}; vocabulary limit {self.shown_limit}, case {self.case}>"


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
                " / ".join(dict.fromkeys(some[name].shown_limit for some in self.values())),
                one.case,
            ]
            for name, one in next(iter(self.values()), Scores()).items()
        ]
        return [["", *map(str, self), "vocabulary limit", "case"], *rows]

    def intervals(self) -> list[list[str]]:
        """The scores on whole texts, beside TF-IDF's where there are labels. Empty without any."""
        rows = []
        for name in next(iter(self.values()), Scores()):
            scores = {label: some[name] for label, some in self.items()}
            for label, one in scores.items():
                if one.score is not None and one.interval:
                    lead = str(one.tfidf.lead) if one.tfidf else ""
                    rows.append([name, label, _with_interval(one.score, one.interval), lead])
            if tfidf := next(iter(scores.values())).tfidf:
                rows.append([name, "TF-IDF", _with_interval(tfidf.score, tfidf.interval), ""])
        leads = "lead over TF-IDF" * any(row[3] for row in rows)
        return [["", "", "score (95% interval)", leads], *rows] if rows else []

    def __repr__(self) -> str:
        return "\n\n".join(map(as_text, filter(None, [self.table(), self.intervals()])))

    def _repr_html_(self) -> str:
        return "".join(map(as_html, filter(None, [self.table(), self.intervals()])))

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


def _with_interval(score: float, interval: tuple[float, float]) -> str:
    return f"{score:.3f} ({interval[0]:.3f} to {interval[1]:.3f})"
