"""`write_report`: one HTML file that needs no network."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from spacy_w2v.comparison.changes import Changes, read_changes
from spacy_w2v.embeddings.word_vectors import WordVectors
from spacy_w2v.errors import InputError, NoWordNetError, check_count
from spacy_w2v.evaluation.benchmarks import OWN
from spacy_w2v.evaluation.results import Comparison, Scores
from spacy_w2v.evaluation.scores import compare_if_possible, named
from spacy_w2v.io.display import shown
from spacy_w2v.io.inputs import PathLike
from spacy_w2v.io.outputs import OutputFile, check_not_input, is_signed, signed_markup
from spacy_w2v.io.progress import Meter, meter, note
from spacy_w2v.report import tables
from spacy_w2v.report.grades import BUILT_IN, scale_of
from spacy_w2v.report.names import short_names
from spacy_w2v.report.training import loss_charts, setting_rows
from spacy_w2v.report.verdict import is_english, ranking, verdict
from spacy_w2v.report.word_map import word_map
from spacy_w2v.settings.declarations import among
from spacy_w2v.settings.scoring import BenchmarkSettings, ScoringSettings
from spacy_w2v.settings.signatures import shows_settings
from spacy_w2v.wordnet.comparison import WordNet

MOST_MAPPED, SURVEYED = 10_000, 5000


@shows_settings
def write_report(
    sets: WordVectors | Mapping[Any, WordVectors],
    path: PathLike,
    *,
    change: Changes | PathLike | None = None,
    map_words: int = 2000,
    wordnet: PathLike | bool = True,
    progress: bool = True,
    force: bool = False,
    **scoring: Unpack[ScoringSettings],
) -> Path:
    """A page that says whether vectors are good, which set is better, and what to change.

    Args:
        sets: Vectors, or several by name. A name that is a path is shortened.
        path: The HTML file to write.
        change: A result of `change` to show as well, or a file of it as JSON.
        map_words: How many of the commonest words to map.
        wordnet: WordNet's path, True to use one if it is installed, or False.
        progress: Show progress on stderr.
        force: Replace a file that is not ours.
    """
    given = dict(named({"vectors": sets} if isinstance(sets, WordVectors) else sets))
    sets = dict(zip(short_names(given), given.values(), strict=True))
    check_count("map_words", map_words)
    if map_words > MOST_MAPPED or not sets:
        raise InputError(
            f"A report needs vectors, and maps at most {MOST_MAPPED:,} of their words."
        )
    for vectors in sets.values():
        vectors.require_words()
    output = OutputFile(Path(path), force, is_signed)
    check_not_input(output.path, change, *map(scoring.get, (*OWN, "labelled_test")))
    output.check()
    changes = change if isinstance(change, Changes | None) else read_changes(Path(change))
    english = {name: vectors for name, vectors in sets.items() if is_english(vectors)}
    with meter("scoring", progress) as stages:
        scores = Comparison({name: Scores() for name in sets})
        if english or any(scoring.get(name) is not None for name in OWN):
            scores = compare_if_possible(sets, **scoring | ({} if english else {"builtin": False}))
        rated = among(BenchmarkSettings, scoring)
        rated |= {"analogies": None, "sentences": None, "builtin": True}
        surveys = _against_wordnet(english, wordnet, rated, stages) if wordnet and english else {}
        stages.stage("mapping the words")
        maps = [word_map(vectors, map_words) for vectors in sets.values()]
    for name, some in scores.items():
        scores[name] = _renamed(some)
    benchmarks = [*next(iter(scores.values()))]
    page = _template().render(
        names=[*sets],
        verdicts={name: verdict(vectors, scores[name]) for name, vectors in sets.items()},
        ranking=ranking(scores),
        scores=scores,
        own={name: scale_of(name) for name in benchmarks if name not in BUILT_IN},
        general={name: scale_of(name) for name in benchmarks if name in BUILT_IN},
        score_tables=tables.shared_tables(scores) + tables.category_tables(scores),
        changes=changes and replace(changes, sides=tuple(short_names(changes.sides))),  # type: ignore[arg-type]
        surveys=surveys,
        settings=setting_rows(sets),
        losses=loss_charts(sets),
        maps=maps,
    )
    with output.writing() as new:
        new.write_bytes(signed_markup(page.encode("utf-8", "backslashreplace")))
    return output.path


def _template() -> Any:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "templates"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"shown": shown, "number": "{:,}".format, "score": "{:.3f}".format}
    environment.filters["share"] = "{:.1%}".format
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment.get_template("page.html")


def _renamed[Results: dict[str, Any]](results: Results) -> Results:
    """Benchmarks whose files have one name go by their paths, which the page must not show."""
    names = short_names(Path(name) if Path(name).name != name else name for name in results)
    return type(results)(zip(names, results.values(), strict=True))


def _against_wordnet(
    sets: dict[str, WordVectors], path: PathLike | bool, rated: BenchmarkSettings, progress: Meter
) -> dict[str, dict[str, Any] | str]:
    """For each set its survey and tables, or the reason that it has none."""
    try:
        wordnet = WordNet(None if isinstance(path, bool) else path)
    except NoWordNetError as error:
        if progress.is_shown:
            note(f"The report leaves out the WordNet comparison. {error}")
        return dict.fromkeys(sets, str(error))
    found: dict[str, dict[str, Any] | str] = {}
    for name, vectors in sets.items():
        progress.stage(f"comparing {name} with WordNet")
        try:
            survey = wordnet.survey(vectors, SURVEYED)
        except InputError as error:
            found[name] = str(error)
            continue
        ratings = _renamed(wordnet.ratings(vectors, **rated))
        details = tables.survey_tables(survey) + tables.rating_tables(ratings)
        found[name] = {"all": survey.groups["all"], "tables": details}
    return found
