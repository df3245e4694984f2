"""WordNet by word: inflected forms, senses, and how two words are related."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from spacy_w2v.errors import InputError
from spacy_w2v.io.inputs import PathLike
from spacy_w2v.wordnet.database import Database, Key
from spacy_w2v.wordnet.hierarchy import MEASURES, Hierarchy

PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "a": "adjective", "r": "adverb"}
RELATIONS = (
    *("inflection", "antonym", "synonym", "hypernym", "hyponym", "sister", "other link"),
    *("unrelated", "not in WordNet"),
)
ANTONYM, DERIVED, WHOLE = "!", "+\\", "00"  # pointers' symbols; the number of no one lemma
EXAMPLE = re.compile(r'".*?"')


class Entry(NamedTuple):
    """What WordNet has on a word, over all of its senses."""

    senses: list[Key]
    bases: set[str]  # the lemmas that the word is a form of
    own: set[Key]
    antonyms: set[str]  # lemmas
    parents: set[Key]
    ancestors: set[Key]
    linked: set[Key]


@dataclass(frozen=True)
class Sense:
    name: str
    definition: str
    synonyms: list[str]
    antonyms: list[str]
    hypernyms: list[str]  # the nearest first


class Thesaurus:
    """WordNet from `path`, nltk's data folder or the system's."""

    def __init__(self, path: PathLike | None = None) -> None:
        self.database = Database(Path(path) if path else None)
        self.hierarchy, self.version = Hierarchy(self.database), self.database.version
        self.entry, self.similarity = cache(self._entry), cache(self._similarity)

    @cached_property
    def reader(self) -> Any:
        """nltk's reader, for anything else."""
        from spacy_w2v.wordnet.nltk_reader import Reader

        return Reader(self.database)

    def __contains__(self, word: str) -> bool:
        return bool(self.entry(word).senses)

    def _entry(self, word: str) -> Entry:
        form, database = word.lower().replace(" ", "_"), self.database
        bases = [(base, pos) for pos in PARTS_OF_SPEECH for base in database.bases(form, pos)]
        senses = [*dict.fromkeys(key for base in bases for key in database.keys(*base))]
        entry = Entry(senses, {base for base, _ in bases}, {*senses}, set(), set(), set(), set())
        for key in senses:
            entry.parents.update(database.synset(key).parents)
            entry.ancestors.update(self.hierarchy.ancestors(key))
            antonyms, linked = self._links(key, entry.bases)
            entry.antonyms.update(map(str.lower, antonyms))
            entry.linked.update(linked)
        return entry

    def _links(self, key: Key, bases: set[str]) -> tuple[list[str], list[Key]]:
        """The antonyms that these lemmas have in one sense, and the senses otherwise linked."""
        synset, antonyms, linked = self.database.synset(key), [], []
        for symbol, other, source, target in synset.links:
            if source == WHOLE:
                linked += [other] * (symbol not in DERIVED + ANTONYM)
            elif synset.lemmas[int(source, 16) - 1].lower() not in bases:
                continue
            elif symbol == ANTONYM:
                antonyms.append(self.database.synset(other).lemmas[int(target, 16) - 1])
            elif symbol in DERIVED:
                linked.append(other)
        return antonyms, linked

    def relation(self, word: str, other: str) -> str:
        """What `other` is to `word`: the first of `RELATIONS` that holds in any sense."""
        a, b = self.entry(word), self.entry(other)
        if not (a.senses and b.senses):
            return "not in WordNet"
        if not a.bases.isdisjoint(b.bases):
            return "inflection"
        if not (a.antonyms.isdisjoint(b.bases) and a.bases.isdisjoint(b.antonyms)):
            return "antonym"
        if not a.own.isdisjoint(b.own):
            return "synonym"
        if not a.ancestors.isdisjoint(b.own):
            return "hypernym"
        if not a.own.isdisjoint(b.ancestors):
            return "hyponym"
        if not a.parents.isdisjoint(b.parents):
            return "sister"
        is_apart = a.linked.isdisjoint(b.own) and a.own.isdisjoint(b.linked)
        return "unrelated" if is_apart else "other link"

    def senses(self, word: str) -> list[Sense]:
        bases, database, found = self.entry(word).bases, self.database, []
        for key in self.entry(word).senses:
            synset, chains = database.synset(key), self.hierarchy.chains(key)
            chain = min(chains, key=lambda chain: (len(chain), [*map(database.name, chain)]))
            found.append(
                Sense(
                    database.name(key),
                    EXAMPLE.sub("", synset.gloss).strip("; \r"),
                    _spaced([name for name in synset.lemmas if name.lower() not in bases]),
                    _spaced(self._links(key, bases)[0]),
                    _spaced([database.synset(parent).lemmas[0] for parent in chain[-2::-1]]),
                )
            )
        return found

    def synonyms(self, word: str) -> list[str]:
        """The other lemmas of all its senses."""
        entry = self.entry(word)
        names = [name for key in entry.senses for name in self.database.synset(key).lemmas]
        return _spaced([name for name in names if name.lower() not in entry.bases])

    def antonyms(self, word: str) -> list[str]:
        return _spaced(sorted(self.entry(word).antonyms))

    def part_of_speech(self, word: str) -> str | None:
        """The one in which the word has most senses."""
        kinds = Counter(key[-1] for key in self.entry(word).senses)
        return PARTS_OF_SPEECH[max(kinds, key=kinds.__getitem__)] if kinds else None

    def _similarity(self, first: str, second: str, measure: str = "path") -> float | None:
        """The highest over pairs of senses that are both nouns or both verbs, if there are any."""
        if measure not in MEASURES:
            raise InputError(f"measure must be one of {', '.join(MEASURES)}; got {measure!r}.")
        pairs = product(self.entry(first).senses, self.entry(second).senses)
        scores = [
            self.hierarchy.similarity(a, b, measure) for a, b in pairs if a[-1] == b[-1] in "nv"
        ]
        return max((score for score in scores if score is not None), default=None)


def _spaced(names: list[str]) -> list[str]:
    return [name.replace("_", " ") for name in dict.fromkeys(names)]
