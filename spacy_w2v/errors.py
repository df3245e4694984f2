"""The error that the command line prints without a traceback, and the matching warning."""

import os
import warnings
from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec
from itertools import takewhile
from numbers import Integral
from typing import Any

REMEDIES = {
    "gensim": "Run `python -m spacy_w2v.install_gensim`, or take it from conda-forge",
    "sentence_transformers": "Run `pip install sentence-transformers`, or our extra [teacher]",
}


class InputError(ValueError):
    """Something that the user can put right. The message gives the cause and the remedy."""

    index: int | None = None  # of the item at fault, where a batch was given

    def _render_traceback_(self) -> list[str]:
        """What IPython shows: the user's own lines, and none of ours."""
        import traceback

        frames = traceback.extract_tb(self.__traceback__)[1:]  # the first is IPython's
        theirs = takewhile(
            lambda frame: not frame.filename.startswith(os.path.dirname(__file__)), frames
        )
        return [
            *map(str.rstrip, traceback.format_list([*theirs])),
            f"{type(self).__name__}: {self}",
        ]


class NoWordNetError(InputError):
    """WordNet is not installed."""


class NotInstalledError(InputError):
    """A package is missing that we require only where it has a wheel."""


class LostRankError(InputError):
    """Another process of a distributed job has stopped."""


class InputWarning(UserWarning):
    """The input was usable, but something in it was left out or taken in a certain way."""


class BackendError(RuntimeError):
    """A back end's kernels cannot be built for this device, or give wrong results on it."""


def warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=2)


def require(package: str, user: str) -> Any:
    """The package's spec, which is found without importing it."""
    if (spec := find_spec(package)) is None:
        remedy = REMEDIES.get(package, f"Run `pip install {package}`")
        raise NotInstalledError(f"{user} needs {package}, which is not installed. {remedy}.")
    return spec


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    """A sentence that offers close spellings, or nothing."""
    close = get_close_matches(wrong, list(choices), n=3, cutoff=0.7)
    return f" Did you mean {' or '.join(map(repr, close))}?" if close else ""


def check_count(name: str, value: Any, least: int = 1) -> None:
    if not (isinstance(value, Integral) and int(value) >= least):
        raise InputError(f"{name} must be a whole number from {least} up; got {value!r}.")
