"""The user's own benchmarks of whole texts: rated pairs of sentences, and labelled texts."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from spacy_w2v.corpus.readers.labelled import Labelled, check_labelled, held_out, read_labelled
from spacy_w2v.errors import InputError, warn
from spacy_w2v.evaluation.datasets import Pairs, bad_row, rating_column
from spacy_w2v.io.tables.rows import SEPARATORS, Row, delimited, separator_of, small_table, trimmed
from spacy_w2v.io.tables.sheets import number
from spacy_w2v.settings.scoring import BenchmarkSettings

TITLE_ROWS = 20


class SentencePairs(Pairs):
    """Pairs of sentences, and how alike people find them."""


@dataclass(frozen=True, eq=False)
class Task:
    """Labelled texts to learn from, and others to be tested on."""

    train: Labelled
    test: Labelled


def read_sentence_pairs(
    path: Path, score_column: str | int | None = None, encoding: str = "utf-8"
) -> SentencePairs:
    """The sentences are in the two columns with the most text."""
    rows = [row for row in small_table(path, encoding, partial(_rows, path))[0] if row.cells]
    sample = rows[-200:]
    filled = [
        [row.cell(at) for row in sample] for at in range(max([0, *(len(r.cells) for r in sample)]))
    ]
    numbers = [
        at
        for at, cells in enumerate(filled)
        if 2 * sum(number(c) is not None for c in cells) >= len(cells)
    ]
    sizes = {at: sum(map(len, cells)) for at, cells in enumerate(filled) if at not in numbers}
    if len(sizes) < 2 or not numbers:
        raise InputError(
            f"{path}: its rows should each have two sentences and a rating. Check the path."
        )
    first, second = sorted(sorted(sizes, key=sizes.__getitem__)[-2:])
    rated = (
        n for n, row in enumerate(rows) if any(number(row.cell(at)) is not None for at in numbers)
    )
    top = min(next(rated), TITLE_ROWS)
    header, rows = rows[top - 1] if top else Row(0, []), rows[top:]
    score = rating_column(path, header, rows, numbers, second, score_column)
    for row in rows:
        if number(row.cell(score)) is None or not (row.cell(first) and row.cell(second)):
            raise bad_row(path, row, "two sentences and a number")
    ratings: Any = [number(row.cell(score)) for row in rows]
    return SentencePairs([(row.cell(first), row.cell(second)) for row in rows], ratings)


def _rows(path: Path, lines: list[tuple[int, str]]) -> list[Row]:
    """Between tabs, quotes are ordinary text unless every line quotes its cells properly."""
    texts = [line for _, line in lines]
    separator = separator_of(texts[:200], SEPARATORS, 3)
    whole = dict(lines)
    numbered = [whole.get(n, "") + "\n" for n in range(1, max(whole, default=0) + 1)]
    read = partial(delimited, str(path), numbered, separator)
    rows: list[Row] = []
    with suppress(*[InputError] * (separator == "\t")):
        rows = [row for row in read() if row.cells]
    if separator == "\t" and len(rows) != len(lines):
        rows = [*read(quoted=False)]
    return [Row(row.line, trimmed(row.cells)) for row in rows]


def task_of(settings: BenchmarkSettings) -> Task:
    """Without test texts, a fifth of the others is held out."""
    train = _labelled(settings["labelled"], settings)
    check_labelled(train)
    if settings["labelled_test"] is None:
        task = Task(*held_out(train, 5))
        check_labelled(task.train + task.train)
    else:
        task = Task(train, _labelled(settings["labelled_test"], settings))
    if unseen := sorted({label for _, label in task.test} - {label for _, label in task.train}):
        warn(f"Test labels that no training text has: {len(unseen):,}. The first: {unseen[0]!r}.")
    return task


def _labelled(given: Any, settings: BenchmarkSettings) -> Labelled:
    if isinstance(given, str | os.PathLike):
        fields = settings["text_field"], settings["label_field"]
        return read_labelled(Path(given), *fields, settings["encoding"])
    pairs = [*given] if hasattr(given, "__iter__") else []
    for pair in pairs or [given]:
        if not (isinstance(pair, tuple | list) and len(pair) == 2 and isinstance(pair[0], str)):
            raise InputError(
                f"Labelled texts are a path, or (text, label) pairs; got {pair!r:.60}."
            )
    return [(text, str(label)) for text, label in pairs]
