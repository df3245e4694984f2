"""Labelled texts, from a table, CoNLL or a DocBin to the files that spaCy trains on."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span

from spacy_w2v.corpus.readers import conll
from spacy_w2v.corpus.readers.files import read_texts
from spacy_w2v.corpus.readers.labelled import FEWEST_TEXTS, check_labelled, held_out, read_labelled
from spacy_w2v.errors import InputError
from spacy_w2v.io.inputs import suffix_of
from spacy_w2v.settings.text import text_settings

SENTENCES_IN_A_DOC, FEWEST_DOCS = 10, 100
# What shows that a Doc has a component's annotation.
ANNOTATED = {
    "textcat": lambda doc: doc.cats,
    "ner": lambda doc: doc.ents,
    "tagger": lambda doc: doc.has_annotation("TAG"),
}


@dataclass(frozen=True)
class DocReader:
    """Reads files of any kind as Docs. Without a `component`, they get all that the file has."""

    nlp: Language
    component: str | None = None
    text_field: str = "text"
    label_field: str = ""
    encoding: str = "utf-8"

    def read(self, path: Path) -> list[Doc]:
        suffix = suffix_of(path)
        if suffix == ".spacy":
            docs: Any = [*read_texts(path, text_settings({"format": "docbin"}))]
        elif suffix in conll.SUFFIXES or (suffix == ".txt" and self.component in ("ner", "tagger")):
            docs = [*self._from_conll(path)]
        else:
            rows = read_labelled(path, self.text_field, self.label_field, self.encoding)
            docs = [self.nlp.make_doc(text) for text, _ in rows]
            for doc, (_, label) in zip(docs, rows, strict=True):
                doc.cats = {label: 1.0}
        if self.component and not any(map(ANNOTATED[self.component], docs)):
            raise InputError(
                f"{path} has nothing for the component {self.component} to learn. Check the path, "
                "or choose another --vars.component."
            )
        return docs

    def _from_conll(self, path: Path) -> Iterator[Doc]:
        """Neighbouring sentences share a Doc, and so a split, since they share their names."""
        documents = conll.read_conll(path, self.encoding)
        size = min(max(sum(map(len, documents)) // FEWEST_DOCS, 1), SENTENCES_IN_A_DOC)
        first = documents[0][0][0]
        seen = "ner" if conll.ENTITY_TAG.fullmatch(first.entity) else "tagger"
        has_entities = (self.component or seen) == "ner"
        has_tags = self.component == "tagger" or not (has_entities and first.tag == first.entity)
        for sentences in (some for document in documents for some in batched(document, size)):
            tokens = [token for sentence in sentences for token in sentence]
            doc = Doc(
                self.nlp.vocab,
                [token.text for token in tokens],
                [token.is_spaced for token in tokens],
                tags=[token.tag for token in tokens] if has_tags else None,
            )
            spans, start = [], 0
            for sentence in sentences if has_entities else ():
                found = conll.entities_of(path, sentence)
                spans += [Span(doc, start + a, start + b, label) for a, b, label in found]
                start += len(sentence)
            if has_entities:
                doc.ents = spans
            yield doc


def component_for(path: Path, docs: list[Doc]) -> str:
    """The one that the Docs have annotation for."""
    found = [name for name, has in ANNOTATED.items() if any(map(has, docs))]
    if len(found) != 1:
        raise InputError(
            f"{path} has annotation for {' and '.join(found)}. Choose one with --vars.component."
            if found
            else f"{path} has no labels, entities or tags. Check the path."
        )
    return found[0]


def splits_of(
    component: str, train: list[Doc], dev: list[Doc] | None, test: list[Doc] | None
) -> dict[str, list[Doc]]:
    """Without `test`, a fifth is held out. Without `dev`, a tenth of the rest is."""
    if component == "textcat":
        check_labelled([("", _label(doc)) for doc in train])
        docs = [*train, *(dev or ()), *(test or ())]
        zeros = dict.fromkeys(sorted({label for doc in docs for label in doc.cats}), 0.0)
        for doc in docs:
            doc.cats = zeros | {_label(doc): 1.0}
    elif len(train) < FEWEST_TEXTS:
        raise InputError(f"The component {component} needs {FEWEST_TEXTS} texts. Give more.")
    train, test = held_out(train, 5) if test is None else (train, test)
    train, dev = held_out(train, 10) if dev is None else (train, dev)
    return {"train": train, "dev": dev, "test": test}


def _label(doc: Doc) -> str:
    labels = [label for label, value in doc.cats.items() if value >= 0.5]
    if len(labels) != 1:
        raise InputError(
            f"The classifier needs one label for each text, but {doc.text[:40]!r} has "
            f"{len(labels)}. Mend it."
        )
    return labels[0]


def write_splits(folder: Path, splits: dict[str, list[Doc]]) -> None:
    for name, docs in splits.items():
        DocBin(docs=docs).to_disk(folder / f"{name}.spacy")
