"""The steps of `project.yml`."""

import hashlib
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import typer

import spacy_w2v
from spacy_w2v.cli import downstream_steps, pipelines, reports, training, transforms
from spacy_w2v.cli import scores as scoring
from spacy_w2v.cli.output import print_neighbors, print_table
from spacy_w2v.corpus.readers import conll
from spacy_w2v.errors import InputError, NotInstalledError, NoWordNetError, warn
from spacy_w2v.host.imports import import_spacy
from spacy_w2v.io.inputs import reading, suffix_of
from spacy_w2v.io.manifests import CORPUS, VECTORS
from spacy_w2v.settings.training import TEACHER
from spacy_w2v.wordnet.location import located
from spacy_w2v.workflow.run import MODEL, Run
from spacy_w2v.workflow.variables import TEXT, TRAINING

SAMPLE_WORDS = ("january", "century", "acid", "apollo", "university")


def prepare(run: Run) -> None:
    with run.remembering():
        was_prepared = _prepare(run)
    if run.is_sample:
        typer.echo("This is a sample: about 100 Wikipedia articles, too few for good vectors.")
    if not was_prepared:
        typer.echo(f"{run.corpus} is up to date.")


def _prepare(run: Run) -> bool:
    if text := run.text_to_prepare():
        training.prepare([text[0]], run.corpus, force=run.force, **run.of(TEXT))
        run.journal.record("prepare", text[1], run.corpus / CORPUS.manifest)
    return bool(text)


def train(run: Run) -> None:
    with run.remembering():
        _prepare(run)
        run.check_retrainable()
        _train(run, run.vectors, run.config(), run.of([*TRAINING, "resume", "checkpoint_every"]))
        run.journal.record("train", run.of(MODEL), run.vectors / VECTORS.manifest)


def _train(run: Run, output: Path, config: Path | None, settings: dict[str, Any]) -> None:
    """Resuming a finished run does nothing, so that is how an unchanged one is skipped."""
    may_be_finished = VECTORS.holds(output) and not output.with_suffix(".checkpoint").exists()
    settings = settings | {"resume": settings.get("resume") or may_be_finished}
    training.train([run.corpus], output, config, force=run.force, **settings)


def evaluate(run: Run) -> None:
    source, options = run.source()
    try:
        scoring.evaluate([source], **options | _own_task(run))
    except NotInstalledError as error:
        warn(f"There are no scores. {error}")
    if _is_untaught_sample(run):
        typer.echo(
            "\nThese scores are low because the sample is small. Analogies need the most text."
        )


def _own_task(run: Run) -> dict[str, Any]:
    """The settings for scoring on a table of labelled texts, if one is named."""
    is_table = suffix_of(run.step["labelled"]) not in (".spacy", *conll.SUFFIXES)
    if not (run.step["labelled"] and is_table and run.step["component"] in (None, "textcat")):
        return {}
    names = ("labelled", "labelled_test", "text_field", "label_field")
    task = {name: run.step[name] for name in names if run.step[name]}
    return task | {"text_encoding": run.given.get("encoding", "utf-8")}


def _is_untaught_sample(run: Run) -> bool:
    return run.is_sample and not run.of(["vectors", "teacher", "init"])


def package(run: Run) -> Path:
    """The step keeps one wheel of a name, so that `pip install output/package/*.whl` works."""
    source, options = run.source()
    options |= run.of(["precision"])
    folder, step = run.output / "package", f"package {run.step['name']}"
    inputs, earlier = run.inputs_of(source, options), run.journal.entry(step)
    if earlier and earlier["inputs"] == inputs:
        return earlier["file"]
    import_spacy()
    from spacy_w2v.pipeline.wheel import hashed_wheels

    wheel = pipelines.package(source, folder, run.step["name"], force=run.force, **options)
    module = wheel.name.partition("-")[0]
    replaced = {earlier["file"]} if earlier else {*hashed_wheels(folder, module)}
    for old in replaced - {wheel, Path(source)}:
        old.unlink()
        typer.echo(f"It replaces {old.name}, which this workflow built before.")
    run.journal.record(step, inputs, wheel)
    return wheel


