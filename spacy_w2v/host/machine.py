"""What this machine offers."""

import math
import os
from contextlib import suppress
from pathlib import Path

from spacy_w2v.errors import InputError

CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")
GPU_DRIVERS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # NVIDIA, AMD, and Windows's under WSL
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def cores() -> int:
    """The cores that this process may use, within its container's quota."""
    count = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    with suppress(OSError, ValueError):  # there is no such file, or it says "max"
        quota, period = map(int, CPU_QUOTA.read_text().split())
        return min(count, -(-quota // period))
    return count


def has_gpu() -> bool:
    """Whether torch can use a GPU. Without a driver, this answers before importing torch."""
    if not any(Path(driver).exists() for driver in GPU_DRIVERS):
        return False
    import torch

    return torch.cuda.is_available()


def best_gpu() -> str | None:
    """The card that the caller has made current; or else, of those that torch can run on, the
    largest that is at least half free, or failing that the freest."""
    if not has_gpu():
        return None
    import torch

    size, free = torch.cuda.get_device_properties, {}
    numbers = [torch.cuda.current_device()]
    if numbers == [0]:
        numbers = sorted(range(torch.cuda.device_count()), key=lambda n: -size(n).total_memory)
    for number in numbers:  # each that is tried takes time and memory
        with suppress(InputError):
            check_device(device := f"cuda:{number}")
            free[device] = free_memory(device)
            if free[device] >= size(number).total_memory / 2:
                return device
    return max(free, key=free.__getitem__, default=None)


def check_device(device: str) -> None:
    import torch

    try:
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).partition("\n")[0][:120]
        raise InputError(
            f"torch cannot use the device {device!r} ({reason}). Leave --device unset to take "
            "the best there is."
        ) from None


def free_memory(device: str) -> float:
    """In bytes, within a container's limit; infinite for a device that does not say."""
    if device.startswith("cuda"):
        import torch

        cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        return torch.cuda.mem_get_info(device)[0] + cached
    if device != "cpu":
        return math.inf
    import psutil

    limits = [path.read_text().strip() for path in map(Path, CONTAINER_LIMITS) if path.exists()]
    return min([psutil.virtual_memory().available, *map(int, filter(str.isdigit, limits))])


def launched() -> bool:
    """Whether torchrun, or a launcher like it, started this process among several."""
    return {"RANK", "MASTER_ADDR"} <= os.environ.keys() and int(os.getenv("WORLD_SIZE", "1")) > 1


def is_first_rank() -> bool:
    return not launched() or os.environ["RANK"] == "0"


def local_ranks() -> int:
    """How many of a job's processes share this machine."""
    return int(os.getenv("LOCAL_WORLD_SIZE", "1"))
