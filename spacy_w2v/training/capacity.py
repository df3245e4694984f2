"""Refusing at once a model that memory or the disk cannot hold."""

import shutil
from pathlib import Path

from spacy_w2v.backends.backend import BACKENDS
from spacy_w2v.errors import InputError
from spacy_w2v.host.machine import free_memory, local_ranks
from spacy_w2v.io.atomic import scratch_of
from spacy_w2v.methods.method import METHODS
from spacy_w2v.settings.training import Settings


def check_memory(settings: Settings, words: int, tokens: int, ranks: int) -> None:
    """Only the largest arrays are counted."""
    method, backend = METHODS[settings["method"]], BACKENDS[settings["backend"]]
    if (needed := method.bytes_per_token * tokens) > (free := free_memory("cpu")):
        raise InputError(
            f"{method.name} needs {_size(needed)} of memory for {tokens:,} tokens, and "
            f"{_size(free)} is free. Give less text, or choose another method."
        )
    dim, buckets = settings["dim"], settings.get("buckets")
    inputs, outputs = (4 * dim * rows for rows in (buckets or words, words))
    weights = (inputs + outputs) * method.floats_per_weight
    working = weights + backend.spare_bytes(weights, outputs, bool(buckets))
    if ranks > 1:  # they keep the last agreed weights, and two rounds' half-size changes
        working += 2 * weights
    passing = max(inputs, outputs) * method.floats_per_weight  # at either end
    sharers = local_ranks() if ranks > 1 else 1
    needs = {settings["device"]: working, "cpu": (inputs + outputs + passing) * sharers}
    if settings["device"] == "cpu":
        needs = {"cpu": (working + passing) * sharers}
    for device, needed in needs.items():
        if needed > (free := free_memory(device)):
            rows = f"{words:,} words" + (f" and {buckets:,} buckets" if buckets else "")
            raise InputError(
                f"{rows} of {dim} dimensions need {_size(needed)} of memory on {device}, which has "
                f"{_size(free)} free. Raise --min-count, or lower "
                f"--dim{' or --buckets' * bool(buckets)}."
            )


def check_disk(settings: Settings, words: int, output: Path) -> None:
    rows = words * (
        2 + (settings["use"] == "sum") + 2 * settings.get("replicates", 0)
    ) + settings.get("buckets", 0)
    needed, free = 4 * settings["dim"] * rows, shutil.disk_usage(scratch_of(output)).free
    if needed > free:
        raise InputError(
            f"Cannot write {output}: it needs {_size(needed)}, and its disk has {_size(free)} "
            "free. Free some space or choose another place."
        )


def _size(count: float) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:.1f} MB"
