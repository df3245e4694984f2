"""`train` and `count_matrix`: text or a prepared corpus in, vectors or counts out."""

import os
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from spacy_w2v.backends.backend import BACKENDS
from spacy_w2v.backends.job import Job
from spacy_w2v.corpus.readers.sources import TextSource, chosen_source
from spacy_w2v.corpus.store import TOKENS, Corpus
from spacy_w2v.embeddings.word_vectors import WordVectors
from spacy_w2v.errors import BackendError, InputError
from spacy_w2v.host.machine import is_first_rank, launched
from spacy_w2v.io.atomic import claiming
from spacy_w2v.io.inputs import PathLike
from spacy_w2v.io.manifests import CORPUS, VECTORS
from spacy_w2v.io.outputs import OutputFolder
from spacy_w2v.io.progress import Meter, meter, note
from spacy_w2v.methods.method import METHODS, Descent
from spacy_w2v.settings.declarations import among, checked, declared, with_defaults
from spacy_w2v.settings.signatures import shows_settings
from spacy_w2v.settings.text import TextSettings, text_settings
from spacy_w2v.settings.training import (
    FitSettings,
    MatrixSettings,
    MethodName,
    RunSettings,
    Settings,
    TrainSettings,
)
from spacy_w2v.training.capacity import check_disk
from spacy_w2v.training.checkpoints import Keeper
from spacy_w2v.training.devices import placed
from spacy_w2v.training.distributed.team import Team
from spacy_w2v.training.identity import Identity, differences, identity_of
from spacy_w2v.training.loop import descend
from spacy_w2v.training.plan import announce, asked_settings, planned
from spacy_w2v.training.results import check_output, finished, save_or_rescue
from spacy_w2v.training.warm_start import Start
from spacy_w2v.vectors.record import Record

if TYPE_CHECKING:
    from spacy_w2v.methods.counts.weights import CountMatrix


@shows_settings
def train(
    source: TextSource | None = None,
    output: PathLike | None = None,
    *,
    texts: Iterable[str] | None = None,
    config: PathLike | None = None,
    progress: bool = True,
    distributed: bool = True,
    **settings: Unpack[TrainSettings],
) -> WordVectors:
    """Learn word vectors. Settings that are None follow from the corpus and the method.

    Args:
        source: A prepared corpus; a path or a list of paths (files, folders, "-" for stdin); lists
            of tokens or spaCy Docs, which are read once; or an array or pandas Series of raw
            strings.
        output: A folder to save the vectors in. Only with one are there checkpoints.
        texts: Raw strings, in place of `source`.
        config: A `.cfg` file of settings, which the keywords override.
        progress: Show the settings and the progress on stderr.
        distributed: Under torchrun, train together with the other ranks.
    """
    given, together = checked(TrainSettings, settings), distributed and launched()
    source, run = (
        chosen_source(source, texts),
        with_defaults(RunSettings, among(RunSettings, given)),
    )
    if run["resume"] and output is None:
        raise InputError("A checkpoint lies beside its output. To resume, give the output folder.")
    with ExitStack() as stack:
        shown = stack.enter_context(
            meter("starting", progress and (is_first_rank() or not together))
        )
        asked, start = asked_settings(config, given)
        chosen, team = placed(asked, together), Team()
        if together:
            from spacy_w2v.training.distributed.ranks import joined

            team = stack.enter_context(joined(chosen["device"], chosen["workers"] or 1))
        folder = (
            None
            if output is None or team.rank
            else OutputFolder(Path(output), VECTORS, run["force"])
        )
        keeper, scratch = Keeper(folder.path if folder else None, run), None
        stack.enter_context(keeper.watching())
        if folder:
            paths = [
                given.get(name) for name, one in declared(TrainSettings).items() if one.is_path
            ]
            check_output(folder, [source, config, asked.get("init"), *paths])
            scratch = stack.enter_context(claiming(folder.path))
            keeper.check()
        # Work that an earlier release began goes on with that release's words and default.
        is_old, old_sample = team.gathered((keeper.is_old, keeper.earlier.get("sample")))[0]
        if is_old:
            chosen.setdefault("sample", old_sample)
        plain = is_old or bool(start and start.subwords and start.old.lexicon.plain)
        corpus = stack.enter_context(_corpus(source, given, chosen, shown, start, scratch, plain))
        job = replace(planned(corpus, chosen, shown, start, team.size), scratch=scratch)
        try:
            return _trained(job, team, keeper, start, folder)
        except BackendError as error:
            other = BACKENDS[chosen["backend"]].fallback
            if asked["backend"] != "auto" or together or other is None:
                raise InputError(f"{error} Use --backend {other}, which is slower.") from None
            note(f"{error} Training with {other} instead, which is slower.")
            job = replace(job, settings=job.settings | {"backend": other})
            return _trained(job, team, keeper, start, folder)


