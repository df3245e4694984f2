"""Vectors in a spaCy pipeline.

spaCy drops `Vectors(attr="LOWER")` on saving, after which `King` silently gets zeros. So each
spelling is an extra key on its word's row, which survives saving, packaging and `spacy train`.
"""

import tempfile
import zipfile
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.vectors import Vectors

from spacy_w2v.errors import InputError
from spacy_w2v.files import reading
from spacy_w2v.lexicon import Lexicon, Tokenization, load_pipeline
from spacy_w2v.vectors.table import WordVectors

META_KEY = "spacy_w2v"


def to_spacy(vectors: WordVectors) -> Language:
    nlp = vectors.lexicon.tokenization.pipeline()
    nlp.meta.update({"name": "vectors", META_KEY: {"folded": vectors.lexicon.folded}})
    strings = nlp.vocab.strings
    table = Vectors(strings=strings, data=np.array(vectors.matrix), name=f"{nlp.lang}.vectors")
    others = {**_case_variants(vectors), **vectors.keys}
    for word in vectors.words:
        others.pop(word, None)
    # spaCy labels a row by its last key, so the words themselves come last.
    for key, row in [*others.items(), *zip(vectors.words, range(len(vectors)), strict=True)]:
        table.add(strings.add(key), row=row)
    nlp.vocab.vectors = table
    return nlp


def _case_variants(vectors: WordVectors) -> dict[str, int]:
    """Title and upper case of each key, where they fold back to it: `straße` is not `STRASSE`."""
    if not vectors.lexicon.folded:
        return {}
    return {
        variant: row
        for key, row in vectors.keys.items()
        for variant in (key.upper(), key.title(), key.capitalize())
        if variant.lower() == key
    }


def from_spacy(nlp: Language, name: str) -> WordVectors:
    table, ours = nlp.vocab.vectors, nlp.meta.get(META_KEY)
    if getattr(table, "mode", None) != "default" or not table.n_keys:
        raise InputError(f"The pipeline {name} has no table of word vectors. Choose another.")
    rows = {nlp.vocab.strings[key]: row for key, row in table.key2row.items()}
    # A row's main spelling is its last key in our pipelines, and its first in pruned ones.
    mains = {row: key for key, row in (rows.items() if ours else reversed(rows.items()))}
    place = {row: place for place, row in enumerate(sorted(mains))}
    lexicon = Lexicon(
        words=[mains[row] for row in place],
        spellings={key: place[row] for key, row in rows.items() if key != mains[row]},
        folded=bool(ours and ours["folded"]),
        tokenization=Tokenization.of(nlp),
    )
    return WordVectors(lexicon, table.data[list(place)])


def read(name: str) -> WordVectors:
    """From a pipeline's folder, wheel or installed name."""
    if not name.endswith(".whl"):
        return from_spacy(load_pipeline(name), name)
    with reading(name), zipfile.ZipFile(name) as wheel, tempfile.TemporaryDirectory() as folder:
        wheel.extractall(folder)
        for config in Path(folder).glob("*/*/config.cfg"):
            return from_spacy(load_pipeline(str(config.parent)), name)
    raise InputError(f"{name} holds no spaCy pipeline. Check the path.")
