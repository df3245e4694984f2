"""The Huffman tree of the hierarchical softmax. Stored models depend on its exact shape."""

import numpy as np
from numpy.typing import NDArray


def huffman_paths(counts: NDArray[np.int64]) -> NDArray[np.int32]:
    """Each word's turns from its leaf up to the root, as 2 * node + label, padded with -1.

    `counts` fall. Nodes are numbered from the heaviest, the root, on.
    """
    words = len(counts)
    # Leaves and new nodes both come in order of weight, so two queues serve as a heap.
    weights = [*counts.tolist(), *[int(counts.sum()) + 1] * words]
    turn_of, leaf, node = [-1] * (2 * words - 1), words - 1, words
    for made in range(words - 1):
        total = 0
        for label in (0, 1):
            if leaf >= 0 and weights[leaf] <= weights[node]:
                child, leaf = leaf, leaf - 1
            else:
                child, node = node, node + 1
            turn_of[child], total = 2 * (words - 2 - made) + label, total + weights[child]
        weights[words + made] = total
    turns = np.array(turn_of, np.int32)
    above = np.append(turns[words:][::-1], np.int32(-1))  # by node, and -1 stays -1
    levels = [turns[:words]]
    while (level := above[levels[-1] >> 1]).max() >= 0:
        levels.append(level)
    return np.stack(levels, 1)
