"""Commands that write vectors in another form: convert, attach, center, prune and retrofit."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import spacy_w2v
from spacy_w2v.cli.judging import WordNetPath
from spacy_w2v.cli.printing import print_table, print_tables, report
from spacy_w2v.cli.queries import Counts, counted
from spacy_w2v.cli.wiring import Device, Force, Json, TextEncoding, Vectors
from spacy_w2v.errors import InputError
from spacy_w2v.formats.settings import WRITABLE
from spacy_w2v.manifests import PIPELINE
from spacy_w2v.outputs import OutputFolder, check_not_input
from spacy_w2v.report.tables import score_table, shared_tables, shown

if TYPE_CHECKING:
    from spacy_w2v.formats.saving import Destination, Written

Output = Annotated[Path, typer.Option("--output", "-o", help="The file or folder to write.")]
To = Annotated[
    str | None, typer.Option(metavar="|".join(WRITABLE), help="If unset, chosen by the suffix.")
]
Spaces = Annotated[str | None, typer.Option(metavar="_", help="What to write for spaces in keys.")]


def _destination(
    output: Path, to: str | None, spaces: str | None, force: bool, *inputs: Any
) -> "Destination":
    from spacy_w2v.formats.saving import Destination

    check_not_input(output, *inputs)
    return Destination.of(output, to, spaces, force)


def _before_and_after(before: Any, after: Any) -> Any:
    from spacy_w2v.evaluation.scores import compare_if_possible

    return compare_if_possible({"before": before, "after": after})


def _report(as_json: bool, written: "Written", **more: Any) -> None:
    words = "{words:,} words" if written.words else "hash buckets"
    sentence = f"Wrote {{path}} as {{format}}: {words}, {{dim}} dimensions."
    report(as_json, sentence, **asdict(written) | {"path": str(written.path)}, **more)


def convert(
    vectors: Vectors,
    out: Annotated[Path, typer.Argument(help="The file or folder to write.")],
    to: To = None,
    replace_spaces: Spaces = None,
    force: Force = False,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Write vectors in another format."""
    options |= {"replace_spaces": replace_spaces, "force": force}
    _report(as_json, spacy_w2v.convert(vectors, out, to, **options))


def attach(
    vectors: Vectors,
    pipeline: Annotated[str, typer.Argument(help="A spaCy pipeline's folder or name.")],
    output: Output,
    force: Force = False,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Write a copy of a spaCy pipeline that has these vectors."""
    from spacy_w2v.formats import spacy_pipeline
    from spacy_w2v.formats.saving import Written
    from spacy_w2v.lexicon import load_pipeline

    check_not_input(output, vectors, pipeline, options["vocabulary"])
    (folder := OutputFolder(output, PIPELINE, force)).check()
    nlp, table = load_pipeline(pipeline), spacy_w2v.load(vectors, **options)
    if options["lang"] and table.lexicon.tokenization.lang != nlp.lang:
        raise InputError(f"The pipeline keeps its language, {nlp.lang}. Leave out --lang.")
    spacy_pipeline.write(table.to_spacy(nlp), folder)
    _report(as_json, Written(output, "spacy", len(table), table.dim))


def center(
    vectors: Vectors,
    output: Output,
    components: Annotated[int, typer.Option(min=0, help="Top components to remove too.")] = 0,
    to: To = None,
    replace_spaces: Spaces = None,
    force: Force = False,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Subtract the mean vector, and remove the top principal components."""
    destination = _destination(
        output, to, replace_spaces, force, vectors, options.get("vocabulary")
    )
    _report(as_json, destination.write(spacy_w2v.load(vectors, **options).centered(components)))


def prune(
    vectors: Vectors,
    output: Output,
    rows: Annotated[int, typer.Option(min=1, help="How many rows to keep.")],
    counts: Counts = None,
    text_encoding: TextEncoding = "utf-8",
    to: To = None,
    replace_spaces: Spaces = None,
    device: Device = None,
    force: Force = False,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Keep the commonest rows, and give every other word the nearest of them."""
    inputs = vectors, counts, options["vocabulary"]
    destination = _destination(output, to, replace_spaces, force, *inputs)
    table = spacy_w2v.load(vectors, **options)
    pruned, cost = table.pruned(rows, counts=counted(table, counts, text_encoding), device=device)
    scores = _before_and_after(table, pruned)
    _report(as_json, destination.write(pruned), cost=cost, scores=scores)
    if as_json or not cost.remapped:
        return
    typer.echo(
        f"Kept {cost.kept:,} rows. The words of the other {cost.remapped:,}, about "
        f"{cost.text_share:.1%} of running text, have a mean cosine of {cost.mean_similarity:.3f} "
        "with their old vectors. The worst:"
    )
    print_table([["", shown(a), f"as {shown(b)}", f"{cosine:.3f}"] for a, b, cosine in cost.worst])
    print_tables([score_table(scores)])


def retrofit(
    vectors: Vectors,
    output: Output,
    rounds: Annotated[int, typer.Option(min=1, max=1000, help="Of averaging.")] = 10,
    path: WordNetPath = "",
    to: To = None,
    replace_spaces: Spaces = None,
    force: Force = False,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Pull vectors toward their synonyms in WordNet, and report the change."""
    destination = _destination(
        output, to, replace_spaces, force, vectors, options.get("vocabulary")
    )
    table = spacy_w2v.load(vectors, **options)
    fitted, change = spacy_w2v.WordNet(path).retrofit(table, rounds)
    scores = _before_and_after(table, fitted)
    _report(as_json, destination.write(fitted), change=change, scores=scores)
    if not as_json:
        typer.echo(
            f"{change.moved:,} words moved along {change.links:,} links between synonyms. Their "
            f"old and new vectors have a mean cosine of {change.mean_similarity:.3f}."
        )
        print_tables([score_table(scores), *shared_tables(scores)[1:]])
