"""Distances among nouns, and among verbs, by their hypernyms. The measures agree with nltk's."""

from functools import cache
from math import log

from spacy_w2v.wordnet.database import Database, Key

MEASURES = ("path", "wup", "lch")
ROOT = "*ROOT*"  # stands above all verbs, which have no common hypernym


class Hierarchy:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.above, self.chains = cache(self._above), cache(self._chains)
        self.ancestors, self.distance = cache(self._ancestors), cache(self._distance)

    def _ancestors(self, key: Key) -> frozenset[Key]:
        parents = self.database.synset(key).parents
        return frozenset(parents).union(*map(self.ancestors, parents))

    def _chains(self, key: Key) -> list[list[Key]]:
        """Each way from a top down to the synset, the shortest first."""
        parents = () if key == ROOT else self.database.synset(key).parents
        found = [[*chain, key] for parent in parents for chain in self.chains(parent)]
        return sorted(found, key=len) or [[key]]

    def _above(self, key: Key) -> dict[Key, int]:
        """The fewest steps to the synset itself, and to each one above it."""
        steps: dict[Key, int] = {}
        for chain in self.chains(key):
            for step, other in enumerate(reversed(chain)):
                steps[other] = min(step, steps.get(other, step))
        return steps | {ROOT: max(steps.values()) + 1} if key[-1] == "v" else steps

    def _distance(self, first: Key, second: Key) -> int:
        ours, theirs = self.above(first), self.above(second)
        return min(ours[key] + theirs[key] for key in ours.keys() & theirs.keys())

    def similarity(self, first: Key, second: Key, measure: str) -> float | None:
        """Of two nouns or two verbs; None if nothing stands above both."""
        if not (shared := self.above(first).keys() & self.above(second).keys()):
            return None
        if measure == "path":
            return 1 / (self.distance(first, second) + 1)
        if measure == "lch":
            depth = self.database.depth[first[-1]] + (first[-1] == "v")
            return -log((self.distance(first, second) + 1) / (2 * depth))
        lowest = max(len(self.chains(key)[0]) for key in shared)
        nearest = [key for key in shared if len(self.chains(key)[0]) == lowest]
        if first in nearest or ROOT in nearest:
            meeting = first if first in nearest else ROOT
        else:
            meeting = min(nearest, key=self.database.name)
        depth = 2 * len(self.chains(meeting)[-1])
        return depth / (self.distance(first, meeting) + self.distance(second, meeting) + depth)
