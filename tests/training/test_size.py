"""Corpora past 32 bits, and models past memory."""

import json
import os
from functools import partial

import numpy as np
import pytest

import spacy_w2v
from spacy_w2v import InputError
from spacy_w2v.backends.batch import Rule, Tiling
from spacy_w2v.backends.draws import NumpyDraws, TorchDraws
from spacy_w2v.backends.sampler import Sampler, block_order
from spacy_w2v.corpus.store import BLOCK, END, TOKENS, Corpus
from spacy_w2v.corpus.token_file import TokenFile
from spacy_w2v.corpus.vocabulary import Vocabulary
from spacy_w2v.settings.text import text_settings
from spacy_w2v.training import capacity, loop
from spacy_w2v.vocab.distributions import keep_table, noise_shares
from spacy_w2v.vocab.folding import Folding
from spacy_w2v.vocab.tokenization import Tokenization

FAR = 2**32 + 5 * BLOCK  # tokens
pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs files with holes")


@pytest.fixture
def huge(tmp_path):
    """Over 2^32 times the word `a`, as a hole in the file, and then the text "b c"."""
    path = spacy_w2v.prepare([["a", "a", "b", "c"]], tmp_path / "corpus").path
    with (path / TOKENS).open("w+b") as stream:
        file = TokenFile(stream)
        file.size = FAR
        file.append(np.array([1, 2, END]))
        file.finish()
    np.save(path / "counts.npy", np.array([FAR, 1, 1]))
    manifest = json.loads((path / "corpus.json").read_text()) | {"tokens": FAR + 2}
    manifest["files"][TOKENS]["bytes"] = 4 * (FAR + BLOCK)
    (path / "corpus.json").write_text(json.dumps(manifest))
    yield Corpus.open(path)
    (path / TOKENS).unlink()


@pytest.mark.parametrize("draws", [NumpyDraws, partial(TorchDraws, device="cpu")])
def test_the_last_block_is_reached_and_chunks_mix_the_whole_corpus(huge, draws):
    blocks, chunks = len(huge.streamed), len(huge.streamed) // 64
    options = {"rule": Rule(False, 2, 5), "tiling": Tiling(8, 4, 4), "seed": 0}
    tables = keep_table(np.array(huge.counts), 3, 1e-4), noise_shares(np.array(huge.counts), 0.75)
    sampler = Sampler(huge.streamed, *tables, **options, chunks=chunks, draws=draws)
    order = block_order(0, 0, blocks)
    chunk = int(np.flatnonzero(order == blocks - 1)[0]) % chunks
    words = np.array(sampler.batch(0, chunk).words.tolist())
    assert words[words > 0].tolist() == [1, 2]
    assert len(np.unique(order[chunk::chunks] * 8 // blocks)) == 8


def test_the_end_of_an_epoch_trains_and_counts_are_stored_whole(huge, tmp_path, monkeypatch):
    def near_the_end(chunks):
        return Position(chunks, chunk=chunks - 3)

    Position = loop.Position
    monkeypatch.setattr(loop, "Position", near_the_end)
    monkeypatch.setattr("spacy_w2v.io.manifests.changed", lambda *_: None)  # the corpus is faked
    spacy_w2v.train(huge, tmp_path / "vectors", epochs=1, min_count=1, dim=2, device="cpu")
    vectors = spacy_w2v.load(tmp_path / "vectors")
    assert (vectors.counts[0], vectors.record.tokens, len(vectors.losses)) == (FAR, FAR + 2, 1)


def test_counts_pass_32_bits():
    vocabulary = Vocabulary(text_settings({}), (), Folding, True)
    tokens = vocabulary.numbers(["a", "A"])
    vocabulary.count(tokens)
    vocabulary.counts[:2] = 2**31 - 1
    vocabulary.count(tokens)
    assert vocabulary.lexicon(Tokenization())[0].counts.tolist() == [2**32]


def test_weights_that_do_not_fit_are_refused_with_their_size(planted, tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"need 8,192.0 GB of memory.*--buckets"):
        spacy_w2v.train(planted, subwords=True, buckets=10**9, dim=1024, device="cpu")
    usage = capacity.shutil.disk_usage(tmp_path)._replace(free=100_000)
    monkeypatch.setattr(capacity.shutil, "disk_usage", lambda _: usage)
    with pytest.raises(InputError, match=r"needs 0.4 MB, and its disk has 0.1 MB"):
        spacy_w2v.train(planted, tmp_path / "vectors", dim=1000)


def test_memory_counts_both_tables_and_one_in_passing(monkeypatch):
    settings = {"method": "skipgram", "backend": "numba", "device": "cpu", "dim": 100}
    monkeypatch.setattr(capacity, "free_memory", lambda device: 0)
    for more, ranks, size in (
        ({}, 1, "1.2 GB"),
        ({"method": "glove"}, 1, "2.4 GB"),
        ({}, 2, "2.8 GB"),
    ):
        with pytest.raises(InputError, match=f"need {size} of memory on cpu"):
            capacity.check_memory(settings | more, 10**6, 0, ranks)
    with pytest.raises(InputError, match=r"lsa needs 2\.0 GB of memory for 100,000,000 tokens"):
        capacity.check_memory(settings | {"method": "lsa"}, 1, 10**8, 1)
