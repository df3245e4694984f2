"""What a pipeline with phrases or subwords runs besides spaCy.

Wheels carry a copy of this file and of `folding`, so it imports nothing else of ours. Any number of
copies may be imported into one process.
"""

import copyreg
import json
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from spacy.attrs import ORTH
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import registry
from spacy.vectors import Vectors
from spacy.vocab import Vocab

from .folding import Folding

PHRASES, FOLDING = "w2v_phrases", "w2v_folding"
TABLE = "spacy_w2v"  # among the vocab's lookups: `Folding`'s fields, `phrases` and `words`
COPY = "spacy_w2v notes "  # starts a string that holds its number and those notes as JSON
HASHING = ("minn", "maxn", "hash_count", "hash_seed", "bow", "eow")
TOKEN_ANNOTATIONS = ("TAG", "POS", "MORPH", "LEMMA", "DEP")
INSIDE_ENTITY = 1  # a value of `Token.ent_iob`


def write_notes(vocab: Vocab, notes: dict[str, Any]) -> None:
    """`spacy train` takes the strings of `--paths.vectors` but no lookups, so both get them."""
    vocab.lookups.add_table(TABLE, notes)
    vocab.strings.add(f"{COPY}{len(_copies(vocab)):09} {json.dumps(notes)}")


def notes_of(vocab: Vocab) -> Any:
    if TABLE not in vocab.lookups and (copies := _copies(vocab)):
        vocab.lookups.add_table(TABLE, json.loads(max(copies).removeprefix(COPY).partition(" ")[2]))
    return vocab.lookups.get_table(TABLE, {})


def _copies(vocab: Vocab) -> list[str]:
    return [string for string in vocab.strings if string.startswith(COPY)]


def folding_of(notes: Any) -> Folding:
    return Folding(*(notes.get(field.name, False) for field in fields(Folding)))


class FoldingVectors(Vectors):
    """A table in floret mode that hashes a token's text as training did.

    It is saved as a plain table, which knows only `str.lower`.
    """

    attr = ORTH  # for spaCy's lookups; the attribute that is saved lies beneath this one
    folding = Folding()

    def get_batch(self, keys: Any) -> Any:
        return super().get_batch([self.folding(self.strings.as_string(key)) for key in keys])

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (), (self.to_bytes(), self.folding)

    def __setstate__(self, state: tuple[bytes, Folding]) -> None:
        self.from_bytes(state[0])
        self.folding = state[1]


def saved_attribute(table: Vectors) -> int:
    return Vectors.attr.__get__(table)


def fold_subwords(vocab: Vocab) -> None:
    """Make a table of ours in floret mode fold as training did."""
    table: Any = vocab.vectors
    folding = folding_of(vocab.lookups.get_table(TABLE, {}))
    if getattr(table, "mode", None) == "floret" and folding.composed:
        hashing = {name: getattr(table, name) for name in HASHING}
        hashing |= {"attr": saved_attribute(table), "name": table.name}
        vocab.vectors = FoldingVectors(data=table.data, mode="floret", **hashing)
        vocab.vectors.folding = folding


class SubwordFolder:
    """The component `w2v_folding`, which calls `fold_subwords` when a pipeline is loaded."""

    version = 1  # of the copies in a process, the latest serves all pipelines

    def __init__(self, nlp: Language, name: str) -> None:
        self.vocab = nlp.vocab

    def __call__(self, doc: Doc) -> Doc:
        return doc

    def to_bytes(self, **options: Any) -> bytes:
        return b""

    def from_bytes(self, source: Any, **options: Any) -> "SubwordFolder":
        fold_subwords(self.vocab)
        return self

    from_disk = from_bytes


class PhraseMerger(SubwordFolder):
    """The component `w2v_phrases`. From the left, it makes one token of the longest phrase that
    starts at each token, unless that would change an entity or a sentence.

    `after_components` says that tags and parses are not the tokenizer's, and must be kept too.
    """

    def __init__(self, nlp: Language, name: str, after_components: bool = False) -> None:
        self.vocab, self.after_components = nlp.vocab, after_components

    def __call__(self, doc: Doc) -> Doc:
        is_tagged = self.after_components and any(map(doc.has_annotation, TOKEN_ANNOTATIONS))
        if not (is_tagged or any(doc.spans.values())) and (spans := [*_phrases(doc)]):
            with doc.retokenize() as retokenizer:
                for span in spans:
                    retokenizer.merge(span)
        return doc


def _phrases(doc: Doc) -> Iterator[Span]:
    vocab, notes = doc.vocab, notes_of(doc.vocab)
    phrases, fold, free = notes.get("phrases", ()), folding_of(notes), 0
    words = [fold(token.text) for token in doc]
    gaps = [token.whitespace_ for token in doc]
    for start, text in enumerate(words):
        longest = None
        for end in range(start + 1, len(words) if start >= free else 0):
            text += gaps[end - 1] + words[end]
            place = bisect_left(phrases, text)
            if place == len(phrases) or not phrases[place].startswith(text):
                break
            if _is_boundary(doc, end):
                break
            # In a letter case that the table lacks, the merged token would have no vector.
            span = doc[start : end + 1]
            if phrases[place] == text and (not vocab.vectors.size or vocab.has_vector(span.text)):
                longest = span
        if longest is not None:
            free = longest.end
            yield longest


def _is_boundary(doc: Doc, place: int) -> bool:
    """Whether a sentence or an entity starts or ends before this token."""
    before, token = doc[place - 1], doc[place]
    in_entity = before.ent_type or token.ent_type
    return bool(token.is_sent_start or (in_entity and token.ent_iob != INSIDE_ENTITY))


def _register(name: str, component: Any, **details: Any) -> None:
    if not Language.has_factory(name):
        Language.factory(name, func=component, **details)
    elif getattr(registry.factories.get(name), "version", 0) < component.version:
        registry.factories.register(name, func=component)


def _keep_strings_when_pickled() -> None:
    usual: Any = copyreg.dispatch_table[Vocab]

    def reduced(vocab: Vocab) -> tuple[Any, ...]:
        is_hashed = getattr(vocab.vectors, "mode", None) == "floret"
        return (_unpickled, usual(vocab)) if is_hashed else usual(vocab)

    if usual.__module__.startswith("spacy."):
        copyreg.pickle(Vocab, reduced)


def _unpickled(build: Any, arguments: tuple[Any, ...]) -> Vocab:
    """spaCy leaves the table with an empty store of strings, which floret mode needs. Assigning
    the table again gives it the vocab's."""
    vocab: Vocab = build(*arguments)
    vocab.vectors = vocab.vectors
    return vocab


_register(PHRASES, PhraseMerger, retokenizes=True)
_register(FOLDING, SubwordFolder)
_keep_strings_when_pickled()
