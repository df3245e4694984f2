"""Threads that work through the same chunks together, in an order that none of them can change.

Each chunk has a turn, and its work is a series of phases. A phase has parts that write to different
memory, and begins when all of the one before are done. Any thread may take any part, so the result
does not depend on their number, and nobody waits for a thread that is away drawing a batch.

They meet at a board of counters, without the GIL. A task's number is its turn times TURN, plus its
place within the turn.
"""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count
from typing import Any

import numpy as np

from spacy_w2v.backends.batch import Array
from spacy_w2v.backends.engine import Draw, Totals
from spacy_w2v.backends.numba import atomics
from spacy_w2v.backends.numba.blocks import inlined
from spacy_w2v.host.threads import in_order

TURN = 1 << 32
MOST_PARTS = 32
# The board's cells. DONE counts tasks, on cache lines of its own. Each part has a mark, which
# passes the number of a phase's first task when the part is taken. Each turn under way has an
# entry: its end, which is the number after its last task's, and its plan.
PARTS, AHEAD, DONE, MARKS = 0, 1, 16, 32
ENTRIES = MARKS + MOST_PARTS
ENTRY = 1 + atomics.RECORD
SPINS, NAP = 20_000, 1e-4  # a thread that finds no task for so long sleeps for so many seconds


@inlined
def _entry(board: Array, turn: int) -> int:
    return ENTRIES + turn % board[AHEAD] * ENTRY


@inlined
def publish(board: Array, turn: int, plan: Any) -> None:
    atomics.post(board, _entry(board, turn) + 1, plan)
    atomics.release(board, _entry(board, turn), turn * TURN + plan.phases * board[PARTS])


@inlined
def take(board: Array, last_turn: int, home: int) -> int:
    """A task that can begin; or -1 if that turn is over, or none has come up for a while.

    A thread tries the parts from its `home` on, so that mostly it meets the same memory again.
    """
    parts, searched = board[PARTS], -1
    for _ in range(SPINS):
        done = atomics.acquire(board, DONE)
        first = done - done % TURN % parts
        if done // TURN > last_turn:
            break
        if first != searched and first < atomics.acquire(board, _entry(board, done // TURN)):
            for place in range(home, home + parts):
                part = place - parts * (place >= parts)
                mark = atomics.acquire(board, MARKS + part)
                if mark <= first and atomics.exchange(board, MARKS + part, mark, first + 1):
                    return first + part
            searched = first
        atomics.pause()
    return -1


@inlined
def read_task(board: Array, task: int, like: Any) -> tuple[Any, int, int, int]:
    """A task's plan, which has the type of `like`; its phase; and which of how many parts it is."""
    place, parts = task % TURN, board[PARTS]
    plan = atomics.posted(board, _entry(board, task // TURN) + 1, like)
    return plan, place // parts, place % parts, parts


@inlined
def finish(board: Array, task: int) -> None:
    turn = task // TURN
    end = atomics.acquire(board, _entry(board, turn))
    if atomics.increment(board, DONE) + 1 == end:
        atomics.release(board, DONE, (turn + 1) * TURN)


class CrewKernel(ABC):
    """A kernel for so many `threads`, whose phases have so many `parts`."""

    def __init__(self, threads: int, parts: int, empty: Any) -> None:
        """The `empty` batch compiles the kernel or loads it from disk, before anything is timed."""
        self.threads, self.turns, self.has_failed = threads, count(), False
        self.ahead = 2 + threads // 3  # drawing is under a quarter of the work
        self.board = np.zeros(ENTRIES + self.ahead * ENTRY, np.int64)
        self.board[[PARTS, AHEAD]] = min(parts, MOST_PARTS), self.ahead
        self.seats, self.local = count(), threading.local()
        self.plans: dict[int, Any] = {}  # kept alive while the board points to them
        self.no_plan = self.plan(empty, 0, 0)
        self.update(empty, 0, 0)

    @abstractmethod
    def plan(self, batch: Any, first_rate: float, last_rate: float) -> Any:
        """A named tuple of arrays and numbers, with `phases`: all that its tasks need."""

    @abstractmethod
    def work(self, plan: Any, turn: int, is_new: bool, home: int) -> None:
        """Publish the plan if it `is_new`, and do tasks for as long as `take` gives them."""

    @abstractmethod
    def totals(self, plan: Any) -> Totals:
        """Those of a plan that is done."""

    def update(self, batch: Any, first_rate: float, last_rate: float) -> Totals:
        return self._train(next(self.turns), lambda: (batch, first_rate, last_rate))

    def updates(self, draws: Iterable[Draw]) -> Generator[Totals]:
        """`update` for each batch in order, on all threads."""

        def futures() -> Iterator[Future[Totals]]:
            turn = -1
            for draw in draws:
                yield pool.submit(self._train, turn := next(self.turns), draw)
            for _ in range(self.threads - 1):
                pool.submit(self._help, turn)

        if self.threads == 1:
            yield from (self.update(*draw()) for draw in draws)
            return
        with ThreadPoolExecutor(self.threads) as pool:
            yield from in_order(futures(), 2 * self.threads - 1)

    def _train(self, turn: int, draw: Draw) -> Totals:
        try:
            self._help(turn - self.ahead)
            if self.has_failed:
                return 0.0, 0.0
            plan = self.plans[turn % self.ahead] = self.plan(*draw())
            self.work(plan, turn, True, self._home())
            self._help(turn)
        except BaseException:
            self.has_failed = True  # later turns would wait for this one for ever
            raise
        return self.totals(plan)

    def _help(self, turn: int) -> None:
        """Work until that turn is over."""
        while self._is_pending(turn):
            self.work(self.no_plan, turn, False, self._home())
            if self._is_pending(turn):
                time.sleep(NAP)

    def _is_pending(self, turn: int) -> bool:
        return self.board[DONE] // TURN <= turn and not self.has_failed

    def _home(self) -> int:
        if not hasattr(self.local, "home"):
            self.local.home = next(self.seats) % self.threads * self.board[PARTS] // self.threads
        return int(self.local.home)
