"""Benchmarks: rated pairs and analogy questions, built in or from the user's files.

The built-in ones are files that gensim installs. Google's analogies: Mikolov and others, 2013.
WordSim-353: Finkelstein and others, 2001. SimLex-999: Hill, Reichart and Korhonen, 2015.
"""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import mode

from spacy_w2v.errors import InputError, warn
from spacy_w2v.evaluation.sheets import WORD_COLUMN, Row, number, read_rows
from spacy_w2v.files import PathLike, gensim_data

SCORE_COLUMN = re.compile(
    r"(?i)([\W_]*(human|gold|mean|av(era)?ge?|score|rating|judge?ment|relatedness"
    r"|sim(ilarity|.?lex.?999)?))+\W*"
)
PLAIN_WORD_COLUMN = re.compile(r"(?i)(word|term|w) ?_?[12]")
TAG = re.compile(r"(?i)[nvajr]|noun|verb|adj|adv|nn|vb|jj")
CATEGORY_COLUMN = re.compile(r"(?i)categor|section|type|relation")
TAGGED = re.compile(r".+-[nvj]")  # as in MEN's lemma form
Paths = PathLike | Iterable[PathLike] | None


@dataclass(frozen=True)
class Pairs:
    """Pairs of words, and how alike people find them."""

    items: list[tuple[str, ...]]
    ratings: list[float]


@dataclass(frozen=True)
class Questions:
    """Items a, b, c, d: a is to b as c is to d."""

    items: list[tuple[str, ...]]
    categories: list[str]  # empty strings where the file has none


Benchmark = Pairs | Questions


@cache
def built_in() -> dict[str, Benchmark]:
    return {
        "analogies": read_questions(gensim_data("questions-words.txt")),
        "wordsim353": read_pairs(gensim_data("wordsim353.tsv")),
        "simlex999": read_pairs(gensim_data("simlex999.txt")),
    }


def benchmarks(
    *,
    pairs: Paths = None,
    analogies: Paths = None,
    builtin: bool = True,
    score_column: str | int | None = None,
    encoding: str = "utf-8",
) -> dict[str, Benchmark]:
    """The built-in benchmarks, and then each file's under its name."""
    found = dict(built_in()) if builtin else {}
    for given, is_pairs in ((pairs, True), (analogies, False)):
        for path in map(Path, [given] if isinstance(given, str | os.PathLike) else given or ()):
            name = os.path.join(path.parent, path.name) if path.name in found else path.name
            found[name] = (
                read_pairs(path, score_column, encoding)
                if is_pairs
                else read_questions(path, encoding)
            )
    if not found:
        raise InputError("There is no benchmark to score. Give --pairs or --analogies.")
    return found


def read_pairs(path: Path, score_column: str | int | None = None, encoding: str = "utf-8") -> Pairs:
    rows = read_rows(path, encoding)
    words, numbers = _columns(rows)
    if len(words) < 2 or not numbers:
        raise _not_rows(path, rows, "two words and a rating", "--analogies")

    def is_pair(row: Row) -> bool:
        """Column names can be numbers too: raters', or a data frame's."""
        cells = [*filter(None, row.cells)]
        numbered = cells == [str(n) for n in range(len(cells))]
        named = sum(map(bool, map(PLAIN_WORD_COLUMN.fullmatch, cells))) > 1
        rated = any(number(row.cell(at)) is not None for at in numbers)
        return rated and len(row.cells) > 2 and not (named or numbered)

    header, rows = _split(path, rows, is_pair, max(words[1], numbers[0]))
    plain = [at for at, name in enumerate(header.cells) if PLAIN_WORD_COLUMN.fullmatch(name)]
    untagged = [at for at in words if not all(TAG.fullmatch(row.cell(at)) for row in rows)]
    if len(plain) != 2 and len(untagged) < 2:
        raise _not_rows(path, rows, "two words and a rating", "--analogies")
    first, second = plain if len(plain) == 2 else _varied(rows, untagged, 2)[:2]
    numbers = [at for at in numbers if at > second] or numbers
    score = _score_column(path, header, rows, numbers, score_column)
    items, ratings, width = [], [], max(len(header.cells), words[-1] + 1, numbers[-1] + 1)
    for row in rows:
        pair, rating = (row.cell(first), row.cell(second)), number(row.cell(score))
        if rating is None or not all(pair) or number(row.cell(width)) is not None:
            raise _bad_row(path, row, f"two words and a number, in {width} cells")
        items.append(pair)
        ratings.append(rating)
    if all(TAGGED.fullmatch(word) for pair in items for word in pair):
        items = [(one[:-2], other[:-2]) for one, other in items]
    return Pairs([*items], ratings)


