"""Importing spaCy, which takes three times as long where it finds torch to import too."""

import sys
from importlib import import_module
from typing import Any

_alone = False


def keep_torch_from_spacy() -> None:
    """For a process that will load no pipeline of the user's, which might need torch."""
    global _alone
    _alone = True


def import_spacy() -> Any:
    """Call this before importing anything from spaCy. torch can still be imported afterwards."""
    if not _alone or "torch" in sys.modules:
        return import_module("spacy")
    sys.modules["torch"] = None  # type: ignore[assignment]  # Python's way to say it is missing
    try:
        return import_module("spacy")
    finally:
        del sys.modules["torch"]
