"""WordNet's measures of similarity beside cosine, against people's ratings of the same pairs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from spacy_w2v.evaluation.datasets import Pairs
from spacy_w2v.evaluation.measures import is_enough, ranks, statistic
from spacy_w2v.evaluation.outcomes import Vocabulary
from spacy_w2v.io.frames import frame
from spacy_w2v.wordnet.hierarchy import MEASURES
from spacy_w2v.wordnet.thesaurus import Thesaurus

if TYPE_CHECKING:
    from pandas import DataFrame

DISAGREEMENTS = 5  # in each direction


@dataclass(frozen=True)
class Disagreement:
    """Where a pair stands among the pairs, from 0 (least alike) to 1, by each judge."""

    first: str
    second: str
    cosine: float
    path: float
    people: float


@dataclass(frozen=True)
class Agreement:
    """On the pairs that have vectors, and senses that are both nouns or both verbs."""

    covered: int
    total: int
    scores: dict[str, float | None]  # Spearman's; None for a measure that is constant
    vectors_closer: list[Disagreement]
    wordnet_closer: list[Disagreement]


class Ratings(dict[str, Agreement]):
    """By benchmark."""

    def to_pandas(self) -> "DataFrame":
        """A row for each benchmark, with each measure's correlation."""
        rows = [{"covered": one.covered, "total": one.total, **one.scores} for one in self.values()]
        return frame(rows, index=[*self]).rename_axis("benchmark")


def agreement(wordnet: Thesaurus, vocabulary: Vocabulary, benchmark: Pairs) -> Agreement:
    cosines = vocabulary.outcomes(benchmark)
    kept = [
        number
        for number, pair in enumerate(benchmark.items)
        if not np.isnan(cosines[number]) and wordnet.similarity(*pair, "path") is not None
    ]
    pairs, people = [benchmark.items[n] for n in kept], np.array(benchmark.ratings)[kept]
    measures = {"cosine": cosines[kept]}
    measures |= {
        way: np.array([wordnet.similarity(*pair, way) for pair in pairs]) for way in MEASURES
    }
    measures["one-hot"] = np.array([a.lower() == b.lower() for a, b in pairs], float)
    enough = is_enough(len(kept), len(cosines))
    scores = {name: statistic(v, people) if enough else None for name, v in measures.items()}
    if len(kept) < 2:
        return Agreement(len(kept), len(cosines), scores, [], [])
    ones = np.ones((1, len(kept)))
    places = [ranks(side, ones)[0] for side in (measures["cosine"], measures["path"], people)]
    standings = ((np.array(places).T - 1) / (len(kept) - 1)).tolist()
    every = [Disagreement(a, b, *three) for (a, b), three in zip(pairs, standings, strict=True)]
    every.sort(key=lambda pair: pair.path - pair.cosine)
    vectors_closer = [pair for pair in every[:DISAGREEMENTS] if pair.cosine > pair.path]
    wordnet_closer = [pair for pair in every[::-1][:DISAGREEMENTS] if pair.path > pair.cosine]
    return Agreement(len(kept), len(cosines), scores, vectors_closer, wordnet_closer)
