"""WordNet by word: inflected forms, senses, and how two words are related."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from spacy_w2v.errors import InputError
from spacy_w2v.io.inputs import PathLike
from spacy_w2v.wordnet.database import open_reader

PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "a": "adjective", "r": "adverb"}
RELATIONS = (
    *("inflection", "antonym", "synonym", "hypernym", "hyponym", "sister", "other link"),
    *("unrelated", "not in WordNet"),
)
MEASURES = {"path": "path_similarity", "wup": "wup_similarity", "lch": "lch_similarity"}
SENSE_LINKS = (
    *("similar_tos", "also_sees", "attributes", "entailments", "causes", "verb_groups"),
    *(f"{kind}_{side}onyms" for kind in ("part", "member", "substance") for side in ("mer", "hol")),
)
Synset = Any


@dataclass(frozen=True)
class Entry:
    """What WordNet has on a word, over all of its senses. Sets hold names, which hash quickly."""

    senses: list[Synset]
    bases: set[str]  # the lemmas that the word is a form of
    own: set[str]
    antonyms: set[str]  # lemmas
    parents: set[str]
    ancestors: set[str]
    linked: set[str]


@dataclass(frozen=True)
class Sense:
    name: str
    definition: str
    synonyms: list[str]
    antonyms: list[str]
    hypernyms: list[str]  # the nearest first


class Thesaurus:
    """WordNet from `path`, nltk's data folder or the system's. `reader` is nltk's reader."""

    def __init__(self, path: PathLike | None = None) -> None:
        self.reader = open_reader(Path(path) if path else None)
        self.entry = cache(self._entry)
        self._ancestors = cache(self._find_ancestors)
        self.similarity = cache(self._similarity)
        self.version = self.reader.version

    def __contains__(self, word: str) -> bool:
        return bool(self.entry(word).senses)

    def _entry(self, word: str) -> Entry:
        form, index = word.lower().replace(" ", "_"), self.reader.lemma_senses()
        bases = [(base, pos) for pos in PARTS_OF_SPEECH for base in self.reader.bases(form, pos)]
        synset = self.reader.synset_from_pos_and_offset
        senses = [*dict.fromkeys(synset(pos, at) for base, pos in bases for at in index[base][pos])]
        if None in senses:
            raise InputError(f"The WordNet in {self.reader.root} is damaged. Install it again.")
        names = {base for base, _ in bases}
        lemmas = [one for sense in senses for one in sense.lemmas() if one.name().lower() in names]
        linked = [
            other for sense in senses for way in SENSE_LINKS for other in getattr(sense, way)()
        ]
        for lemma in lemmas:
            forms = lemma.derivationally_related_forms() + lemma.pertainyms()
            linked += [other.synset() for other in forms]
        return Entry(
            senses=senses,
            bases=names,
            own={sense.name() for sense in senses},
            antonyms={other.name().lower() for lemma in lemmas for other in lemma.antonyms()},
            parents={parent.name() for sense in senses for parent in _parents(sense)},
            ancestors=set().union(*map(self._ancestors, senses)),
            linked={sense.name() for sense in linked},
        )

    def _find_ancestors(self, sense: Synset) -> set[str]:
        found, waiting = set(), _parents(sense)
        while waiting:
            parent = waiting.pop()
            if parent.name() not in found:
                found.add(parent.name())
                waiting += _parents(parent)
        return found

    def relation(self, word: str, other: str) -> str:
        """What `other` is to `word`: the first of `RELATIONS` that holds in any sense."""
        a, b = self.entry(word), self.entry(other)
        if not a.bases.isdisjoint(b.bases):
            return "inflection"
        if not (a.senses and b.senses):
            return "not in WordNet"
        for name, ours, theirs in (
            ("antonym", a.antonyms, b.bases),
            ("antonym", a.bases, b.antonyms),
            ("synonym", a.own, b.own),
            ("hypernym", a.ancestors, b.own),
            ("hyponym", a.own, b.ancestors),
            ("sister", a.parents, b.parents),
            ("other link", a.linked, b.own),
            ("other link", a.own, b.linked),
        ):
            if not ours.isdisjoint(theirs):
                return name
        return "unrelated"

    def senses(self, word: str) -> list[Sense]:
        bases, found = self.entry(word).bases, []
        for sense in self.entry(word).senses:
            own = [lemma for lemma in sense.lemmas() if lemma.name().lower() in bases]
            chain = min(sense.hypernym_paths(), key=lambda path: (len(path), path))[-2::-1]
            found.append(
                Sense(
                    sense.name(),
                    sense.definition(),
                    _spaced([n for n in sense.lemma_names() if n.lower() not in bases]),
                    _spaced([other.name() for lemma in own for other in lemma.antonyms()]),
                    _spaced([parent.lemma_names()[0] for parent in chain]),
                )
            )
        return found

    def synonyms(self, word: str) -> list[str]:
        """The other lemmas of all its senses."""
        entry = self.entry(word)
        names = [name for sense in entry.senses for name in sense.lemma_names()]
        return _spaced([name for name in names if name.lower() not in entry.bases])

    def antonyms(self, word: str) -> list[str]:
        return _spaced(sorted(self.entry(word).antonyms))

    def part_of_speech(self, word: str) -> str | None:
        """The one in which the word has most senses."""
        kinds = Counter(sense.pos().replace("s", "a") for sense in self.entry(word).senses)
        return PARTS_OF_SPEECH[kinds.most_common(1)[0][0]] if kinds else None

    def _similarity(self, first: str, second: str, measure: str = "path") -> float | None:
        """The highest over pairs of senses that are both nouns or both verbs, if there are any."""
        if measure not in MEASURES:
            raise InputError(f"measure must be one of {', '.join(MEASURES)}; got {measure!r}.")
        pairs = product(self.entry(first).senses, self.entry(second).senses)
        scores = [getattr(a, MEASURES[measure])(b) for a, b in pairs if a.pos() == b.pos() in "nv"]
        return max((score for score in scores if score is not None), default=None)


def _parents(sense: Synset) -> list[Synset]:
    return [*sense.hypernyms(), *sense.instance_hypernyms()]


def _spaced(names: list[str]) -> list[str]:
    return [name.replace("_", " ") for name in dict.fromkeys(names)]
