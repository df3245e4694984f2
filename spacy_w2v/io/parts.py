"""Finished parts of a long run, kept on the disk until the run is over.

Each is a file that is named for all that it depends on. So whatever is found there is right, and a
stop of any kind loses one part at most. A file has its values' SHA-256, then those as float32.
"""

import hashlib
import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from spacy_w2v.errors import InputError, warn
from spacy_w2v.io.manifests import PARTS
from spacy_w2v.io.outputs import OutputFolder

DIGEST = 32  # bytes


class Parts:
    """Without a `folder` nothing is kept."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder

    def recall(self, key: Any, rows: int, compute: Callable[[], Any]) -> Any:
        """The matrix of so many `rows` that was kept under a key of JSON, or else is computed."""
        if self.folder is None:
            return compute()
        self._make(self.folder)
        path = self.folder / hashlib.sha256(json.dumps([PARTS.version, key]).encode()).hexdigest()
        kept = path.read_bytes() if path.exists() else b""
        if hashlib.sha256(kept[DIGEST:]).digest() == kept[:DIGEST]:  # and it was not cut short
            return np.frombuffer(kept, "<f4", offset=DIGEST).reshape(rows, -1)
        values = (matrix := compute()).astype("<f4").tobytes()
        try:
            path.write_bytes(hashlib.sha256(values).digest() + values)
        except OSError as error:
            warn(f"This work will not survive a stop: {error}.")
            self.discard()
            self.folder = None
        return matrix

    def _make(self, folder: Path) -> None:
        if not PARTS.holds(folder):
            try:
                with OutputFolder(folder, PARTS).writing():
                    pass
            except InputError as error:
                raise InputError(f"{str(error).rpartition('. ')[0]}. Delete or move it.") from None

    def discard(self) -> None:
        if self.folder and PARTS.holds(self.folder):
            shutil.rmtree(self.folder)
