"""`train`: text or a prepared corpus in, vectors out."""

import time
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack

from spacy_w2v.backends.backend import BACKENDS
from spacy_w2v.backends.job import Job
from spacy_w2v.corpus.readers.sources import TextSource, chosen_source
from spacy_w2v.embeddings.word_vectors import WordVectors
from spacy_w2v.errors import BackendError, InputError
from spacy_w2v.host.machine import is_first_rank, launched
from spacy_w2v.io.atomic import claiming
from spacy_w2v.io.inputs import PathLike
from spacy_w2v.io.manifests import VECTORS
from spacy_w2v.io.outputs import OutputFolder
from spacy_w2v.io.parts import Parts
from spacy_w2v.io.progress import meter, note
from spacy_w2v.methods.method import METHODS, Descent
from spacy_w2v.settings.declarations import among, checked, declared, with_defaults
from spacy_w2v.settings.signatures import shows_settings
from spacy_w2v.settings.training import RunSettings, TrainSettings
from spacy_w2v.training.capacity import check_disk
from spacy_w2v.training.checkpoints import Checkpointer, kept_beside
from spacy_w2v.training.corpus_source import corpus_of
from spacy_w2v.training.devices import is_worth_a_gpu, with_backend
from spacy_w2v.training.distributed.team import Team
from spacy_w2v.training.identity import Identity, differences, identity_of
from spacy_w2v.training.loop import descend
from spacy_w2v.training.plan import announce, asked_settings, planned
from spacy_w2v.training.replicates import replicated
from spacy_w2v.training.results import check_output, finished, save_or_rescue
from spacy_w2v.training.teaching import Teaching
from spacy_w2v.training.warm_start import Start
from spacy_w2v.vectors.record import Record

INPUTS = [name for name, setting in declared(TrainSettings).items() if setting.is_path]


