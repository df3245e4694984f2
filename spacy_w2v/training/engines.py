"""Setting up a kernel and its sampler on one of our three back ends."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from spacy_w2v.errors import InputError
from spacy_w2v.kernels.batch import Kernel, assign
from spacy_w2v.machine import free_memory
from spacy_w2v.models.batches import Sampler
from spacy_w2v.models.cooccurrence import Cooccurrences
from spacy_w2v.models.distributions import kept_counts
from spacy_w2v.models.draws import NumpyDraws, TorchDraws
from spacy_w2v.training.job import Job
from spacy_w2v.vectors.tree import node_shares

# Blocks in a chunk: small enough for numba to keep in cache, large enough to keep a GPU busy.
NUMBA_BLOCKS, TORCH_CPU_BLOCKS, GPU_BLOCKS = 64, 512, 4096
# A synchronous step sees stale weights, so quality falls with too few steps in an epoch.
STEPS_PER_EPOCH, SMALLEST_STEP, LARGEST_STEP = 160, 256, 65_536
SMALLEST_THREADED_STEP = 4096  # below this, torch's threads only wait for each other
# GloVe's chunks in entries, and its steps.
CPU_COUNTS, GPU_COUNTS = 1 << 18, 1 << 22
GLOVE_STEPS, SMALLEST_GLOVE_STEP, LARGEST_GLOVE_STEP = 1000, 64, 1 << 18


@dataclass(frozen=True)
class Engine:
    kernel: Kernel
    sampler: Any  # with `chunks`, and `batch(epoch, chunk)`
    threads: int  # how many chunks train at once
    rounds: int = 1  # in an epoch


@contextmanager
def engine_for(job: Job) -> Iterator[Engine]:
    settings = job.settings
    with ExitStack() as stack:
        if settings.backend != "numba":
            stack.enter_context(_using_torch(job))
        if settings.method == "glove":
            yield _glove(job, stack.enter_context(job.cooccurrences()))
        else:
            engine = _in_place(job) if settings.backend == "numba" else _synchronous(job)
            if job.start:
                job.start.initialise(engine.kernel, job.lexicon, settings)
            yield engine


@contextmanager
def _using_torch(job: Job) -> Iterator[None]:
    import torch

    threads = torch.get_num_threads()
    try:
        yield
    except torch.OutOfMemoryError:
        raise InputError(
            f"{job.settings.device} has too little memory for {len(job.counts):,} words. "
            "Raise --min-count, lower --dim, or use --device cpu."
        ) from None
    finally:
        torch.set_num_threads(threads)


def _use_threads(job: Job, step: int) -> None:
    import torch

    is_large = step >= SMALLEST_THREADED_STEP or job.settings.loss == "softmax"
    torch.set_num_threads(job.settings.workers if is_large else 1)


def _in_place(job: Job) -> Engine:
    """Inputs start within 1 / dim of zero and outputs at zero, as in gensim."""
    from spacy_w2v.kernels.cpu import CpuKernel, paces_for

    kept = kept_counts(job.counts, job.settings.sample)
    contexts = np.clip(kept.sum() / job.corpus.manifest["texts"], 1, job.rule.window + 1)
    inputs = outputs = kept / kept.sum()
    if bags := job.bags:  # words that share buckets count as copies of each other
        crowding = bags.spread(inputs, job.settings.buckets)[bags.rows]
        inputs = np.add.reduceat(crowding, bags.bounds[:-1]) / np.diff(bags.bounds)
    if job.rule.loss == "hierarchical":
        outputs = node_shares(job.paths, outputs)
    paces = paces_for(inputs, contexts), paces_for(outputs, contexts)
    kernel = CpuKernel(job.random_tables(1, 1)[0], job.rule, *paces, bags)
    threads = min(job.settings.workers, max(1, len(job.corpus.blocks) // 2))
    return _assemble(job, kernel, job.corpus.streamed, NUMBA_BLOCKS, threads, NumpyDraws)


def _synchronous(job: Job) -> Engine:
    import torch

    from spacy_w2v.kernels.reference import TorchKernel

    settings, device = job.settings, job.settings.device
    step = int(kept_counts(job.counts, settings.sample).sum() / STEPS_PER_EPOCH)
    step = min(max(step, SMALLEST_STEP), LARGEST_STEP)
    _use_threads(job, step)
    kind: Any = TorchKernel
    if settings.backend == "triton":
        from spacy_w2v.kernels.gpu import TritonKernel as kind
    kernel = kind(job.random_tables(1, 1)[0], job.rule, device, step, job.bags)

    blocks: Any = job.corpus.streamed
    on_gpu = device.startswith("cuda")
    if on_gpu and job.corpus.blocks.nbytes < free_memory(device) / 3:
        blocks = torch.empty(job.corpus.blocks.shape, dtype=torch.int32, device=device)
        for first in range(0, len(blocks), GPU_BLOCKS):
            part = slice(first, first + GPU_BLOCKS)
            assign(blocks, job.corpus.streamed[range(len(blocks))[part]], part)
    size = GPU_BLOCKS if on_gpu else TORCH_CPU_BLOCKS
    size = NUMBA_BLOCKS if settings.loss == "softmax" else size  # so that progress shows
    engine = _assemble(job, kernel, blocks, size, 1, partial(TorchDraws, device=device))
    if settings.backend == "triton":
        from spacy_w2v.kernels.gpu_check import check_triton

        check_triton(engine.sampler.batch(0, 0), job.rule, settings.dim, device, bool(job.bags))
    return engine


def _assemble(job: Job, kernel: Any, blocks: Any, size: int, threads: int, draws: Any) -> Engine:
    """Chunks have at most `size` blocks, and are as many as keeps all threads busy."""
    rows = sum(map(len, kernel.state())) / 2
    rounds = job.team.rounds(job.corpus.size, job.settings.epochs, rows)
    unit = threads * job.team.size * rounds
    sampler = Sampler(
        blocks,
        job.counts,
        len(job.corpus.counts),
        rule=job.rule,
        tiling=kernel.tiling,
        sample=job.settings.sample,
        seed=job.settings.seed,
        chunks=min(-(-len(blocks) // (size * unit)) * unit, len(blocks)),
        draws=draws,
        paths=job.paths,
    )
    return Engine(kernel, sampler, threads, rounds)


def _glove(job: Job, counts: Cooccurrences) -> Engine:
    """Both tables start within 0.5 / dim of zero, as in the authors' program."""
    from spacy_w2v.kernels.glove import CpuGlove
    from spacy_w2v.models.glove import LEAST_SEEN, CountSampler, share_seen

    settings, vectors = job.settings, job.random_tables(2, 0.5)
    has_zeros = share_seen(counts, len(job.counts)) < LEAST_SEEN
    sampler = partial(CountSampler, counts, settings.x_max, settings.seed, has_zeros)
    if settings.backend == "numba":
        threads = min(settings.workers, -(-counts.size // CPU_COUNTS))
        return Engine(CpuGlove(vectors), sampler(CPU_COUNTS, threads), threads)
    from spacy_w2v.kernels.glove_reference import TorchGlove

    step = min(max(counts.size // GLOVE_STEPS, SMALLEST_GLOVE_STEP), LARGEST_GLOVE_STEP)
    _use_threads(job, step)
    kind: Any = TorchGlove
    if settings.backend == "triton":
        from spacy_w2v.kernels.glove_gpu import TritonGlove as kind
        from spacy_w2v.kernels.gpu_check import check_triton_glove

        check_triton_glove(sampler(CPU_COUNTS, 1).batch(0, 0), settings.dim, settings.device)
    return Engine(kind(vectors, settings.device, step), sampler(GPU_COUNTS, 1), 1)
