"""Setting up a kernel and its sampler on one of our three back ends."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.corpus.store import Corpus
from spacy_w2v.errors import InputError
from spacy_w2v.kernels.batch import Kernel, Rule, Table
from spacy_w2v.models.batches import Sampler
from spacy_w2v.models.distributions import kept_tokens
from spacy_w2v.models.draws import NumpyDraws, TorchDraws
from spacy_w2v.training.settings import Settings

# Blocks in a chunk: small enough for numba to keep in cache, large enough to keep a GPU busy.
NUMBA_BLOCKS, TORCH_CPU_BLOCKS, GPU_BLOCKS = 64, 512, 4096
# A synchronous step sees stale weights, so quality falls with too few steps in an epoch.
STEPS_PER_EPOCH, SMALLEST_STEP, LARGEST_STEP = 160, 256, 65_536


@dataclass(frozen=True)
class Engine:
    kernel: Kernel
    sampler: Sampler
    threads: int  # how many chunks train at once


def step_size(counts: NDArray[np.int64], sample: float) -> int:
    """The positions in one synchronous step."""
    step = int(kept_tokens(counts, sample) / STEPS_PER_EPOCH)
    return min(max(step, SMALLEST_STEP), LARGEST_STEP)


def initial_inputs(words: int, settings: Settings) -> Table:
    """Uniform within 1 / dim of zero, as in gensim. The outputs start at zero."""
    table = np.random.default_rng(settings.seed).random((words, settings.dim), np.float32)
    table -= 0.5
    table *= 2 / settings.dim
    return table


@contextmanager
def engine(corpus: Corpus, counts: NDArray[np.int64], settings: Settings) -> Iterator[Engine]:
    rule = Rule(settings.method == "cbow", settings.window, settings.negative)

    def assemble(kernel: Kernel, blocks: Any, size: int, threads: int, draws: Any) -> Engine:
        threads = min(threads, max(1, len(blocks) // 2))
        sampler = Sampler(
            blocks,
            counts,
            len(corpus.counts),
            rule=rule,
            tiling=kernel.tiling,
            sample=settings.sample,
            seed=settings.seed,
            chunks=-(-len(blocks) // (size * threads)) * threads,
            draws=draws,
        )
        return Engine(kernel, sampler, threads)

    if settings.backend == "numba":
        from spacy_w2v.kernels.cpu import CpuKernel

        kernel = CpuKernel(initial_inputs(len(counts), settings), rule)
        yield assemble(kernel, corpus.blocks, NUMBA_BLOCKS, settings.workers, NumpyDraws)
        return

    import torch

    device, threads_before = settings.device, torch.get_num_threads()
    torch.set_num_threads(settings.workers)
    try:
        step = step_size(counts, settings.sample)
        made = _synchronous(settings.backend)(
            initial_inputs(len(counts), settings), rule, device, step
        )
        blocks: Any = corpus.blocks
        if device.startswith("cuda") and blocks.nbytes < torch.cuda.mem_get_info(device)[0] / 3:
            blocks = torch.tensor(blocks, device=device)
        size = GPU_BLOCKS if device.startswith("cuda") else TORCH_CPU_BLOCKS
        yield assemble(made, blocks, size, 1, partial(TorchDraws, device=device))
    except torch.OutOfMemoryError:
        raise InputError(
            f"{device} has too little memory for {len(counts):,} words of {settings.dim} "
            "dimensions. Raise --min-count, lower --dim, or use --device cpu."
        ) from None
    finally:
        torch.set_num_threads(threads_before)


def _synchronous(backend: str) -> Callable[[Table, Rule, str, int], Kernel]:
    if backend == "triton":
        from spacy_w2v.kernels.gpu import TritonKernel

        return TritonKernel
    from spacy_w2v.kernels.reference import TorchKernel

    return TorchKernel
