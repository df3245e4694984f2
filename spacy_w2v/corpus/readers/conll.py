"""CoNLL files: a token on each line, and a blank line after each sentence.

CoNLL-U has ten columns between tabs, and its tag is the XPOS or else the UPOS. In other files the
first column is the token, the second its tag and the last its entity's, in any IOB scheme.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from spacy_w2v.errors import InputError
from spacy_w2v.io.inputs import lines_of

SUFFIXES = (".conll", ".conllu", ".conll03", ".iob", ".iob2", ".bio")
ENTITY_TAG = re.compile(r"O|([BIESLU])-(.+)")
CONLLU = re.compile(r"\d+([-.]\d+)?(\t[^\t]*){9}")
COMMENT = re.compile(r"# ?(\w+ ?=|newdoc|newpar|.*\s.*\s.*\s.*\s)")
DOCUMENT_STARTS = ("-DOCSTART-", "# newdoc")


class Token(NamedTuple):
    line: int
    text: str
    tag: str
    entity: str
    is_spaced: bool = True


Sentence = list[Token]


def read_conll(path: Path, encoding: str) -> list[list[Sentence]]:
    """Each document's sentences."""
    documents: list[list[Sentence]] = [[]]
    lines = enumerate((line.strip() for line in lines_of(path, encoding)), 1)
    for is_filled, run in groupby(lines, lambda pair: bool(pair[1])):
        rows = [*run] if is_filled else []
        if any(line.startswith(DOCUMENT_STARTS) for _, line in rows[:3]):
            documents.append([])
        if sentence := [*_tokens(path, rows)]:
            documents[-1].append(sentence)
    if not any(documents):
        raise InputError(f"{path} has no tokens. Check the path.")
    return [*filter(None, documents)]


def _tokens(path: Path, rows: list[tuple[int, str]]) -> Iterator[Token]:
    is_conllu = bool(rows and CONLLU.fullmatch(rows[-1][1]))
    for number, line in rows:
        cells = line.split("\t") if "\t" in line else line.split()
        if line.startswith("-DOCSTART-") or COMMENT.match(line) or (is_conllu and line[0] == "#"):
            continue
        if len(cells) < 2 or (is_conllu and len(cells) != 10):
            wanted = "ten columns" if is_conllu else "a token and its tag"
            raise InputError(
                f"{path}, line {number}: expected {wanted}; got {line[:60]!r}. Mend it."
            )
        if not is_conllu:
            yield Token(number, cells[0], cells[1], cells[-1])
        elif cells[0].isdigit():  # and not a range of words, or an empty node
            tag = cells[3] if cells[4] == "_" else cells[4]
            yield Token(number, cells[1], tag.strip("_"), "", "SpaceAfter=No" not in cells[9])


def entities_of(path: Path, sentence: Sentence) -> list[tuple[int, int, str]]:
    """Each entity's first token, the one after its last, and its label."""
    spans: list[tuple[int, int, str]] = []
    unfinished = None
    for place, token in enumerate(sentence):
        if not (match := ENTITY_TAG.fullmatch(token.entity)):
            raise InputError(
                f"{path}, line {token.line}: the last column should be an entity's tag, such as O "
                f"or B-PER; got {token.entity[:30]!r}. Mend it, or train a tagger."
            )
        part, label = match.groups()
        if label and label == unfinished and part in "IEL":
            spans[-1] = spans[-1][0], place + 1, label
        elif label:
            spans.append((place, place + 1, label))
        unfinished = label if part in ("B", "I") else None
    return spans
