"""The Triton back end: the torch back end's steps, in kernels of our own for a GPU."""

import os
from typing import Any

from spacy_w2v.backends.batch import Table
from spacy_w2v.backends.engine import Engine
from spacy_w2v.backends.glove import CountSampler
from spacy_w2v.backends.job import Job
from spacy_w2v.backends.torch import Torch
from spacy_w2v.backends.word2vec import Word2Vec
from spacy_w2v.errors import InputError

OLDEST_GPU = (7, 5)


class Triton(Torch):
    name, fallback, outruns_cpus = "triton", "torch", True

    def suits(self, device: str) -> bool:
        if not device.startswith("cuda"):
            return False
        import torch

        return torch.cuda.get_device_capability(device) >= OLDEST_GPU

    def check(self, device: str) -> None:
        """Triton's interpreter runs the kernels in Python, on any device."""
        if not (self.suits(device) or os.environ.get("TRITON_INTERPRET") == "1"):
            raise InputError(
                "The triton back end needs a GPU of compute capability 7.5 or later, and the "
                f"device here is {device}. Use --backend auto."
            )

    def spare_bytes(self, weights: int, outputs: int, has_subwords: bool) -> int:
        """The summed gradients and the float16 copy, and with subwords the same for the words."""
        return (weights + outputs * has_subwords) * 3 // 2

    def kernels(self) -> tuple[Any, Any]:
        from spacy_w2v.backends.triton.glove import TritonGlove
        from spacy_w2v.backends.triton.word2vec import TritonKernel

        return TritonKernel, TritonGlove

    def word2vec(self, model: Word2Vec) -> Engine:
        from spacy_w2v.backends.triton.self_test import sound_variant
        from spacy_w2v.backends.triton.variants import variants_for

        engine: Any = super().word2vec(model)
        kernel, batch = engine.kernel, engine.sampler.batch(0, 0)
        kernel.variant = sound_variant(variants_for(kernel, batch), kernel, batch)
        return engine

    def glove(self, job: Job, vectors: Table, sampler: CountSampler) -> Engine:
        from spacy_w2v.backends.triton.self_test import check_glove

        engine = super().glove(job, vectors, sampler)
        check_glove(engine.sampler.batch(0, 0), job.settings["dim"], job.settings["device"])
        return engine


BACKEND = Triton()
