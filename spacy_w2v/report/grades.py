"""What each score means, and how good it is."""

from bisect import bisect
from dataclasses import dataclass

from spacy_w2v.evaluation.classifiers import NAMES as CLASSIFIERS
from spacy_w2v.evaluation.results import Score

GRADES = ("weak", "fair", "good", "excellent")


@dataclass(frozen=True)
class Scale:
    """`steps` are the scores at which fair, good and excellent begin."""

    title: str
    meaning: str
    steps: tuple[float, ...] = ()

    def rank(self, one: Score) -> int | None:
        """A place in `GRADES`. Vectors that lack most of the words are fair at best."""
        if one.score is None or not self.steps:
            return None
        rank = bisect(self.steps, one.score)
        return rank if 2 * one.covered >= one.total else min(rank, 1)

    def grade(self, one: Score) -> str:
        return "" if (rank := self.rank(one)) is None else GRADES[rank]


# The steps are our own. Our defaults on 18M words of Wikipedia are just good, on a million words
# mostly weak or fair, and with a teacher excellent; docs/benchmarks.md has those scores.
BUILT_IN = {
    "analogies": Scale(
        "Analogies",
        "The share of questions like “man is to king as woman is to what?” that adding vectors "
        "answers. It needs far more text than the other scores. By Mikolov and others, 2013.",
        (0.2, 0.45, 0.65),
    ),
    "wordsim353": Scale(
        "WordSim-353",
        "How well the vectors agree with people on which words are related, like coffee and cup. "
        "0 is chance and 1 is full agreement. By Finkelstein and others, 2001.",
        (0.5, 0.65, 0.75),
    ),
    "simlex999": Scale(
        "SimLex-999",
        "How well the vectors agree with people on which words mean the same, like cup and mug. "
        "Text alone teaches that poorly. By Hill, Reichart and Korhonen, 2015.",
        (0.2, 0.3, 0.45),
    ),
}
LABELLED = (
    "The share of your test texts that get the right label from the most similar training text.",
    "The share of your test texts that get the right label from a linear classifier.",
)
BASELINE = " TF-IDF does the same from word counts alone, so good vectors beat it."


def scale_of(name: str) -> Scale:
    if name in CLASSIFIERS:
        return Scale(name.capitalize(), LABELLED[CLASSIFIERS.index(name)] + BASELINE)
    return BUILT_IN.get(name) or Scale(
        name,
        "Your own file. For rated pairs, this is how well the vectors agree with the ratings. For "
        "analogies it is the share answered. 0 is chance, and 1 is perfect.",
    )
