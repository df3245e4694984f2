"""Commands that learn from text: prepare and train."""

from pathlib import Path
from typing import Annotated, Unpack

import typer

import spacy_w2v
from spacy_w2v.cli.options import Force, Json, Output, Quiet
from spacy_w2v.cli.output import print_result
from spacy_w2v.host.machine import is_first_rank
from spacy_w2v.settings.text import TextSettings
from spacy_w2v.settings.training import TrainSettings


def prepare(
    text: Annotated[list[Path], typer.Argument(help="Files, folders, or - for stdin.")],
    output: Output,
    force: Force = False,
    as_json: Json = False,
    quiet: Quiet = False,
    **settings: Unpack[TextSettings],
) -> None:
    """Tokenize text into a corpus that trains quickly."""
    corpus = spacy_w2v.prepare(text, output, progress=not quiet, force=force, **settings)
    sizes = {name: corpus.manifest[name] for name in ("tokens", "texts", "words", "phrases")}
    sentence = "Wrote {path}: {tokens:,} tokens in {texts:,} texts, {words:,} distinct words"
    merges = settings.get("phrases") or settings.get("phrase_list")
    sentence += ", of which {phrases:,} are phrases." if merges else "."
    print_result(as_json, sentence, path=str(output), **sizes)


def train(
    corpus: Annotated[list[Path], typer.Argument(help="A prepared corpus, or raw text.")],
    output: Output,
    config: Annotated[Path | None, typer.Option(help="Settings that options override.")] = None,
    as_json: Json = False,
    quiet: Quiet = False,
    **settings: Unpack[TrainSettings],
) -> None:
    """Learn word vectors. Settings left unset are derived from the corpus and printed."""
    vectors = spacy_w2v.train(corpus, output, config=config, progress=not quiet, **settings)
    assert vectors.record is not None
    if not is_first_rank():
        return
    verb = "Kept" if vectors.lexicon.seal else "Wrote"  # only vectors from the disk have a seal
    print_result(
        as_json,
        verb + " {path}: {words:,} words, {dim} dimensions, trained in {seconds:.1f} s.",
        path=str(output),
        words=len(vectors),
        dim=vectors.dim,
        seconds=vectors.record.seconds,
        losses=vectors.losses,
        settings=vectors.settings,
    )
