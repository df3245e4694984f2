"""What Triton builds of our kernels for a GPU, read without one.

    python -m benchmarks.compiled [--capability 90] [--json]

Instructions are those in the program's text, which one warp runs once unless there are loops.
"""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import torch
import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

from benchmarks.measurement import row
from spacy_w2v.backends.batch import Bags, Batch, Rule
from spacy_w2v.backends.glove import Counts
from spacy_w2v.backends.triton.glove import TritonGlove
from spacy_w2v.backends.triton.launches import OPTIONS, Launch
from spacy_w2v.backends.triton.variants import NO_TENSOR_CORES, variants_for
from spacy_w2v.backends.triton.word2vec import TritonKernel

TYPES = {
    torch.float32: "*fp32",
    torch.float16: "*fp16",
    float: "fp32",
    int: "i32",
    torch.int8: "*i8",
    torch.int32: "*i32",
    torch.int64: "*i64",
}
CASES = {  # the rule, the width, and whether there are subwords
    "skipgram": (Rule(False, 6, 8), 128, False),
    "cbow": (Rule(True, 8, 10), 128, False),
    "positions": (Rule(True, 12, 10, positions=True), 128, False),
    "wide": (Rule(True, 40, 5), 1024, True),
    "hierarchical": (Rule(False, 5, 0, "hierarchical"), 1, False),
    "sampled": (Rule(True, 5, 16, "sampled"), 50, False),
}


def built(launch: Launch, capability: int) -> dict[str, int]:
    kernel, _, arguments, warps = launch
    signature, constants, hints = {}, {}, {}
    for index, (parameter, value) in enumerate(zip(kernel.params, arguments, strict=True)):
        if parameter.is_constexpr:
            signature[parameter.name], constants[parameter.name] = "constexpr", value
        else:
            signature[parameter.name] = TYPES[getattr(value, "dtype", type(value))]
            if torch.is_tensor(value) and not parameter.do_not_specialize_on_alignment:
                hints[(index,)] = [["tt.divisibility", 16]]
    source = ASTSource(kernel, signature, constants, hints)
    options = OPTIONS | {"num_warps": warps}
    program = triton.compile(source, target=GPUTarget("cuda", capability, 32), options=options)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "kernel.cubin")).write_bytes(program.asm["cubin"])
        tool = triton.knobs.nvidia.cuobjdump.path
        text = subprocess.check_output(
            [tool, "-res-usage", "-sass", path], text=True, stderr=subprocess.DEVNULL
        )
    registers, spilled = map(int, re.findall(r"REG:(\d+) STACK:(\d+)", text)[0])
    instructions = len(re.findall(r"/\*[0-9a-f]{4,}\*/ ", text))
    shared = program.metadata.shared
    return {
        "registers": registers,
        "spilled": spilled,
        "shared": shared,
        "instructions": instructions,
    }


def launches(capability: int) -> dict[str, Launch]:
    found, numbers, floats = {}, torch.zeros(64, dtype=torch.int32), torch.zeros(64)
    for case, (rule, dim, has_subwords) in CASES.items():
        bags = Bags(np.arange(5), np.zeros(4, np.int32)) if has_subwords else None
        kernel = TritonKernel(np.zeros((4, dim), "f"), rule, "cpu", 64, bags)
        batch = Batch(numbers, numbers, numbers, numbers[:1], numbers[None], rule.window)
        kernel.variant = variants_for(kernel, batch)[0] if capability >= 80 else NO_TENSOR_CORES
        found[case] = kernel.launches(batch, 0.1, floats)
    glove = TritonGlove(np.zeros((2, 4, 1024), "f"), "cpu", 64)
    found["glove"] = glove.launches(Counts(numbers, numbers, floats, floats), floats, floats)
    return {
        f"{case}, {number}: {launch.program.__name__}": launch
        for case, some in found.items()
        for number, launch in enumerate(some, 1)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--capability", type=int, default=90)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--only", default="", help="a pattern for the launches' names")
    given = parser.parse_args()
    figures = {
        name: built(launch, given.capability)
        for name, launch in launches(given.capability).items()
        if re.search(given.only, name)
    }
    if given.json:
        print(json.dumps(figures))
        return
    row("Launch", "Registers", "Bytes spilled", "Shared bytes", "Instructions")
    row(*["---"] * 5)
    for name, some in figures.items():
        row(name, *some.values())


if __name__ == "__main__":
    main()
