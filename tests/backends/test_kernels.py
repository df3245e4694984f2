"""The reference against paper and autograd, then each kernel against the reference."""

import math
from dataclasses import replace
from importlib.util import find_spec
from unittest.mock import Mock

import numpy as np
import pytest
import torch

from spacy_w2v.backends.batch import Bags, Batch, Rule, Tiling
from spacy_w2v.backends.numba.word2vec import NumbaKernel, paces_of
from spacy_w2v.backends.torch.word2vec import TorchKernel
from spacy_w2v.host.machine import has_gpu
from spacy_w2v.vocab.distributions import noise_shares
from spacy_w2v.vocab.huffman import huffman_paths

DEVICE = "cuda" if has_gpu() else "cpu"
ARRAYS = ("words", "before", "after", "starts", "negatives", "paths", "log_noise")
BFLOAT16 = 8e-3  # the tolerance where gradients pass through it
needs_triton = pytest.mark.skipif(not find_spec("triton"), reason="Triton is not installed")
both_models = pytest.mark.parametrize("cbow", [False, True], ids=["skipgram", "cbow"])


def random_batch(rule, tile, shared, *, rows=40, tiles=3, longest=30):
    """Texts of one word and longer, over so few rows that many repeat, and a partial last tile."""
    draw, count = np.random.default_rng(0), tiles * tile - 5
    lengths = [1, 2, 1, longest, *draw.integers(1, longest, count)]
    before = np.concatenate([np.arange(length) for length in lengths])[:count]
    after = np.concatenate([np.arange(length)[::-1] for length in lengths])[:count]
    after = np.minimum(after, np.arange(count)[::-1])
    radii = rule.window if rule.taper else draw.integers(1, rule.window + 1, count)
    reach = min(rule.window, longest - 1)
    shared = 0 if rule.loss in ("hierarchical", "softmax") else shared
    size, counts = count + tiles * shared, 10 * rows // np.arange(1, rows + 1)
    drawn = draw.integers(0, rows, size)
    arrays = (drawn[:count], np.minimum(before, radii), np.minimum(after, radii))
    return Batch(
        *(np.pad(array, (reach, tile + reach)).astype(np.int32) for array in arrays),
        (draw.permutation(tiles) * tile + reach).astype(np.int32),
        drawn[count:].reshape(tiles, shared).astype(np.int32),
        reach,
        huffman_paths(counts) if rule.loss == "hierarchical" else None,
        np.log(noise_shares(counts, 0.75), dtype="f") if rule.loss == "sampled" else None,
    )


def on_device(batch, device):
    arrays = {k: array for k in ARRAYS if (array := getattr(batch, k)) is not None}
    return replace(batch, **{k: torch.from_numpy(array).to(device) for k, array in arrays.items()})


def random_tables(dim, rows=40, scale=1.5):
    return (np.random.default_rng(1).normal(size=(2, rows, dim)) * scale * dim**-0.25).astype("f")


def change(kernel, tables, batch, rate):
    """What one update adds to the tables, per unit of rate, and the totals that it returns."""
    if isinstance(kernel, NumbaKernel):
        kernel.outputs[:, : tables.shape[2]] = tables[1]
    else:
        kernel.outputs.copy_(torch.from_numpy(tables[1]))
        batch = on_device(batch, kernel.outputs.device)
    totals = kernel.update(batch, rate, rate)
    return (np.stack(kernel.tables()) - tables) / rate, totals


def random_bags(rows):
    """From 1 to 40 rows for each word, some of them twice."""
    bounds = np.cumsum([0, *(1 + np.arange(rows) * 7 % 40)])
    return Bags(bounds, np.random.default_rng(2).integers(0, rows, bounds[-1], np.int32))


def reference_change(tables, rule, tiling, batch, step, rate=0.1, clip=math.inf, bags=None):
    kernel = TorchKernel(tables[0], rule, "cpu", step, bags)
    kernel.tiling, kernel.clip = tiling, clip
    return change(kernel, tables, batch, rate)


def assert_same(found, expected, tolerance):
    for table, expected_table in zip(found[0], expected[0], strict=True):
        assert np.abs(table - expected_table).max() < tolerance * np.abs(expected_table).max()
    assert found[1] == pytest.approx(expected[1], rel=tolerance)


def test_reference_on_worked_numbers():
    # The text "0 1" with the one negative 2. Inputs are 1, 2, 0 and outputs 0, 0, ln 3.
    # Both positives score 0: error 1/2. The negative scores ln 3 and ln 9: errors -3/4 and -9/10.
    tables = np.array([[[1], [2], [0]], [[0], [0], [math.log(3)]]], "f")
    arrays = [[0, 0, 1, 0], [0, 0, 1, 0], [0, 1, 0, 0], [1], [[2]]]
    batch = Batch(*(np.array(array, np.int32) for array in arrays), reach=1)
    found, (loss, pairings) = reference_change(
        tables, Rule(False, 1, 1), Tiling(2, 1, 1), batch, step=2
    )
    assert found[0, :, 0] == pytest.approx([-0.75 * math.log(3), -0.9 * math.log(3), 0], abs=1e-5)
    assert found[1, :, 0] == pytest.approx([2 / 2, 1 / 2, -0.75 - 2 * 0.9], abs=1e-5)
    assert (loss, pairings) == pytest.approx((2 * math.log(2) + math.log(4) + math.log(10), 2))


