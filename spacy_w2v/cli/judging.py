"""Commands that say how good vectors are: evaluate, wordnet and check."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import spacy_w2v
from spacy_w2v.cli.printing import print_json, print_table, print_tables
from spacy_w2v.cli.wiring import (
    Json,
    Quiet,
    Several,
    TextEncoding,
    Vectors,
    reading_text,
)
from spacy_w2v.report import tables
from spacy_w2v.report.tables import shown

if TYPE_CHECKING:
    from spacy_w2v import WordNet, WordVectors

Sets = dict[str, "WordVectors"]
Pairs = Annotated[list[Path] | None, typer.Option(help="A further file of rated pairs.")]
Analogies = Annotated[list[Path] | None, typer.Option(help="A further file of analogy questions.")]
ScoreColumn = Annotated[str | None, typer.Option(help="The ratings' column, by name or number.")]
WordColumns = Annotated[
    str | None, typer.Option(metavar="A,B", help="The pairs' two columns, by name or number.")
]
WordNetPath = Annotated[
    str, typer.Option("--wordnet", metavar="PATH", help="If unset, nltk's or the system's copy.")
]


def checked_files(encoding: str, **files: Any) -> dict[str, Any]:
    """The options for benchmark files, which are tried before any vectors are loaded."""
    from spacy_w2v.evaluation.datasets import benchmarks

    with reading_text(), warnings.catch_warnings(action="ignore"):
        if files.get("pairs") or files.get("analogies"):
            own: Any = files | {"builtin": False}
            benchmarks(**own, encoding=encoding)
    return {**files, "encoding": encoding}


def evaluate(
    vectors: Several,
    pairs: Pairs = None,
    analogies: Analogies = None,
    builtin: Annotated[bool, typer.Option(help="Score the built-in benchmarks too.")] = True,
    restrict_vocab: Annotated[
        int | None, typer.Option(min=1, help="Only the first so many words count.")
    ] = None,
    case_sensitive: Annotated[bool, typer.Option("--case-sensitive", help="Keep case.")] = False,
    score_column: ScoreColumn = None,
    word_columns: WordColumns = None,
    text_encoding: TextEncoding = "utf-8",
    as_json: Json = False,
    **options: Any,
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
    sets = ((name, spacy_w2v.load(name, **options)) for name in vectors)
    results = spacy_w2v.compare(
        sets, restrict_vocab=restrict_vocab, case_sensitive=case_sensitive, **files
    )
    if as_json:
        print_json(results)
    else:
        print_table(tables.score_table(results).rows)
        print_tables(tables.shared_tables(results) + tables.category_tables(results))


def wordnet(
    vectors: Several,
    word: Annotated[list[str] | None, typer.Option(help="Show this word alone.")] = None,
    words: Annotated[int, typer.Option(min=2, help="Survey the first so many words.")] = 30_000,
    topn: Annotated[int, typer.Option("--topn", "-n", min=1, help="Neighbours of each.")] = 10,
    pairs: Pairs = None,
    score_column: ScoreColumn = None,
    word_columns: WordColumns = None,
    text_encoding: TextEncoding = "utf-8",
    path: WordNetPath = "",
    as_json: Json = False,
    **options: Any,
) -> None:
    """Compare vectors with WordNet: for a word, or over the vocabulary and people's ratings."""
    files = checked_files(
        text_encoding, pairs=pairs, score_column=score_column, word_columns=word_columns
    )
    sets = {name: spacy_w2v.load(name, **options) for name in vectors}
    if word:
        show_words(spacy_w2v.WordNet(path), sets, word, topn, as_json)
    else:
        show_surveys(spacy_w2v.WordNet(path), sets, words, topn, files, as_json)


def show_words(
    thesaurus: "WordNet", sets: Sets, words: list[str], topn: int, as_json: bool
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
    thesaurus: "WordNet", sets: Sets, words: int, topn: int, files: dict[str, Any], as_json: bool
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


def check(
    vectors: Vectors,
    text: Annotated[list[Path] | None, typer.Argument(help="Anything that prepare reads.")] = None,
    topn: Annotated[int, typer.Option("--topn", "-n", min=0, help="Words in each list.")] = 20,
    text_format: Annotated[str | None, typer.Option("--format", help="The text's format.")] = None,
    field: Annotated[str | None, typer.Option(help="The JSON key or table's column.")] = None,
    model: Annotated[str | None, typer.Option(help="Use this pipeline's tokenizer.")] = None,
    text_encoding: TextEncoding = "utf-8",
    as_json: Json = False,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Report how much of a text has vectors in spaCy, and which keys no token can reach."""
    from spacy_w2v.formats.loading import kind_of

    reading = {"format": text_format, "field": field, "model": model, "encoding": text_encoding}
    table = spacy_w2v.load(vectors, **options)
    variants = kind_of(vectors) != "spacy"
    with reading_text():
        found = spacy_w2v.check(
            table, text, topn=topn, variants=variants, progress=not quiet, **reading
        )
    if as_json:
        print_json(found)
        return
    typer.echo(f"{len(table):,} words, {table.dim} dimensions.")
    if found.token_coverage is not None:
        typer.echo(f"Tokens with a vector: {found.token_coverage:.2%} of {found.tokens:,}")
        typer.echo(f"Types with a vector: {found.type_coverage:.2%} of {found.types:,}")
        typer.echo(f"Tokens that have one only in another letter case: {found.other_case:,}")
    if found.by_subwords:
        typer.echo(f"Tokens that have one from subwords alone: {found.by_subwords:,}")
    elif table.subwords and found.missing:
        typer.echo("spaCy cannot use fastText's subwords, so they are not counted.")
    if found.missing:
        typer.echo("Commonest words without a vector:")
        print_table([["", shown(word), f"{count:,}"] for word, count in found.missing])
    typer.echo(
        f"Keys that the tokenizer splits, so that no token finds them: {found.unreachable:,}"
    )
    if found.unreachable_keys:
        pairs = found.unreachable_keys
        print_table([["", shown(key), " | ".join(map(shown, parts))] for key, parts in pairs])
