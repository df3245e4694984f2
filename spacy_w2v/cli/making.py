"""Commands that make something: prepare, train and package."""

from pathlib import Path
from typing import Annotated, Any

import typer

import spacy_w2v
from spacy_w2v.cli.printing import report
from spacy_w2v.cli.wiring import Force, Json, Quiet, Vectors
from spacy_w2v.machine import is_first_rank

Output = Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")]


def prepare(
    text: Annotated[list[Path], typer.Argument(help="Files, folders, or - for stdin.")],
    output: Output,
    force: Force = False,
    as_json: Json = False,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Tokenize text into a corpus that trains quickly."""
    corpus = spacy_w2v.prepare(text, output, progress=not quiet, force=force, **options)
    sizes = {name: corpus.manifest[name] for name in ("tokens", "texts", "words", "phrases")}
    sentence = "Wrote {path}: {tokens:,} tokens in {texts:,} texts, {words:,} distinct words"
    merges = options.get("phrases") or options.get("phrase_list")
    sentence += ", of which {phrases:,} are phrases." if merges else "."
    report(as_json, sentence, path=str(output), **sizes)


def train(
    corpus: Annotated[list[Path], typer.Argument(help="A prepared corpus, or raw text.")],
    output: Output,
    config: Annotated[Path | None, typer.Option(help="Settings that options override.")] = None,
    as_json: Json = False,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Learn word vectors. Settings left unset are derived from the corpus and printed."""
    vectors = spacy_w2v.train(corpus, output, config=config, progress=not quiet, **options)
    assert vectors.record is not None
    if not is_first_rank():
        return
    verb = "Kept" if vectors.lexicon.seal else "Wrote"  # only vectors from the disk have a seal
    report(
        as_json,
        verb + " {path}: {words:,} words, {dim} dimensions, trained in {seconds:.1f} s.",
        path=str(output),
        words=len(vectors),
        dim=vectors.dim,
        seconds=vectors.record.seconds,
        losses=vectors.losses,
        settings=vectors.settings,
    )


def package(
    vectors: Vectors,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the wheel.")],
    name: Annotated[str, typer.Option(help="The pipeline will be <lang>_<name>.")] = "vectors",
    version: Annotated[str | None, typer.Option(help="If unset, a hash of the contents.")] = None,
    force: Force = False,
    as_json: Json = False,
    **options: Any,
) -> Path:
    """Write an installable wheel that needs only spaCy."""
    table = spacy_w2v.load(vectors, **options)
    wheel = spacy_w2v.package(table, output, name=name, version=version, force=force)
    sentence = 'Wrote {path}\nInstall it with pip, then: nlp = spacy.load("{pipeline}")'
    report(as_json, sentence, path=str(wheel), pipeline=wheel.name.partition("-")[0])
    return wheel