@both_models
@pytest.mark.parametrize("hands", [1, 2])
def test_reference_against_autograd_on_a_list_of_pairs(cbow, hands):
    rule, tiling, tables = Rule(cbow, 3, 5), Tiling(8, 4, 4, hands), random_tables(6)
    batch = random_batch(rule, 8, 4, longest=9)
    inputs, outputs = (torch.tensor(table, requires_grad=True) for table in tables)
    softplus, loss = torch.nn.functional.softplus, 0
    for start, negatives in zip(batch.starts, batch.negatives, strict=True):
        for i in range(start, start + 8):
            near = [j for j in range(i - batch.before[i], i + batch.after[i] + 1) if j != i]
            if not near:
                continue
            if cbow:  # the mean going forward, but the whole error to each row going back
                total = inputs[batch.words[near]].sum(0)
                hidden = total + (total / len(near) - total).detach()
                pairs = [(i, 1)]
            else:
                hidden = inputs[batch.words[i]]
                pairs = [(j, np.mean(np.arange(1, 4) >= abs(j - i))) for j in near]
            hand = (i - start) % hands
            noise = outputs[negatives.reshape(hands, -1)[hand]]
            for j, weight in pairs:
                pair = softplus(-hidden @ outputs[batch.words[j]])
                loss += weight * (pair + rule.negative * softplus(noise @ hidden).mean())
    loss.backward()
    found, totals = reference_change(tables, rule, tiling, batch, step=1000)
    np.testing.assert_allclose(found, -np.stack([inputs.grad, outputs.grad]), atol=2e-4)
    assert totals[0] == pytest.approx(loss.item(), rel=1e-5)


def test_reference_clips_each_rows_summed_gradient():
    rule, tables = Rule(False, 3, 5), random_tables(6)
    batch = random_batch(rule, 8, 4)
    free, clipped = (
        reference_change(tables, rule, Tiling(8, 4, 4), batch, 1000, clip=clip)[0]
        for clip in (math.inf, 3)
    )
    norms = np.linalg.norm(free, axis=2, keepdims=True)
    assert (norms > 3).any()
    assert ((norms > 0) & (norms < 3)).any()
    np.testing.assert_allclose(clipped, free * 3 / np.maximum(norms, 3), atol=1e-4)


@both_models
def test_subwords_are_averaged_and_each_gets_its_words_whole_gradient(cbow):
    rule, tiling, tables, bags = (
        Rule(cbow, 3, 5),
        Tiling(8, 4, 4),
        random_tables(6),
        random_bags(40),
    )
    batch, members = random_batch(rule, 8, 4), np.zeros((40, 40), "f")
    np.add.at(members, (np.repeat(np.arange(40), np.diff(bags.bounds)), bags.rows), 1)
    words = np.stack([members @ tables[0] / members.sum(1, keepdims=True), tables[1]])
    expected, totals = reference_change(words, rule, tiling, batch, 1000)
    expected[0] = members.T @ expected[0]
    found = reference_change(tables, rule, tiling, batch, 1000, bags=bags)
    assert_same(found, (expected, totals), 1e-4)


def numba_pair(dim, rule, shared=32, clip=math.inf, scale=1.5, rows=40, bags=None, **shape):
    tables = random_tables(dim, rows, scale)
    batch = random_batch(rule, 32, shared, rows=rows, **shape)  # two steps or more
    kernel = NumbaKernel(tables[0], rule, 64, bags, batch.paths)
    kernel.clip, kernel.most_copies = min(clip, 1e9), math.inf
    expected = reference_change(tables, rule, kernel.tiling, batch, 64, 0.001, clip, bags)
    return change(kernel, tables, batch, 0.001), expected


@both_models
@pytest.mark.parametrize("dim", [1, 8, 16, 24, 32, 50, 127, 300, 1024])
def test_numba_matches_reference_at_any_width(cbow, dim):
    assert_same(*numba_pair(dim, Rule(cbow, 5, 5)), BFLOAT16)


@both_models
@pytest.mark.parametrize(("window", "longest", "shared"), [(1, 30, 16), (40, 90, 48), (99, 3, 64)])
def test_numba_matches_reference_at_any_window(cbow, window, longest, shared):
    assert_same(*numba_pair(20, Rule(cbow, window, 3), shared, longest=longest, tiles=6), BFLOAT16)


@both_models
def test_numba_matches_reference_when_scores_are_large(cbow):
    assert_same(*numba_pair(20, Rule(cbow, 4, 5), scale=6, tiles=2), 2 * BFLOAT16)