@shows_settings
def train(
    source: TextSource | None = None,
    output: PathLike | None = None,
    *,
    texts: Iterable[str | None] | None = None,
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
    given = checked(TrainSettings, settings)
    run, source = (
        with_defaults(RunSettings, among(RunSettings, given)),
        chosen_source(source, texts),
    )
    together = distributed and launched()
    leads = is_first_rank() or not together
    if run["resume"] and output is None:
        raise InputError("A checkpoint lies beside its output. To resume, give the output folder.")
    with ExitStack() as stack:
        shown = stack.enter_context(meter("starting", progress and leads))
        asked, start, teaching = asked_settings(config, given)
        if together and (teaching or "replicates" in asked):
            raise InputError("A teacher and replicates need one process. Run without torchrun.")
        chosen, team = with_backend(asked, together), Team()
        if together:
            from spacy_w2v.training.distributed.ranks import joined

            team = stack.enter_context(joined(chosen["device"], chosen["workers"]))
        folder = scratch = None
        if output is not None and leads:
            folder = OutputFolder(Path(output), VECTORS, run["force"])
        checkpoints = Checkpointer(folder.path if folder else None, run)
        stack.enter_context(checkpoints.watching())
        if folder:
            check_output(folder, [source, config, asked.get("init"), *map(given.get, INPUTS)])
            scratch = stack.enter_context(claiming(folder.path))
            checkpoints.check()
        if teaching:
            teaching.begin()
        # Work that an earlier release began goes on with that release's words and defaults.
        is_old, earlier = team.gathered((checkpoints.is_old, checkpoints.earlier))[0]
        if run["resume"] and "sample" in earlier and "decay" not in earlier:
            has_decay = "decay" in METHODS[chosen["method"]].defaults_for(chosen)
            chosen = {"sample": earlier["sample"]} | ({"decay": 0.0} if has_decay else {}) | chosen
        plain = is_old or bool(start and start.subwords and start.old.lexicon.plain)
        corpus = stack.enter_context(corpus_of(source, given, chosen, shown, start, scratch, plain))
        if teaching:
            chosen = teaching.completed(chosen, corpus)
        is_large = is_worth_a_gpu(METHODS[chosen["method"]].completed(chosen, corpus), corpus.size)
        # A run goes on with the back end that `auto` gave it.
        is_kept = asked["backend"] == "auto" and run["resume"] and "backend" in earlier
        wanted = asked | {"backend": earlier["backend"]} if is_kept else asked
        chosen |= with_backend(wanted, together, is_large) | {"dim": chosen["dim"]}
        job = replace(planned(corpus, chosen, shown, start, team.size), scratch=scratch)
        try:
            return _trained(job, team, checkpoints, start, teaching, folder)
        except BackendError as error:
            other = BACKENDS[chosen["backend"]].fallback
            if asked["backend"] != "auto" or together or other is None:
                raise InputError(f"{error} Use --backend {other}, which is slower.") from None
            note(f"{error} Training with {other} instead, which is slower.")
            job = replace(job, settings=job.settings | {"backend": other})
            return _trained(job, team, checkpoints, start, teaching, folder)


def _trained(
    job: Job,
    team: Team,
    checkpoints: Checkpointer,
    start: Start | None,
    teaching: Teaching | None,
    folder: OutputFolder | None,
) -> WordVectors:
    """The job's vectors, saved if there is a folder. To resume a finished run is to read them."""
    identity = identity_of(job, start) | (teaching.identity if teaching else {})
    resumes = checkpoints.run["resume"] and not checkpoints.found
    done = finished(folder.path, job.corpus, identity) if folder and resumes else None
    if (done := team.gathered(done)[0]) is not None:
        return done
    announce(job, teaching)
    if folder:
        check_disk(job.settings, len(job.counts), folder.path)
    checkpoints.identify(identity)
    for rank, theirs in enumerate(team.gathered(identity)):
        if differing := differences(theirs, identity):
            raise InputError(f"Rank {rank} would train {differing}. Give all ranks the same.")
    learn = partial(_fitted, job, partial(descend, job, team, checkpoints, start), identity)
    kept = Parts(kept_beside(folder.path, ".parts") if folder else None)
    # What is kept in parts comes first, so that a stop at any time loses little.
    replicates = (
        replicated(job, identity, _unattended, kept) if "replicates" in job.settings else None
    )
    vectors = teaching.taught(job, learn, kept) if teaching else learn()
    if vectors.record and replicates is not None:
        vectors.record = replace(vectors.record, replicates=replicates)
    vectors = start.merged(vectors) if start else vectors
    if job.lexicon.phrases and not vectors.subwords:
        rows = [*map(vectors.lexicon.find, job.lexicon.words)]
        lexicon = job.corpus.with_phrase_words(vectors.lexicon, rows)
        vectors = WordVectors(lexicon, record=vectors.record)
    if folder:
        save_or_rescue(vectors, folder)
        checkpoints.discard()
        kept.discard()
    return vectors


def _unattended(job: Job) -> WordVectors:
    """Vectors that are trained with no checkpoint."""
    with (checkpoints := Checkpointer(None, with_defaults(RunSettings, {}))).watching():
        return _fitted(job, partial(descend, job, Team(), checkpoints, None), {})


def _fitted(job: Job, descent: Descent, identity: Identity) -> WordVectors:
    job.progress.stage(f"starting {job.settings['backend']}")
    method, started = METHODS[job.settings["method"]], time.perf_counter()
    learned = method.fit(job, descent)
    record = Record(
        learned.inputs,
        learned.outputs,
        settings=job.settings,
        losses=learned.losses,
        tokens=job.corpus.size,
        seconds=learned.seconds or time.perf_counter() - started,
        output_kind=method.output_kind(job.settings),
        singular_values=[] if learned.singular_values is None else learned.singular_values.tolist(),
        items=learned.items,
        identity=identity,
    )
    return WordVectors(job.lexicon, record=record, subwords=learned.subwords)
