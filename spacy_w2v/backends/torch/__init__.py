"""The torch back end: synchronous steps on any device, against which the others are tested."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from spacy_w2v.backends.backend import Backend
from spacy_w2v.backends.batch import Table
from spacy_w2v.backends.draws import TorchDraws
from spacy_w2v.backends.engine import Engine
from spacy_w2v.backends.glove import GPU_COUNTS, CountSampler
from spacy_w2v.backends.job import Job
from spacy_w2v.backends.word2vec import Word2Vec
from spacy_w2v.errors import InputError

# Blocks in a chunk: enough to keep the device busy, but few where each takes long.
CPU_BLOCKS, GPU_BLOCKS, SOFTMAX_BLOCKS = 512, 4096, 64
LARGE_CARD = 24e9  # bytes; drawing whole chunks ahead takes about a tenth of it
LARGEST_STEP = 1 << 18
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
            with torch.inference_mode(False):  # in which torch would not count writes to a tensor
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
        step = model.step(LARGEST_STEP)
        _use_threads(job, is_full or step >= SMALLEST_THREADED_STEP)
        kernel = self.kernels()[0](model.first_inputs(), model.rule, device, step, model.bags)
        model.slow_offsets(kernel, step)
        draws, size = partial(TorchDraws, device=device), SOFTMAX_BLOCKS if is_full else None
        if not device.startswith("cuda"):
            return model.engine(kernel, job.corpus.streamed, size or CPU_BLOCKS, draws)
        from spacy_w2v.backends.torch.feeding import DeviceRuns

        blocks = DeviceRuns(job.corpus.blocks, device)
        return _reading_ahead(
            model.engine(kernel, blocks, size or _gpu_share(GPU_BLOCKS, device), draws), job
        )

    def glove(self, job: Job, vectors: Table, sampler: CountSampler) -> Engine:
        step = min(max(sampler.size // GLOVE_STEPS, SMALLEST_GLOVE_STEP), LARGEST_GLOVE_STEP)
        _use_threads(job, step >= SMALLEST_THREADED_STEP)
        kernel = self.kernels()[1](vectors, job.settings["device"], step)
        if not (device := job.settings["device"]).startswith("cuda"):
            return Engine(kernel, sampler.divided(GPU_COUNTS))
        from spacy_w2v.backends.torch.feeding import DeviceRuns

        sampler.runs = DeviceRuns(sampler.mapped(), device)
        sampler.draws = partial(TorchDraws, device=device)
        return _reading_ahead(
            Engine(kernel, sampler.divided(_gpu_share(2 * GPU_COUNTS, device))), job
        )


def _use_threads(job: Job, is_large: bool) -> None:
    import torch

    torch.set_num_threads(job.settings["workers"] if is_large else 1)


def _gpu_share(size: int, device: str) -> int:
    """A chunk's size, cut down for a small card."""
    import torch

    return int(size * min(1, torch.cuda.get_device_properties(device).total_memory / LARGE_CARD))


def _reading_ahead(engine: Engine, job: Job) -> Engine:
    from spacy_w2v.backends.torch.feeding import ReadAhead

    device, epochs = job.settings["device"], job.settings["epochs"]
    return replace(engine, sampler=ReadAhead(engine.sampler, device, epochs, job.ranks))


BACKEND = Torch()
