"""Texts with a label each, from a table."""

import random
import re
from pathlib import Path

from spacy_w2v.corpus.readers.units import checked_text
from spacy_w2v.errors import InputError
from spacy_w2v.io.inputs import check_encoding, reading, streams
from spacy_w2v.io.tables.records import Records, records
from spacy_w2v.io.tables.rows import table_format

LABEL_FIELDS = ("label", "category", "intent", "class")
FEWEST_TEXTS = 10
Labelled = list[tuple[str, str]]  # texts and their labels


def read_labelled(path: Path, text_field: str, label_field: str, encoding: str) -> Labelled:
    """Without a `label_field`, it is the one usual name that a record has."""
    check_encoding(encoding)
    names, found = [label_field.lower()] if label_field else LABEL_FIELDS, []
    for where, record in _records(path, text_field, encoding):
        cells = {key.lower(): value for key, value in record.items()}
        if len(present := [name for name in names if name in cells]) > 1:
            raise InputError(
                f"{where} has both {present[0]!r} and {present[1]!r}. Name the labels' field with "
                "--label-field."
            )
        text, label = record[text_field], cells[present[0]] if present else None
        if not any(str(value).strip() for value in cells.values()):
            continue
        if not (isinstance(text, str) and isinstance(label, str | int) and str(label).strip()):
            raise InputError(
                f"{where} needs a text under {text_field!r} and one label under "
                f"{' or '.join(map(repr, names))}; it has {', '.join(record)}. Mend it, or name "
                "the fields with --text-field and --label-field."
            )
        found.append((checked_text(text, where), checked_text(str(label).strip(), where)))
    if not found:
        raise InputError(f"{path} has no labelled texts. Check the path.")
    return found


def _records(path: Path, field: str, encoding: str) -> Records:
    for name, stream in streams(path):
        with reading(name):
            format = table_format(name, stream, encoding) or "delimited"
            try:
                yield from records(name, stream, encoding, format, field)
            except InputError as error:
                message = str(error).replace("--field", "--text-field")
                raise InputError(re.sub(", or pass --format [^.]*", "", message)) from None


def check_labelled(train: Labelled) -> None:
    if len(train) < FEWEST_TEXTS or len({label for _, label in train}) < 2:
        raise InputError(f"A classifier needs {FEWEST_TEXTS} texts and two labels. Give more.")


def held_out[Item](items: list[Item], one_in: int) -> tuple[list[Item], list[Item]]:
    """Most of the items and the rest, shuffled in the same way at every call."""
    items, cut = random.Random(0).sample(items, len(items)), max(1, len(items) // one_in)
    return items[cut:], items[:cut]
