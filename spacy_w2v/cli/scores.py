"""Commands that say how good vectors are: evaluate and wordnet."""

import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Unpack

import typer

import spacy_w2v
from spacy_w2v.cli.options import Json, Several, TextEncoding, Top, WordNetPath, reading_text
from spacy_w2v.cli.output import print_json, print_table, print_tables
from spacy_w2v.report import tables
from spacy_w2v.settings.declarations import among, checked
from spacy_w2v.settings.loading import LoadSettings
from spacy_w2v.settings.scoring import BenchmarkSettings, PairSettings, ScoringSettings

if TYPE_CHECKING:
    from spacy_w2v import WordNet, WordVectors

NamedSets = dict[str, "WordVectors"]


class ScoringOptions(ScoringSettings, LoadSettings, total=False):
    """Their `encoding` is that of the vectors."""


class WordNetOptions(PairSettings, LoadSettings, total=False):
    """Of the benchmarks, only rated pairs bear on WordNet."""


def sets_and_scoring(names: list[str], settings: Mapping[str, Any], text_encoding: str) -> Any:
    """Named vectors, each loaded in its turn, and how to score them. The user's benchmark files
    are tried first."""
    from spacy_w2v.evaluation.benchmarks import OWN, benchmarks, labelled_task

    scoring = checked(
        ScoringSettings, among(ScoringSettings, settings) | {"encoding": text_encoding}
    )
    if any(map(scoring.get, OWN)):
        with reading_text(), warnings.catch_warnings(action="ignore"):
            labelled_task(among(BenchmarkSettings, scoring))
            benchmarks(among(BenchmarkSettings, scoring) | {"builtin": False})
    return (
        (name, spacy_w2v.load(name, **among(LoadSettings, settings))) for name in names
    ), scoring


def evaluate(
    vectors: Several,
    text_encoding: TextEncoding = "utf-8",
    as_json: Json = False,
    **settings: Unpack[ScoringOptions],
) -> None:
    """Score vectors side by side on Google's analogies, WordSim-353, SimLex-999 and your files."""
    sets, scoring = sets_and_scoring(vectors, settings, text_encoding)
    results = spacy_w2v.compare(sets, **scoring)
    if as_json:
        print_json(results)
    else:
        print_table(results.table())
        print_tables(tables.interval_tables(results) + tables.shared_tables(results))
        print_tables(tables.category_tables(results))


def wordnet(
    vectors: Several,
    word: Annotated[list[str] | None, typer.Option(help="Show this word alone.")] = None,
    words: Annotated[int, typer.Option(min=2, help="Survey the first so many words.")] = 30_000,
    topn: Top = 10,
    text_encoding: TextEncoding = "utf-8",
    path: WordNetPath = "",
    as_json: Json = False,
    **settings: Unpack[WordNetOptions],
) -> None:
    """Compare vectors with WordNet: for a word, or over the vocabulary and people's ratings."""
    sets, scoring = sets_and_scoring(vectors, settings, text_encoding)
    sets, thesaurus = dict(sets), spacy_w2v.WordNet(path)
    if word:
        show_words(thesaurus, sets, word, topn, as_json)
    else:
        show_surveys(thesaurus, sets, words, topn, scoring, as_json)


def show_words(
    thesaurus: "WordNet", sets: NamedSets, words: list[str], topn: int, as_json: bool
) -> None:
    views = {
        word: {name: thesaurus.explain(table, word, topn) for name, table in sets.items()}
        for word in words
    }
    if as_json:
        print_json(views)
    else:
        print_tables([table for one in views.items() for table in tables.word_tables(*one)])


def show_surveys(
    thesaurus: "WordNet",
    sets: NamedSets,
    words: int,
    topn: int,
    files: dict[str, Any],
    as_json: bool,
) -> None:
    results = {}
    for name, table in sets.items():
        survey, ratings = thesaurus.survey(table, words, topn), thesaurus.ratings(table, **files)
        results[name] = {"survey": survey, "ratings": ratings}
        if not as_json:
            typer.echo(f"\n{name} against WordNet {thesaurus.version}")
            print_tables(tables.survey_tables(survey) + tables.rating_tables(ratings))
    if as_json:
        print_json(results)
