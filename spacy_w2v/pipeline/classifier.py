"""Training spaCy's text classifier on what `labelled` wrote, with or without the vectors."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from statistics import fmean

import spacy
from spacy.tokens import DocBin
from spacy.training.initialize import init_nlp
from spacy.training.loop import train

from spacy_w2v.errors import InputError
from spacy_w2v.io.outputs import OutputFolder


def trained_scores(
    config: Path, data: Path, output: OutputFolder, with_vectors: bool, seed: int
) -> tuple[float, float]:
    """Accuracy and macro F1 on the test texts, of the model that did best on the dev texts."""
    if not (data / "test.spacy").is_file():
        raise InputError(f"{data} has no labelled texts. Run the step `labelled` first.")
    output.check()
    base = data / "vectors"
    overrides = {
        "paths.train": str(data / "train.spacy"),
        "paths.dev": str(data / "dev.spacy"),
        "paths.tokenizer": str(base),
        "paths.vectors": str(base) if with_vectors else None,
        "vars.static_vectors": with_vectors,
        "system.seed": seed,
    }
    try:
        settings = spacy.util.load_config(config, overrides)
        blank = spacy.util.load_config(base / "config.cfg")["nlp"]
        settings["nlp"].update(lang=blank["lang"], tokenizer=blank["tokenizer"])
        nlp = init_nlp(spacy.util.load_model_from_config(settings, auto_fill=True).config)
    except (OSError, ValueError) as error:
        raise InputError(f"spaCy cannot use {config}: {str(error).strip()}") from None
    with output.writing() as (folder, _), redirect_stdout(sys.stderr):
        train(nlp, folder, stdout=sys.stderr)
        best = spacy.load(folder / "model-best")
    truths = [*DocBin().from_disk(data / "test.spacy").get_docs(best.vocab)]
    examples = [spacy.training.Example(best.make_doc(doc.text), doc) for doc in truths]
    scores = best.evaluate(examples)
    tested = {max(doc.cats, key=doc.cats.__getitem__) for doc in truths}
    macro_f1 = fmean(scores["cats_f_per_type"].get(label, {"f": 0.0})["f"] for label in tested)
    return scores["cats_micro_f"], macro_f1  # with one label for each text, micro F1 is accuracy
