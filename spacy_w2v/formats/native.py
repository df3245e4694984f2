"""Our own format: a folder of `.npy` tables that open memory-mapped, beside the lexicon's files.

A trained model has `input.npy` and, unless it had a teacher, `output.npy`.
 The vectors in use are one of those, or else
`matrix.npy`; the manifest's `matrix` names the file. Subwords are in `buckets.npy`. Tables of
less precision than float32 are read whole.
"""

import os
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from spacy_w2v.formats.format import Format, Target
from spacy_w2v.formats.rows.keys import rekeyed
from spacy_w2v.io.manifests import VECTORS, Seal, changed
from spacy_w2v.io.outputs import OutputFolder
from spacy_w2v.settings.loading import LoadSettings
from spacy_w2v.vectors.items import Documents, WordPairs
from spacy_w2v.vectors.matrix import Matrix, parts
from spacy_w2v.vectors.precision import packed, row_type, unpacked
from spacy_w2v.vectors.record import Record
from spacy_w2v.vectors.subwords import Subwords
from spacy_w2v.vectors.table import VectorTable
from spacy_w2v.vocab.hashing import Hashing
from spacy_w2v.vocab.lexicon import Lexicon, read_strings, write_strings

TABLES = {f"{name}.npy" for name in ("matrix", "input", "output", "buckets", "items", "replicates")}
RECORDED = ("settings", "losses", "tokens", "seconds", "output_kind", "identity")
ITEMS = {items.kind: items for items in (Documents, WordPairs)}


class Native(Format):
    name, manifest, can_pack = "native", VECTORS, True

    def holds(self, source: str, asked: bool) -> bool:
        return os.path.exists(Path(source, VECTORS.manifest))

    def read(self, source: str, settings: LoadSettings) -> VectorTable:
        return read(Path(source))

    def write(self, vectors: VectorTable, target: Target) -> int:
        precision = target.precision or vectors.precision
        write(rekeyed(self, vectors, target), target.folder(VECTORS), precision)
        return len(vectors)


def write(vectors: VectorTable, output: OutputFolder, precision: str = "float32") -> None:
    record = vectors.record

    def table(name: str, size: int, rows: Callable[[slice], Matrix]) -> None:
        write_table(folder / name, (size, vectors.dim), rows, precision)

    with output.writing() as (folder, manifest):
        manifest.update(vectors.lexicon.write(folder), dim=vectors.dim, matrix="matrix.npy")
        manifest["precision"] = precision
        if subwords := vectors.subwords:
            manifest["subwords"] = asdict(subwords.hashing)
            table("buckets.npy", len(subwords.table), subwords.table.__getitem__)
        if record is None:
            table("matrix.npy", len(vectors), vectors.matrix.__getitem__)
            return
        manifest["training"] = {name: getattr(record, name) for name in RECORDED}
        if record.singular_values:
            manifest["singular_values"] = record.singular_values
        if items := record.items:
            manifest["items"] = items.kind
            write_strings(folder / "items.json", items.labels)
            table("items.npy", len(items.labels), items.matrix.__getitem__)
        if record.replicates is not None:
            stacked = record.replicates.reshape(-1, vectors.dim)
            table("replicates.npy", len(stacked), stacked.__getitem__)
        table("input.npy", len(vectors), record.inputs.__getitem__)
        if record.output_kind != "nothing":
            table("output.npy", len(vectors), record.outputs.__getitem__)
        if record.settings["use"] == "sum":
            table("matrix.npy", len(vectors), record.rows)
        else:
            manifest["matrix"] = f"{record.settings['use']}.npy"


def write_table(
    path: Path, shape: tuple[int, ...], rows: Callable[[slice], Matrix], precision: str = "float32"
) -> None:
    """Write a part at a time, so that a sum of tables is never held whole."""
    with path.open("wb") as file:
        header: dict[str, Any] = {"descr": "<f4", "fortran_order": False, "shape": shape}
        if is_packed := precision != "float32":
            header |= {"descr": row_type(precision, shape[1]).descr, "shape": shape[:1]}
        np.lib.format.write_array_header_1_0(file, header)
        for part in parts(shape[0]):
            some = rows(part).astype("<f4")
            file.write((packed(some, precision) if is_packed else some).tobytes())


def read(path: Path) -> VectorTable:
    """The small files are verified now, and the tables when their values are passed on."""

    @cache
    def table(name: str) -> Matrix:
        mapped = np.load(path / name, mmap_mode="r")
        seal.mapped[name] = mapped.base
        return unpacked(mapped)

    with VECTORS.opening(path) as manifest:
        seal = Seal(VECTORS, path, manifest)
        if name := changed(path, manifest, manifest["files"].keys() - TABLES):
            raise ValueError(f"the contents of {name} have changed")
        record = items = subwords = None
        if "training" in manifest and "output_kind" not in manifest["training"]:
            _add_kinds(manifest)
        if "subwords" in manifest:
            subwords = Subwords(Hashing(**manifest["subwords"]), table("buckets.npy"))
        if "items.npy" in manifest["files"]:
            matrix = table("items.npy")
            items = ITEMS[manifest["items"]](read_strings(path / "items.json", len(matrix)), matrix)
        if "training" in manifest:
            more = {"singular_values": manifest.get("singular_values", []), "items": items}
            inputs, is_single = table("input.npy"), manifest["training"]["output_kind"] == "nothing"
            if "replicates.npy" in manifest["files"]:
                more["replicates"] = table("replicates.npy").reshape(-1, *inputs.shape)
            outputs = inputs[:, :0] if is_single else table("output.npy")
            record = Record(inputs, outputs, **manifest["training"], **more)
        lexicon = replace(Lexicon.read(path, manifest), seal=seal)
        if record and "init" in record.settings and lexicon.counts is None:
            lexicon = replace(lexicon, unranked=True)  # which format 2 does not say
        precision = manifest.get("precision", "float32")
        return VectorTable(lexicon, table(manifest["matrix"]), record, subwords, precision)


def _add_kinds(manifest: dict[str, Any]) -> None:
    """In format 2 and earlier, only the settings say what the second table and the items are."""
    training, settings = manifest["training"], manifest["training"]["settings"]
    if settings["method"] == "lsa":
        training["output_kind"], manifest["items"] = "summands", Documents.kind
    elif settings.get("loss") == "hierarchical":
        training["output_kind"] = "unstored tree" if settings["backend"] == "gensim" else "tree"
    else:
        training["output_kind"], manifest["items"] = "contexts", WordPairs.kind


FORMAT = Native()
