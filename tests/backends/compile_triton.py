"""Build the Triton kernels for one GPU architecture, and print their shared memory as JSON.

This runs as a process of its own, because Triton's interpreter is chosen at import.
"""

import json
import sys

import numpy as np
import torch
import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

from spacy_w2v.backends.batch import Bags, Batch, Rule
from spacy_w2v.backends.glove import Counts
from spacy_w2v.backends.triton.glove import TritonGlove
from spacy_w2v.backends.triton.word2vec import LAUNCH, TritonKernel

TYPES = {
    torch.float32: "*fp32",
    torch.int32: "*i32",
    torch.int64: "*i64",
    int: "i32",
    float: "fp32",
}


def shared_memory(kernel, arguments, capability):
    signature, constants, hints = {}, {}, {}
    for index, (parameter, value) in enumerate(zip(kernel.params, arguments, strict=True)):
        if parameter.is_constexpr:
            signature[parameter.name], constants[parameter.name] = "constexpr", value
        else:
            signature[parameter.name] = TYPES[getattr(value, "dtype", type(value))]
            if torch.is_tensor(value) and not parameter.do_not_specialize_on_alignment:
                hints[(index,)] = [["tt.divisibility", 16]]
    source = ASTSource(kernel, signature, constants, hints)
    built = triton.compile(source, target=GPUTarget("cuda", capability, 32), options=LAUNCH)
    assert built.asm["cubin"]
    return built.metadata.shared


def main(capability):
    sizes, numbers, floats = {}, torch.zeros(64, dtype=torch.int32), torch.zeros(64)
    launches = {}
    for cbow, dim, window, loss in [
        *[(False, 128, 5, "negative"), (True, 1024, 40, "negative"), (False, 1, 5, "negative")],
        *[(False, 100, 5, "hierarchical"), (True, 100, 5, "sampled")],
    ]:
        bags = Bags(np.arange(5), np.zeros(4, np.int32)) if dim >= 128 else None
        model = TritonKernel(np.zeros((4, dim), "f"), Rule(cbow, window, 5, loss), "cpu", 64, bags)
        batch = Batch(numbers, numbers, numbers, numbers[:1], numbers[None], window)
        launches[f"cbow={cbow} dim={dim} {loss}"] = model.launches(batch, 0.1, floats)
    for dim in (50, 1024):
        glove = TritonGlove(np.zeros((2, 4, dim), "f"), "cpu", 64)
        launches[f"dim={dim}"] = glove.launches(
            Counts(numbers, numbers, floats, floats), floats, floats
        )
    for case, some in launches.items():
        for number, (kernel, _, arguments) in enumerate(some):
            sizes[f"{case}, launch {number}"] = shared_memory(kernel, arguments, capability)
    print(json.dumps(sizes))


if __name__ == "__main__":
    main(int(sys.argv[1]))
