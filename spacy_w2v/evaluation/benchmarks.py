"""Which benchmarks a call asks for."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spacy_w2v.errors import InputError, NotInstalledError, warn
from spacy_w2v.evaluation.datasets import Benchmark, built_in, read_pairs, read_questions
from spacy_w2v.evaluation.tasks import Task, read_sentence_pairs, task_of
from spacy_w2v.settings.declarations import with_defaults
from spacy_w2v.settings.scoring import BenchmarkSettings

OWN = ("pairs", "analogies", "sentences", "labelled")  # the settings that name the user's own


def benchmarks(settings: BenchmarkSettings) -> dict[str, Benchmark]:
    """The built-in benchmarks, and then each file's under its name. Labelled texts are apart."""
    values: Any = with_defaults(BenchmarkSettings, settings)
    found, has_own = {}, any(values[name] is not None for name in OWN)
    try:
        found = dict(built_in()) if values["builtin"] else {}
    except NotInstalledError as error:
        if not has_own:
            raise
        warn(f"{error} Only your files are scored.")
    rated = {"score_column": values["score_column"], "encoding": values["encoding"]}
    readers: dict[str, Callable[[Path], Benchmark]] = {
        "pairs": partial(read_pairs, **rated, word_columns=values["word_columns"]),
        "analogies": partial(read_questions, encoding=values["encoding"]),
        "sentences": partial(read_sentence_pairs, **rated),
    }
    for kind, read in readers.items():
        given = values[kind]
        for path in map(Path, [given] if isinstance(given, str | os.PathLike) else given or ()):
            found[os.path.join(path.parent, path.name) if path.name in found else path.name] = read(
                path
            )
    if not found and values["labelled"] is None:
        raise InputError(
            "There is no benchmark to score. Give --pairs, --analogies, --sentences or --labelled."
        )
    return found


def labelled_task(settings: BenchmarkSettings) -> Task | None:
    settings = with_defaults(BenchmarkSettings, settings)
    if settings["labelled"] is None and settings["labelled_test"] is not None:
        raise InputError("Test texts need texts to learn from. Name those with --labelled.")
    return None if settings["labelled"] is None else task_of(settings)
