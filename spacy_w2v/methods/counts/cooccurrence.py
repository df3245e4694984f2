"""Word-context counts, made within a memory budget and kept on disk in order of row.

The words are taken a range at a time. One pass over the text lists the range's positions, and each
word's windows are then summed into its row. So a pair is stored once, and nothing is merged.
"""

import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.backends.cooccurrences import ENTRY, MOST_ENTRIES, Cooccurrences, Entries
from spacy_w2v.backends.job import Job
from spacy_w2v.corpus.store import END, TOKEN, Corpus
from spacy_w2v.errors import InputError
from spacy_w2v.io.atomic import DISK_ERRORS
from spacy_w2v.vocab.distributions import keep_probabilities

POSITION = np.dtype(np.int64)
BLOCKS_AT_ONCE, TOKENS_AT_ONCE = 64, 1 << 18


def kept_tokens(corpus: Corpus, words: int) -> Iterator[NDArray[np.int32]]:
    """The text in parts, with END after each text, less the rare words."""
    for first in range(0, len(corpus.blocks), BLOCKS_AT_ONCE):
        tokens = corpus.streamed[range(len(corpus.blocks))[first : first + BLOCKS_AT_ONCE]].ravel()
        yield tokens[tokens < words]


def cooccurrences(job: Job, weights: Any) -> AbstractContextManager[Cooccurrences]:
    """The counts of a job's words, with these `weights` by distance."""
    settings, words = job.settings, len(job.counts)
    keep = keep_probabilities(job.counts, settings["sample"]) if settings["sample"] else None
    text, budget = kept_tokens(job.corpus, words), settings["memory"] << 20
    job.progress.stage("counting co-occurrences")
    return counted(text, words, weights, budget, job.settings["workers"], job.scratch, keep)


@contextmanager
def counted(
    text: Iterator[NDArray[np.int32]],
    words: int,
    weights: Any,
    budget: int,
    workers: int,
    scratch: Path | None = None,
    keep: Any = None,
) -> Iterator[Cooccurrences]:
    """Count with these `weights` by distance, in about `budget` bytes and scratch files.

    Given each word's chance to `keep`, the counts are those to be expected after subsampling.
    """
    with tempfile.TemporaryDirectory("", "spacy_w2v.", scratch, True) as folder:
        path, counts = Path(folder, "tokens"), np.zeros(words + 1, np.int64)
        try:
            with path.open("wb") as file:
                file.write(np.array(END, TOKEN).tobytes())
                for tokens in text:
                    file.write(tokens.data)
                    np.add.at(counts, tokens, 1)
            tokens, size = np.asarray(np.memmap(path, TOKEN, "r")), 0
            with Path(folder, "entries").open("wb") as file:
                for entries in _rows(tokens, counts[:words], weights, keep, budget, workers):
                    size += file.write(entries.data) // ENTRY.itemsize
            del tokens
        except OSError as error:
            if error.errno not in DISK_ERRORS:
                raise
            raise InputError(
                f"Counting ran out of room in {folder}: {error.strerror}. Choose an output on a "
                "larger disk (without one, set TMPDIR), or lower --window."
            ) from None
        yield Cooccurrences(Path(folder, "entries"), size)


def _ranges(sizes: NDArray[np.int64], most: int) -> Iterator[tuple[int, int]]:
    """Runs whose sizes add up to `most` or less, or that have one member."""
    ends, cuts = np.concatenate([[0], np.cumsum(sizes)]), [0]
    while cuts[-1] < len(sizes):
        cuts.append(max(cuts[-1] + 1, int(ends.searchsorted(ends[cuts[-1]] + most, "right")) - 1))
    return pairwise(cuts)


def _rows(
    tokens: NDArray[np.int32],
    counts: NDArray[np.int64],
    weights: Any,
    keep: Any,
    budget: int,
    workers: int,
) -> Iterator[Entries]:
    """Half of the budget is for positions, and half for the threads' entries."""
    from spacy_w2v.backends.numba import cooccurrence as counting

    words = len(counts)
    room = min(MOST_ENTRIES, budget // (4 * workers * ENTRY.itemsize))
    reach = len(weights) * (1 if keep is None else counting.STRETCH)
    widths = np.minimum(counts * 2 * reach, words)  # the most entries in each row

    def buffers(size: int) -> tuple[Any, Any, Entries]:
        return np.zeros(words), np.empty(words + 1, np.int32), np.empty(size, ENTRY)

    def some_rows(first: int, positions: Any, starts: Any, span: tuple[int, int]) -> Entries:
        low, high = span
        space = buffers(widths[first + low : first + high].sum())
        own = starts[low : high + 1]
        size = counting.count_rows(tokens, positions, own, first + low, weights, keep, space)
        return space[2][:size]

    def one_row(word: int) -> Entries:
        """A word that is too frequent for its positions to be listed at once."""
        (row, seen, entries), size = buffers(words), 0
        for start in range(0, len(tokens), TOKENS_AT_ONCE):
            positions = start + np.flatnonzero(tokens[start : start + TOKENS_AT_ONCE] == word)
            size = counting.add_windows(tokens, positions, weights, keep, row, seen, size)
        counting.take_row(word, keep, row, seen[:size], entries)
        return entries[:size]

    most = budget // (2 * POSITION.itemsize)
    with ThreadPoolExecutor(workers) as pool:
        for first, last in _ranges(counts, most):
            if counts[first] > most:
                yield one_row(first)
                continue
            starts = np.concatenate([[0], np.cumsum(counts[first:last])])
            positions = np.empty(starts[-1], POSITION)
            counting.find_positions(tokens, first, starts[:-1], positions)
            work: Callable[..., Entries] = partial(some_rows, first, positions, starts)
            spans = [*_ranges(widths[first:last], room)]
            for wave in range(0, len(spans), 2 * workers):
                yield from pool.map(work, spans[wave : wave + 2 * workers])
            del work, positions
