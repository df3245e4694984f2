"""Commands that write vectors in another form: convert, center, prune and retrofit."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Unpack

import typer

import spacy_w2v
from spacy_w2v.cli.options import (
    CountedText,
    Device,
    Json,
    Output,
    TextEncoding,
    Vectors,
    WordNetPath,
)
from spacy_w2v.cli.output import print_table, print_tables, print_written
from spacy_w2v.cli.queries import counted
from spacy_w2v.io.display import shown
from spacy_w2v.io.outputs import check_not_input
from spacy_w2v.report.tables import Table, shared_tables
from spacy_w2v.settings.declarations import among, with_defaults
from spacy_w2v.settings.loading import ConvertSettings, LoadSettings, WriteSettings

if TYPE_CHECKING:
    from spacy_w2v.embeddings.word_vectors import WordVectors
    from spacy_w2v.formats.destination import Destination


def opened(
    vectors: str, output: Path, settings: ConvertSettings, *inputs: Path | None
) -> tuple["WordVectors", "Destination"]:
    """The destination is checked before the vectors are read."""
    from spacy_w2v.embeddings.load import load
    from spacy_w2v.formats.destination import Destination

    check_not_input(output, vectors, settings.get("vocabulary"), *inputs)
    how = with_defaults(WriteSettings, among(WriteSettings, settings))
    destination = Destination.of(
        output, how["to"], how["replace_spaces"], how["force"], how["precision"]
    )
    return load(vectors, **among(LoadSettings, settings)), destination


def _before_and_after(before: Any, after: Any) -> Any:
    from spacy_w2v.evaluation.scores import compare_if_possible

    return compare_if_possible({"before": before, "after": after})


def convert(
    vectors: Vectors,
    out: Annotated[Path, typer.Argument(help="The file or folder to write.")],
    as_json: Json = False,
    **settings: Unpack[ConvertSettings],
) -> None:
    """Write vectors in another format."""
    print_written(as_json, **vars(spacy_w2v.convert(vectors, out, **settings)))


def center(
    vectors: Vectors,
    output: Output,
    components: Annotated[int, typer.Option(min=0, help="Top components to remove too.")] = 0,
    as_json: Json = False,
    **settings: Unpack[ConvertSettings],
) -> None:
    """Subtract the mean vector, and remove the top principal components."""
    table, destination = opened(vectors, output, settings)
    print_written(as_json, **vars(destination.write(table.centered(components))))


def prune(
    vectors: Vectors,
    output: Output,
    rows: Annotated[int, typer.Option(min=1, help="How many rows to keep.")],
    counts: CountedText = None,
    text_encoding: TextEncoding = "utf-8",
    device: Device = None,
    as_json: Json = False,
    **settings: Unpack[ConvertSettings],
) -> None:
    """Keep the commonest rows, and give every other word the nearest of them."""
    table, destination = opened(vectors, output, settings, counts)
    pruned, cost = table.pruned(rows, counts=counted(table, counts, text_encoding), device=device)
    scores = _before_and_after(table, pruned)
    print_written(as_json, **vars(destination.write(pruned)), cost=cost, scores=scores)
    if as_json or not cost.remapped:
        return
    typer.echo(
        f"Kept {cost.kept:,} rows. The words of the other {cost.remapped:,}, about "
        f"{cost.text_share:.1%} of running text, have a mean cosine of {cost.mean_similarity:.3f} "
        "with their old vectors. The worst:"
    )
    print_table([["", shown(a), f"as {shown(b)}", f"{cosine:.3f}"] for a, b, cosine in cost.worst])
    print_tables(_score_tables(scores)[:1])


def _score_tables(scores: Any) -> list[Table]:
    """None where the benchmarks are not installed."""
    rows = scores.table()
    return [Table("Scores", rows), *shared_tables(scores)[1:]] if rows[1:] else []


def retrofit(
    vectors: Vectors,
    output: Output,
    rounds: Annotated[int, typer.Option(min=1, max=1000, help="Of averaging.")] = 10,
    path: WordNetPath = "",
    as_json: Json = False,
    **settings: Unpack[ConvertSettings],
) -> None:
    """Pull vectors toward their synonyms in WordNet, and report the change."""
    table, destination = opened(vectors, output, settings)
    fitted, change = spacy_w2v.WordNet(path).retrofit(table, rounds)
    scores = _before_and_after(table, fitted)
    print_written(as_json, **vars(destination.write(fitted)), change=change, scores=scores)
    if not as_json:
        typer.echo(
            f"{change.moved:,} words moved along {change.links:,} links between synonyms. Their "
            f"old and new vectors have a mean cosine of {change.mean_similarity:.3f}."
        )
        print_tables(_score_tables(scores))
