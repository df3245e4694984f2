"""From what the user gave (paths, strings, token lists or Docs) to a stream of texts."""

import os
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from itertools import chain, filterfalse, islice, tee
from pathlib import Path
from typing import Any

import numpy as np

from spacy_w2v.corpus.readers.files import FILE, read_texts
from spacy_w2v.corpus.readers.groups import Groups
from spacy_w2v.corpus.readers.units import Group, Unit, checked_text, checked_tokens
from spacy_w2v.corpus.store import TOKENS, Corpus
from spacy_w2v.errors import InputError
from spacy_w2v.io.inputs import STDIN, PathLike, is_hidden
from spacy_w2v.io.manifests import is_output
from spacy_w2v.settings.text import TextSettings, group_fields
from spacy_w2v.vocab.tokens import is_missing

PROJECT_FILES = ("project.yml", "project.lock", "configs")  # of a spaCy project
SHAPES = "Pass paths, lists of tokens or spaCy Docs, or raw strings as texts=[...]."
# A path or several; token lists, Docs or Spans; or an array or pandas Series of raw strings.
TextSource = PathLike | Iterable[PathLike] | Iterable[Iterable[object]]


@dataclass(frozen=True)
class RawTexts:
    """Strings that are texts, and not paths."""

    strings: Iterable[Any]


@dataclass(frozen=True)
class Sides:
    """Sources or prepared corpora. Each group's name starts with its source's number."""

    sources: list[Any]


@dataclass(frozen=True)
class Source:
    """Texts to be read once."""

    units: Iterator[Unit]
    files: list[Path]  # empty for Python objects
    first: "Unit | None"
    groups: Groups | None  # filled in as the units are read


def chosen_source(source: Any, texts: Any) -> Any:
    """The one of a function's two arguments that was given, with raw strings marked as such."""
    if (source is None) == (texts is None):
        raise InputError(f"Give the text, and in one way only. {SHAPES}")
    given = source if texts is None else texts
    is_array = hasattr(given, "__array__")
    if hasattr(given, "columns") or (is_array and np.shape(given)[1:] == (1,)):
        raise InputError("This is a whole table. Pass the column that holds the text.")
    if texts is None and not (is_array and np.ndim(source) < 2):
        return source
    if isinstance(given, bytes | Mapping) or not (is_array or isinstance(given, Iterable)):
        raise InputError(f"texts must be strings, not {type(given).__name__!r}. {SHAPES}")
    items = iter(np.atleast_1d(given) if is_array else [given] if isinstance(given, str) else given)
    items, ahead = tee(items)
    filled = [*islice(filterfalse(is_missing, ahead), 10)]
    are_strings = bool(filled) and all(isinstance(item, str) for item in filled)
    if are_strings and all(map(os.path.exists if texts is None else os.path.isfile, filled)):
        raise InputError(
            f"{str(filled[0])!r} is a path, where texts were expected. Pass paths as a plain list."
        )
    if texts is None and filled and not isinstance(filled[0], str):
        return [*items] if isinstance(filled[0], os.PathLike) else items
    return RawTexts(items)


def open_source(source: Any, settings: TextSettings) -> Source:
    groups = Groups() if settings["group"] else None
    files: list[Path]
    if isinstance(source, Sides):
        files, units = [], _by_side(source, settings)
    else:
        files, units = _opened(source, settings)
    first, units = _peek(groups.noting(units) if groups else units)
    return Source(units, files, first, groups)


def _opened(source: Any, settings: TextSettings) -> tuple[list[Path], Iterator[Any]]:
    if isinstance(source, RawTexts):
        return [], _ungrouped(_strings(source.strings), settings)
    if isinstance(source, str | os.PathLike) or is_doc(source):
        source = [source]
    if isinstance(source, bytes | Mapping) or not isinstance(source, Iterable):
        raise InputError(f"Cannot read text from {type(source).__name__!r}. {SHAPES}")
    first, items = _peek(iter(source))
    if not isinstance(first, str | os.PathLike):
        return [], _ungrouped(_objects(items), settings)
    files = [file for item in items for file in find_files(item)]
    return files, chain.from_iterable(read_texts(file, settings) for file in files)


