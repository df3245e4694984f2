"""The rule that merges ranks' changes, and two real ranks on loopback."""

import os
import signal
import socket
import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import psutil
import pytest
import torch
from command_line import wait_for
from planted import TOPICS, planted_texts

import spacy_w2v
from spacy_w2v import InputError
from spacy_w2v.backends.batch import Rule
from spacy_w2v.training.distributed import changes, ranks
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
    again = launch(*options)
    assert ["beginning" in rank.communicate()[1] for rank in again] == [False, False]
    assert [rank.returncode for rank in again] == [0, 0]
    vectors = spacy_w2v.load(tmp_path / "vectors")
    assert len(vectors.losses) == 30
    assert_finds_topics(vectors)


def test_other_models_are_refused_unless_a_rank_trains_alone(planted, monkeypatch):
    for name, value in {"WORLD_SIZE": "2", "RANK": "1", "MASTER_ADDR": "127.0.0.1"}.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match="without torchrun"):
        spacy_w2v.train(planted, method="glove")
    assert spacy_w2v.train(planted, method="glove", epochs=1, distributed=False).dim == 100


@pytest.mark.parametrize("touched", [3, 30], ids=["few rows", "most rows"])
def test_ranks_send_the_rows_that_any_touched_and_end_alike(monkeypatch, touched):
    monkeypatch.setitem(changes.FLOATS_AT_ONCE, "cpu", 8)
    start, blend = (
        torch.randn(40, 4),
        Mock(scaled=lambda _, __, change, ranks: change / ranks[:, None]),
    )
    sides = [changes.Changes(start.clone(), 0) for _ in range(2)]
    own = [(torch.arange(40) - first).remainder(40) < touched for first in (5, 7)]
    for side, marks, change in zip(sides, own, (1, 3), strict=True):
        side.table[marks] += change
    counts = own[0].float() + own[1]
    packed = [side.packed(marks, counts, blend) for side, marks in zip(sides, own, strict=True)]
    assert len(packed[0][1]) == {3: 5, 30: 40}[touched]
    for side, (rows, _) in zip(sides, packed, strict=True):
        assert torch.equal(side.table, start)
        side.add(rows, packed[0][1] + packed[1][1])
    assert torch.equal(sides[0].table, sides[1].table)
    expected = (own[0] + 3.0 * own[1]) / counts.clamp(min=1)
    np.testing.assert_allclose(sides[0].table - start, expected[:, None].expand(40, 4), atol=1e-5)


@pytest.mark.parametrize("subwords", [False, True])
def test_late_changes_arrive_a_round_on_and_no_changed_row_is_missed(corpus, monkeypatch, subwords):
    """One rank stands for two, of which the other changes nothing."""
    lates, exchange = [], ranks.Ranks.exchange

    def checked(team, totals, rate, share, late):
        summed = exchange(team, totals, rate, share, late)
        assert all(torch.equal(side.table, side.agreed) for side in team.sides)
        lates.append(bool(team.travelling))
        teams.add(team)
        return summed

    teams, dist = set(), Mock(get_rank=lambda: 0, get_world_size=lambda: 2)
    dist.all_gather_object = lambda values, value: values.__setitem__(slice(None), [value] * 2)
    monkeypatch.setattr(ranks, "dist", dist)
    monkeypatch.setattr("spacy_w2v.training.loop.PROMPT_ROUNDS", 5)
    monkeypatch.setattr(ranks.Ranks, "exchange", checked)
    for name, value in {"WORLD_SIZE": "2", "RANK": "0", "MASTER_ADDR": "127.0.0.1"}.items():
        monkeypatch.setenv(name, value)
    options = {"device": "cpu", "dim": 20, "sample": 0, "epochs": 12, "subwords": subwords}
    vectors = spacy_w2v.train(corpus, **options, buckets=999 if subwords else None)
    assert lates[:7] == [False] * 5 + [True] * 2
    assert (lates[-1], teams.pop().travelling) == (True, [])
    assert_finds_topics(vectors)
