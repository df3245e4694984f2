"""Refusing at once a model that memory or the disk cannot hold."""

import os
import shutil
from pathlib import Path

from spacy_w2v.atomic import scratch_of
from spacy_w2v.errors import InputError
from spacy_w2v.machine import free_memory
from spacy_w2v.training.settings import Settings

TOKEN_BYTES = {"lsa": 20, "pair-pattern": 80}  # the least for these, which hold the text


def check_memory(settings: Settings, words: int, tokens: int, ranks: int) -> None:
    """Only the largest arrays are counted."""
    if (needed := TOKEN_BYTES.get(settings.method, 0) * tokens) > (free := free_memory("cpu")):
        raise InputError(
            f"{settings.method} needs {_size(needed)} of memory for {tokens:,} tokens, and "
            f"{_size(free)} is free. Give less text, or choose another method."
        )
    inputs, outputs = (4 * settings.dim * rows for rows in (settings.buckets or words, words))
    weights = (inputs + outputs) * (2 if settings.method == "glove" else 1)  # and AdaGrad's sums
    sums = weights + 2 * outputs * bool(settings.buckets) if settings.backend == "triton" else 0
    # Ranks keep the last agreed weights, and send half-size changes.
    working = weights + sums + (weights + max(inputs, outputs) // 2) * (ranks > 1)
    passing = max(inputs, outputs) * (2 if settings.method == "glove" else 1)  # at either end
    sharers = int(os.getenv("LOCAL_WORLD_SIZE", "1")) if ranks > 1 else 1
    needs = {settings.device: working, "cpu": (inputs + outputs + passing) * sharers}
    if settings.device == "cpu":
        needs = {"cpu": (working + passing) * sharers}
    for device, needed in needs.items():
        if needed > (free := free_memory(device)):
            buckets = f" and {settings.buckets:,} buckets" if settings.buckets else ""
            raise InputError(
                f"{words:,} words{buckets} of {settings.dim} dimensions need {_size(needed)} of "
                f"memory on {device}, which has {_size(free)} free. Raise --min-count, or lower "
                f"--dim{' or --buckets' * bool(buckets)}."
            )


def check_disk(settings: Settings, words: int, output: Path) -> None:
    rows = words * (3 if settings.use == "sum" else 2) + (settings.buckets or 0)
    needed, free = 4 * settings.dim * rows, shutil.disk_usage(scratch_of(output)).free
    if needed > free:
        raise InputError(
            f"Cannot write {output}: it needs {_size(needed)}, and its disk has {_size(free)} "
            "free. Free some space or choose another place."
        )


def _size(count: float) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:.1f} MB"
