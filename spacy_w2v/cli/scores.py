"""Commands that say how good vectors are: evaluate and wordnet."""

import warnings
from typing import TYPE_CHECKING, Annotated, Any, Unpack

import typer

import spacy_w2v
from spacy_w2v.cli.options import (
    BENCHMARKS,
    AnalogyFiles,
    Json,
    PairFiles,
    ScoreColumn,
    Several,
    TextEncoding,
    Top,
    WordColumns,
    WordNetPath,
    option,
    reading_text,
)
from spacy_w2v.cli.output import print_json, print_table, print_tables
from spacy_w2v.report import tables
from spacy_w2v.settings.loading import LoadSettings

if TYPE_CHECKING:
    from spacy_w2v import WordNet, WordVectors

NamedSets = dict[str, "WordVectors"]


def checked_files(encoding: str, **files: Any) -> dict[str, Any]:
    """The options for benchmark files, which are tried before any vectors are loaded."""
    from spacy_w2v.evaluation.datasets import benchmarks

    with reading_text(), warnings.catch_warnings(action="ignore"):
        if files.get("pairs") or files.get("analogies"):
            own: Any = files | {"builtin": False, "encoding": encoding}
            benchmarks(own)
    return {**files, "encoding": encoding}


def evaluate(
    vectors: Several,
    pairs: PairFiles = None,
    analogies: AnalogyFiles = None,
    builtin: Annotated[
        bool, option("Score the built-in benchmarks too.", subject=BENCHMARKS)
    ] = True,
    restrict_vocab: Annotated[
        int | None, option("Only the first so many words count.", min=1, subject=BENCHMARKS)
    ] = None,
    case_sensitive: Annotated[
        bool, option("Keep case.", "--case-sensitive", subject=BENCHMARKS)
    ] = False,
    score_column: ScoreColumn = None,
    word_columns: WordColumns = None,
    text_encoding: TextEncoding = "utf-8",
    as_json: Json = False,
    **settings: Unpack[LoadSettings],
) -> None:
    """Score vectors side by side on Google's analogies, WordSim-353, SimLex-999 and your files."""
    files = checked_files(
        text_encoding,
        pairs=pairs,
        analogies=analogies,
        builtin=builtin,
        score_column=score_column,
        word_columns=word_columns,
    )
    sets = ((name, spacy_w2v.load(name, **settings)) for name in vectors)
    results = spacy_w2v.compare(
        sets, restrict_vocab=restrict_vocab, case_sensitive=case_sensitive, **files
    )
    if as_json:
        print_json(results)
    else:
        print_table(results.table())
        print_tables(tables.shared_tables(results) + tables.category_tables(results))


def wordnet(
    vectors: Several,
    word: Annotated[list[str] | None, typer.Option(help="Show this word alone.")] = None,
    words: Annotated[int, typer.Option(min=2, help="Survey the first so many words.")] = 30_000,
    topn: Top = 10,
    pairs: PairFiles = None,
    score_column: ScoreColumn = None,
    word_columns: WordColumns = None,
    text_encoding: TextEncoding = "utf-8",
    path: WordNetPath = "",
    as_json: Json = False,
    **settings: Unpack[LoadSettings],
) -> None:
    """Compare vectors with WordNet: for a word, or over the vocabulary and people's ratings."""
    files = checked_files(
        text_encoding, pairs=pairs, score_column=score_column, word_columns=word_columns
    )
    sets = {name: spacy_w2v.load(name, **settings) for name in vectors}
    if word:
        show_words(spacy_w2v.WordNet(path), sets, word, topn, as_json)
    else:
        show_surveys(spacy_w2v.WordNet(path), sets, words, topn, files, as_json)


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
