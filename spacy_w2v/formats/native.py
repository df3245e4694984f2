"""Our own format: a folder of `.npy` tables that open memory-mapped, beside the lexicon's files.

A trained model has `input.npy` and `output.npy`. The vectors in use are one of those, or else
`matrix.npy`; the manifest's `matrix` names the file. Subwords are in `buckets.npy`.
"""

from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from spacy_w2v.lexicon import Lexicon, read_strings, write_strings
from spacy_w2v.manifests import VECTORS, Seal, changed
from spacy_w2v.outputs import OutputFolder
from spacy_w2v.vectors.record import Items, Matrix, Record
from spacy_w2v.vectors.subwords import Hashing, Subwords
from spacy_w2v.vectors.table import WordVectors

ROWS_PER_WRITE = 16_384
TABLES = {f"{name}.npy" for name in ("matrix", "input", "output", "buckets", "items")}
RECORDED = ("settings", "losses", "tokens", "seconds", "identity")


def write(vectors: WordVectors, output: OutputFolder) -> None:
    record, shape = vectors.record, (len(vectors), vectors.dim)
    with output.writing() as (folder, manifest):
        manifest.update(vectors.lexicon.write(folder), dim=vectors.dim, matrix="matrix.npy")
        if subwords := vectors.subwords:
            manifest["subwords"], size = asdict(subwords.hashing), len(subwords.table)
            write_table(folder / "buckets.npy", (size, vectors.dim), subwords.table.__getitem__)
        if record is None:
            write_table(folder / "matrix.npy", shape, vectors.matrix.__getitem__)
            return
        manifest["training"] = {name: getattr(record, name) for name in RECORDED}
        if record.singular_values:
            manifest["singular_values"] = record.singular_values
        if items := record.items:
            write_strings(folder / "items.json", items.labels)
            write_table(
                folder / "items.npy", (len(items.labels), vectors.dim), items.matrix.__getitem__
            )
        write_table(folder / "input.npy", shape, record.inputs.__getitem__)
        write_table(folder / "output.npy", shape, record.outputs.__getitem__)
        if record.settings["use"] == "sum":
            write_table(folder / "matrix.npy", shape, record.rows)
        else:
            manifest["matrix"] = f"{record.settings['use']}.npy"


def write_table(path: Path, shape: tuple[int, ...], rows: Callable[[slice], Matrix]) -> None:
    """Write a part at a time, so that a sum of tables is never held whole."""
    with path.open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        for first in range(0, shape[0], ROWS_PER_WRITE):
            file.write(rows(slice(first, first + ROWS_PER_WRITE)).astype("<f4").tobytes())


def read(path: Path) -> WordVectors:
    """The small files are verified now, and the tables when their values are passed on."""

    def table(name: str) -> Matrix:
        mapped = np.load(path / name, mmap_mode="r")
        seal.mapped[name] = mapped.base
        return mapped

    with VECTORS.opening(path) as manifest:
        seal = Seal(VECTORS, path, manifest)
        if name := changed(path, manifest, manifest["files"].keys() - TABLES):
            raise ValueError(f"the contents of {name} have changed")
        record = items = subwords = None
        if "subwords" in manifest:
            subwords = Subwords(Hashing(**manifest["subwords"]), table("buckets.npy"))
        if "items.npy" in manifest["files"]:
            matrix = table("items.npy")
            items = Items(read_strings(path / "items.json", len(matrix)), matrix)
        if "training" in manifest:
            more = {"singular_values": manifest.get("singular_values", []), "items": items}
            record = Record(table("input.npy"), table("output.npy"), **manifest["training"], **more)
        lexicon = replace(Lexicon.read(path, manifest), seal=seal)
        if record and "init" in record.settings and lexicon.counts is None:
            lexicon = replace(lexicon, unranked=True)  # which format 2 does not say
        return WordVectors(lexicon, table(manifest["matrix"]), record, subwords)
