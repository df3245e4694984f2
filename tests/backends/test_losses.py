"""The softmaxes and GloVe: the reference against finite differences, and kernels against it."""

import numpy as np
import pytest
from test_kernels import (
    BFLOAT16,
    DEVICE,
    assert_same,
    both_models,
    needs_triton,
    numba_pair,
    random_batch,
    random_tables,
    reference_change,
    triton_pair,
)

from spacy_w2v.backends.batch import Rule, Tiling
from spacy_w2v.backends.glove import Counts
from spacy_w2v.backends.numba.glove import CLASSES, NumbaGlove
from spacy_w2v.backends.torch import word2vec as reference
from spacy_w2v.backends.torch.glove import TorchGlove

in_kernels = pytest.mark.parametrize("loss", ["hierarchical", "sampled"])


def finite_differences(loss, tables, step=1e-5):
    gradient = np.zeros(tables.shape)
    for index in np.ndindex(tables.shape):
        nudge = np.zeros(tables.shape)
        nudge[index] = step
        gradient[index] = (loss(tables + nudge) - loss(tables - nudge)) / (2 * step)
    return gradient


def pair_loss(loss, batch, scores, word, noise):
    """-log P(word), as the papers state it."""
    if loss == "hierarchical":
        turns = batch.paths[word][batch.paths[word] >= 0]
        return np.logaddexp(0, np.where(turns % 2, -1, 1) * scores[turns // 2]).sum()
    if loss == "sampled":
        corrected = (scores - batch.log_noise - np.log(len(noise)))[[word, *noise]]
        return np.logaddexp.reduce(corrected) - corrected[0]
    return np.logaddexp.reduce(scores) - scores[word]


@both_models
@pytest.mark.parametrize("loss", ["softmax", "hierarchical", "sampled"])
def test_reference_against_finite_differences(monkeypatch, cbow, loss):
    monkeypatch.setattr(reference, "SOFTMAX_FLOATS", 1)
    monkeypatch.setattr(reference, "FEWEST_POSITIONS", 5)
    rule, tables = Rule(cbow, 3, 2, loss), random_tables(3, rows=7)
    batch = random_batch(rule, 8, 4, rows=7, longest=9)

    def total(moved):
        result = 0
        for start, negatives in zip(batch.starts, batch.negatives, strict=True):
            for i in range(start, start + 8):
                near = [j for j in range(i - batch.before[i], i + batch.after[i] + 1) if j != i]
                bag = batch.words[near if cbow and near else [i]]
                # The mean going forward, but the whole error to each row going back.
                hidden = tables[0, bag].mean(0) + (moved[0, bag] - tables[0, bag]).sum(0)
                taper = 0 if loss == "hierarchical" else 1 / 3
                pairs = {i: bool(near)} if cbow else {j: 1 - (abs(j - i) - 1) * taper for j in near}
                noise = negatives.reshape(2, -1)[(i - start) % 2]
                for j, weight in pairs.items():
                    result += weight * pair_loss(
                        loss, batch, moved[1] @ hidden, batch.words[j], noise
                    )
        return result

    found, totals = reference_change(tables, rule, Tiling(8, 4, 4, 2), batch, step=1000)
    np.testing.assert_allclose(found, -finite_differences(total, tables.astype(float)), atol=5e-4)
    assert totals[0] == pytest.approx(total(tables.astype(float)), rel=1e-5)


@both_models
@in_kernels
@pytest.mark.parametrize(
    ("dim", "window", "rows"), [(1, 5, 40), (50, 1, 2), (127, 40, 40), (300, 5, 3000)]
)
def test_numba_matches_reference(cbow, loss, dim, window, rows):
    assert_same(*numba_pair(dim, Rule(cbow, window, 8, loss), rows=rows, longest=90), BFLOAT16)


@needs_triton
@both_models
@in_kernels
@pytest.mark.parametrize(("dim", "window"), [(1, 5), (50, 40)])
def test_triton_matches_reference(cbow, loss, dim, window):
    assert_same(*triton_pair(dim, Rule(cbow, window, 20, loss), 20, longest=60), 3e-3)


def random_counts(count=60, rows=9):
    draw = np.random.default_rng(0)
    return Counts(*draw.integers(0, rows, (2, count), np.int32), *draw.random((2, count), "f"))


def test_glove_against_finite_differences():
    batch, kernel = random_counts(), TorchGlove(random_tables(3, 9), "cpu", step=1000)
    kernel.weights[0, :, 3], kernel.weights[1, :, 4] = 0.5, -0.25
    before = kernel.weights.numpy().astype(float)

    def total(tables):
        words, contexts = tables[0, batch.rows], tables[1, batch.columns]
        scores = (words[:, :3] * contexts[:, :3]).sum(1) + words[:, 3] + contexts[:, 4]
        return (batch.weights * (scores - batch.logs) ** 2).sum() / 2

    assert kernel.update(batch, 0.1, 0.1) == pytest.approx((total(before), 60), rel=1e-5)
    steps = finite_differences(total, before) * [0.1, 0.1, 0.1, 1, 1]
    np.testing.assert_allclose(kernel.weights, before - steps / np.sqrt(1 + steps**2), atol=1e-4)


def glove_change(kernel, tables, batch):
    totals = [kernel.update(batch, 0.1, 0.1) for _ in range(2)]
    return np.stack(kernel.tables()) - tables, totals[1]


@pytest.mark.parametrize("dim", [1, 6, 50, 127, 300])
def test_glove_on_numba_matches_reference(dim):
    tables, batch = random_tables(dim, 70, scale=0.5), random_counts(600, 70)
    order = np.lexsort([batch.rows % CLASSES, (batch.columns - batch.rows) % CLASSES])
    by_cell = Counts(*(array[order] for array in batch))
    expected = glove_change(TorchGlove(tables, "cpu", 1), tables, by_cell)
    assert_same(glove_change(NumbaGlove(tables), tables, batch), expected, 1e-3)


@needs_triton
@pytest.mark.parametrize("dim", [1, 50, 127, 1024])
def test_glove_on_triton_matches_reference(dim):
    from spacy_w2v.backends.triton.glove import TritonGlove

    tables = random_tables(dim, 9, scale=0.5)
    kernels = TritonGlove(tables, DEVICE, 25), TorchGlove(tables, "cpu", 25)
    assert_same(*(glove_change(kernel, tables, random_counts()) for kernel in kernels), 1e-3)
