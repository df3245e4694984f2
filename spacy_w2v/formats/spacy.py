"""A spaCy pipeline: a folder, a wheel, an installed name or an `nlp`."""

import os
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from spacy_w2v.errors import InputError
from spacy_w2v.formats.format import Format, Target
from spacy_w2v.formats.rows.keys import rekeyed
from spacy_w2v.host.imports import import_spacy
from spacy_w2v.io.inputs import reading
from spacy_w2v.io.manifests import PIPELINE, Seal
from spacy_w2v.io.outputs import OutputFolder
from spacy_w2v.settings.loading import LoadSettings
from spacy_w2v.vectors.precision import PACKED, unpack_into
from spacy_w2v.vectors.table import VectorTable
from spacy_w2v.vocab.tokenization import load_pipeline

SEALED = ("vocab/vectors", "vocab/key2row")


class Spacy(Format):
    name, manifest, lists_variants = "spacy", PIPELINE, True

    def holds(self, source: str, asked: bool) -> bool:
        if os.path.isdir(source):
            return Path(source, "config.cfg").exists()
        if os.path.exists(source):
            return source.endswith(".whl")
        from importlib.metadata import entry_points

        return source in entry_points(group="spacy_models").names

    def read(self, source: str, settings: LoadSettings) -> VectorTable:
        if not source.endswith(".whl"):
            return _vectors_in(source, source)
        with (
            reading(source),
            zipfile.ZipFile(source) as wheel,
            tempfile.TemporaryDirectory() as folder,
        ):
            wheel.extractall(folder)
            for config in Path(folder).glob("*/*/config.cfg"):
                return _vectors_in(str(config.parent), source)
        raise InputError(f"{source} holds no spaCy pipeline. Check the path.")

    def adopt(self, source: Any, settings: LoadSettings) -> VectorTable | None:
        if not hasattr(source, "component_names"):
            return None
        from spacy_w2v.formats.spacy_vocab import from_spacy

        name = f"{source.lang}_{source.meta['name']}"
        return from_spacy(source, name, source.component_names).copy()

    def write(self, vectors: VectorTable, target: Target) -> int:
        import_spacy()
        from spacy_w2v.formats.spacy_vocab import to_spacy

        write_pipeline(to_spacy(rekeyed(self, vectors, target)), target.folder(PIPELINE))
        return len(vectors)


def write_pipeline(nlp: Any, output: OutputFolder) -> None:
    with output.writing() as (folder, _):
        nlp.to_disk(folder)


def _vectors_in(source: str, name: str) -> VectorTable:
    """Components are not built, so nothing that they need, such as torch, is imported."""
    util = import_spacy().util
    from spacy_w2v.formats.spacy_vocab import META_KEY, from_spacy

    folder = Path(source) if Path(source).is_dir() else util.get_package_path(source)
    try:
        meta = util.load_meta(folder / "meta.json")
    except (OSError, ValueError) as error:
        raise InputError(f"{name} is no whole spaCy pipeline ({error}). Copy it again.") from None
    components = meta.get("components", [])
    precision = meta.get(META_KEY, {}).get("precision", "float32")
    nlp = load_pipeline(source, exclude=components)
    if (folder / "vocab" / PACKED).exists():  # an installed package unpacks its own
        unpack_into(nlp.vocab, folder / "vocab")
    vectors = from_spacy(nlp, name, components, _seal(folder))
    vectors.precision = precision
    return vectors


def _seal(folder: Path) -> Seal | None:
    """For the vectors in a pipeline's folder that we wrote."""
    if not (manifest := PIPELINE.manifest_of(folder)):
        return None
    seal = Seal(PIPELINE, folder, manifest)
    try:
        seal.mapped = {name: np.memmap(folder / name, mode="r") for name in SEALED}
    except (OSError, ValueError) as error:
        raise PIPELINE.damaged(folder, error) from None
    return seal


FORMAT = Spacy()
