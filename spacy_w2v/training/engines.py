"""Setting up a kernel and its sampler on one of our three back ends."""

from collections.abc import Iterator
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
from spacy_w2v.models.distributions import kept_counts
from spacy_w2v.models.draws import NumpyDraws, TorchDraws
from spacy_w2v.training.settings import Settings

# Blocks in a chunk: small enough for numba to keep in cache, large enough to keep a GPU busy.
NUMBA_BLOCKS, TORCH_CPU_BLOCKS, GPU_BLOCKS = 64, 512, 4096
# A synchronous step sees stale weights, so quality falls with too few steps in an epoch.
STEPS_PER_EPOCH, SMALLEST_STEP, LARGEST_STEP = 160, 256, 65_536
SMALLEST_THREADED_STEP = 4096  # below this, torch's threads only wait for each other


@dataclass(frozen=True)
class Engine:
    kernel: Kernel
    sampler: Sampler
    threads: int  # how many chunks train at once


@dataclass(frozen=True)
class Job:
    """A corpus, the counts of the words that get a vector, and complete settings."""

    corpus: Corpus
    counts: NDArray[np.int64]
    settings: Settings

    @property
    def rule(self) -> Rule:
        return Rule(self.settings.method == "cbow", self.settings.window, self.settings.negative)

    def initial_inputs(self) -> Table:
        """Uniform within 1 / dim of zero, as in gensim. The outputs start at zero."""
        shape = (len(self.counts), self.settings.dim)
        table = np.random.default_rng(self.settings.seed).random(shape, np.float32)
        table -= 0.5
        table *= 2 / self.settings.dim
        return table

    @contextmanager
    def engine(self) -> Iterator[Engine]:
        if self.settings.backend == "numba":
            yield self._in_place()
            return
        import torch

        threads = torch.get_num_threads()
        try:
            yield self._synchronous()
        except torch.OutOfMemoryError:
            raise InputError(
                f"{self.settings.device} has too little memory for {len(self.counts):,} words. "
                "Raise --min-count, lower --dim, or use --device cpu."
            ) from None
        finally:
            torch.set_num_threads(threads)

    def _in_place(self) -> Engine:
        from spacy_w2v.kernels.cpu import CpuKernel, paces_for

        kept = kept_counts(self.counts, self.settings.sample)
        text_length = kept.sum() / self.corpus.manifest["texts"]
        paces = paces_for(kept / kept.sum(), np.clip(text_length, 1, self.rule.window + 1))
        kernel = CpuKernel(self.initial_inputs(), self.rule, paces)
        threads = min(self.settings.workers, max(1, len(self.corpus.blocks) // 2))
        return self._assemble(kernel, self.corpus.blocks, NUMBA_BLOCKS, threads, NumpyDraws)

    def _synchronous(self) -> Engine:
        import torch

        from spacy_w2v.kernels.reference import TorchKernel

        settings, device = self.settings, self.settings.device
        step = int(kept_counts(self.counts, settings.sample).sum() / STEPS_PER_EPOCH)
        step = min(max(step, SMALLEST_STEP), LARGEST_STEP)
        torch.set_num_threads(settings.workers if step >= SMALLEST_THREADED_STEP else 1)
        kind: Any = TorchKernel
        if settings.backend == "triton":
            from spacy_w2v.kernels.gpu import TritonKernel as kind
        kernel = kind(self.initial_inputs(), self.rule, device, step)

        blocks: Any = self.corpus.blocks
        on_gpu = device.startswith("cuda")
        if on_gpu and blocks.nbytes < torch.cuda.mem_get_info(device)[0] / 3:
            blocks = torch.tensor(blocks, device=device)
        size = GPU_BLOCKS if on_gpu else TORCH_CPU_BLOCKS
        engine = self._assemble(kernel, blocks, size, 1, partial(TorchDraws, device=device))
        if settings.backend == "triton":
            from spacy_w2v.kernels.gpu_check import check_triton

            check_triton(engine.sampler.batch(0, 0), self.rule, settings.dim, device)
        return engine

    def _assemble(self, kernel: Kernel, blocks: Any, size: int, threads: int, draws: Any) -> Engine:
        """Chunks have at most `size` blocks, and are as many as keeps all threads busy."""
        sampler = Sampler(
            blocks,
            self.counts,
            len(self.corpus.counts),
            rule=self.rule,
            tiling=kernel.tiling,
            sample=self.settings.sample,
            seed=self.settings.seed,
            chunks=-(-len(blocks) // (size * threads)) * threads,
            draws=draws,
        )
        return Engine(kernel, sampler, threads)
