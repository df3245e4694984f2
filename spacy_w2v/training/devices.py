"""Choosing a back end and a device, and refusing choices that cannot work."""

import os
from importlib.util import find_spec

from spacy_w2v.backends.backend import BACKENDS
from spacy_w2v.errors import InputError, require
from spacy_w2v.host.machine import check_device, cores, has_gpu, local_ranks
from spacy_w2v.methods.method import METHODS
from spacy_w2v.settings.training import Settings


def with_backend(settings: Settings, together: bool = False) -> Settings:
    """The settings with a definite back end, device and number of workers.

    Ranks that train `together` share out their machine's cores and GPUs.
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
    device = settings.get("device") or ("cuda" if may_use_gpu and has_gpu() else "cpu")
    if together and device == "cuda":
        device = f"cuda:{os.getenv('LOCAL_RANK', '0')}"
    if may_use_gpu and device != "cpu":
        check_device(device)
    usable = (one for one in choices if one.suits(device) and find_spec(one.name))
    backend = next(usable, choices[0])
    backend.check(device)
    require(backend.name, f"The {backend.name} back end")
    share = max(1, cores() // local_ranks()) if together else cores()
    return {"workers": share} | settings | {"backend": backend.name, "device": device}
