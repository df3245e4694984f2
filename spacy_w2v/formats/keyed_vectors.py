"""gensim's `KeyedVectors`, a pickle. A saved model opens too, and gives its word vectors."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from spacy_w2v.errors import InputError, require
from spacy_w2v.files import created
from spacy_w2v.formats.content import Block, Rows, collected
from spacy_w2v.formats.screening import screened
from spacy_w2v.formats.settings import LoadSettings
from spacy_w2v.lexicon import Lexicon, has_capitals
from spacy_w2v.outputs import OutputFile
from spacy_w2v.vectors.subwords import Hashing, Subwords
from spacy_w2v.vectors.table import WordVectors


def read(path: Path, settings: LoadSettings) -> WordVectors:
    require("gensim", str(path))
    from gensim.utils import SaveLoad

    try:
        saved = SaveLoad.load(str(path.resolve()))  # a relative name could be taken for a URL
        return from_gensim(getattr(saved, "wv", saved), str(path), settings)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # unpickling can raise anything
        raise InputError(
            f"gensim cannot open {path} as KeyedVectors ({error!r:.150}). Check that it is whole, "
            "with its .npy files beside it; for a GloVe or word2vec file, leave out --from."
        ) from None


def from_gensim(saved: Any, name: str, settings: LoadSettings) -> WordVectors:
    matrix, counts = np.asarray(saved.vectors, np.float32), saved.expandos.get("count")
    # gensim leaves a spare row, with no key, for each duplicate that it has read.
    rows = [row for row, key in enumerate(saved.index_to_key) if key is not None]
    keys = [str(saved.index_to_key[row]) for row in rows]
    values = matrix if len(rows) == len(matrix) else matrix[rows]
    block = Block(keys, values, range(1, len(keys) + 1))
    ((words, values),) = screened([block], name, "row", None, settings)
    lexicon, subwords = Lexicon(words), None
    # On reading a word2vec file, gensim makes up counts that fall by one.
    if counts is not None and counts[rows].all() and (np.diff(counts[rows]) != -1).any():
        count_of = dict(zip(keys, counts[rows].tolist(), strict=True))
        lexicon = replace(lexicon, counts=np.array([*map(count_of.get, words)]))
    if getattr(saved, "bucket", 0) and saved.max_n >= max(saved.min_n, 1):
        hashing = Hashing(saved.bucket, saved.min_n, saved.max_n, scheme="fasttext")
        subwords = Subwords(hashing, np.asarray(saved.vectors_ngrams, np.float32))
    lexicon = replace(lexicon, folded=not has_capitals(keys), plain=bool(subwords))
    return WordVectors(lexicon, values, subwords=subwords)


def write(output: OutputFile, vectors: WordVectors, rows: Rows) -> None:
    require("gensim", "The gensim format")
    from gensim.models import KeyedVectors

    saved = KeyedVectors(vectors.dim)
    saved.index_to_key, saved.vectors = collected(rows, vectors.dim, len(vectors))
    saved.key_to_index = {key: row for row, key in enumerate(saved.index_to_key)}
    if vectors.counts is not None and len(vectors) == len(saved):
        saved.expandos["count"] = np.array(vectors.counts)
    saved.lifecycle_events = None  # or it would note the time
    with output.writing() as new, created(new, output.path.suffix) as file:
        saved.save(file)  # given a name, gensim would write large arrays to further files
