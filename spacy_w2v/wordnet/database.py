"""WordNet's files, of which only the lines that are asked for are parsed.

For each part of speech, `index.*` lists a lemma's synsets by their offsets in `data.*`, and `*.exc`
lists irregular forms. A synset's line is its offset, two fields, the number of lemmas in hex, each
lemma with a number, its pointers, and after a bar its gloss. A pointer is a symbol, an offset, a
part of speech, and in hex the numbers of the two lemmas that it joins, or zeros for whole synsets.
"""

import re
import zipfile
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

from spacy_w2v.errors import InputError
from spacy_w2v.wordnet.location import HOW_TO_GET, located

FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
# Each regular ending, and what it replaces.
ENDINGS = {
    "n": "s: ses:s ves:f xes:x zes:z ches:ch shes:sh men:man ies:y",
    "v": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "a": "er: est: er:e est:e",
    "r": "",
}
DETACHMENTS = {pos: [rule.split(":") for rule in rules.split()] for pos, rules in ENDINGS.items()}
# Those of meaning. Hyponyms, which are most of them, are hypernyms read backwards.
POINTER = re.compile(r" (@i?|[#%][mps]|[!&^=*>$+\\]) (\d{8} [nvasr]) (\w\w)(\w\w)")
HYPERNYM = re.compile(rb" @i? (\d{8}) [nv] ")
POSITION = re.compile(r"\(\w+\)$")  # of an adjective, as in galore(ip)
Key = str  # a synset's offset and part of speech, as in "02084071 n"


class Synset(NamedTuple):
    kind: str  # its part of speech, or "s" for an adjective's satellite
    lemmas: list[str]
    parents: list[Key]
    links: list[tuple[str, Key, str, str]]  # its other pointers
    gloss: str


class Database:
    def __init__(self, path: Path | None) -> None:
        self.folder = located(path)
        self.data = {pos: self.read(f"data.{name}") for pos, name in FILES.items()}
        self.index = {pos: self._lines(f"index.{name}") for pos, name in FILES.items()}
        self.irregular = {pos: self._lines(f"{name}.exc") for pos, name in FILES.items()}
        stated = re.search(rb"WordNet (\S+) Copyright", self.data["a"][:5000])
        self.version = stated[1].decode() if stated else "of an unknown version"
        self.depth = {pos: self._cut_cycles(pos) for pos in "nv"}
        self.synset = cache(self._synset)

    def damaged(self, reason: object) -> InputError:
        return InputError(f"The WordNet in {self.folder} is damaged ({reason}). {HOW_TO_GET}.")

    def read(self, name: str) -> bytes:
        try:
            return (self.folder / name).read_bytes()
        except (OSError, zipfile.BadZipFile):
            raise self.damaged(f"{name} cannot be read") from None

    def _lines(self, name: str) -> dict[str, str]:
        """By its first word, the rest of each line. Those of the licence start with a space."""
        lines = self.read(name).decode(errors="replace").splitlines()
        return dict(line.split(" ", 1) for line in lines if line.find(" ") > 0)

    def keys(self, lemma: str, pos: str) -> list[Key]:
        """A lower-case lemma's synsets, the commonest first."""
        fields = self.index[pos].get(lemma, "").split()
        return [f"{offset} {pos}" for offset in fields[4:] if len(offset) == 8]

    def bases(self, word: str, pos: str) -> list[str]:
        """The lemmas that a lower-case word is a form of. `was` and `boss` are no plurals."""
        if word in self.irregular[pos]:
            forms = self.irregular[pos][word].split()
        else:
            stems = [word[: -len(end)] + own for end, own in DETACHMENTS[pos] if word.endswith(end)]
            forms = [form for form in stems if len(form) > 2 and not word.endswith("ss")]
        return [form for form in dict.fromkeys([word, *forms]) if form in self.index[pos]]

    def _synset(self, key: Key) -> Synset:
        data, start = self.data[key[-1]], int(key[:8])
        line = data[start : data.find(b"\n", start)].decode(errors="replace")
        head, bar, gloss = line.partition("|")
        if not (bar and head.startswith(key[:8])):
            raise self.damaged(f"data.{FILES[key[-1]]} has no synset at byte {start:,}")
        count = int(head[14:16], 16)
        lemmas = head[17:].split(" ", 2 * count)[: 2 * count : 2]
        parents, links = [], []
        for link in POINTER.findall(head.replace(" s ", " a ")):
            parents.append(link[1]) if link[0][0] == "@" else links.append(link)
        lemmas = [POSITION.sub("", lemma) for lemma in lemmas] if "(" in head else lemmas
        return Synset(head[12], lemmas, parents, links, gloss)

    def name(self, key: Key) -> str:
        """As in dog.n.01, which is nltk's way."""
        synset = self.synset(key)
        lemma = synset.lemmas[0].lower()
        keys = self.keys(lemma, key[-1])
        keys = [one for one in keys if synset.kind != "s" or self.synset(one).kind == "s"]
        if key not in keys:
            raise self.damaged(f"its index lacks a sense of {lemma!r}")
        return f"{lemma}.{synset.kind}.{keys.index(key) + 1:02}"

    def _cut_cycles(self, pos: str) -> int:
        """Void a link in each cycle of hypernyms, and return the length of the longest chain.
        Princeton's WordNet 3.0 has a cycle, between `inhibit` and `restrain`. No byte moves."""
        data, parents = self.data[pos], {}
        for offset in sorted({*HYPERNYM.findall(data)}):
            links = HYPERNYM.finditer(data, int(offset), data.find(b"|", int(offset)))
            parents[offset] = {link[1]: link.start() + 1 for link in links}
        while True:
            try:
                order = [*TopologicalSorter(parents).static_order()]
                break
            except CycleError as error:
                parent, sense = error.args[1][:2]
                place = parents[sense].pop(parent)
                data = self.data[pos] = data[:place] + b"?" + data[place + 1 :]
        heights: dict[bytes, int] = {}
        for offset in order:
            heights[offset] = 1 + max(map(heights.__getitem__, parents[offset]), default=0)
        return max(heights.values(), default=0)
