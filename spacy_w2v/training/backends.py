"""Choosing a back end and a device, and refusing choices that cannot work."""

import os
from dataclasses import replace
from importlib.util import find_spec

from spacy_w2v.errors import InputError, require
from spacy_w2v.machine import check_device, cores, has_gpu
from spacy_w2v.training.settings import Settings

OLDEST_TRITON_GPU = (7, 5)


def placed(settings: Settings, together: bool = False) -> Settings:
    """The settings with a definite back end, device and number of workers.

    Ranks that train `together` share out their machine's cores and GPUs.
    """
    has_negatives = settings.method in ("skipgram", "cbow") and settings.loss in (None, "negative")
    if together and (not has_negatives or settings.backend == "gensim"):
        raise InputError(
            "Several ranks can train skipgram and cbow, with negative sampling on our own back "
            "ends. Run this model without torchrun."
        )
    backend, device, able = settings.backend, settings.device, _able(settings)
    if backend == "auto" and len(able) == 1:
        backend = able[0]
    if backend not in ("auto", *able):
        raise InputError(
            f"This model trains on {' or '.join(able)}, not on {backend}. Leave --backend unset."
        )
    if backend in ("numba", "gensim", "scipy"):
        if device not in (None, "cpu"):
            raise InputError(f"The {backend} back end runs on the CPU only, not on {device!r}.")
        device = "cpu"
    device = device or ("cuda" if has_gpu() else "cpu")
    if together and device == "cuda":
        device = f"cuda:{os.getenv('LOCAL_RANK', '0')}"
    if device != "cpu":
        check_device(device)
    if backend == "auto":
        fastest = "numba" if device == "cpu" else "triton"
        usable = find_spec(fastest) and (device == "cpu" or _suits_triton(device))
        backend = fastest if usable else "torch"
    if backend == "triton" and not (_suits_triton(device) or interpreting()):
        raise InputError(
            f"The triton back end needs a GPU of compute capability 7.5 or later, and the device "
            f"here is {device}. Use --backend auto."
        )
    require(backend, f"The {backend} back end")
    share = max(1, cores() // int(os.getenv("LOCAL_WORLD_SIZE", "1"))) if together else cores()
    return replace(settings, backend=backend, device=device, workers=settings.workers or share)


def _able(settings: Settings) -> tuple[str, ...]:
    if settings.method not in ("skipgram", "cbow", "glove"):
        return ("scipy",)
    if settings.loss == "softmax":
        return ("torch",)  # its work is all in large matrix products
    ours = ("numba", "triton", "torch")
    ours_alone = settings.method == "glove" or settings.loss == "sampled"
    return ours if ours_alone or settings.subwords or settings.init else (*ours, "gensim")


def interpreting() -> bool:
    """Whether Triton is set to run its kernels in Python, on any device."""
    return os.environ.get("TRITON_INTERPRET") == "1"


def _suits_triton(device: str) -> bool:
    if not device.startswith("cuda"):
        return False
    import torch

    return torch.cuda.get_device_capability(device) >= OLDEST_TRITON_GPU
