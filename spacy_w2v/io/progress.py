"""Notes and progress, both on stderr."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

SECONDS, SECONDS_IN_A_LOG = 0.5, 10  # between redraws


def note(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


class Meter:
    """One line that names a stage of the work, with a clock or a count of words. It appears when
    it is first drawn, so that a quick refusal is all that is printed."""

    def __init__(self, name: str, is_shown: bool) -> None:
        self.name, self.is_shown, self.started = name, is_shown, time.monotonic()
        self._bar: Any = None
        self._is_counting, self._lock = False, threading.Lock()

    def stage(self, name: str) -> None:
        """Go on to work that has no measure. A count that came before stays on its own line."""
        with self._lock:
            self._close(leave=self._is_counting)
            self.name, self.started, self._is_counting = name, time.monotonic(), False

    def count(self, name: str, total: int | None = None) -> None:
        """Go on to work that is measured in words."""
        with self._lock:
            self._close(leave=False)
            self._is_counting = True
            if self.is_shown:
                self._bar = tqdm(desc=name, total=total, unit=" words", unit_scale=True)

    def reach(self, words: int, remark: str = "") -> None:
        if self._bar is not None:
            self._bar.n, self._bar.postfix = words, remark

    def draw(self) -> None:
        with self._lock:
            clock = f"{self.name}: {time.monotonic() - self.started:.1f} s"
            if self._bar is None:
                self._bar = tqdm(desc=clock, bar_format="{desc}")
            elif self._is_counting:
                self._bar.refresh()
            else:
                self._bar.set_description_str(clock)

    def _close(self, leave: bool) -> None:
        if self._bar is not None:
            self._bar.leave = leave
            self._bar.close()
            self._bar = None


@contextmanager
def meter(name: str, is_shown: bool) -> Iterator[Meter]:
    """A thread draws the meter, so that it moves however long a step of the work takes."""
    progress, ended, stream = Meter(name, is_shown), threading.Event(), sys.__stderr__
    is_log = (
        is_shown and stream and stream is sys.stderr and stream.seekable() and not stream.isatty()
    )

    def draw() -> None:
        while is_shown and not ended.wait(SECONDS_IN_A_LOG if is_log else SECONDS):
            progress.draw()

    (drawing := threading.Thread(target=draw, daemon=True)).start()
    try:
        yield progress
    finally:
        ended.set()
        drawing.join()
        progress.stage("")
