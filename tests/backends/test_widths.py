"""The numba kernel's products and sums, as blocked for other processors."""

import subprocess
import sys

import pytest

from spacy_w2v.backends.numba import simd

SCRIPT = """
import sys
import numpy as np
from numba import njit
from spacy_w2v.backends.numba import simd
simd.LANES, simd.REGISTERS = map(int, sys.argv[1:])
from spacy_w2v.backends.numba import blocks, rows, update

@njit
def run(scores, back, summed, wide, targets, hidden, spans, queue, numbers):
    blocks.dots(scores, targets, hidden, spans, queue)
    blocks.multiply(back, 32, scores, 32, targets, spans, queue)
    rows.gather(wide, back, numbers)
    update._sum_slots(summed, back, numbers, 0, 32)

for width in (1, 12, 20, 44, 100):
    hidden, targets, summed, wide = (blocks.aligned(32, width) for _ in range(4))
    hidden[:], targets[:] = np.random.default_rng(0).random((2, *hidden.shape))
    scores, back = blocks.aligned(32, 32), blocks.aligned(36, width, np.uint16)
    spans = np.tile([[0, 20], [20, 32]], (8, 1))
    run(scores, back, summed, wide, targets, hidden, spans, np.zeros(2, int), np.arange(32))
    np.testing.assert_allclose(scores, targets @ hidden.T, 1e-5)
    np.testing.assert_allclose(wide, scores.T @ targets, 4e-3)
    np.testing.assert_allclose(summed[0], wide.sum(0), 1e-5)
print(blocks.aligned(1, 1).shape[1])
"""


@pytest.mark.parametrize("shape", [(4, 32), (8, 16), (16, 32)], ids=["NEON", "AVX2", "AVX-512"])
def test_other_registers_give_the_same_numbers(shape):
    if shape == (simd.LANES, simd.REGISTERS):
        pytest.skip("every other test has these")
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT, *map(str, shape)])
    assert int(printed) == shape[0]
