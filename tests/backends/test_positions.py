"""CBOW with a weight for each offset and dimension: the reference, each kernel, and the model."""

import random

import numpy as np
import pytest
import torch
from test_kernels import (
    BFLOAT16,
    DEVICE,
    change,
    needs_triton,
    random_bags,
    random_batch,
    random_tables,
)

import spacy_w2v
from spacy_w2v import InputError
from spacy_w2v.backends.batch import Rule, Tiling
from spacy_w2v.backends.engine import assign, on_host
from spacy_w2v.backends.numba.word2vec import NumbaKernel
from spacy_w2v.backends.torch.word2vec import TorchKernel


def changes(kernel, tables, batch, rate):
    """Those of all three tables, per unit of rate, from random weights for the offsets."""
    offsets = kernel.state()[2]
    first = np.random.default_rng(3).normal(size=offsets.shape).astype("f")
    assign(offsets, first)
    return [*change(kernel, tables, batch, rate)[0], (on_host(offsets) - first) / rate]


def assert_as_reference(kernel, tables, step, tolerance, shared, bags=None, **shape):
    batch = random_batch(kernel.rule, kernel.tiling.tile, shared, **shape)
    reference = TorchKernel(tables[0], kernel.rule, "cpu", step, bags)
    reference.tiling, reference.clip = kernel.tiling, kernel.clip
    found, expected = (changes(one, tables, batch, 0.002) for one in (kernel, reference))
    for table, expected_table in zip(found, expected, strict=True):
        assert np.abs(table - expected_table).max() < tolerance * np.abs(expected_table).max()


def test_reference_against_autograd():
    rule, tables = Rule(True, 4, 5, positions=True), random_tables(6)
    batch = random_batch(rule, 8, 4, longest=4)  # so that the outer offsets are never reached
    kernel = TorchKernel(tables[0], rule, "cpu", 1000)
    kernel.tiling, kernel.clip = Tiling(8, 4, 4), np.inf
    first = np.random.default_rng(3).normal(size=(9, 6)).astype("f")
    inputs, outputs, offsets = (torch.tensor(one, requires_grad=True) for one in (*tables, first))
    softplus, loss = torch.nn.functional.softplus, 0
    for start, negatives in zip(batch.starts, batch.negatives, strict=True):
        for i in range(start, start + 8):
            if near := [j for j in range(i - batch.before[i], i + batch.after[i] + 1) if j != i]:
                total = sum(inputs[batch.words[j]] * offsets[j - i + 4] for j in near)
                hidden = total + (total / len(near) - total).detach()
                loss += softplus(-hidden @ outputs[batch.words[i]])
                loss += 5 * softplus(outputs[negatives] @ hidden).mean()
    loss.backward()
    found = changes(kernel, tables, batch, 0.1)
    for table, weights in zip(found, (inputs, outputs, offsets), strict=True):
        np.testing.assert_allclose(table, -weights.grad, atol=3e-4)


@pytest.mark.parametrize(
    ("dim", "window", "has_bags"),
    [(1, 1, False), (50, 5, True), (127, 12, False), (300, 50, False)],
)
def test_numba_matches_reference(dim, window, has_bags):
    tables, bags = random_tables(dim), random_bags(40) if has_bags else None
    kernel = NumbaKernel(tables[0], Rule(True, window, 5, positions=True), 64, bags)
    kernel.most_copies = np.inf
    assert_as_reference(kernel, tables, 64, 2 * BFLOAT16, 32, bags, longest=70)


@needs_triton
@pytest.mark.parametrize(("dim", "loss"), [(20, "negative"), (150, "sampled")])
def test_triton_matches_reference(dim, loss):
    from spacy_w2v.backends.triton.word2vec import TritonKernel

    tables = random_tables(dim)
    kernel = TritonKernel(tables[0], Rule(True, 2, 4, loss, positions=True), DEVICE, 64)
    assert_as_reference(kernel, tables, 64, 5e-3, 64, tiles=2)
    assert not kernel.sums.any()


@pytest.mark.parametrize("backend", ["numba", "torch"])
def test_words_are_told_apart_by_their_side_alone(backend):
    """Each l and each r stands beside the same words, but an l on their left."""
    draw = random.Random(0)
    texts = [[f"{side}{draw.randrange(4)}", f"m{draw.randrange(6)}"] for side in "lr" * 6000]
    texts = [text if text[0][0] == "l" else text[::-1] for text in texts]
    options = {"backend": backend, "device": "cpu", "dim": 8, "epochs": 4, "sample": 0, "window": 1}
    gaps = []
    for positions in (False, True):
        vectors = spacy_w2v.train(texts, method="cbow", positions=positions, **options)
        gaps.append(vectors.similarity("l0", "l1") - vectors.similarity("l0", "r1"))
    assert gaps[0] < 0.1 < 0.5 < gaps[1]


def test_positions_choose_cbow_and_refuse_what_lacks_them(planted):
    vectors = spacy_w2v.train(planted, positions=True, dim=4, epochs=1)
    assert (vectors.settings["method"], vectors.settings["window"]) == ("cbow", 12)
    with pytest.raises(InputError, match="not kept with --positions"):
        vectors.likely_contexts("t0r0")
    for options, message in [
        ({"method": "skipgram"}, "CBOW only"),
        ({"backend": "gensim"}, "not on gensim"),
        ({"window": 51}, "50 at most"),
    ]:
        with pytest.raises(InputError, match=message):
            spacy_w2v.train(planted, positions=True, **options)
