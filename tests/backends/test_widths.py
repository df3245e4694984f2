"""The numba kernel's products and sums, as built for processors with narrower registers."""

import os
import platform
import subprocess
import sys

import pytest

SCRIPT = """
import numpy as np
from numba import njit
from spacy_w2v.backends.numba import blocks, rows, simd, slots

@njit
def run(scores, back, summed, wide, targets, hidden, spans, queue, numbers):
    blocks.dots(scores, targets, hidden, spans, queue)
    blocks.multiply(back, 32, scores, 32, targets, spans, queue)
    rows.gather(wide, back, numbers)
    slots._sum_slots(summed, back, numbers, 0, 32)

for width in (1, 12, 20, 44, 100):
    hidden, targets, summed, wide = (blocks.aligned(32, width) for _ in range(4))
    hidden[:], targets[:] = np.random.default_rng(0).random((2, *hidden.shape))
    scores, back = blocks.aligned(32, 32), blocks.aligned(36, width, np.uint16)
    spans = np.tile([[0, 20], [20, 32]], (8, 1))
    run(scores, back, summed, wide, targets, hidden, spans, np.zeros(2, int), np.arange(32))
    np.testing.assert_allclose(scores, targets @ hidden.T, 1e-5)
    np.testing.assert_allclose(wide, scores.T @ targets, 4e-3)
    np.testing.assert_allclose(summed[0], wide.sum(0), 1e-5)
print(simd.LANES)
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86's instructions")
@pytest.mark.parametrize(("features", "lanes"), [("+sse2", 4), ("+avx,+avx2,+fma", 8)])
def test_narrower_registers_give_the_same_numbers(features, lanes):
    target = {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": features}
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], env=os.environ | target)
    assert int(printed) == lanes
