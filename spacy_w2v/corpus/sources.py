"""From what the user gave (paths, token lists or Docs) to a stream of texts."""

import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from spacy_w2v.corpus.lines import LONGEST_READ, plain_texts
from spacy_w2v.corpus.mediawiki import pages, paragraphs
from spacy_w2v.corpus.settings import TextSettings
from spacy_w2v.corpus.units import Unit, checked_text, checked_tokens
from spacy_w2v.errors import InputError
from spacy_w2v.files import STDIN, decoded, head_of, is_hidden, reading, streams, suffix_of
from spacy_w2v.manifests import is_output
from spacy_w2v.tables.reader import table_format
from spacy_w2v.tables.records import records

# Reading these as plain text would train on their markup.
DOCUMENTS = {".docx", ".epub", ".odt", ".ods", ".pptx", ".whl", ".xlsx"}
MARKED_UP = {".htm", ".html", ".pdf", ".rtf", ".tar", ".tgz", ".xhtml", ".xml"}
MARKUP = re.compile(r"\s*<(\?xml|!doctype|html|doc id=)", re.IGNORECASE)
PROJECT_FILES = ("project.yml", "project.lock", "configs")  # of a spaCy project
SHAPES = "Pass a path or a list of paths, lists of tokens, or spaCy Docs (as from nlp.pipe)."


@dataclass(frozen=True)
class Source:
    """Texts to be read once."""

    units: Iterator[Unit]
    files: list[Path]  # empty for Python objects
    first: "Unit | None"


def open_source(source: Any, settings: TextSettings) -> Source:
    if isinstance(source, str | os.PathLike) or is_doc(source):
        source = [source]
    if isinstance(source, bytes | Mapping) or not isinstance(source, Iterable):
        raise InputError(f"Cannot read text from {type(source).__name__!r}. {SHAPES}")
    first, items = _peek(iter(source))
    files = []
    if isinstance(first, str | os.PathLike):
        files = [file for item in items for file in find_files(item)]
        first, units = _peek(chain.from_iterable(read_texts(file, settings) for file in files))
    else:
        first, units = _peek(_objects(items))
    return Source(units, files, first)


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


def _objects(items: Iterator[Any]) -> Iterator[Unit]:
    for number, item in enumerate(items, 1):
        if is_doc(item):
            yield item
        elif isinstance(item, str | bytes | Mapping | Set) or not isinstance(item, Iterable):
            raise InputError(f"Text {number} is {item!r:.40}, not a list of tokens. {SHAPES}")
        else:
            yield checked_tokens(list(item), f"Text {number}")


def read_texts(path: Path, settings: TextSettings, by_record: bool = False) -> Iterator[Unit]:
    """A file's texts. `by_record` gives one unit for each line or record, even an empty one."""
    if path.suffix.lower() in DOCUMENTS:
        raise InputError(f"{path} is not a text file. Save it as plain text or CSV first.")
    field, encoding = settings.field or "text", settings.encoding
    for name, stream in streams(path):
        with reading(name):
            kind = settings.format
            if kind == "auto":
                kind = _format_of(name, stream, encoding, settings.field is not None)
            if kind == "mediawiki":
                found = pages(name, stream)
                yield from (" ".join(paragraphs(page)) for page in found) if by_record else found
            elif kind == "docbin":
                yield from _docs(name, stream.read())
            elif kind == "text" and by_record:
                yield from (line.strip(" \t\n") for line in decoded(name, stream, encoding))
            elif kind == "text":
                lines = decoded(name, stream, encoding, LONGEST_READ)
                yield from plain_texts(lines, settings.paragraphs)
            else:
                format = settings.format if kind == "csv" else kind
                for where, record in records(name, stream, encoding, format, field, alone=True):
                    if record[field] is not None or by_record:
                        yield _text_of(record[field], field, where)


def _text_of(value: Any, field: str, where: str) -> Unit:
    if isinstance(value, list):
        return checked_tokens(value, where)
    if not isinstance(value, str | None):
        raise InputError(
            f"{where}: {field!r} holds {value!r:.40}, not text or a list of tokens. Mend it, or "
            "name another key with --field."
        )
    return checked_text(value or "", where)


def _format_of(name: str, stream: io.BufferedReader, encoding: str, has_field: bool) -> str:
    suffix, head = suffix_of(name), head_of(stream, encoding)
    if suffix == ".spacy":
        return "docbin"
    if table := table_format(name, stream, encoding):
        return table
    if re.match(r"\s*(<\?xml[^>]*>\s*)?<mediawiki\b", head):
        return "mediawiki"
    if suffix in MARKED_UP | DOCUMENTS or MARKUP.match(head):
        raise InputError(
            f"{name} is not plain text. Extract its text first, or pass --format text to read "
            "it as it is."
        )
    return "csv" if has_field else "text"


def _docs(name: str, data: bytes) -> Iterator[Unit]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    try:
        docs = DocBin().from_bytes(data)
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{name} is not a whole DocBin. Save it again from spaCy.") from None
    yield from docs.get_docs(Vocab())
