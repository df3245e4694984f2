"""The one training loop."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from spacy_w2v.errors import InputError
from spacy_w2v.training.engines import Engine
from spacy_w2v.training.settings import Settings

FINAL_RATE = 1e-4  # gensim's min_alpha
# Told the share of all the work that is done, and the epoch's mean loss so far.
Report = Callable[[float, float | None], None]


def final_rate(settings: Settings) -> float:
    """AdaGrad lowers GloVe's rate by itself."""
    rate = settings.learning_rate
    return rate if settings.method == "glove" else min(FINAL_RATE, rate)


def diverged(settings: Settings, symptom: str) -> InputError:
    return InputError(
        f"Training diverged: {symptom}. Lower --learning-rate from {settings.learning_rate:g}."
    )


def _untrained_loss(settings: Settings, words: int) -> float:
    """The loss with outputs of zero, or a bound on it."""
    if settings.loss == "negative":
        return (1 + settings.negative) * math.log(2)
    return math.log(2 * words * (settings.negative or 1)) if settings.loss else math.inf


def run_epochs(engine: Engine, settings: Settings, words: int, report: Report) -> list[float]:
    """Train, and return the mean loss per positive pairing of each epoch that had any."""
    chunks, threads = engine.sampler.chunks, engine.threads

    def rate(epoch: int, chunk: int) -> float:
        done = (epoch + chunk / chunks) / settings.epochs
        return settings.learning_rate * (1 - done) + final_rate(settings) * done

    def train_chunk(epoch: int, chunk: int) -> tuple[float, float]:
        wave = chunk - chunk % threads  # chunks that run side by side share their rates
        batch = engine.sampler.batch(epoch, chunk)
        return engine.kernel.update(batch, rate(epoch, wave), rate(epoch, wave + threads))

    losses = []
    pool = ThreadPoolExecutor(threads)
    try:
        for epoch in range(settings.epochs):
            loss = pairings = 0.0
            results = (pool.map if threads > 1 else map)(partial(train_chunk, epoch), range(chunks))
            for chunk, (chunk_loss, chunk_pairings) in enumerate(results, 1):
                loss, pairings = loss + chunk_loss, pairings + chunk_pairings
                if not math.isfinite(loss):
                    raise diverged(settings, f"the loss stopped being finite in epoch {epoch + 1}")
                done = (epoch + chunk / chunks) / settings.epochs
                report(done, loss / pairings if pairings else None)
            if pairings:
                losses.append(loss / pairings)
    finally:
        pool.shutdown(cancel_futures=True)
    # Clipped steps can keep a wild run finite.
    untrained = _untrained_loss(settings, words)
    if losses and losses[-1] > 1.5 * untrained:
        raise diverged(settings, f"the loss rose from {untrained:.3g} to {losses[-1]:.3g}")
    return losses
