from functools import partial
from unittest.mock import Mock

import numpy as np
import pytest

from spacy_w2v.backends.batch import Rule, Tiling
from spacy_w2v.backends.draws import NumpyDraws, TorchDraws
from spacy_w2v.backends.job import Job
from spacy_w2v.backends.sampler import Sampler
from spacy_w2v.backends.word2vec import Word2Vec
from spacy_w2v.corpus.store import BLOCK, END
from spacy_w2v.host.machine import has_gpu
from spacy_w2v.io.progress import Meter
from spacy_w2v.vocab.distributions import keep_probabilities, keep_table, noise_shares, noise_table

TILE = 8


@pytest.fixture(params=["numpy", "torch"])
def draw(request):
    """A function from tokens to a batch's arrays, as numpy arrays without their padding."""
    device = "cuda" if has_gpu() else "cpu"
    draws = NumpyDraws if request.param == "numpy" else partial(TorchDraws, device=device)

    def draw(tokens, *, words=None, cbow=False, sample=0, epoch=0, chunk=0, chunks=1, window=3):
        tokens = np.pad(np.array(tokens, np.int32), (0, -len(tokens) % BLOCK), constant_values=END)
        counts = np.bincount(tokens[tokens != END])
        options = {"rule": Rule(cbow, window, 5), "tiling": Tiling(TILE, 4, 4), "seed": 0}
        batch = Sampler(
            tokens.reshape(-1, BLOCK),
            keep_table(counts[:words], len(counts), sample),
            noise_shares(counts[:words], 0.75),
            **options,
            chunks=chunks,
            draws=draws,
        ).batch(epoch, chunk)
        inner = slice(batch.reach, -batch.reach - TILE)
        arrays = {name: getattr(batch, name)[inner] for name in ("words", "before", "after")}
        arrays |= {"starts": batch.starts - batch.reach, "negatives": batch.negatives}
        return {name: np.array(array.tolist()) for name, array in arrays.items()}

    return draw


def test_keep_probabilities_are_those_of_word2vec():
    # Shares 0.9, 0.09 and 0.01 at a threshold of 0.009: ratios 0.01, 0.1 and 0.9.
    found = keep_probabilities(np.array([900, 90, 10]), 0.009)
    assert found == pytest.approx([0.1 + 0.01, 0.1**0.5 + 0.1, 1])


@pytest.mark.parametrize("seed", range(12))
def test_alias_table_holds_the_exact_distribution(seed):
    draw = np.random.default_rng(seed)
    zipf = draw.zipf(1.5, draw.integers(2, 3000))
    for counts in zipf, np.full(seed + 1, 7), draw.choice([1, 16, 81], 6 * seed + 1):
        own, alias = noise_table(noise_shares(counts, 0.75))
        mass = own + np.bincount(alias, 1 - own.astype(float), len(counts))
        np.testing.assert_allclose(mass, counts**0.75 / (counts**0.75).mean(), rtol=1e-5)
        assert ((own > -1e-6) & (own < 1 + 1e-6)).all()


def test_windows_stop_at_texts_and_close_over_rare_words(draw):
    batch = draw([0, 1, 0, 1, 0, END, 1, END, 0, 2, 1, END], words=2)
    assert batch["words"].tolist() == [0, 1, 0, 1, 0, 1, 0, 1]
    assert batch["before"].tolist() == [0, 1, 2, 3, 3, 0, 0, 1]
    assert batch["after"].tolist() == [3, 3, 2, 1, 0, 0, 1, 0]


def test_an_epoch_covers_one_long_text_exactly_once_in_a_new_order(draw):
    tokens = np.arange(7 * BLOCK + 11)
    epochs = []
    for epoch in range(2):
        batches = [draw(tokens, epoch=epoch, chunk=chunk, chunks=3) for chunk in range(3)]
        epochs.append(np.concatenate([batch["words"] for batch in batches]))
        assert sorted(epochs[-1]) == tokens.tolist()
        for batch in batches:
            words, starts = batch["words"], batch["starts"].tolist()
            assert sorted(starts) == list(range(0, len(words), TILE)) != starts
            # Every context is a true neighbour, though the blocks have been shuffled.
            assert (words[np.arange(len(words)) + batch["after"]] == words + batch["after"]).all()
    assert (epochs[0] != epochs[1]).any()


def test_draws_follow_their_distributions(draw):
    counts = np.array([81_000, 16_000, 1000])
    tokens = np.random.default_rng(0).permutation(np.repeat(np.arange(3), counts))
    batch = draw(tokens, cbow=True, sample=0.02)
    kept = counts * keep_probabilities(counts, 0.02)
    assert np.bincount(batch["words"]) == pytest.approx(kept, rel=0.03)
    assert np.bincount(batch["after"])[1:] == pytest.approx([kept.sum() / 3] * 3, rel=0.04)
    shares = np.bincount(batch["negatives"].ravel()) / batch["negatives"].size
    assert shares == pytest.approx(np.array([27, 8, 1]) / 36, abs=0.006)


def test_negatives_grow_with_the_contexts_that_texts_really_have(draw):
    long_text, pairs = [0, 1] * 2000, [0, 1, END] * 1000
    assert draw(long_text, window=19)["negatives"].shape[1] >= 20 * 5 / 2
    assert draw(pairs, window=19)["negatives"].shape[1] == 4


@pytest.mark.parametrize(("ranks", "chunks"), [(1, 13), (2, 14)])
def test_an_epoch_has_as_many_chunks_for_each_rank(planted, ranks, chunks):
    settings = {"sample": 0, "seed": 0, "epochs": 100}
    job = Job(planted, planted.lexicon(), settings, Meter("", False), ranks=ranks)
    kernel = Mock(state=lambda: [range(10**6)] * 2)
    engine = Word2Vec(job, Rule(False, 2, 5)).engine(kernel, range(100), 8, NumpyDraws)
    assert engine.sampler.chunks == chunks