def _trained(
    job: Job, team: Team, keeper: Keeper, start: Start | None, folder: OutputFolder | None
) -> WordVectors:
    """The job's vectors, saved if there is a folder. To resume a finished run is to read them."""
    identity, resumes = identity_of(job, start), keeper.run["resume"] and not keeper.found
    done = finished(folder.path, job.corpus, identity) if folder and resumes else None
    if (done := team.gathered(done)[0]) is not None:
        return done
    announce(job)
    if folder:
        check_disk(job.settings, len(job.counts), folder.path)
    keeper.identify(identity)
    for rank, theirs in enumerate(team.gathered(identity)):
        if differing := differences(theirs, identity):
            raise InputError(f"Rank {rank} would train {differing}. Give all ranks the same.")
    job.progress.stage(f"starting {job.settings['backend']}")
    vectors = _fitted(job, partial(descend, job, team, keeper, start), identity)
    vectors = start.merged(vectors) if start else vectors
    if job.lexicon.phrases and not vectors.subwords:
        rows = [*map(vectors.lexicon.find, job.lexicon.words)]
        lexicon = job.corpus.with_phrase_words(vectors.lexicon, rows)
        vectors = WordVectors(lexicon, record=vectors.record)
    if folder:
        save_or_rescue(vectors, folder)
        keeper.discard()
    return vectors


def _fitted(job: Job, descent: Descent, identity: Identity) -> WordVectors:
    method, started = METHODS[job.settings["method"]], time.perf_counter()
    learned = method.fit(job, descent)
    record = Record(
        learned.inputs,
        learned.outputs,
        settings=dict(job.settings),
        losses=learned.losses,
        tokens=job.corpus.size,
        seconds=learned.seconds or time.perf_counter() - started,
        output_kind=method.output_kind(job.settings),
        singular_values=[] if learned.singular_values is None else learned.singular_values.tolist(),
        items=learned.items,
        identity=identity,
    )
    return WordVectors(job.lexicon, record=record, subwords=learned.subwords)


@shows_settings
def count_matrix(
    source: TextSource | None = None,
    method: MethodName = "ppmi",
    *,
    texts: Iterable[str] | None = None,
    progress: bool = True,
    **settings: Unpack[MatrixSettings],
) -> "CountMatrix":
    """The weighted sparse matrix that `train` factorises, with its rows' and columns' labels.

    `method` is "ppmi", "lsa", "pair-pattern", or "glove" for its distance-weighted counts. The
    other arguments are as for `train`.
    """
    given = checked(FitSettings, {**settings, "method": method, "device": "cpu"})
    source, (asked, _) = chosen_source(source, texts), asked_settings(None, given)
    if not METHODS[method].has_matrix:
        others = ", ".join(name for name, other in METHODS.items() if other.has_matrix)
        raise InputError(f"{method} has no matrix. Choose one of {others}.")
    chosen = placed(asked)
    with meter("starting", progress) as shown, _corpus(source, given, chosen, shown) as corpus:
        announce(job := planned(corpus, chosen, shown))
        return METHODS[method].matrix(job)


@contextmanager
def _corpus(
    source: Any,
    given: dict[str, Any],
    settings: Settings,
    progress: Meter,
    start: Start | None = None,
    scratch: Path | None = None,
    plain: bool = False,
) -> Iterator[Corpus]:
    """Raw text is prepared in `scratch`, or else in the system's temporary folder."""
    text = {name: value for name, value in among(TextSettings, given).items() if name != "workers"}
    if path := _prepared(source):
        corpus = Corpus.open(path, verify=True)
        usual = text_settings({}) | {"keep_case": False if corpus.manifest["folded"] else None}
        for name in sorted(name for name in text if text[name] != dict(usual)[name]):
            raise InputError(f"{path} is already prepared, so {name} cannot apply to it.")
        yield corpus
        return
    from spacy_w2v.corpus.prepare import write_corpus

    text = (start.text_options(text) if start else text) | {"workers": settings["workers"]}
    with tempfile.TemporaryDirectory("", "spacy_w2v.", scratch, True) as folder:
        output = OutputFolder(Path(folder, "corpus"), CORPUS)
        yield write_corpus(source, output, progress, text_settings(text), plain)


def _prepared(source: Any) -> Path | None:
    if isinstance(source, list | tuple) and len(source) == 1:
        source = source[0]
    if isinstance(source, str | os.PathLike) and os.path.isfile(Path(source, TOKENS)):
        return Path(source)
    return None
