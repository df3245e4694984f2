"""numba's `njit`, with a disk cache that is never stale and never required."""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit


@cache
def _checksum(folder: Path) -> str:
    sources = b"".join(file.read_bytes() for file in sorted(folder.glob("*.py")))
    return f"{zlib.crc32(sources):08x}"


def compiled(**options: Any) -> Callable[[Any], Any]:
    """Compile a function on first use, and keep the result wherever numba may write.

    numba watches only the function's own file, and names its cache after the function. So the name
    carries a checksum of the whole folder, where the helpers that are compiled into it lie.
    """

    def decorate(function: Any) -> Any:
        function.__qualname__ += "_" + _checksum(Path(function.__code__.co_filename).parent)
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # the package and the home folder are both read-only
            return njit(**options)(function)

    return decorate
