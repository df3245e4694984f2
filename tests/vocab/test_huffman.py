"""The Huffman tree."""

import heapq

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spacy_w2v.vocab.huffman import huffman_paths


def test_the_huffman_tree_on_paper():
    """Stored models depend on this very tree."""
    paths = huffman_paths(np.array([5, 3, 1, 1]))
    assert paths.tolist() == [[0, -1, -1], [3, 1, -1], [5, 2, 1], [4, 2, 1]]


@given(st.lists(st.integers(1, 50), min_size=2, max_size=40))
def test_the_tree_is_full_and_has_the_shortest_paths(counts):
    counts = np.array(sorted(counts, reverse=True))
    depths, heap, least = (huffman_paths(counts) >= 0).sum(1), sorted(counts.tolist()), 0
    while len(heap) > 1:
        heapq.heappush(heap, merged := heapq.heappop(heap) + heapq.heappop(heap))
        least += merged
    assert ((0.5**depths).sum(), depths @ counts) == (1, least)
