"""The one training loop."""

import math
import time
from collections.abc import Generator, Iterable
from contextlib import closing
from copy import deepcopy
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np

from spacy_w2v.backends.engine import Engine, Totals
from spacy_w2v.backends.job import Job
from spacy_w2v.errors import InputError, LostRankError
from spacy_w2v.io.progress import note
from spacy_w2v.methods.method import Learned
from spacy_w2v.settings.training import Settings
from spacy_w2v.training.checkpoints import Checkpointer, Position
from spacy_w2v.training.distributed.team import Team
from spacy_w2v.training.warm_start import Start

LARGEST_NORM = 100  # sound rows have norms of 1 to 10
RARE = 100  # a word that was seen so often gets half of the decay
PROMPT_ROUNDS = 36  # whose changes the ranks wait for, as early delays cost quality


def descend(
    job: Job,
    team: Team,
    checkpoints: Checkpointer,
    start: Start | None,
    engine: Engine,
    final_rate: float,
    first_loss: float = math.inf,
) -> Learned:
    """Train, and check the result. Clipped steps can keep a wild run finite."""
    settings = job.settings
    if start:
        start.initialise(engine.kernel, job.lexicon, settings)
    end = Loop(job, team, checkpoints, engine, final_rate).run()
    job.progress.stage("finishing")
    inputs, outputs = engine.kernel.tables()
    if end.losses and end.losses[-1] > 1.5 * first_loss:
        raise diverged(settings, f"the loss rose from {first_loss:.3g} to {end.losses[-1]:.3g}")
    with np.errstate(all="ignore"):
        squares = [np.einsum("ij,ij->i", table, table).mean() for table in (inputs, outputs)]
    if not np.max(squares) < LARGEST_NORM**2:  # which NaN fails too
        raise diverged(settings, "the weights grew without bound")
    if not outputs.any():
        raise InputError(
            f"sample = {settings['sample']:g} left no two words together, so nothing was learned. "
            "Raise --sample, or set it to 0."
        )
    return Learned(inputs, outputs, end.losses, end.seconds)


def diverged(settings: Settings, symptom: str) -> InputError:
    return InputError(
        f"Training diverged: {symptom}. Lower --learning-rate from {settings['learning_rate']:g}."
    )


