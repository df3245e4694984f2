"""Saving a run's weights and position, by time and when asked to stop, and resuming from them.

Batches depend only on the seed and the position, so nothing else is needed.
"""

import json
import shutil
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from spacy_w2v.backends.batch import Array
from spacy_w2v.backends.engine import assign, on_host
from spacy_w2v.errors import InputError, warn
from spacy_w2v.formats.native import write_table
from spacy_w2v.io.atomic import claiming, is_anchored
from spacy_w2v.io.manifests import CHECKPOINT
from spacy_w2v.io.outputs import OutputFolder
from spacy_w2v.io.progress import note
from spacy_w2v.settings.training import RunSettings
from spacy_w2v.training.identity import differences

RUN = "run.json"
PRECIOUS = 300  # seconds of training, from which a checkpoint is not discarded unasked


@dataclass
class Position:
    """How far a run has come."""

    chunks: int  # in an epoch
    epoch: int = 0
    chunk: int = 0  # the next
    loss: float = 0.0  # summed over this epoch so far, as are the pairings
    pairings: float = 0.0
    losses: list[float] = field(default_factory=list)  # each epoch's mean, if it had pairings
    seconds: float = 0.0

    def advance(self, chunks: int, loss: float, pairings: float) -> None:
        self.chunk += chunks
        self.loss, self.pairings = self.loss + loss, self.pairings + pairings
        if self.chunk == self.chunks:
            self.losses += [self.loss / self.pairings] if self.pairings else []
            self.epoch, self.chunk, self.loss, self.pairings = self.epoch + 1, 0, 0.0, 0.0


class Checkpointer:
    """The checkpoint of one output. Without an output it keeps nothing."""

    def __init__(self, output: Path | None, run: RunSettings) -> None:
        self.path = output and kept_beside(output, ".checkpoint")
        self.run, self.signal = run, 0
        self.identity: dict[str, Any] = {}
        self.found: Position | None = None  # in the checkpoint to resume from
        self.is_old = False  # whether that is of format 1
        self.earlier: dict[str, Any] = {}  # its identity
        self.saved = time.monotonic()
        self._handlers: dict[int, Any] = {}

    def check(self) -> None:
        """Before any work, refuse what cannot be resumed, and do not lose what can."""
        if self.path is None:
            return
        if self.run["force"] and not self.run["resume"]:
            return
        try:
            OutputFolder(self.path, CHECKPOINT).check()
        except InputError as error:
            raise InputError(f"{str(error).rpartition('. ')[0]}. Delete or move it.") from None
        if not CHECKPOINT.holds(self.path):
            return
        with CHECKPOINT.opening(self.path, verify=self.run["resume"]) as manifest:
            stored = json.loads((self.path / RUN).read_bytes())
            position, self.earlier = Position(**stored["position"]), stored["identity"]
        if self.run["resume"]:
            self.found, self.is_old = position, manifest["version"] == 1
        elif position.seconds >= PRECIOUS:
            raise InputError(
                f"{self.path} holds {position.seconds / 60:,.0f} minutes of an unfinished run. "
                "Pass --resume to continue it, or --force to start again."
            )
        else:
            note(f"Starting from the beginning. With --resume, {self.path} would be continued.")

    def identify(self, identity: dict[str, Any]) -> None:
        """Say what is being trained, which must be what the checkpoint holds."""
        self.identity = identity
        if self.found and (differing := differences(self.earlier, identity)):
            raise InputError(
                f"{self.path} was trained {differing}. Resume with the same corpus and "
                "settings, or delete it to start again."
            )

    def restore(self, state: list[Array]) -> None:
        if self.path and self.found:
            for number, array in enumerate(state):
                assign(array, np.load(self.path / f"state-{number}.npy", mmap_mode="r"))

    def is_due(self) -> bool:
        waited = time.monotonic() - self.saved
        return bool(self.signal or (self.path and waited >= self.run["checkpoint_every"]))

    def save(self, position: Position, state: list[Array]) -> bool:
        """A checkpoint that cannot be written is no reason to lose the run."""
        if self.path is None:
            return False
        try:
            with OutputFolder(self.path, CHECKPOINT, self.run["force"]).writing() as (folder, _):
                run = {"identity": self.identity, "position": asdict(position)}
                (folder / RUN).write_text(json.dumps(run, indent=2))
                for number, array in enumerate(state):
                    _write_state(folder / f"state-{number}.npy", array)
        except InputError as error:
            warn(f"No checkpoint was saved. {error}")
            return False
        finally:
            self.saved = time.monotonic()
        return True

    def discard(self) -> None:
        if self.path:
            with claiming(self.path) as scratch:
                if CHECKPOINT.holds(self.path):
                    shutil.move(self.path, scratch / "finished")

    def defer_signals(self) -> None:
        """From now on Ctrl-C and SIGTERM wait for a checkpoint. Another Ctrl-C does not."""
        if threading.current_thread() is threading.main_thread() and not self._handlers:
            numbers = signal.SIGINT, signal.SIGTERM
            heeded = [n for n in numbers if signal.getsignal(n) not in (None, signal.SIG_IGN)]
            self._handlers = {number: signal.signal(number, self._defer) for number in heeded}

    def _defer(self, number: int, frame: Any) -> None:
        if self.signal == number == signal.SIGINT:
            self.signal = 0
            raise KeyboardInterrupt
        self.signal = number

    @contextmanager
    def watching(self) -> Iterator[None]:
        """At the end, hand a deferred signal to its usual handler."""
        try:
            yield
        finally:
            for number, handler in self._handlers.items():
                signal.signal(number, handler)
            if self.signal:
                signal.raise_signal(self.signal)


def kept_beside(output: Path, suffix: str) -> Path:
    """Beside the output, unless that is a volume, beside which nothing would last."""
    output = output.resolve()
    beside = output.with_name(output.name + suffix)
    return output / suffix if is_anchored(output) and not beside.exists() else beside


def _write_state(path: Path, array: Array) -> None:
    write_table(path, tuple(array.shape), lambda part: on_host(array[part]))