def read_questions(path: Path, encoding: str = "utf-8") -> Questions:
    rows = read_rows(path, encoding)
    full = [row for row in rows if len(row.cells) > 3]
    (words, numbers), width = _columns(full), mode([len(row.cells) for row in full] or [0])
    if len(words) < 4:
        raise _not_rows(path, rows, "four words", "--pairs")

    def is_section(row: Row) -> bool:
        return row.cells[0].startswith(":") and len(row.cells) != 4

    def is_item(row: Row) -> bool:
        names = sum(bool(WORD_COLUMN.fullmatch(cell)) for cell in row.cells)
        repeats = row.cells[:2] == row.cells[2:4]  # as in: country, capital, country, capital
        return is_section(row) or (len(row.cells) == width and names < 3 and not repeats)

    header, rows = _split(path, rows, is_item, words[3])
    labels = [at for at in words if CATEGORY_COLUMN.search(header.cell(at))]
    columns = (
        _named(header, numbers, 4) or _varied(full, [n for n in words if n not in labels], 4)[:4]
    )
    labels += [at for at in words if at not in columns]
    items, categories, section = [], [], ""
    for row in rows:
        if is_section(row):
            section = " ".join(row.cells).lstrip(": ")
            continue
        question = tuple(filter(None, map(row.cell, columns)))
        if len(row.cells) > width or len(question) < 4:
            raise _bad_row(path, row, "four words")
        items.append(question)
        section = (labels and row.cell(labels[0])) or section
        categories.append(section)
    return Questions(items, categories)


def _columns(rows: list[Row]) -> tuple[list[int], list[int]]:
    """The columns that mostly hold words, and those that mostly hold numbers."""
    full = [row for row in rows if len(row.cells) > 2][-200:]
    words: list[int] = []
    numbers: list[int] = []
    for column in range(max((len(row.cells) for row in full), default=0)):
        cells = [cell for row in full if (cell := row.cell(column))]
        numeric = sum(number(cell) is not None for cell in cells)
        if 2 * len(cells) > len(full):
            (numbers if 2 * numeric >= len(cells) else words).append(column)
    return words, numbers


def _varied(rows: list[Row], columns: list[int], count: int) -> list[int]:
    """Leave out a leading column of tags or categories, which has few distinct cells."""
    distinct = [len({row.cell(column) for row in rows}) for column in columns]
    is_tag = len(columns) > count and distinct[0] < distinct[count] and distinct[0] == min(distinct)
    return columns[1:] if is_tag and 3 * distinct[0] <= len(rows) else columns


def _split(
    path: Path, rows: list[Row], is_item: Callable[[Row], bool], last_column: int
) -> tuple[Row, list[Row]]:
    """The row that names the columns, if any, and those beneath it. Rows above it are titles."""
    top = next((n for n, row in enumerate(rows) if is_item(row)), None)
    if top is None:
        raise InputError(f"{path} has headings and nothing beneath them. Check the path.")
    wide = [row for row in rows[:top] if len(row.cells) > last_column]
    named = [row for row in wide if sum(map(bool, map(WORD_COLUMN.fullmatch, row.cells))) > 1]
    header = (named or wide or [Row(0, [])])[-1]
    if named:
        top = rows.index(header)
    for row in rows[:top]:
        warn(f"{path}: skipped line {row.line}, {' '.join(row.cells)[:60]!r}, as a heading.")
    return header, rows[top + bool(named) :]


def _named(header: Row, numbers: list[int], count: int) -> list[int]:
    """The columns that the header names as words, in the order of their names, if they are all."""
    names = {at: name for at, name in enumerate(header.cells) if at not in numbers}
    columns = [at for at, name in names.items() if WORD_COLUMN.fullmatch(name)]
    if all(names[at][-1].lower() in "1234abcd" for at in columns):
        columns.sort(key=lambda at: names[at][-1].lower())
    return columns if len(columns) == count else []


def _score_column(
    path: Path, header: Row, rows: list[Row], numbers: list[int], wanted: str | int | None
) -> int:
    names = {header.cell(at) or str(at + 1): at for at in numbers}
    if len(numbers) == 1:
        found = numbers
    elif wanted:
        choices = {str(at + 1): at for at in numbers} | {n.lower(): at for n, at in names.items()}
        found = [choices[name] for name in [str(wanted).lower()] if name in choices]
    elif header.cells:
        found = [at for name, at in names.items() if SCORE_COLUMN.fullmatch(name)]
    else:  # two columns of whole numbers may be one, split at its decimal comma
        is_split = all((row.cell(numbers[0]) + row.cell(numbers[1])).isdigit() for row in rows)
        found = [] if is_split else numbers[:1]
    if len(found) != 1:
        lacks = f" It has no numbers under {wanted!r}." if wanted else ""
        raise InputError(
            f"{path}: which column holds the ratings?{lacks} Pass --score-column with one of: "
            + ", ".join(names)
        )
    return found[0]


def _not_rows(path: Path, rows: list[Row], what: str, other: str) -> InputError:
    row = rows[len(rows) // 2]
    return InputError(
        f"{path}: its lines should each have {what}, but line {row.line} has "
        f"{' '.join(row.cells)[:60]!r}. Check the path, or give it as {other}."
    )


def _bad_row(path: Path, row: Row, what: str) -> InputError:
    found = " ".join(row.cells)[:60]
    return InputError(
        f"{path}, line {row.line}: expected {what}; got {found!r}. Mend or delete it."
    )
