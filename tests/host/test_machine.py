import subprocess
import sys

import pytest

from spacy_w2v.host import machine


@pytest.mark.parametrize(
    ("variables", "launched", "is_first"),
    [
        ({"RANK": "0", "MASTER_ADDR": "a", "WORLD_SIZE": "2"}, True, True),
        ({"RANK": "1", "MASTER_ADDR": "a", "WORLD_SIZE": "2"}, True, False),
        ({"RANK": "0", "MASTER_ADDR": "a", "WORLD_SIZE": "1"}, False, True),
        ({"RANK": "1", "WORLD_SIZE": "2"}, False, True),
    ],
)
def test_a_launcher_sets_all_three_variables(monkeypatch, variables, launched, is_first):
    monkeypatch.setattr("os.environ", variables)
    assert (machine.launched(), machine.is_first_rank()) == (launched, is_first)


def test_cores_and_memory_are_those_that_this_process_may_use(monkeypatch, write):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {3, 4, 5, 6, 7}, raising=False)
    monkeypatch.setattr(machine, "CONTAINER_LIMITS", [write("a", "max\n"), write("b", "1000\n")])
    assert (machine.cores(), machine.free_memory("cpu")) == (5, 1000)
    assert machine.free_memory("mps") == float("inf")


def test_in_python_spacy_keeps_its_torch():
    script = "import spacy_w2v; spacy_w2v.WordVectors(['a'], [[1]]).to_spacy()\n"
    script += "import thinc.compat; print(thinc.compat.has_torch)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True\n"


@pytest.mark.parametrize(
    ("limit", "cores"), [("max 100000", 64), ("250000 100000", 3), ("900 9", 64)]
)
def test_cores_are_counted_within_a_containers_quota(monkeypatch, write, limit, cores):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(machine, "CPU_QUOTA", write("cpu.max", limit))
    assert machine.cores() == cores
