"""Notes and progress bars, both on stderr."""

import sys
from typing import Any

from tqdm import tqdm


def note(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def bar(description: str, total: int | None, shown: bool) -> Any:
    """A bar that counts words."""
    return tqdm(
        desc=description,
        total=total,
        unit=" words",
        unit_scale=True,
        disable=not shown,
        mininterval=0.2 if sys.stderr and sys.stderr.isatty() else 10,  # keep log files short
        smoothing=0.05,
    )
