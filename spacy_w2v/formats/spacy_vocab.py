"""Vectors into and out of a loaded spaCy pipeline.

spaCy drops `Vectors(attr="LOWER")` on saving, after which `King` silently gets zeros. So each
spelling is an extra key on its word's row, which survives saving, packaging and `spacy train`.
Floret mode keeps that attribute and takes no keys, so its words are listed in the lookups.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import LOWER, ORTH
from spacy.language import Language
from spacy.util import OOV_RANK
from spacy.vectors import Vectors
from spacy.vocab import Vocab
from thinc.api import get_current_ops, to_numpy

from spacy_w2v.errors import InputError, warn
from spacy_w2v.io.manifests import Seal
from spacy_w2v.vectors.subwords import Subwords
from spacy_w2v.vectors.table import VectorTable
from spacy_w2v.vocab.hashing import Hashing
from spacy_w2v.vocab.lexicon import Lexicon
from spacy_w2v.vocab.runtime import FOLDING, PHRASES, fold_subwords, notes_of, saved_attribute
from spacy_w2v.vocab.tokenization import Tokenization

META_KEY, FLAGS = "spacy_w2v", ("folded", "plain", "unranked")
# spaCy's names for the fields of `Hashing`.
FLORET = {"min_n": "minn", "max_n": "maxn", "hashes": "hash_count", "seed": "hash_seed"}
FLORET |= {"bow": "bow", "eow": "eow"}


def to_spacy(vectors: VectorTable, nlp: Language | None = None) -> Language:
    """Put the vectors into `nlp`, or into a blank pipeline with their tokenizer."""
    vectors.verify()
    if nlp is None:
        nlp = vectors.lexicon.tokenization.pipeline()
        nlp.meta["name"] = "vectors"
        if names := ", ".join(vectors.lexicon.components):
            warn(
                f"The new pipeline has the vectors and the tokenizer, but not {names}. Use "
                "`spacy package` for a whole pipeline, or attach to put vectors into one."
            )
    else:
        _check_no_dependants(nlp)
    lexicon, subwords, array = vectors.lexicon, vectors.subwords, get_current_ops().xp.array
    strings, common = nlp.vocab.strings, {"name": f"{nlp.lang}.vectors"}
    blank: dict[str, int] = {}
    if subwords and subwords.hashing.is_floret:
        hashing = {theirs: getattr(subwords.hashing, ours) for ours, theirs in FLORET.items()}
        common |= {"mode": "floret", "attr": "LOWER" if lexicon.folded else "ORTH"}
        table = Vectors(strings=strings, data=array(subwords.table), **common, **hashing)
        lexicon.install(nlp, hashed=True)
    else:
        vectors.warn_of_lost_subwords("spaCy hashes in another way than fastText, so a pipeline")
        table = Vectors(strings=strings, data=array(vectors.matrix), **common)
        filled = vectors.filled
        lexicon.install(nlp)
        for key, row in _keys(lexicon, filled.tolist()).items():
            table.add(strings.add(key), row=row)
        blank = {lexicon.words[row]: row for row in np.flatnonzero(~filled).tolist()}
    nlp.vocab.vectors = table
    fold_subwords(nlp.vocab)
    for lexeme in nlp.vocab:
        lexeme.rank = table.key2row.get(lexeme.orth, OOV_RANK)
    nlp.meta[META_KEY] = {name: getattr(lexicon, name) for name in FLAGS} | {"zeros": blank}
    return nlp


def _keys(lexicon: Lexicon, filled: list[bool]) -> dict[str, int]:
    """The keys of the `filled` rows. spaCy labels a row by its last key, so the words come last."""
    variants = lexicon.fold.variants
    keys = {form: row for key, row in lexicon.keys.items() for form in variants(key)} | lexicon.keys
    for word in lexicon.words:
        keys[word] = keys.pop(word)
    return keys if all(filled) else {key: row for key, row in keys.items() if filled[row]}


def _check_no_dependants(nlp: Language) -> None:
    """A component that was trained with static vectors gives wrong answers with any others."""
    if not isinstance(nlp, Language):
        raise InputError(f"Expected a spaCy pipeline, not {nlp!r:.60}. Use spacy.load(name).")
    for name, component in nlp.components:
        model: Any = getattr(component, "model", None)
        layers = model.walk() if hasattr(model, "walk") else ()
        trained = any(layer.name == "static_vectors" and layer.has_param("W") for layer in layers)
        if trained or (nlp.vocab.vectors.size and hasattr(component, "kb")):
            raise InputError(
                f"The component {name!r} was trained on the pipeline's own vectors, and would go "
                "wrong with others. Choose a pipeline without vectors, such as en_core_web_sm, or "
                "train again with --paths.vectors."
            )


def lexicon_of(
    vocab: Vocab, name: str, zeros: dict[str, int] | None = None
) -> tuple[Lexicon, slice | NDArray[np.intp]]:
    """The words of a vocab's table, and which of its rows they have. The words of rows of `zeros`
    are no keys."""
    table = vocab.vectors
    if getattr(table, "mode", None) != "default" or not table.n_keys:
        raise InputError(f"{name} has no word vectors. Choose one such as en_core_web_md.")
    try:
        rows = {vocab.strings[key]: row for key, row in table.key2row.items()}
    except KeyError:
        raise InputError(f"{name} has vectors for words that its strings lack.") from None
    used = sorted(set(rows.values()))
    # Main spellings are the last keys in our tables, and the first in those that spaCy pruned.
    pairs = [*rows.items()]
    ours = [row for _, row in pairs[-len(used) :]] == used
    mains = {row: key for key, row in (pairs if ours else reversed(pairs))}
    for word, row in (zeros or {}).items():
        if row < len(table) and not table.data[row].any() and word not in rows:
            mains.setdefault(row, word)
    used = sorted(mains)
    place = {row: place for place, row in enumerate(used)}
    spellings = {key: place[row] for key, row in pairs if key != mains[row]}
    lexicon = Lexicon.of([mains[row] for row in used], spellings=spellings)
    return lexicon, slice(len(used)) if used[-1] < len(used) else np.array(used)


def is_hashed(vocab: Vocab) -> bool:
    return getattr(vocab.vectors, "mode", None) == "floret"


def hashed_vectors(vocab: Vocab, name: str) -> VectorTable:
    """A table in floret mode, with its words if it is ours."""
    table, notes = vocab.vectors, notes_of(vocab)
    words, attribute = notes.get("words", []), saved_attribute(table)
    if attribute not in (ORTH, LOWER):
        raise InputError(f"{name} hashes something other than its tokens' text. Choose another.")
    hashing = {ours: getattr(table, theirs) for ours, theirs in FLORET.items()}
    subwords = Subwords(Hashing(len(table), **hashing), to_numpy(table.data))
    lexicon = Lexicon(words, folded=attribute == LOWER, plain=not notes.get("composed"))
    lexicon = replace(lexicon, tokenization=Tokenization(vocab.lang or "xx"))
    return VectorTable(lexicon, subwords.vectors(words), subwords=subwords)


def from_spacy(
    nlp: Language, name: str, components: list[str], seal: Seal | None = None
) -> VectorTable:
    if is_hashed(nlp.vocab):
        hashed = hashed_vectors(nlp.vocab, f"The pipeline {name}")
        lexicon, matrix, subwords = hashed.lexicon, hashed.matrix, hashed.subwords
    else:
        ours = nlp.meta.get(META_KEY, {})
        lexicon, rows = lexicon_of(nlp.vocab, f"The pipeline {name}", ours.get("zeros"))
        flags: Any = {"plain": bool(ours)} | {flag: ours[flag] for flag in FLAGS if flag in ours}
        lexicon = replace(lexicon, **flags)
        matrix, subwords = to_numpy(nlp.vocab.vectors.data)[rows], None
    lexicon = replace(
        lexicon,
        seal=seal,
        tokenization=Tokenization.of(nlp),
        phrases=tuple(notes_of(nlp.vocab).get("phrases", ())),
        components=tuple(name for name in components if name not in (PHRASES, FOLDING)),
    )
    for row in np.flatnonzero(~np.isfinite(matrix).all(1))[:1]:
        word = lexicon.words[row]
        raise InputError(f"{name}: the vector of {word!r} is not finite. Build the pipeline again.")
    return VectorTable(lexicon, matrix, subwords=subwords)
