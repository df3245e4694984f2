"""The steps of the workflow `downstream`."""

import re
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import typer

import spacy_w2v
from spacy_w2v.cli.output import print_table
from spacy_w2v.errors import InputError
from spacy_w2v.host.imports import import_spacy
from spacy_w2v.io.manifests import CLASSIFIER, LABELLED
from spacy_w2v.io.outputs import OutputFolder, check_not_input
from spacy_w2v.workflow.init import template
from spacy_w2v.workflow.run import Run

FILES = ("labelled", "labelled_dev", "labelled_test")


def labelled(run: Run) -> None:
    """Write the splits, the vectors as a pipeline, and a config that reads them."""
    step, output = run.step, OutputFolder(run.output / "labelled", LABELLED, run.force)
    if not step["labelled"]:
        raise InputError("Name a table, a CoNLL file or a DocBin: --vars.labelled PATH")
    import_spacy()
    from spacy_w2v.pipeline.downstream import VECTORS, write_config
    from spacy_w2v.pipeline.labelled import DocReader, component_for, splits_of, write_splits

    (source, options), encoding = run.source(own_encoding=True), run.given.get("encoding", "utf-8")
    check_not_input(output.path, source, *map(step.get, FILES))
    nlp, path = spacy_w2v.load(source, **options).to_spacy(), Path(step["labelled"])
    reader = DocReader(nlp, step["component"], step["text_field"], step["label_field"], encoding)
    try:
        train = reader.read(path)
        component = reader.component or component_for(path, train)
        read = replace(reader, component=component).read
        dev, test = (read(Path(step[name])) if step[name] else None for name in FILES[1:])
    except InputError as error:
        raise InputError(re.sub(r"--(\w+)-field", r"--vars.\1_field", str(error))) from None
    splits = splits_of(component, train, dev, test)
    with output.writing() as (folder, manifest):
        write_config(_config(run, component), nlp, folder, output.path)
        write_splits(folder, splits)
        nlp.to_disk(folder / VECTORS)
        manifest["component"] = component
    sizes = ", ".join(f"{len(docs):,} {name}" for name, docs in splits.items())
    typer.echo(f"Wrote {output.path}: {sizes}, and a config for {component}.")
    run.journal.record("labelled", _inputs(run, component), output.path / LABELLED.manifest)


def _config(run: Run, component: str) -> Path:
    """The one that is named, or else the project's for the component, or else ours."""
    own = Path("configs", f"{component}.cfg")
    return Path(run.step["classifier"] or (own if own.is_file() else template() / own))


def _inputs(run: Run, component: str) -> list[Any]:
    step, (source, options) = run.step, run.source(own_encoding=True)
    fields = [*map(step.get, ("component", "text_field", "label_field")), run.given.get("encoding")]
    files = filter(None, [*map(step.get, FILES), str(_config(run, component))])
    return [*run.inputs_of(source, options), fields, *map(run.inputs_of, files)]


def classify(run: Run) -> None:
    """Train with and without the vectors, and print the scores on the test texts."""
    from spacy_w2v.pipeline.downstream import MEASURES, compared

    data = run.output / "labelled"

    def component() -> str:
        return str((LABELLED.manifest_of(data) or {}).get("component", ""))

    if run.step["labelled"] and not run.journal.is_current("labelled", _inputs(run, component())):
        labelled(run)
    if not component():
        raise InputError(f"{data} has no labelled texts and config. Run the step `labelled` first.")
    sides = {False: "without", True: "with"}
    outputs = {
        side: OutputFolder(run.output / f"classifier-{name}-vectors", CLASSIFIER, run.force)
        for side, name in sides.items()
    }
    measures = [*MEASURES[component()].values()]
    rows = [["", *measures, f"{measures[0]} of each run"]]
    for side, scores in compared(data, component(), outputs, run.step["runs"]).items():
        means = [f"{fmean(column):.3f}" for column in zip(*scores, strict=True)]
        rows.append([f"{sides[side]} vectors", *means, " ".join(f"{one[0]:.3f}" for one in scores)])
    print_table(rows)
