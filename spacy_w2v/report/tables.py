"""Results as tables of text, which the command line prints and the report shows."""

from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING

from spacy_w2v.io.display import shown

if TYPE_CHECKING:
    from spacy_w2v.evaluation.results import Comparison
    from spacy_w2v.wordnet.comparison import WordView
    from spacy_w2v.wordnet.ratings import Agreement
    from spacy_w2v.wordnet.survey import Survey


MEASURE_NAMES = {"wup": "Wu-Palmer", "lch": "Leacock-Chodorow"}
CATEGORIES = "The share answered for each kind of question. Those named gram are about word forms."
SHARED = "Scores on different items do not compare, so these use only the items that all sets have."
DIFFERENCES = "A difference could be chance if its interval includes zero."
LACKING = "Vectors cover these, and WordNet does not. They are no fault of the vectors."


@dataclass(frozen=True)
class Table:
    title: str
    rows: list[list[str]]  # the first names the columns
    note: str = ""  # what the report says about it


def _number(value: float | None, form: str = ".3f") -> str:
    return "no score" if value is None else format(value, form)


def interval_tables(results: "Comparison") -> list[Table]:
    return [Table("On your own texts", rows)] if (rows := results.intervals()) else []


def category_tables(results: "Comparison") -> list[Table]:
    tables = []
    for name, one in next(iter(results.values())).items():
        rows = [
            [shown(kind), *(str(some[name].categories[kind]) for some in results.values())]
            for kind in one.categories
        ]
        if rows and any(some[name].covered for some in results.values()):
            tables.append(Table(f"{name} by category", [["", *results], *rows], CATEGORIES))
    return tables


def shared_tables(results: "Comparison") -> list[Table]:
    """Nothing for one set of vectors."""
    scores, differences = [], []
    for name in next(iter(results.values())):
        parts = [part for some in results.values() if (part := some[name].shared)]
        if parts:
            scores.append([name, f"{parts[0].covered:,}", *(_number(part.score) for part in parts)])
        differences += [
            [name, f"{label} less {other}", str(difference)]
            for label, some in results.items()
            for other, difference in some[name].differences.items()
        ]
    tables = [
        Table("On the items that all cover", [["", "items", *results], *scores], SHARED),
        Table(
            "Differences on those items",
            [["", "", "difference (95% interval)"], *differences],
            DIFFERENCES,
        ),
    ]
    return [table for table in tables if len(table.rows) > 1]


def word_tables(word: str, views: dict[str, "WordView"]) -> list[Table]:
    senses = [["sense", "", ""]]
    for sense in next(iter(views.values())).senses:
        senses.append([sense.name, "meaning", sense.definition])
        senses += [
            ["", name, joint.join(words)]
            for name, joint, words in (
                ("synonyms", ", ", sense.synonyms),
                ("antonyms", ", ", sense.antonyms),
                ("is a", " > ", sense.hypernyms),
            )
            if words
        ]
    columns = [
        [[shown(one.word), f"{one.similarity:.3f}", one.relation] for one in view.neighbors]
        for view in views.values()
    ]
    rows = [
        [cell for cells in row for cell in cells]
        for row in zip_longest(*columns, fillvalue=[""] * 3)
    ]
    header = [cell for label in views for cell in (label, "cosine", "relation")]
    return [
        Table(f"{shown(word)} in WordNet", senses if len(senses) > 1 else [["WordNet lacks it."]]),
        Table(f"Neighbours of {shown(word)}", [header, *rows]),
    ]


def survey_tables(survey: "Survey") -> list[Table]:
    every = survey.groups["all"]
    relations = [
        [name, f"{every.neighbors[name]:.1%}", f"{every.random[name]:.2%}"]
        for name in every.neighbors
    ]
    by_group = [
        [name, f"{group.words:,}", *(f"{share:.1%}" for share in group.neighbors.values())]
        for name, group in survey.groups.items()
    ]
    synonyms = [
        [
            name,
            _number(group.synonym_recall, ".1%"),
            f"{_number(group.synonym_cosine)} ({group.synonym_pairs:,} pairs)",
            f"{_number(group.antonym_cosine)} ({group.antonym_pairs:,} pairs)",
            _number(group.auc),
        ]
        for name, group in survey.groups.items()
    ]
    lacking = [
        [band, f"{some.share:.1%}", ", ".join(some.commonest)]
        for band, some in survey.lacking.items()
    ]
    return [
        Table(
            f"What the {survey.topn} nearest words are to a word, for the {every.words:,} of the "
            f"first {survey.words:,} words that WordNet has",
            [["", "neighbours", "random words"], *relations],
            "An inflection is another form of the word. A hypernym is more general, a hyponym more "
            "specific, and a sister has the same hypernym. Good vectors are far above random words "
            "in every row but the last two.",
        ),
        Table(
            "The same by part of speech and frequency",
            [["", "words", *every.neighbors], *by_group[1:]],
            "The text taught less about a group that has more unrelated neighbours than the rest.",
        ),
        Table(
            "Synonyms and antonyms. AUC is the chance that a synonym is the closer of the two",
            [
                ["", f"recall at {survey.topn}", "synonyms' cosine", "antonyms' cosine", "AUC"],
                *synonyms,
            ],
            "Recall is the share of synonyms that are among the neighbours. A cosine is 1 for "
            "equal directions and 0 for unrelated ones. Higher is better, except for antonyms.",
        ),
        Table("Words that WordNet lacks", [["", "share", "the commonest"], *lacking], LACKING),
    ]


def rating_tables(ratings: dict[str, "Agreement"]) -> list[Table]:
    if not ratings:
        return []
    measures = [MEASURE_NAMES.get(name, name) for name in next(iter(ratings.values())).scores]
    scores = [
        [
            name,
            f"{one.covered:,} of {one.total:,}",
            *(
                _number(score) if score is not None or one.scores["cosine"] is None else "constant"
                for score in one.scores.values()
            ),
        ]
        for name, one in ratings.items()
    ]
    pairs = [
        [name, f"{shown(pair.first)}, {shown(pair.second)}"]
        + [f"{place:.0%}" for place in (pair.cosine, pair.path, pair.people)]
        for name, one in ratings.items()
        for pair in one.vectors_closer + one.wordnet_closer
    ]
    tables = [
        Table(
            "Correlation with people's ratings, on the same pairs",
            [["", "pairs", *measures], *scores],
            "Cosine is these vectors, and the next three are distances in WordNet. One-hot vectors "
            "know only whether two words are the same. Higher is better, and 1 is perfect.",
        ),
        Table(
            "The largest disagreements, as the share of pairs that each finds less alike",
            [["", "pair", "cosine", "WordNet's path", "people"], *pairs],
            "100% is the most alike of all pairs. The judge that is nearer to people is right.",
        ),
    ]
    return tables if pairs else tables[:1]
