"""`train`: text or a prepared corpus in, vectors out."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy_w2v.atomic import claiming
from spacy_w2v.corpus.settings import TextSettings
from spacy_w2v.corpus.store import TOKENS, Corpus
from spacy_w2v.errors import InputError, TritonError
from spacy_w2v.files import PathLike
from spacy_w2v.machine import launched
from spacy_w2v.manifests import CORPUS, VECTORS
from spacy_w2v.options import checked, declared
from spacy_w2v.outputs import OutputFolder
from spacy_w2v.progress import note
from spacy_w2v.training.backends import placed
from spacy_w2v.training.capacity import check_disk
from spacy_w2v.training.checkpoints import Keeper
from spacy_w2v.training.continuing import Start
from spacy_w2v.training.defaults import check_combination
from spacy_w2v.training.fitting import announce, fit, planned
from spacy_w2v.training.results import check_output, finished, save_or_rescue
from spacy_w2v.training.settings import RunSettings, Settings, read_config
from spacy_w2v.training.team import Team
from spacy_w2v.vectors.table import WordVectors

if TYPE_CHECKING:
    from spacy_w2v.models.matrices import CountMatrix

TEXT_OPTIONS = declared(TextSettings).keys() - declared(Settings).keys()
TEXT_INPUTS = ("model", "phrase_list")
RUN_OPTIONS = declared(RunSettings).keys()


def train(
    source: Any,
    output: PathLike | None = None,
    *,
    config: PathLike | None = None,
    progress: bool = True,
    distributed: bool = True,
    **options: Any,
) -> WordVectors:
    """Learn vectors, and save them if given an `output` folder.

    `source` is a prepared corpus, or anything that `prepare` takes. `options` are the fields of
    `Settings`, which override those in the `config` file, those of `RunSettings`, and for raw text
    those of `prepare`. Under torchrun, the ranks train together unless `distributed` is false.
    """
    run = RunSettings(**checked(RunSettings, _taken(options, RUN_OPTIONS)))
    if run.resume and output is None:
        raise InputError("A checkpoint lies beside its output. To resume, give the output folder.")
    text = _taken(options, TEXT_OPTIONS)
    asked, start = _settings(config, options)
    together = distributed and launched()
    settings = placed(asked, together)
    with ExitStack() as stack:
        team = Team()
        if together:
            from spacy_w2v.training.ranks import joined

            team = stack.enter_context(joined(settings.device, settings.workers))
        folder = (
            None if output is None or team.rank else OutputFolder(Path(output), VECTORS, run.force)
        )
        progress, keeper = progress and not team.rank, Keeper(folder.path if folder else None, run)
        stack.enter_context(keeper.watching())
        scratch = None
        if folder:
            check_output(folder, [source, config, asked.init, *map(text.get, TEXT_INPUTS)])
            scratch = stack.enter_context(claiming(folder.path))
            keeper.check()
        # Work that an earlier release began goes on with that release's words and default.
        is_old, old_sample = team.gathered((keeper.is_old, keeper.earlier.get("sample")))[0]
        if is_old and settings.sample is None:
            settings = replace(settings, sample=old_sample)
        plain = is_old or bool(start and start.subwords and start.old.lexicon.plain)
        corpus = stack.enter_context(
            _corpus(source, text, start, settings, progress, scratch, plain)
        )

        def fitted(settings: Settings) -> WordVectors:
            job = replace(planned(corpus, settings, start, team), scratch=scratch)
            resumes = folder and run.resume and not keeper.found
            done = team.gathered(finished(folder.path, job) if folder and resumes else None)[0]
            if done is not None:
                return done
            if progress:
                announce(job)
            if folder:
                check_disk(job.settings, len(job.counts), folder.path)
            vectors = fit(job, keeper, progress)
            if folder:
                save_or_rescue(vectors, folder)
                keeper.discard()
            return vectors

        try:
            return fitted(settings)
        except TritonError as error:
            if asked.backend != "auto" or together:
                raise InputError(f"{error} Use --backend torch, which is slower.") from None
            note(f"{error} Training with torch instead, which is slower.")
            return fitted(replace(settings, backend="torch"))


def count_matrix(
    source: Any, method: str, *, progress: bool = True, **options: Any
) -> "CountMatrix":
    """The weighted sparse matrix that `train` factorises, with its rows' and columns' labels.

    `method` is "ppmi", "lsa", "pair-pattern", or "glove" for its distance-weighted counts.
    """
    from spacy_w2v.training.counted import weighted_matrix

    text = _taken(options, TEXT_OPTIONS)
    asked, _ = _settings(None, {**options, "method": method})
    if method in ("skipgram", "cbow"):
        raise InputError(f"{method} has no matrix. Choose ppmi, lsa, pair-pattern or glove.")
    settings = placed(replace(asked, device="cpu"))
    with _corpus(source, text, None, settings, progress, None) as corpus:
        job = planned(corpus, settings, None, Team())
        if progress:
            announce(job)
        return weighted_matrix(job)


def _taken(options: dict[str, Any], names: Any) -> dict[str, Any]:
    return {name: options.pop(name) for name in names & options.keys()}


def _settings(config: PathLike | None, options: dict[str, Any]) -> tuple[Settings, Start | None]:
    """The settings that were asked for, and the vectors to start from."""
    old = options.get("init")
    if isinstance(old, WordVectors):
        options = options | {"init": "the given vectors"}
    values = read_config(Path(config)) if config else {}
    values |= checked(Settings, options, also=TEXT_OPTIONS | RUN_OPTIONS)
    start = None
    if "init" in values:
        from spacy_w2v.formats.loading import load

        start = Start(old if isinstance(old, WordVectors) else load(values["init"]))
        values = start.settings(values)
    settings = Settings(**{name: value for name, value in values.items() if value is not False})
    check_combination(settings)
    return settings, start


@contextmanager
def _corpus(
    source: Any,
    text: dict[str, Any],
    start: Start | None,
    settings: Settings,
    progress: bool,
    scratch: Path | None,
    plain: bool = False,
) -> Iterator[Corpus]:
    """Raw text is prepared in `scratch`, or else in the system's temporary folder."""
    if path := _prepared(source):
        corpus = Corpus.open(path, verify=True)
        given = sorted(name for name, value in text.items() if value)
        given += ["keep_case"] * (text.get("keep_case") is False and not corpus.manifest["folded"])
        if given:
            raise InputError(f"{path} is already prepared, so {given[0]} cannot apply to it.")
        yield corpus
        return
    from spacy_w2v.corpus.preparing import write_corpus

    text = (start.text_options(text) if start else text) | {"workers": settings.workers}
    with tempfile.TemporaryDirectory("", "spacy_w2v.", scratch, True) as folder:
        yield write_corpus(
            source, OutputFolder(Path(folder, "corpus"), CORPUS), progress, text, plain
        )


def _prepared(source: Any) -> Path | None:
    if isinstance(source, list | tuple) and len(source) == 1:
        source = source[0]
    if isinstance(source, str | os.PathLike) and os.path.isfile(Path(source, TOKENS)):
        return Path(source)
    return None
