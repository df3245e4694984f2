import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

SHARED_KB = {75: 64, 80: 99, 90: 227}  # for each block; sm_86 has the least of the sm_80 family


@pytest.mark.skipif(not find_spec("triton"), reason="Triton is not installed")
def test_kernels_build_within_each_gpus_shared_memory():
    script = Path(__file__).with_name("compile_triton.py")
    environment = os.environ | {"TRITON_INTERPRET": "0"}
    builds = {
        capability: subprocess.Popen(
            [sys.executable, script, str(capability)], env=environment, stdout=subprocess.PIPE
        )
        for capability in SHARED_KB
    }
    for capability, build in builds.items():
        output, _ = build.communicate()
        assert build.returncode == 0
        sizes = json.loads(output)
        assert len(sizes) == 18
        assert max(sizes.values()) <= SHARED_KB[capability] * 1024, (capability, sizes)
