"""The texts of a file, in each format that `prepare` reads."""

import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from spacy_w2v.corpus.readers.mediawiki import pages, paragraphs
from spacy_w2v.corpus.readers.plain_text import LONGEST_READ, plain_texts
from spacy_w2v.corpus.readers.units import Group, Unit, checked_text, checked_tokens
from spacy_w2v.errors import InputError
from spacy_w2v.host.imports import import_spacy
from spacy_w2v.io.inputs import decoded, head_of, reading, streams, suffix_of
from spacy_w2v.io.tables.records import records
from spacy_w2v.io.tables.rows import TABLE_FORMATS, table_format
from spacy_w2v.settings.text import TextSettings, group_fields

# Reading these as plain text would train on their markup.
DOCUMENTS = {".docx", ".epub", ".odt", ".ods", ".pptx", ".whl", ".xlsx"}
MARKED_UP = {".htm", ".html", ".pdf", ".rtf", ".tar", ".tgz", ".xhtml", ".xml"}
MARKUP = re.compile(r"\s*<(\?xml|!doctype|html|doc id=)", re.IGNORECASE)
FILE = "file"  # as a field, where a record has none of that name
Bytes = io.BufferedReader


def read_texts(path: Path, settings: TextSettings, by_record: bool = False) -> Iterator[Any]:
    """A file's texts. `by_record` gives one unit for each line or record, even an empty one. With
    the setting `group`, a `Group` goes before them."""
    if path.suffix.lower() in DOCUMENTS:
        raise InputError(f"{path} is not a text file. Save it as plain text or CSV first.")
    for name, stream in streams(path):
        with reading(name):
            format = _format_of(name, stream, settings)
            if format not in TABLE_FORMATS and (fields := group_fields(settings)):
                yield _group_of({}, fields, name, name)
            yield from READERS[format](name, stream, settings, by_record)


def _format_of(name: str, stream: Bytes, settings: TextSettings) -> str:
    if settings["format"] != "auto":
        return settings["format"]
    suffix, head = suffix_of(name), head_of(stream, settings["encoding"])
    if suffix == ".spacy":
        return "docbin"
    if table := table_format(name, stream, settings["encoding"]):
        return table
    if re.match(r"\s*(<\?xml[^>]*>\s*)?<mediawiki\b", head):
        return "mediawiki"
    if suffix in MARKED_UP | DOCUMENTS or MARKUP.match(head):
        raise InputError(
            f"{name} is not plain text. Extract its text first, or pass --format text to read "
            "it as it is."
        )
    return "delimited" if settings["field"] else "text"


def _lines(name: str, stream: Bytes, settings: TextSettings, by_record: bool) -> Iterator[Unit]:
    if by_record:
        return (line.strip(" \t\n") for line in decoded(name, stream, settings["encoding"]))
    lines = decoded(name, stream, settings["encoding"], LONGEST_READ)
    return plain_texts(lines, settings["paragraphs"])


def _articles(name: str, stream: Bytes, settings: TextSettings, by_record: bool) -> Iterator[Unit]:
    found = pages(name, stream)
    return (" ".join(paragraphs(page)) for page in found) if by_record else found


def _docs(name: str, stream: Bytes, settings: TextSettings, by_record: bool) -> Iterator[Unit]:
    spacy = import_spacy()
    try:
        docs = spacy.tokens.DocBin().from_bytes(stream.read())
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{name} is not a whole DocBin. Save it again from spaCy.") from None
    return docs.get_docs(spacy.vocab.Vocab())


def _cells(
    format: str, name: str, stream: Bytes, settings: TextSettings, by_record: bool
) -> Iterator[Any]:
    field, fields = settings["field"] or "text", group_fields(settings)
    for where, record in records(name, stream, settings["encoding"], format, field, not fields):
        if fields and record[field]:
            yield _group_of(record, fields, name, where)
        if record[field] is not None or by_record:
            yield _text_of(record[field], field, where)


def _group_of(record: dict[str, Any], fields: list[str], name: str, where: str) -> Group:
    cells = {FILE: name} | {key.lower(): value for key, value in record.items()}
    values = [cells.get(field.lower()) for field in fields]
    for field, value in zip(fields, values, strict=True):
        if value is None or not str(value).strip():
            has = f"it has {', '.join(record)}" if record else "it is no table"
            raise InputError(
                f"{where} has no value for {field!r}; {has}. Mend it, or name another field."
            )
    return Group(checked_text(str(value).strip(), where) for value in values)


def _text_of(value: Any, field: str, where: str) -> Unit:
    if isinstance(value, list):
        return checked_tokens(value, where)
    if not isinstance(value, str | None):
        raise InputError(
            f"{where}: {field!r} holds {value!r:.40}, not text or a list of tokens. Mend it, or "
            "name another key with --field."
        )
    return checked_text(value or "", where)


READERS: dict[str, Callable[[str, Bytes, TextSettings, bool], Iterator[Unit]]] = {
    "text": _lines,
    "mediawiki": _articles,
    "docbin": _docs,
    **{format: partial(_cells, format) for format in TABLE_FORMATS},
}
