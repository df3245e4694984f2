"""Encoding batches on all cores, in order, with a bounded number in flight.

Each worker has pipes of its own, so one that dies, even in the middle of a message, shows at once
as the end of a pipe.
"""

import gc
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from itertools import chain, cycle, islice
from typing import IO, Any

from spacy_w2v.corpus.readers.units import Unit
from spacy_w2v.corpus.tokenizer.encoder import Encoder
from spacy_w2v.corpus.tokenizer.forms import Encoded
from spacy_w2v.errors import InputError
from spacy_w2v.host.threads import in_order

# A forked worker starts at once with the loaded pipeline. Elsewhere forking is not safe.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
# Unlike multiprocessing's, this new process does not run the user's script again.
SPAWNED = """
import os, pickle, sys
results = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)
sys.path[:] = pickle.load(sys.stdin.buffer)
from spacy_w2v.corpus.tokenizer.workers import serve
serve(None, sys.stdin.buffer, results)
"""
PIPE_ERRORS = (EOFError, OSError, pickle.UnpicklingError)


class Worker:
    """A process, with a thread that writes to it and one that reads from it."""

    def __init__(self, encoder: Encoder, others: list["Worker"]) -> None:
        self.process: Any
        self.tasks: Any
        self.results: Any
        self.writer, self.reader = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        if START_METHOD == "spawn":
            import cloudpickle  # which carries what the script itself defines

            setup = cloudpickle.dumps(encoder)
            command, pipe = [sys.executable, "-c", SPAWNED], subprocess.PIPE
            self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe)
            self.tasks, self.results = self.process.stdin, self.process.stdout
            for message in (sys.path, setup):
                self.writer.submit(_send, message, self.tasks)
            return
        (tasks, self.tasks), (self.results, results) = _pipe(), _pipe()
        ours = [end for worker in (*others, self) for end in (worker.tasks, worker.results)]
        with tasks, results:
            self.process = multiprocessing.get_context("fork").Process(
                target=serve, args=(encoder, tasks, results, ours), daemon=True
            )
            self.process.start()

    def submit(self, batch: list[Unit]) -> Future[Encoded]:
        self.writer.submit(_send, batch, self.tasks)
        return self.reader.submit(_receive, self.results)

    def close(self) -> None:
        self.process.kill()
        for threads in (self.writer, self.reader):
            threads.shutdown(cancel_futures=True)
        (self.process.wait if START_METHOD == "spawn" else self.process.join)()
        for end in (self.tasks, self.results):
            with suppress(OSError):
                end.close()


def _pipe() -> tuple[IO[bytes], IO[bytes]]:
    reading, writing = os.pipe()
    return os.fdopen(reading, "rb"), os.fdopen(writing, "wb")


def _send(message: Any, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def serve(encoder: Any, tasks: IO[bytes], results: IO[bytes], parents: Any = ()) -> None:
    """Answer each batch with its result or its error, until the parent ends or goes."""
    for end in parents:
        end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports Ctrl-C
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    with suppress(*PIPE_ERRORS):
        encoder = encoder or pickle.loads(pickle.load(tasks))
        gc.freeze()  # what the parent made stays shared, and is not scanned again
        gc.set_threshold(100_000)  # the cache's many tuples hold no cycles
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(1)  # its thread pool does not survive a fork
        while batch := pickle.load(tasks):
            try:
                result = encoder.encode(batch)
            except Exception as error:
                result = error
            _send(result, results)


def encode_all(
    batches: Iterator[list[Unit]], encoder: Encoder, workers: int
) -> Generator[Encoded, None, None]:
    # A pool's worker may start no processes, and its pool has the other cores anyway.
    head = list(islice(batches, 1 if multiprocessing.current_process().daemon else workers))
    if len(head) < 2 or not any(map(_is_text, head)):
        yield from map(encoder.encode, chain(head, batches))
        return
    with ExitStack() as stack:
        pool: list[Worker] = []
        for _ in head:
            pool.append(stack.enter_context(closing(Worker(encoder, pool))))

        def start(batch: list[Unit], worker: Worker) -> Future[Encoded]:
            if _is_text(batch):
                return worker.submit(batch)
            done: Future[Encoded] = Future()  # Docs would drag their vocabulary along to a worker
            done.set_result(encoder.encode(batch))
            return done

        yield from in_order(map(start, chain(head, batches), cycle(pool)), 3 * workers)


def _is_text(batch: list[Unit]) -> bool:
    return isinstance(batch[0], str)


def _receive(results: IO[bytes]) -> Encoded:
    try:
        result = pickle.load(results)
    except PIPE_ERRORS:
        raise InputError("A worker process died. If memory ran out, lower --workers.") from None
    if isinstance(result, Exception):
        raise result
    return result
