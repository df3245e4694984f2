"""Labelled texts, from a table to the DocBins that spaCy trains a classifier on."""

import random
from pathlib import Path

from spacy.tokens import DocBin

from spacy_w2v.corpus.readers.units import checked_text
from spacy_w2v.embeddings.word_vectors import WordVectors
from spacy_w2v.errors import InputError
from spacy_w2v.io.inputs import check_encoding, reading, streams
from spacy_w2v.io.outputs import OutputFolder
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
                "--vars.label_field."
            )
        text, label = record[text_field], cells[present[0]] if present else None
        if not any(str(value).strip() for value in cells.values()):
            continue
        if not (isinstance(text, str) and isinstance(label, str | int) and str(label).strip()):
            raise InputError(
                f"{where} needs a text under {text_field!r} and one label under "
                f"{' or '.join(map(repr, names))}; it has {', '.join(record)}. Mend it, or name "
                "the fields with --vars.text_field and --vars.label_field."
            )
        found.append((checked_text(text, where), checked_text(str(label).strip(), where)))
    if not found:
        raise InputError(f"{path} has no labelled texts. Check the path.")
    return found


def _records(path: Path, field: str, encoding: str) -> Records:
    for name, stream in streams(path):
        with reading(name):
            format = table_format(name, stream, encoding) or "delimited"
            yield from records(name, stream, encoding, format, field)


def write_splits(
    output: OutputFolder, vectors: WordVectors, train: Labelled, test: Labelled | None = None
) -> dict[str, int]:
    """Write train, dev and test DocBins and the pipeline `vectors`, and return their sizes.

    A tenth of `train` chooses when to stop. Without `test`, a fifth is held out first.
    """
    if len(train) < FEWEST_TEXTS or len({label for _, label in train}) < 2:
        raise InputError(f"A classifier needs {FEWEST_TEXTS} texts and two labels. Give more.")
    train = random.Random(0).sample(train, len(train))
    if test is None:
        train, test = train[len(train) // 5 :], train[: len(train) // 5]
    cut = max(1, len(train) // 10)
    splits = {"train": train[cut:], "dev": train[:cut], "test": test}
    nlp, labels = vectors.to_spacy(), sorted({label for _, label in train + test})
    with output.writing() as (new, _):
        nlp.to_disk(new / "vectors")
        for name, examples in splits.items():
            docs = DocBin(attrs=["ORTH"])
            for text, label in examples:
                doc = nlp.make_doc(text)
                doc.cats = {one: float(one == label) for one in labels}
                docs.add(doc)
            docs.to_disk(new / f"{name}.spacy")
    return {name: len(examples) for name, examples in splits.items()}
