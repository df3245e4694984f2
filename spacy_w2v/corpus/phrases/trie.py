"""Finding many phrases at once in an array of word numbers."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.corpus.phrases.collocations import Numbers


class Matcher:
    """A trie of phrases, which all positions of a text walk down together."""

    def __init__(self, phrases: Iterable[tuple[int, ...]], words: int) -> None:
        # A node is a word's number, or a later one; an edge is its node * base + word + 1.
        self.base, self.ahead = words + 1, 0
        edges: dict[int, int] = {}
        ends = {}
        self.opens = np.zeros((2, words + 1), bool)  # which words come first, and second
        for number, (node, *rest) in enumerate(phrases):
            self.opens[0, node] = self.opens[1, rest[0]] = True
            for word in rest:
                node = edges.setdefault(node * self.base + word + 1, words + len(edges))
            ends[node], self.ahead = number, max(self.ahead, len(rest))
        self.edges = np.array([*sorted(edges), np.iinfo(np.int64).max])
        self.nodes = np.array([edges[edge] for edge in sorted(edges)])
        self.phrases = np.array([ends.get(node, -1) for node in self.nodes.tolist()])

    def find(self, words: Numbers) -> tuple[list[int], list[int], list[int]]:
        """The starts, ends and numbers of the phrases that start before the last `ahead` words."""
        count = len(words) - self.ahead
        opening = self.opens[0].take(words[:count]) & self.opens[1].take(words[1 : count + 1])
        at = np.flatnonzero(opening)
        nodes, found = words[at], np.full((2, count), -1, np.int32)
        for depth in range(1, self.ahead + 1):
            sought = nodes * self.base + words[at + depth] + 1
            places = np.searchsorted(self.edges, sought)
            goes_on = self.edges[places] == sought
            at, places = at[goes_on], places[goes_on]
            nodes, whole = self.nodes[places], self.phrases[places] >= 0
            found[0, at[whole]], found[1, at[whole]] = depth + 1, self.phrases[places[whole]]
        starts = np.flatnonzero(found[0] > 0)
        ends = starts + found[0, starts]
        kept = _apart(starts, ends)
        return starts[kept].tolist(), ends[kept].tolist(), found[1, starts[kept]].tolist()


def _apart(starts: Numbers, ends: Numbers) -> NDArray[np.bool_]:
    """Which spans are taken, from the left, when none may overlap another."""
    kept, free = [], 0
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        kept.append(start >= free)
        free = end if start >= free else free
    return np.array(kept, bool)
