"""Choosing a back end and a device, and refusing choices that cannot work."""

import os
from importlib.util import find_spec

from spacy_w2v.backends.backend import BACKENDS, Backend
from spacy_w2v.errors import InputError, require
from spacy_w2v.host.machine import best_gpu, check_device, cores, has_gpu, local_ranks
from spacy_w2v.methods.method import METHODS
from spacy_w2v.settings.training import Settings

# Words trained, times their dimensions, for each core: about what the CPU kernel does while torch
# and a GPU start. More cores than these gain little.
WORTH_A_GPU, USEFUL_CORES = 1e9, 8


def is_worth_a_gpu(settings: Settings, tokens: int) -> bool:
    """For complete settings."""
    work = tokens * settings.get("epochs", 0) * settings["dim"]
    return bool(work >= WORTH_A_GPU * min(settings["workers"], USEFUL_CORES))


def with_backend(settings: Settings, together: bool = False, is_large: bool = False) -> Settings:
    """The settings with a definite back end, device and number of workers.

    Left to choose, this takes a GPU over the CPU kernel only for a job that `is_large`, and only
    with Triton. Ranks that train `together` share out their machine's cores and GPUs.
    """
    method, asked = METHODS[settings["method"]], settings["backend"]
    able = method.backends_for(settings)
    choices = [BACKENDS[name] for name in able if asked in ("auto", name)]
    if together and not (
        method.can_be_distributed(settings) and any(one.can_be_distributed for one in choices)
    ):
        raise InputError(
            "Several ranks can train skipgram and cbow, with negative sampling on our own back "
            "ends. Run this model without torchrun."
        )
    if not choices:
        raise InputError(
            f"This model trains on {' or '.join(able)}, not on {asked}. Leave --backend unset."
        )
    may_use_gpu = not all(one.is_cpu_only for one in choices)
    device = settings.get("device") or (
        _device(choices, together, is_large) if may_use_gpu else "cpu"
    )
    if together and device == "cuda":
        device = f"cuda:{os.getenv('LOCAL_RANK', '0')}"
    if may_use_gpu and device != "cpu":
        check_device(device)
    backend = _first_usable(choices, device)
    backend.check(device)
    require(backend.name, f"The {backend.name} back end")
    share = max(1, cores() // local_ranks()) if together else cores()
    return {"workers": share} | settings | {"backend": backend.name, "device": device}


def _device(choices: list[Backend], together: bool, is_large: bool) -> str:
    if together:
        return "cuda" if has_gpu() else "cpu"
    if not any(one.is_cpu_only for one in choices):
        return best_gpu() or "cpu"
    gpu = best_gpu() if is_large else None
    return gpu if gpu and _first_usable(choices, gpu).outruns_cpus else "cpu"


def _first_usable(choices: list[Backend], device: str) -> Backend:
    return next((one for one in choices if one.suits(device) and find_spec(one.name)), choices[0])
