"""`train`: text or a prepared corpus in, vectors out."""

import os
import tempfile
import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from spacy_w2v.corpus.settings import TextSettings
from spacy_w2v.corpus.store import END, TOKENS, Corpus
from spacy_w2v.errors import InputError, TritonError
from spacy_w2v.files import PathLike
from spacy_w2v.options import checked, declared
from spacy_w2v.outputs import VECTORS
from spacy_w2v.progress import bar, note
from spacy_w2v.training.backends import placed
from spacy_w2v.training.defaults import completed
from spacy_w2v.training.engines import Job
from spacy_w2v.training.loop import diverged, run_epochs
from spacy_w2v.training.settings import Settings, read_config
from spacy_w2v.vectors.record import Record
from spacy_w2v.vectors.table import WordVectors

LARGEST_NORM = 100  # sound rows have norms of 1 to 10
TEXT_OPTIONS = declared(TextSettings).keys() - declared(Settings).keys()


def train(
    source: Any,
    output: PathLike | None = None,
    *,
    config: PathLike | None = None,
    progress: bool = True,
    **options: Any,
) -> WordVectors:
    """Learn vectors, and save them if given an `output` folder.

    `source` is a prepared corpus, or anything that `prepare` takes. `options` are the fields of
    `Settings`, which override those in the `config` file, and for raw text those of `prepare`.
    """
    text = {name: options.pop(name) for name in TEXT_OPTIONS & options.keys()}
    values = read_config(Path(config)) if config else {}
    asked = Settings(**values | checked(Settings, options, also=TEXT_OPTIONS))
    settings = placed(asked)
    if output is not None:
        VECTORS.check_replaceable(Path(output))

    def fit(corpus: Corpus) -> WordVectors:
        try:
            return _fit(corpus, settings, progress)
        except TritonError as error:
            if asked.backend != "auto":
                raise InputError(f"{error} Use --backend torch, which is slower.") from None
            note(f"{error} Training with torch instead, which is slower.")
        return _fit(corpus, replace(settings, backend="torch"), progress)

    if path := _prepared(source):
        if given := sorted(name for name, value in text.items() if value):
            raise InputError(f"{path} is already prepared, so {given[0]} cannot apply to it.")
        vectors = fit(Corpus.open(path))
    else:
        from spacy_w2v.corpus.preparing import prepare

        with tempfile.TemporaryDirectory(prefix="spacy_w2v.", ignore_cleanup_errors=True) as folder:
            path = Path(folder, "corpus")
            corpus = prepare(source, path, progress=progress, workers=settings.workers, **text)
            vectors = fit(corpus)
    if output is not None:
        vectors.save(output)
    return vectors


def _prepared(source: Any) -> Path | None:
    if isinstance(source, list | tuple) and len(source) == 1:
        source = source[0]
    if isinstance(source, str | os.PathLike) and os.path.isfile(Path(source, TOKENS)):
        return Path(source)
    return None


def _fit(corpus: Corpus, settings: Settings, progress: bool) -> WordVectors:
    settings = completed(settings, corpus)
    lexicon = corpus.lexicon(settings.min_count)
    counts = np.array(corpus.counts[: len(lexicon.words)])
    _check_contexts(corpus, len(counts))
    if progress:
        note(f"{corpus.size:,} tokens; {len(counts):,} words get a vector.")
        note("Settings: " + " ".join(f"{name}={value}" for name, value in asdict(settings).items()))

    job, total = Job(corpus, counts, settings), corpus.size * settings.epochs
    with bar(f"{settings.backend} on {settings.device}", total, progress) as meter:

        def report(done: float, loss: float | None) -> None:
            meter.set_postfix_str("" if loss is None else f"loss {loss:.4f}", refresh=False)
            meter.update(round(done * total) - meter.n)

        if settings.backend == "gensim":
            from spacy_w2v.training.baseline import train_gensim

            inputs, outputs, seconds = train_gensim(job, report)
            losses = []
        else:
            with job.engine() as engine:
                meter.reset()
                started = time.perf_counter()
                losses = run_epochs(engine, settings, report)
                inputs, outputs = engine.kernel.tables()
                seconds = time.perf_counter() - started

    with np.errstate(all="ignore"):
        squares = [np.einsum("ij,ij->i", table, table).mean() for table in (inputs, outputs)]
    if not np.max(squares) < LARGEST_NORM**2:  # which NaN fails too
        raise diverged(settings, "the weights grew without bound")
    if not outputs.any():
        raise InputError(
            f"sample = {settings.sample:g} left no two words together, so nothing was learned. "
            "Raise --sample, or set it to 0."
        )
    record = Record(inputs, outputs, asdict(settings), losses, corpus.size, seconds)
    return WordVectors(lexicon, record=record)


def _check_contexts(corpus: Corpus, words: int) -> None:
    """Refuse a corpus in which no word has a neighbour. The first block usually settles it."""
    for block in corpus.blocks:
        is_word = block[block < words] != END
        if (is_word[1:] & is_word[:-1]).any():
            return
    raise InputError(
        "No text has two words that reach min_count, so there is nothing to learn. Put each "
        "text on one line, pass --paragraphs if words stand on lines of their own, or lower "
        "--min-count."
    )
