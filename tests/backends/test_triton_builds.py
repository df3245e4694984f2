import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

# The shared memory for a block (sm_86 has the least of the sm_80 family), the launches to build,
# and their number. On older cards the widest tile stands for the rest.
CARDS = {75: (64, "wide.*grad", 1), 80: (99, "wide.*grad", 1), 90: (227, "", 25)}


@pytest.mark.skipif(not find_spec("triton"), reason="Triton is not installed")
def test_kernels_build_within_each_gpus_means():
    """Each in a process of its own, because Triton's interpreter is chosen at import."""
    command = [sys.executable, "-m", "benchmarks.compiled", "--json", "--capability"]
    where = {"env": os.environ | {"TRITON_INTERPRET": "0"}, "cwd": Path(__file__).parents[2]}
    builds = {
        capability: subprocess.Popen(
            [*command, str(capability), "--only", only], stdout=subprocess.PIPE, **where
        )
        for capability, (_, only, _) in CARDS.items()
    }
    figures = {
        capability: json.loads(build.communicate()[0]) for capability, build in builds.items()
    }
    for capability, launches in figures.items():
        shared_kb, _, count = CARDS[capability]
        assert len(launches) == count
        assert max(one["shared"] for one in launches.values()) <= shared_kb * 1024
    skipgram = figures[90]["skipgram, 1: sum_gradients"]
    assert skipgram["spilled"] == 0
    assert 500 < skipgram["instructions"] < 3000
