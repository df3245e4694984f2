"""Benchmarks: rated pairs and analogy questions, built in or from the user's files.

The built-in ones are files that gensim installs. Google's analogies: Mikolov and others, 2013.
WordSim-353: Finkelstein and others, 2001. SimLex-999: Hill, Reichart and Korhonen, 2015.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from statistics import mode

from spacy_w2v.errors import InputError, require, warn
from spacy_w2v.io.inputs import gensim_data
from spacy_w2v.io.tables.rows import Row
from spacy_w2v.io.tables.sheets import WORD_COLUMN, count_word_names, number, read_sheet

SCORE_COLUMN = re.compile(
    r"(?i)([\W_]*(human|gold|mean|av(era)?ge?|score|rating|judge?ment|relatedness"
    r"|sim(ilarity|.?lex.?999)?))+\W*"
)
PLAIN_WORD_COLUMN = re.compile(r"(?i)(word|term|w) ?_?[12]")
TAG = re.compile(r"(?i)[nvajr]|noun|verb|adj|adv|nn|vb|jj")
CATEGORY_COLUMN = re.compile(r"(?i)categor|section|type|relation")
TAGGED = re.compile(r".+-[nvj]")  # as in MEN's lemma form
CODE = re.compile(r"\D*(\d+)")  # such as 7 or p7
SECTION = re.compile(r":(\s.*|[^\W\d]{2}[^:]*)?")  # and not :) or :smile:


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


@dataclass(frozen=True)
class Answers:
    """Texts, each with the label that a classifier should give it."""

    items: Sequence[tuple[str, ...]]


Benchmark = Pairs | Questions | Answers


@cache
def built_in() -> dict[str, Benchmark]:
    require("gensim", "Scoring on the built-in benchmarks")
    return {
        "analogies": read_questions(gensim_data("questions-words.txt")),
        "wordsim353": read_pairs(gensim_data("wordsim353.tsv")),
        "simlex999": read_pairs(gensim_data("simlex999.txt")),
    }


def read_pairs(
    path: Path,
    score_column: str | int | None = None,
    encoding: str = "utf-8",
    word_columns: str | None = None,
) -> Pairs:
    rows = read_sheet(path, encoding)
    words, numbers = _columns(rows)
    if chosen := _chosen(path, rows, word_columns, len(words)):  # they may hold integer ids
        words, numbers = chosen, [at for at in numbers if at not in chosen]
    if len(words) < 2 or not numbers:
        other = "--analogies, or pass --word-columns for ids"
        raise _not_rows(path, rows, "two words and a rating", other)

    def is_pair(row: Row) -> bool:
        """Column names can be numbers too: raters', or a data frame's."""
        cells = [*filter(None, row.cells)]
        numbered = cells == [str(n) for n in range(len(cells))]
        named = sum(map(bool, map(PLAIN_WORD_COLUMN.fullmatch, cells))) > 1
        rated = any(number(row.cell(at)) is not None for at in numbers)
        return rated and len(row.cells) > 2 and not (named or numbered)

    header, rows = _split(path, rows, is_pair, max(words[1], numbers[0]))
    first, second = chosen or _word_columns(path, header, rows, words, numbers)
    score = rating_column(path, header, rows, numbers, second, score_column)
    items, ratings, width = [], [], max(len(header.cells), max(words + numbers) + 1)
    for row in rows:
        pair, rating = (row.cell(first), row.cell(second)), number(row.cell(score))
        if rating is None or not all(pair) or number(row.cell(width)) is not None:
            raise bad_row(path, row, f"two words and a number, in {width} cells")
        items.append(pair)
        ratings.append(rating)
    if all(TAGGED.fullmatch(word) for pair in items for word in pair):
        items = [(one[:-2], other[:-2]) for one, other in items]
    return Pairs([*items], ratings)


def read_questions(path: Path, encoding: str = "utf-8") -> Questions:
    def is_section(row: Row) -> bool:
        return bool(SECTION.fullmatch(row.cells[0])) or (
            row.cells[0][:1] == ":" and not row.cells[1:]
        )

    rows = read_sheet(path, encoding)
    full = [row for row in rows if len(row.cells) > 3 and not is_section(row)]
    (words, numbers), width = _columns(full), mode([len(row.cells) for row in full] or [0])
    if width == 4 and all(cell.isdigit() for row in full[1:] or full for cell in row.cells):
        words, numbers = [0, 1, 2, 3], []  # integer ids
    if len(words) < 4:
        raise _not_rows(path, rows, "four words", "--pairs")
    words = _without_codes(full[1:], words, 4)

    def is_item(row: Row) -> bool:
        repeats = row.cells[:2] == row.cells[2:4]  # as in: country, capital, country, capital
        return is_section(row) or (
            len(row.cells) == width and count_word_names(row) < 3 and not repeats
        )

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
            raise bad_row(path, row, "four words")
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


def _without_codes(rows: list[Row], columns: list[int], least: int) -> list[int]:
    """Leave out columns that number the rows, as 1, 2, 3 or p1, p2, p5 do, if `least` remain."""

    def is_code(column: int) -> bool:
        found = [CODE.fullmatch(row.cell(column)) for row in rows]
        numbers = [int(match[1]) for match in found if match]
        return len(numbers) == len(rows) > 1 and all(a < b for a, b in pairwise(numbers))

    others = [column for column in columns if len(columns) <= least or not is_code(column)]
    return others if len(others) >= least else columns


def _word_columns(
    path: Path, header: Row, rows: list[Row], words: list[int], numbers: list[int]
) -> list[int]:
    plain = [at for at, name in enumerate(header.cells) if PLAIN_WORD_COLUMN.fullmatch(name)]
    found = [at for at in words if not all(TAG.fullmatch(row.cell(at)) for row in rows)]
    if len(plain) == 2 or len(found) == 2:
        return plain if len(plain) == 2 else found
    if len(found) < 2:
        raise _not_rows(path, rows, "two words and a rating", "--analogies")
    found = _named(header, numbers, 2) or _without_codes(rows, found, 2)
    rating = min((at for at in numbers if at > found[1]), default=found[-1])
    found = [at for at in found if at <= rating]  # the words stand together
    while len(found) > 2:  # a column of categories has few distinct cells
        distinct = [len({row.cell(at) for row in rows}) for at in found]
        if 3 * min(distinct) > len(rows) or distinct.count(min(distinct)) > 1:
            names = ", ".join(header.cell(at) or str(at + 1) for at in found)
            raise InputError(
                f"{path}: which columns hold the words? Pass --word-columns with two of these, "
                f"and a comma between them: {names}"
            )
        del found[distinct.index(min(distinct))]
    return found


def _chosen(path: Path, rows: list[Row], wanted: str | None, of_words: int) -> list[int]:
    """Two columns, each by its name or its number from 1. The option is one for all files, so a
    file with just two columns of words heeds only names that it has."""
    names = {cell.lower(): at for row in rows[19::-1] for at, cell in enumerate(row.cells)}
    if not wanted:
        plain = {at for name, at in names.items() if PLAIN_WORD_COLUMN.fullmatch(name)}
        return sorted(plain) if of_words < 2 and len(plain) == 2 else []
    if of_words == 2 and any(
        name.isdigit() or name not in names for name in map(str.strip, wanted.lower().split(","))
    ):
        return []
    names |= {str(at + 1): at for at in range(len(rows[-1].cells))}
    found = [names.get(name.strip().lower(), -1) for name in wanted.split(",")]
    if len({*found}) != 2 or -1 in found:
        raise InputError(
            f"{path} has no two columns {wanted!r}. Name them as in --word-columns 2,3"
        )
    return found


def _varied(rows: list[Row], columns: list[int], count: int) -> list[int]:
    """Leave out a leading column of tags or categories, which has few distinct cells."""
    if len(columns) <= count:
        return columns
    distinct = [len({row.cell(column) for row in rows}) for column in columns]
    is_tag = distinct[0] < distinct[count] and distinct[0] == min(distinct)
    return columns[1:] if is_tag and 3 * distinct[0] <= len(rows) else columns


def _split(
    path: Path, rows: list[Row], is_item: Callable[[Row], bool], last_column: int
) -> tuple[Row, list[Row]]:
    """The row that names the columns, if any, and those beneath it. Rows above it are titles."""
    top = next((n for n, row in enumerate(rows) if is_item(row)), None)
    if top is None:
        raise InputError(f"{path} has headings and nothing beneath them. Check the path.")
    wide = [row for row in rows[:top] if len(row.cells) > last_column]
    named = [row for row in wide if count_word_names(row) > 1]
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


def rating_column(
    path: Path,
    header: Row,
    rows: list[Row],
    numbers: list[int],
    last_word: int,
    wanted: str | int | None,
) -> int:
    names = {header.cell(at) or str(at + 1): at for at in numbers}
    usable = _without_codes(rows, numbers, 1)
    named = [at for name, at in names.items() if SCORE_COLUMN.fullmatch(name)]
    if wanted and len(numbers) > 1:
        choices = {str(at + 1): at for at in numbers} | {n.lower(): at for n, at in names.items()}
        found = [choices[name] for name in [str(wanted).lower()] if name in choices]
    elif len(named) == 1:
        found = named
    elif header.cells or len(numbers) == 1:
        found = usable
    else:
        # Whole numbers may be ids, or a rating's two halves where it has a decimal comma.
        whole = [at for at in numbers if all(row.cell(at).isdigit() for row in rows)]
        is_split = any(at + 1 in whole for at in whole if at > last_word)
        is_id = usable[0] in whole and len({row.cell(usable[0]) for row in rows}) == len(rows)
        leads = usable[0] > last_word and not is_id  # as a mean leads its raters' own
        found = [] if is_split and usable[0] in whole else usable[:1] if leads else usable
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


def bad_row(path: Path, row: Row, what: str) -> InputError:
    found = " ".join(row.cells)[:60]
    return InputError(
        f"{path}, line {row.line}: expected {what}; got {found!r}. Mend or delete it."
    )
