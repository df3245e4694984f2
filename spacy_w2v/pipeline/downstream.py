"""Training one of spaCy's components with and without the vectors, over several seeds."""

import multiprocessing
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from statistics import fmean
from typing import Any

from spacy_w2v.errors import InputError
from spacy_w2v.host.imports import import_spacy
from spacy_w2v.host.machine import cores
from spacy_w2v.io.outputs import OutputFolder
from spacy_w2v.io.progress import note

CONFIG, VECTORS, LOG = "config.cfg", "vectors", "training.log"
MOST_AT_ONCE = 6  # each run holds the vectors
# For each component, spaCy's names of its scores and ours. The first is the one that counts.
MEASURES = {
    "textcat": {"cats_micro_f": "accuracy", "tested_f": "macro F1"},
    "ner": {"ents_f": "F", "ents_p": "precision", "ents_r": "recall"},
    "tagger": {"tag_acc": "accuracy"},
}


@contextmanager
def _blaming(config: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise InputError(f"spaCy cannot use {config}: {str(error).strip()}") from None


def write_config(template: Path, nlp: Any, folder: Path, home: Path) -> None:
    """Write a whole config into `folder`, for `spacy train` on the files that will be at `home`."""
    util, base = import_spacy().util, str(home.resolve() / VECTORS)
    paths = {name: str(home.resolve() / f"{name}.spacy") for name in ("train", "dev")}
    with _blaming(template):
        settings = util.load_config(template)
        settings.setdefault("paths", {}).update(paths, vectors=base, tokenizer=base)
        settings.setdefault("vars", {}).update(static_vectors=True)
        settings["nlp"].update(lang=nlp.lang, tokenizer=nlp.config["nlp"]["tokenizer"])
        built = util.load_model_from_config(settings, auto_fill=True)
    models = [pipe.model for _, pipe in built.components if hasattr(pipe, "model")]
    if not any(layer.name == "static_vectors" for model in models for layer in model.walk()):
        raise InputError(
            f"No model in {template} reads the vectors. Set include_static_vectors = "
            "${vars.static_vectors} in its embedding layer."
        )
    built.config.to_disk(folder / CONFIG, interpolate=False)


def compared(
    data: Path, component: str, outputs: dict[bool, OutputFolder], seeds: int
) -> dict[bool, list[list[float]]]:
    """Each run's measures, by whether it had the vectors. The last seed's models are kept."""
    for output in outputs.values():
        output.check()
    runs = [(with_vectors, seed) for seed in range(seeds) for with_vectors in outputs]
    scores: dict[bool, list[list[float]]] = {with_vectors: [] for with_vectors in outputs}
    with ExitStack() as stack:
        scratch = Path(
            stack.enter_context(tempfile.TemporaryDirectory(dir=data.parent, prefix="."))
        )
        kept = {side: stack.enter_context(one.writing())[0] for side, one in outputs.items()}
        folders = [
            kept[side] if seed == seeds - 1 else scratch / f"{side}-{seed}" for side, seed in runs
        ]
        workers = min(cores(), len(runs), MOST_AT_ONCE)
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))
        stack.callback(pool.terminate_workers)
        note(f"Training {component} {len(runs)} times, {workers} at once. Each may take minutes.")
        jobs = [
            pool.submit(_trained, data, component, folder, *run)
            for folder, run in zip(folders, runs, strict=True)
        ]
        for (with_vectors, seed), job in zip(runs, jobs, strict=True):
            scores[with_vectors].append(found := job.result())
            note(f"Seed {seed} {'with' if with_vectors else 'without'} vectors: {found[0]:.3f}")
    return scores


def _trained(
    data: Path, component: str, folder: Path, with_vectors: bool, seed: int
) -> list[float]:
    """The measures on the test texts, of the model that did best on the dev texts."""
    spacy = import_spacy()
    from spacy.training.initialize import init_nlp
    from spacy.training.loop import train
    from threadpoolctl import threadpool_limits

    base, config = str(data / VECTORS), data / CONFIG
    overrides: dict[str, Any] = {
        f"paths.{name}": str(data / f"{name}.spacy") for name in ("train", "dev")
    }
    overrides |= {"paths.tokenizer": base, "paths.vectors": base if with_vectors else None}
    overrides |= {"vars.static_vectors": with_vectors, "system.seed": seed}
    if not with_vectors:
        others = spacy.util.load_config(config)["vars"].get("without_vectors", {})
        overrides |= {f"vars.{name}": value for name, value in others.items()}
    folder.mkdir(exist_ok=True)
    with (
        _blaming(config),
        threadpool_limits(1),
        (folder / LOG).open("w", encoding="utf-8") as log,
        redirect_stdout(log),
    ):
        train(init_nlp(spacy.util.load_config(config, overrides)), folder, stdout=log)
    best = spacy.load(folder / "model-best")
    truths = [*spacy.tokens.DocBin().from_disk(data / "test.spacy").get_docs(best.vocab)]
    scores = best.evaluate([spacy.training.Example(best.make_doc(doc.text), doc) for doc in truths])
    if component == "textcat":  # with one label for each text, micro F1 is accuracy
        tested = {max(doc.cats, key=doc.cats.__getitem__) for doc in truths}
        scores["tested_f"] = fmean(
            scores["cats_f_per_type"].get(one, {"f": 0})["f"] for one in tested
        )
    return [scores[name] or 0.0 for name in MEASURES[component]]
