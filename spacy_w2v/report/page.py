"""`write_report`: one HTML file that needs no network."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from spacy_w2v.embeddings.word_vectors import WordVectors
from spacy_w2v.errors import InputError, NoWordNetError, check_count
from spacy_w2v.evaluation.benchmarks import OWN
from spacy_w2v.evaluation.scores import compare_if_possible, named
from spacy_w2v.io.display import shown
from spacy_w2v.io.inputs import PathLike
from spacy_w2v.io.outputs import OutputFile, check_not_input, is_signed, signed_markup
from spacy_w2v.io.progress import Meter, meter, note
from spacy_w2v.report import tables
from spacy_w2v.report.charts import label, loss_chart, map_chart
from spacy_w2v.report.projection import project
from spacy_w2v.report.tables import Table
from spacy_w2v.settings.declarations import among
from spacy_w2v.settings.scoring import BenchmarkSettings, ScoringSettings
from spacy_w2v.settings.signatures import shows_settings

MOST_MAPPED = 10_000
NEIGHBORS = 10


@shows_settings
def write_report(
    sets: WordVectors | Mapping[str, WordVectors],
    path: PathLike,
    *,
    map_words: int = 2000,
    wordnet: PathLike | bool = True,
    progress: bool = True,
    force: bool = False,
    **scoring: Unpack[ScoringSettings],
) -> Path:
    """Settings, loss, scores, the WordNet comparison and a map, for one set or named sets.

    Args:
        sets: Vectors, or several by name.
        path: The HTML file to write.
        map_words: How many of the commonest words to map.
        wordnet: WordNet's path, True to use one if it is installed, or False.
        progress: Show progress on stderr.
        force: Replace a file that is not ours.
    """
    import jinja2
    import vl_convert

    sets = dict(named({"vectors": sets} if isinstance(sets, WordVectors) else sets))
    check_count("map_words", map_words)
    if map_words > MOST_MAPPED or not sets:
        raise InputError(
            f"A report needs vectors, and maps at most {MOST_MAPPED:,} of their words."
        )
    for vectors in sets.values():
        vectors.require_words()
    output = OutputFile(Path(path), force, is_signed)
    check_not_input(output.path, *map(scoring.get, (*OWN, "labelled_test")))
    output.check()
    with meter("scoring", progress) as stages:
        scores, rated = compare_if_possible(sets, **scoring), among(BenchmarkSettings, scoring)
        rated |= {"analogies": None, "sentences": None, "builtin": True}
        comparisons = _against_wordnet(sets, wordnet, rated, stages) if wordnet else {}
        stages.stage("mapping the words")
        maps = [_map(vectors, map_words) for vectors in sets.values()]
    losses = {name: vectors.losses for name, vectors in sets.items() if vectors.losses}
    folder = files(__package__)
    template = jinja2.Template(folder.joinpath("page.html").read_text("utf-8"), autoescape=True)
    page = template.render(
        names=[*map(shown, sets)],
        settings=_settings(sets),
        scores=[
            Table("Scores", scores.table()),
            *tables.interval_tables(scores),
            *tables.shared_tables(scores),
            *tables.category_tables(scores),
        ],
        comparisons=comparisons,
        data={
            "loss": loss_chart(losses) if losses else None,
            "chart": map_chart(),
            "maps": maps,
        },
        library=vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;"),
        script=folder.joinpath("page.js").read_text("utf-8"),
    )
    with output.writing() as new:
        new.write_bytes(signed_markup(page.encode("utf-8", "backslashreplace")))
    return output.path


def _settings(sets: dict[str, WordVectors]) -> Table:
    columns = []
    for vectors in sets.values():
        column = {"words": f"{len(vectors):,}", "dim": vectors.dim, **vectors.settings}
        if record := vectors.record:
            column |= {"tokens": f"{record.tokens:,}", "seconds": f"{record.seconds:.1f}"}
        columns.append(column)
    names = dict.fromkeys(name for column in columns for name in column)
    rows = [[name, *(str(column.get(name, "")) for column in columns)] for name in names]
    return Table("", [["", *map(shown, sets)], *rows])


def _against_wordnet(
    sets: dict[str, WordVectors], path: PathLike | bool, rated: BenchmarkSettings, progress: Meter
) -> dict[str, list[Table] | str]:
    """For each set its tables, or the reason that it has none."""
    from spacy_w2v.wordnet.comparison import WordNet

    try:
        wordnet = WordNet(None if isinstance(path, bool) else path)
    except NoWordNetError as error:
        if progress.is_shown:
            note(f"The report leaves out the WordNet comparison. {error}")
        return {"": str(error)}
    found: dict[str, list[Table] | str] = {}
    for name, vectors in sets.items():
        if vectors.lexicon.tokenization.lang not in ("en", "xx"):
            found[name] = "WordNet covers English only."
            continue
        progress.stage(f"comparing {shown(name)} with WordNet")
        try:
            survey = wordnet.survey(vectors)
        except InputError as error:
            found[name] = str(error)
            continue
        ratings = wordnet.ratings(vectors, **rated)
        found[name] = tables.survey_tables(survey) + tables.rating_tables(ratings)
    return found


def _map(vectors: WordVectors, count: int) -> dict[str, Any]:
    """The first words' places, and their neighbours among themselves and among all words."""
    ranked = vectors.commonest_first()
    vectors, which = (vectors, "first") if ranked is None else (ranked, "commonest")
    rows = np.flatnonzero(vectors.filled[:count]).tolist()
    if not rows:
        return {"note": "The first words' vectors are all zeros.", "words": []}
    words = [vectors.words[row] for row in rows]
    points, _, how = project(vectors.unit(rows), "tsne")
    points -= points.min(0) + np.ptp(points, axis=0) / 2
    points /= np.maximum(np.abs(points).max(0), 1e-9)
    entries = [
        {"word": shown(word), "text": label(word), "x": x, "y": y}
        for word, (x, y) in zip(words, points.round(4).tolist(), strict=True)
    ]
    for name, limit in (("near", count), ("nearest", None)):
        answers = vectors.most_similar_batch(words, NEIGHBORS, restrict_vocab=limit)
        for entry, found in zip(entries, answers, strict=True):
            entry[name] = [[shown(other), round(cosine, 3)] for other, cosine in found]
    note = f"The {which} {len(words):,} of {len(vectors):,} words. {how}"
    return {"note": note, "words": entries}