@both_models
@pytest.mark.parametrize("bags", [None, random_bags(40)], ids=["words", "subwords"])
def test_numba_clips_each_rows_summed_gradient(cbow, bags):
    found, expected = numba_pair(20, Rule(cbow, 4, 5), clip=3, bags=bags)
    assert_same(found, expected, BFLOAT16)
    assert (
        np.abs(expected[0]).max()
        < np.abs(numba_pair(20, Rule(cbow, 4, 5), bags=bags)[1][0]).max() / 2
    )


@both_models
def test_numba_lightens_a_tile_that_one_word_crowds(cbow):
    rule, tables, changes = Rule(cbow, 4, 5), random_tables(20), []
    for most in (math.inf, 2):
        kernel, batch = NumbaKernel(tables[0], rule, 32), random_batch(rule, 32, 32, tiles=1)
        kernel.clip, kernel.most_copies = 1e9, most
        changes.append(change(kernel, tables, replace(batch, words=batch.words * 0), 0.01))
    assert_same(changes[1], [np.multiply(part, 2 / 32) for part in changes[0]], BFLOAT16)


@pytest.mark.parametrize(
    ("cbow", "loss", "ranks", "frequent"),
    [
        (False, "negative", 1, 100),
        (True, "negative", 1, 600),
        (True, "negative", 8, 10_000),
        (False, "sampled", 1, 10_000),
    ],
)
def test_numba_slows_frequent_words_by_the_root_of_their_count(cbow, loss, ranks, frequent):
    job = Mock(settings={"epochs": 5}, ranks=ranks, kept=np.array([16, 4, 1, 0.01]) * frequent)
    model = Mock(job=job, rule=Rule(cbow, 5, 5, loss), bags=None, paths=None)
    assert paces_of(model).tolist() == [1 / 4, 1 / 2, 1, 1] * 2
    model.paths = Mock()  # a tree's nodes keep their pace
    assert paces_of(model).tolist() == [1 / 4, 1 / 2, 1, 1, 1, 1, 1, 1]


def test_numba_slows_a_crowded_bucket_even_in_a_short_run():
    job = Mock(settings={"epochs": 1, "buckets": 3}, ranks=1, kept=np.array([95.0, 4, 1]))
    bags = Bags(np.array([0, 1, 3, 5]), np.array([0, 0, 1, 0, 2]))  # shares of 100%, 4% and 1%
    model = Mock(job=job, rule=Rule(False, 5, 5), bags=bags, paths=None)
    assert paces_of(model) == pytest.approx([0.1, 0.5, 1, 1, 1, 1])


def triton_pair(dim, rule, shared=64, bags=None, **shape):
    from spacy_w2v.backends.triton.word2vec import TritonKernel

    tables = random_tables(dim, 300)
    kernel = TritonKernel(tables[0], rule, DEVICE, 130, bags)
    batch = random_batch(rule, kernel.tiling.tile, shared, rows=300, **shape)  # two steps
    expected = reference_change(
        tables, rule, kernel.tiling, batch, 130, clip=kernel.clip, bags=bags
    )
    found = change(kernel, tables, batch, 0.1)
    assert not kernel.sums.any()
    assert not kernel.words.sums.any()
    assert not kernel.touched.marks.any()
    return found, expected


@needs_triton
@both_models
@pytest.mark.parametrize("dim", [1, 50, 127, 300, 1024])
def test_triton_matches_reference_at_any_width(cbow, dim):
    assert_same(*triton_pair(dim, Rule(cbow, 5, 5)), 3e-3)


@needs_triton
@both_models
@pytest.mark.parametrize(
    ("window", "longest", "shared"), [(16, 40, 64), (5, 30, 128), (40, 90, 128), (99, 3, 64)]
)
def test_triton_matches_reference_at_any_window(cbow, window, longest, shared):
    assert_same(*triton_pair(20, Rule(cbow, window, 3), shared, longest=longest), 3e-3)


@both_models
@pytest.mark.parametrize(
    ("dim", "loss"), [(1, "negative"), (127, "negative"), (50, "hierarchical")]
)
def test_numba_matches_reference_with_subwords(cbow, dim, loss):
    assert_same(*numba_pair(dim, Rule(cbow, 5, 5, loss), bags=random_bags(40)), BFLOAT16)


@needs_triton
@pytest.mark.parametrize(("cbow", "dim"), [(False, 1), (False, 300), (True, 50)])
def test_triton_matches_reference_with_subwords(cbow, dim):
    assert_same(*triton_pair(dim, Rule(cbow, 5, 5), bags=random_bags(300), tiles=2), 3e-3)


@needs_triton
def test_triton_notices_weights_that_change_between_updates():
    from spacy_w2v.backends.triton.word2vec import TritonKernel

    rule, tables = Rule(False, 5, 5), random_tables(20, 300)
    kernel = TritonKernel(tables[0], rule, DEVICE, 130)
    batch = random_batch(rule, kernel.tiling.tile, 64, rows=300)
    change(kernel, -tables, batch, 0.1)
    kernel.state()[0].copy_(torch.from_numpy(tables[0]))
    expected = reference_change(tables, rule, kernel.tiling, batch, 130, clip=kernel.clip)
    assert_same(change(kernel, tables, batch, 0.1), expected, 3e-3)