def _ungrouped(units: Iterator[Unit], settings: TextSettings) -> Iterator[Any]:
    """Python's objects count as one file."""
    fields = group_fields(settings)
    if {*fields} - {FILE}:
        raise InputError("group names a field of a table. Save the texts as CSV, JSON or Parquet.")
    return chain([Group([""] * len(fields))], units) if fields else units


def _by_side(sides: Sides, settings: TextSettings) -> Iterator[Any]:
    for number, source in enumerate(sides.sources):
        path = prepared_path(source)
        units = _stored(path, group_fields(settings)) if path else _opened(source, settings)[1]
        for unit in units:
            yield Group((str(number), *unit)) if isinstance(unit, Group) else unit


def _stored(path: Path, fields: list[str]) -> Iterator[Any]:
    corpus = Corpus.open(path, verify=True)
    known, (names, numbers) = corpus.manifest.get("group", []), corpus.groups()
    for field in {*fields} - {FILE, *known}:
        raise InputError(f"{path} was prepared without --group {field}. Give the text itself.")
    for number, text in zip(numbers.tolist(), corpus.texts(), strict=True):
        yield Group(names[number][known.index(field)] if field in known else "" for field in fields)
        yield text


def prepared_path(source: Any) -> Path | None:
    """The folder, if the source is a prepared corpus."""
    if isinstance(source, list | tuple) and len(source) == 1:
        source = source[0]
    if isinstance(source, str | os.PathLike) and os.path.isfile(Path(source, TOKENS)):
        return Path(source)
    return None


def _peek(items: Iterator[Any]) -> tuple[Any, Iterator[Any]]:
    for first in items:
        return first, chain([first], items)
    return None, items


def is_doc(item: Any) -> bool:
    """Whether this is a spaCy Doc or Span, told without importing spaCy."""
    return hasattr(item, "vocab") and hasattr(item, "to_array")


def find_files(item: Any) -> list[Path]:
    """A file, or those beneath a folder, without hidden ones, our outputs or a project's own."""
    if not isinstance(item, str | os.PathLike):
        raise InputError(f"Paths cannot be mixed with {type(item).__name__!r}. {SHAPES}")
    path = Path(item)
    if path != STDIN and not os.path.exists(item):
        raise InputError(f"There is no file or folder {os.fspath(item)[:200]!r}. {SHAPES}")
    if path == STDIN or not path.is_dir():
        return [path]
    if is_output(path):
        raise InputError(f"{path} is an output of spacy_w2v, not text. Give the text's path.")

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}. Check the path.")

    files, seen = [], set()
    for folder, folders, names in os.walk(path, onerror=refuse, followlinks=True):
        real = Path(folder).resolve()
        if real in seen or is_output(real):
            folders.clear()
            continue
        seen.add(real)
        own = PROJECT_FILES if PROJECT_FILES[0] in names else ()
        skipped = {name for name in folders + names if is_hidden(Path(name)) or name in own}
        folders[:] = sorted({*folders} - skipped)
        files += [Path(folder, name) for name in sorted({*names} - skipped)]
    return files


def _strings(items: Iterable[Any]) -> Iterator[Unit]:
    for number, item in enumerate(items, 1):
        if isinstance(item, str):
            yield checked_text(str(item), f"Text {number}")
        elif not is_missing(item):
            raise InputError(f"Text {number} is {item!r:.40}, not a string. {SHAPES}")


def _objects(items: Iterator[Any]) -> Iterator[Unit]:
    for number, item in enumerate(items, 1):
        if is_doc(item):
            yield item
        elif is_missing(item):
            continue
        elif isinstance(item, str | bytes | Mapping | Set) or not isinstance(item, Iterable):
            raise InputError(f"Text {number} is {item!r:.40}, not a list of tokens. {SHAPES}")
        else:
            yield checked_tokens(list(item), f"Text {number}")
