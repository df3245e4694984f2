"""The error that the command line prints without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something that the user can put right. The message gives the cause and the remedy."""


class TritonError(RuntimeError):
    """Triton's kernels cannot be built for this device, or give wrong results on it."""


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    """A sentence that offers close spellings, or nothing."""
    close = get_close_matches(wrong, list(choices), n=3, cutoff=0.7)
    return f" Did you mean {' or '.join(map(repr, close))}?" if close else ""
