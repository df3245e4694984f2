"""gensim's `KeyedVectors`, a pickle. A saved model opens too, and gives its word vectors."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from spacy_w2v.errors import InputError, require
from spacy_w2v.formats.format import Format, Target
from spacy_w2v.formats.rows.content import Block, collected
from spacy_w2v.formats.rows.damage import sound_rows
from spacy_w2v.formats.rows.keys import rows_for
from spacy_w2v.io.inputs import created
from spacy_w2v.settings.loading import LoadSettings
from spacy_w2v.vectors.subwords import Subwords
from spacy_w2v.vectors.table import VectorTable
from spacy_w2v.vocab.hashing import Hashing
from spacy_w2v.vocab.lexicon import Lexicon, has_capitals


class Gensim(Format):
    name, suffixes = "gensim", (".kv",)

    def holds(self, source: str, asked: bool) -> bool:
        """A pickle can run any code, so none is opened unasked."""
        return asked and os.path.isfile(source)

    def read(self, source: str, settings: LoadSettings) -> VectorTable:
        path = Path(source)
        require("gensim", str(path))
        from gensim.utils import SaveLoad

        try:
            saved = SaveLoad.load(str(path.resolve()))  # a relative name could be taken for a URL
            return from_gensim(getattr(saved, "wv", saved), str(path), settings)
        except (InputError, MemoryError):
            raise
        except Exception as error:  # unpickling can raise anything
            raise InputError(
                f"gensim cannot open {path} as KeyedVectors ({error!r:.150}). Check that it is "
                "whole, with its .npy files beside it; for a GloVe or word2vec file, leave out "
                "--from."
            ) from None

    def adopt(self, source: Any, settings: LoadSettings) -> VectorTable | None:
        if not hasattr(keyed := getattr(source, "wv", source), "index_to_key"):
            return None
        return from_gensim(keyed, "The KeyedVectors", settings).copy()

    def write(self, vectors: VectorTable, target: Target) -> int:
        saved = to_gensim(vectors, target.replace_spaces)
        saved.lifecycle_events = None  # or it would note the time
        with target.file.writing() as new, created(new, target.path.suffix) as file:
            saved.save(file)  # given a name, gensim would write large arrays to further files
        return len(saved)


def from_gensim(saved: Any, name: str, settings: LoadSettings) -> VectorTable:
    matrix, counts = np.asarray(saved.vectors, np.float32), saved.expandos.get("count")
    # gensim leaves a spare row, with no key, for each duplicate that it has read.
    rows = [row for row, key in enumerate(saved.index_to_key) if key is not None]
    keys = [str(saved.index_to_key[row]) for row in rows]
    values = matrix if len(rows) == len(matrix) else matrix[rows]
    block = Block(keys, values, range(1, len(keys) + 1))
    ((words, values),) = sound_rows([block], name, "row", None, settings)
    lexicon, subwords = Lexicon(words), None
    # On reading a word2vec file, gensim makes up counts that fall by one.
    if counts is not None and counts[rows].all() and (np.diff(counts[rows]) != -1).any():
        count_of = dict(zip(keys, counts[rows].tolist(), strict=True))
        lexicon = replace(lexicon, counts=np.array([*map(count_of.get, words)]))
    if getattr(saved, "bucket", 0) and saved.max_n >= max(saved.min_n, 1):
        hashing = Hashing(saved.bucket, saved.min_n, saved.max_n, scheme="fasttext")
        subwords = Subwords(hashing, np.asarray(saved.vectors_ngrams, np.float32))
    lexicon = replace(lexicon, folded=not has_capitals(keys), plain=bool(subwords))
    return VectorTable(lexicon, values, subwords=subwords)


def to_gensim(vectors: VectorTable, replace_spaces: str | None = None) -> Any:
    require("gensim", "The gensim format")
    from gensim.models import KeyedVectors

    keyed, (rows, count) = KeyedVectors(vectors.dim), rows_for(FORMAT, vectors, replace_spaces)
    keyed.index_to_key, keyed.vectors = collected(rows, vectors.dim, count)
    keyed.key_to_index = {key: row for row, key in enumerate(keyed.index_to_key)}
    if vectors.counts is not None and len(vectors) == count:
        keyed.expandos["count"] = np.array(vectors.counts)
    return keyed


FORMAT = Gensim()