class Loop:
    def __init__(
        self, job: Job, team: Team, checkpoints: Checkpointer, engine: Engine, final_rate: float
    ) -> None:
        self.job, self.team, self.checkpoints, self.engine = job, team, checkpoints, engine
        self.settings, self.final_rate = job.settings, final_rate
        self.words = job.corpus.size * job.settings["epochs"]

    def run(self) -> Position:
        """Train from the start or the checkpoint to the end, unless a signal comes first."""
        state, sampler = self.engine.kernel.state(), self.engine.sampler
        self.checkpoints.restore(state)
        self.at = self.team.gathered(self.checkpoints.found or Position(sampler.chunks))[0]
        sampler.chunks = self.at.chunks  # the number of workers may have changed
        self.team.begin(state, self.engine.model)
        if self.engine.can_stop_soon:
            self.checkpoints.defer_signals()
        self.job.progress.count(
            f"{self.settings['backend']} on {self.settings['device']}", self.words
        )
        self.started = time.perf_counter() - self.at.seconds
        self.settled = deepcopy(self.at)  # as far as the ranks' changes have been taken in
        try:
            self._finish()
        except LostRankError:
            self.team.undo()
            self.at, self.checkpoints.signal = self.settled, 0  # torchrun's would hide the error
            self._stop()
            raise
        return self.at

    def _finish(self) -> None:
        while self.at.epoch < self.settings["epochs"]:
            is_due, stops = self._alone() if self.team.size == 1 else self._round()
            is_over = self.at.epoch == self.settings["epochs"]
            if self.at.chunk == 0 and not is_over and self.settings.get("decay"):
                self._decay()
            if is_due or stops or is_over:
                self.team.settle()
                self.settled = deepcopy(self.at)
            if stops and not is_over:
                self._stop()
                raise InputError("Training was stopped. Run it again with --resume.")
            if is_due and not is_over:
                self.checkpoints.save(self.at, self.engine.kernel.state())

    def _alone(self) -> tuple[bool, bool]:
        """Train to the epoch's end or until a checkpoint is due. Says if one is, and if to stop."""
        first, checkpoints = self.at.chunk, self.checkpoints
        chunks = takewhile(
            lambda n: n == first or not checkpoints.is_due(), range(first, self.at.chunks)
        )
        with closing(self._trained(self.at.epoch, chunks)) as trained:  # which ends its threads
            for totals in trained:
                self._advance(1, *totals)
        return checkpoints.is_due(), bool(checkpoints.signal)

    def _round(self) -> tuple[bool, bool]:
        """The same for a round. The first rank keeps the time, and a signal to any stops all."""
        at, team = self.at, self.team
        each = -(-at.chunks // (self.engine.rounds * team.size))
        last = min(at.chunks, at.chunk + each * team.size)
        own = [*self._trained(at.epoch, range(at.chunk + team.rank, last, team.size))]
        totals = [sum(loss for loss, _ in own), sum(pairings for _, pairings in own)]
        rate, share = self._rate(at.epoch, (at.chunk + last) / 2), (last - at.chunk) / at.chunks
        late = at.epoch * at.chunks + at.chunk >= PROMPT_ROUNDS * each * team.size
        loss, pairings, stops = team.exchange([*totals, self.checkpoints.signal], rate, share, late)
        before = deepcopy(at)
        self._advance(last - at.chunk, loss, pairings)
        self.settled = before if late else deepcopy(at)
        return self.checkpoints.is_due(), bool(stops)

    def _decay(self) -> None:
        """Between epochs, shrink rare words' rows in proportion to the rate, so that they keep
        only what their few contexts agree on."""
        epochs = self.settings["epochs"]
        share = 2 * (epochs - self.at.epoch) / epochs**2
        rarity = RARE / (RARE + self.job.counts[:, None])
        factors = np.exp(-self.settings["decay"] * share * rarity).astype(np.float32)
        self.team.settle()
        self.team.scale(self.engine.kernel.state()[:2], factors)
        self.settled = deepcopy(self.at)

    def _stop(self) -> None:
        if self.checkpoints.save(self.at, self.engine.kernel.state()):
            done = self._done(self.at.epoch, self.at.chunk)
            note(
                f"Stopped at {done:.0%} and saved {self.checkpoints.path}. Continue with --resume."
            )

    def _done(self, epoch: int, chunk: float) -> float:
        return (epoch + min(chunk / self.at.chunks, 1)) / self.settings["epochs"]

    def _rate(self, epoch: int, chunk: float) -> float:
        done = self._done(epoch, chunk)
        return self.settings["learning_rate"] * (1 - done) + self.final_rate * done

    def _advance(self, chunks: int, loss: float, pairings: float) -> None:
        at = self.at
        if not math.isfinite(loss):
            raise diverged(self.settings, f"the loss stopped being finite in epoch {at.epoch + 1}")
        mean = (at.loss + loss) / (at.pairings + pairings) if at.pairings + pairings else None
        at.advance(chunks, loss, pairings)
        at.seconds = time.perf_counter() - self.started
        words = round(self._done(at.epoch, at.chunk) * self.words)
        self.job.progress.reach(words, "" if mean is None else f"loss {mean:.4f}")

    def _trained(self, epoch: int, chunks: Iterable[int]) -> Generator[Totals]:
        return self.engine.kernel.updates(partial(self._draw, epoch, chunk) for chunk in chunks)

    def _draw(self, epoch: int, chunk: int) -> tuple[Any, float, float]:
        first = chunk - chunk % self.team.size  # the ranks' chunks share their rates
        self.team.note(batch := self.engine.sampler.batch(epoch, chunk))
        return batch, self._rate(epoch, first), self._rate(epoch, first + self.team.size)
