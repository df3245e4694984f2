"""The torch back end: synchronous steps on any device, against which the others are tested."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from spacy_w2v.backends.backend import Backend
from spacy_w2v.backends.batch import Table
from spacy_w2v.backends.draws import TorchDraws
from spacy_w2v.backends.engine import Engine, assign
from spacy_w2v.backends.glove import GPU_COUNTS, CountSampler
from spacy_w2v.backends.job import Job
from spacy_w2v.backends.word2vec import Word2Vec
from spacy_w2v.corpus.store import Corpus
from spacy_w2v.errors import InputError
from spacy_w2v.host.machine import free_memory

# Blocks in a chunk: enough to keep the device busy, but few where each takes long.
CPU_BLOCKS, GPU_BLOCKS, SOFTMAX_BLOCKS = 512, 4096, 64
# A synchronous step sees stale weights, so quality falls with too few steps in an epoch.
STEPS_PER_EPOCH, SMALLEST_STEP, LARGEST_STEP = 160, 256, 65_536
GLOVE_STEPS, SMALLEST_GLOVE_STEP, LARGEST_GLOVE_STEP = 1000, 64, 1 << 18
SMALLEST_THREADED_STEP = 4096  # below this, torch's threads only wait for each other


class Torch(Backend):
    name = "torch"
    is_cpu_only, can_be_distributed = False, True

    @contextmanager
    def running(self, job: Job) -> Iterator[None]:
        import torch

        threads = torch.get_num_threads()
        try:
            yield
        except torch.OutOfMemoryError:
            raise InputError(
                f"{job.settings['device']} has too little memory for {len(job.counts):,} words. "
                "Raise --min-count, lower --dim, or use --device cpu."
            ) from None
        finally:
            torch.set_num_threads(threads)

    def kernels(self) -> tuple[Any, Any]:
        """The classes of its kernels, for word2vec and for GloVe."""
        from spacy_w2v.backends.torch.glove import TorchGlove
        from spacy_w2v.backends.torch.word2vec import TorchKernel

        return TorchKernel, TorchGlove

    def word2vec(self, model: Word2Vec) -> Engine:
        job, device, is_full = model.job, model.job.settings["device"], model.rule.loss == "softmax"
        step = min(max(int(job.kept.sum() / STEPS_PER_EPOCH), SMALLEST_STEP), LARGEST_STEP)
        _use_threads(job, is_full or step >= SMALLEST_THREADED_STEP)
        kernel = self.kernels()[0](model.first_inputs(), model.rule, device, step, model.bags)
        on_gpu = device.startswith("cuda")
        blocks = _blocks_on(device, job.corpus) if on_gpu else job.corpus.streamed
        size = SOFTMAX_BLOCKS if is_full else GPU_BLOCKS if on_gpu else CPU_BLOCKS
        return model.engine(kernel, blocks, size, partial(TorchDraws, device=device))

    def glove(self, job: Job, vectors: Table, sampler: CountSampler) -> Engine:
        step = min(max(sampler.size // GLOVE_STEPS, SMALLEST_GLOVE_STEP), LARGEST_GLOVE_STEP)
        _use_threads(job, step >= SMALLEST_THREADED_STEP)
        kernel = self.kernels()[1](vectors, job.settings["device"], step)
        return Engine(kernel, sampler.divided(GPU_COUNTS))


def _use_threads(job: Job, is_large: bool) -> None:
    import torch

    torch.set_num_threads(job.settings["workers"] if is_large else 1)


def _blocks_on(device: str, corpus: Corpus) -> Any:
    """The corpus in a GPU's memory if there is ample room, and else read from the disk."""
    import torch

    if corpus.blocks.nbytes >= free_memory(device) / 3:
        return corpus.streamed
    blocks = torch.empty(corpus.blocks.shape, dtype=torch.int32, device=device)
    for first in range(0, len(blocks), GPU_BLOCKS):
        part = slice(first, first + GPU_BLOCKS)
        assign(blocks, corpus.streamed[range(len(blocks))[part]], part)
    return blocks


BACKEND = Torch()
