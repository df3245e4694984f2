"""The rule that merges ranks' changes, and two real ranks on loopback."""

import os
import signal
import socket
import subprocess
import sys

import numpy as np
import psutil
import pytest
import torch
from command_line import wait_for
from planted import TOPICS, planted_texts

import spacy_w2v
from spacy_w2v import InputError
from spacy_w2v.backends.batch import Rule
from spacy_w2v.training.distributed.blend import Blend, scales

TRAIN = ["-m", "spacy_w2v", "train", "--device=cpu", "--dim=20", "--sample=0", "--json", "-q"]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return spacy_w2v.prepare(planted_texts(12_000), tmp_path_factory.mktemp("ranks") / "corpus")


def test_scaled_sums_equal_taking_turns_on_a_quadratic_loss():
    # Each of 1,000 visits covers a share of the way that is left; 4 ranks make 250 each.
    for share in (1e-6, 1e-3, 0.05):
        summed, in_turn = 4 * (1 - (1 - share) ** 250), 1 - (1 - share) ** 1000
        scale = scales(torch.tensor(1000 * share), torch.tensor(4.0))
        assert summed * scale.item() == pytest.approx(in_turn, rel=1e-3)


def test_frequent_rows_and_steep_directions_are_averaged_and_the_rest_summed():
    blend = Blend(np.array([1e9, 1e-3]), np.array([1.0, 0]), Rule(False, 5, 5), None, 2, "cpu")
    blend.survey(torch.tensor([1e6, 1e-3, 1e-3, 1e-3, 1e-3]).diag().expand(2, 5, 5), 0.05, 0.5)
    found = blend.scaled(0, torch.tensor([0, 1, 1]), torch.ones(3, 5), torch.tensor([4.0, 2, 1]))
    np.testing.assert_allclose(found, [[1 / 4] * 5, [1 / 2, 1, 1, 1, 1], [1] * 5], atol=1e-3)


def assert_finds_topics(vectors):
    for topic in range(TOPICS):
        nearest = {word for word, _ in vectors.most_similar(f"topic{topic}a", topn=3)}
        assert nearest == {f"topic{topic}{letter}" for letter in "bcd"}


def test_the_same_command_runs_under_torchrun_which_restarts_it(corpus, tmp_path):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    torchrun += ["--master-addr=127.0.0.1", f"--master-port={free_port()}", "--max-restarts=1"]
    options = [corpus.path, "-o", tmp_path / "vectors", "--epochs=9", "--subwords", "--buckets=999"]
    options += ["--resume", "--checkpoint-every=0"]
    job = subprocess.Popen([*torchrun, *TRAIN, *options], stdout=subprocess.PIPE, text=True)
    wait_for((tmp_path / "vectors.checkpoint").exists)
    psutil.Process(job.pid).children()[0].kill()
    assert job.communicate(timeout=120)[0].count('"path"') == 1
    vectors = spacy_w2v.load(tmp_path / "vectors")
    assert_finds_topics(vectors)
    alone = spacy_w2v.train(corpus, **vectors.settings)
    assert vectors.losses[1:] == pytest.approx(alone.losses[1:], rel=0.03)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def launch(*arguments):
    """As torchrun would on two machines, where nothing stops one rank when the other dies."""
    shared = {"WORLD_SIZE": "2", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free_port())}
    return [
        subprocess.Popen(
            [sys.executable, *TRAIN, "--workers=1", *arguments],
            env=os.environ | shared | {"RANK": str(rank)},
            stderr=subprocess.PIPE,
            text=True,
        )
        for rank in range(2)
    ]


def test_when_a_rank_dies_the_other_stops_and_the_job_resumes(corpus, tmp_path):
    options = [corpus.path, "-o", tmp_path / "vectors", "--method=cbow", "--epochs=30", "--resume"]
    first, second = launch(*options, "--checkpoint-every=0")
    wait_for((tmp_path / "vectors.checkpoint").exists)
    second.send_signal(signal.SIGKILL)
    errors = first.communicate(timeout=60)[1]
    second.communicate()
    assert (first.returncode, (tmp_path / "vectors").exists()) == (1, False)
    assert "Error: Rank 0 lost touch with another rank" in errors
    assert "Traceback" not in errors
    ranks = launch(*options)
    assert ["beginning" in rank.communicate()[1] for rank in ranks] == [False, False]
    assert [rank.returncode for rank in ranks] == [0, 0]
    vectors = spacy_w2v.load(tmp_path / "vectors")
    assert len(vectors.losses) == 30
    assert_finds_topics(vectors)


def test_other_models_are_refused_unless_a_rank_trains_alone(planted, monkeypatch):
    for name, value in {"WORLD_SIZE": "2", "RANK": "1", "MASTER_ADDR": "127.0.0.1"}.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match="without torchrun"):
        spacy_w2v.train(planted, method="glove")
    assert spacy_w2v.train(planted, method="glove", epochs=1, distributed=False).dim == 100