def neighbors(run: Run) -> None:
    """Show the neighbours of the word, or of a common one, from the wheel."""
    wheel, word = package(run), run.step["word"]
    table = spacy_w2v.load(wheel)
    if _is_untaught_sample(run) and "word" not in run.given:
        known = [word for word in SAMPLE_WORDS if word in table]
        typer.echo(f"Neighbours in {wheel}, of words that the sample says enough about:")
        answers = zip(known, table.most_similar_batch(known, 5), strict=True)
        print_table([["", word, ", ".join(other for other, _ in some)] for word, some in answers])
        return
    if table.find(word) is None:
        # The very commonest words are grammar, and have dull neighbours.
        table.require_words()
        later = table.words[min(100, len(table) // 10) :]
        candidates = [other for other in later[:1000] if other in table]
        other = next((w for w in candidates if w.isalpha() and len(w) > 4), candidates[0])
        typer.echo(f"{word!r} has no vector here, so {other!r} stands in.")
        word = other
    print_neighbors(f"Neighbours of {word} in {wheel}:", table.most_similar(word))


def write_report(run: Run) -> None:
    (source, options), path = run.source(), run.output / "report.html"
    options |= (task := _own_task(run))
    files = [run.inputs_of(task[name]) for name in task if name.startswith("labelled")]
    installed = [bool(find_spec("gensim")), _has_wordnet()]  # installing either adds to the page
    inputs = run.inputs_of(source, options, run.step["wordnet"], installed, *files)
    if run.journal.is_current("report", inputs):
        typer.echo(f"{path} is up to date.")
    else:
        reports.report([source], path, wordnet=run.step["wordnet"], force=run.force, **options)
        run.journal.record("report", inputs, path)
    if _is_untaught_sample(run):
        typer.echo(
            "\nFor good vectors, give your own text and a teacher, which needs the extra [teacher]:"
            f"\n  spacy project run all . --vars.corpus my_text.txt --vars.teacher {TEACHER}"
        )


def _has_wordnet() -> bool:
    try:
        return bool(located(None))
    except NoWordNetError:
        return False


def train_gensim(run: Run) -> None:
    """Train gensim on the same tokens, with the settings that ours were trained with."""
    settings = dict(spacy_w2v.load(run.trained()).settings)
    for name in filter(settings.get, ("subwords", "init", "positions", "teacher")):
        raise InputError(f"The gensim baseline has no {name}. Leave it unset.")
    run.check_from_corpus("Run the step `train` first.")
    settings |= {"backend": "gensim", "device": "cpu", "decay": None, "replicates": None} | run.of(
        ["resume", "checkpoint_every"]
    )
    _train(run, run.output / "gensim", None, settings)


def compare(run: Run) -> None:
    """Print the training times and scores of our vectors and gensim's side by side."""
    from spacy_w2v.training.identity import differences

    models = {path: spacy_w2v.load(path) for path in (run.trained(), run.output / "gensim")}
    records = [model.record for model in models.values() if model.record]
    runs = [
        record.identity | {"backend": "auto", "decay": 0, "replicates": 0, "groups": 0}
        for record in records
        if record.identity
    ]
    if runs[1:] and differences(*runs):
        raise InputError("The two differ in text or settings. Run the workflow `baseline`.")
    names = [f"{path} ({model.settings['backend']})" for path, model in models.items()]
    scores = spacy_w2v.compare(zip(names, models.values(), strict=True))
    rows = [row[:3] for row in scores.table()]
    rows.append(["seconds", *(f"{record.seconds:.1f}" for record in records)])
    rows.append(["speed", *(f"{records[1].seconds / record.seconds:.1f}x" for record in records)])
    print_table(rows)


def convert(run: Run) -> None:
    """To word2vec text in the output folder, by default."""
    from spacy_w2v.formats.format import FORMATS

    (source, options), to, target = run.source(), run.step["to"], Path(run.step["converted"])
    if not run.step["converted"]:
        to = to or "word2vec"
        target = (
            run.output / "converted" / (to + (FORMATS[to].usual_suffix if to in FORMATS else ""))
        )
    step = f"convert {target}"
    force = run.force or bool(run.journal.entry(step))  # the journal shows that the file is ours
    options |= run.of(["precision"])
    transforms.convert(
        source, target, to=to, replace_spaces=run.step["replace_spaces"], force=force, **options
    )
    if target.is_file():
        run.journal.record(step, None, target)


def compare_wordnet(run: Run) -> None:
    """For the word, if the vectors have it, and then for all."""
    source, options = run.source()
    sets, thesaurus = (
        {source: spacy_w2v.load(source, **options)},
        spacy_w2v.WordNet(run.step["wordnet"]),
    )
    if run.step["word"] in sets[source]:
        scoring.show_words(thesaurus, sets, [run.step["word"]], 10, as_json=False)
    scoring.show_surveys(thesaurus, sets, 30_000, 10, {}, as_json=False)


def retrofit(run: Run) -> None:
    (source, options), folder = run.source(), run.output / "retrofitted"
    transforms.retrofit(source, folder, path=run.step["wordnet"], force=run.force, **options)


def text8(run: Run) -> None:
    """Fail unless the asset has its checksum, of which spaCy only warns, and run `all` on it."""
    asset, md5 = Path(run.step["text8"]), run.step["text8_md5"]
    if not asset.is_file():
        raise InputError(f"{asset} is missing. Fetch it with: spacy project assets")
    with reading(asset), asset.open("rb") as file:
        found = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
    if found != md5:
        raise InputError(f"{asset} has the MD5 checksum {found}, not {md5}. Delete and refetch it.")
    typer.echo(f"{asset} has the right checksum.")
    for step in (prepare, train, evaluate, neighbors, write_report):
        step(Run(run.given | {"corpus": str(asset)}))


def _package_step(run: Run) -> None:
    before = run.journal.steps.copy()
    wheel = package(run)
    if run.journal.steps == before:
        typer.echo(f"{wheel} is up to date.")


STEPS: dict[str, Callable[[Run], None]] = {
    "prepare": prepare,
    "train": train,
    "evaluate": evaluate,
    "package": _package_step,
    "neighbors": neighbors,
    "report": write_report,
    "train-gensim": train_gensim,
    "compare": compare,
    "convert": convert,
    "compare-wordnet": compare_wordnet,
    "retrofit": retrofit,
    "labelled": downstream_steps.labelled,
    "classify": downstream_steps.classify,
    "text8": text8,
}
