"""`init`: training on from earlier vectors.

The corpus's words train, starting from the earlier vectors where those have them. The result has
the earlier words in their rows, followed by the new ones.
"""

import math
import zlib
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from spacy_w2v.backends.engine import assign
from spacy_w2v.embeddings.word_vectors import WordVectors
from spacy_w2v.errors import InputError
from spacy_w2v.settings.training import Settings
from spacy_w2v.vectors.matrix import USUAL_LENGTH, parts
from spacy_w2v.vectors.subwords import Subwords
from spacy_w2v.vocab.hashing import Hashing
from spacy_w2v.vocab.lexicon import Lexicon
from spacy_w2v.vocab.tokenization import Tokenization


class Start:
    """Earlier vectors, and what of them can train."""

    def __init__(self, old: WordVectors) -> None:
        old.verify()
        self.old = old
        is_floret = old.subwords is not None and old.subwords.hashing.is_floret
        self.subwords = old.subwords if is_floret else None
        if not is_floret:
            old.warn_of_lost_subwords("Our hashing is not fastText's, so the new model")
        # Only these models' second table means what ours does.
        has_pair = "loss" in old.settings and old.context is not None
        self.record = old.record if has_pair else None

    def settings(self, given: dict[str, Any]) -> dict[str, Any]:
        """The `given` settings, and those that follow from the earlier vectors."""
        fixed: dict[str, Any] = {"dim": self.old.dim, "subwords": bool(self.subwords)}
        if self.subwords:
            names = ("min_n", "max_n", "buckets", "hashes")
            fixed |= {name: getattr(self.subwords.hashing, name) for name in names}
        use = self.record.settings["use"] if self.record else "input"
        if given.get("freeze") or not self.record:
            fixed["use"] = use
        for name, value in fixed.items():
            if given.get(name, value) != value:
                raise InputError(
                    f"The initial vectors call for {name} = {value}, not {given[name]}. "
                    "Leave it unset."
                )
        if given.get("freeze") and self.subwords:
            raise InputError("Old and new words share subwords' rows. Leave out --freeze.")
        return {"use": use} | given | fixed

    def text_options(self, given: dict[str, Any]) -> dict[str, Any]:
        """Raw text is prepared as the earlier text was, unless other options are given."""
        lexicon = self.old.lexicon
        own: dict[str, Any] = {"phrase_list": lexicon.phrases}
        chosen = any(map(given.get, ("lang", "model", "pretokenized")))
        if not chosen and lexicon.tokenization != Tokenization():
            how = lexicon.tokenization
            own |= {"pretokenized": True} if how.whitespace else {"model": how.pipeline()}
            own |= {"lang": how.lang} if how.whitespace and how.lang != "en" else {}
        own = {name: value for name, value in own.items() if value}
        return own | {"keep_case": not lexicon.folded} | given

    @property
    def hashing(self) -> Hashing | None:
        return self.subwords.hashing if self.subwords else None

    @cached_property
    def fingerprint(self) -> str:
        table = self.subwords.table if self.subwords else self.old.matrix
        checksum = zlib.crc32(repr(self.old.words).encode())
        for part in parts(len(table)):
            checksum = zlib.crc32(table[part].tobytes(), checksum)
        return f"{checksum:08x}"

    @cached_property
    def scale(self) -> float:
        """Vectors from elsewhere train at about the usual length. A power of two loses no bits."""
        settings = self.old.settings
        is_ours = self.record and ("init" not in settings or settings["use"] != "input")
        if self.subwords or is_ours:
            return 1.0
        norms = self.old.norms[self.old.filled]
        return 2.0 ** round(math.log2(USUAL_LENGTH / (np.median(norms) if len(norms) else 1)))

    def check(self, lexicon: Lexicon) -> None:
        if self.subwords and lexicon.folded != self.old.lexicon.folded:
            remedy = "--fold-case" if self.old.lexicon.folded else "--keep-case"
            raise InputError(
                "The corpus and the initial subwords treat letter case differently. Prepare the "
                f"text with {remedy}."
            )

    def _own_rows(self, lexicon: Lexicon) -> np.ndarray:
        """The earlier row that each word of the corpus trains, or -1. A folded `paris` trains
        `Paris` if there is no `paris`."""
        words = self.old.words
        rows = dict(zip(map(lexicon.fold, reversed(words)), range(len(words))[::-1], strict=True))
        rows |= zip(words, range(len(words)), strict=True)
        return np.array([rows.get(word, -1) for word in lexicon.words], np.int64)

    def initialise(self, kernel: Any, lexicon: Lexicon, settings: Settings) -> None:
        """A word that shared another's row, as `King` or in a pruned table, starts from that."""
        rows = self._own_rows(lexicon)
        rows[~np.append(self.old.filled, False)[rows]] = -1  # zeros are no vector
        for place in np.flatnonzero(rows < 0).tolist():
            row = self.old.find(lexicon.words[place])
            rows[place] = -1 if row is None else row
        known, state = np.flatnonzero(rows >= 0), kernel.state()
        sources = [self.record.inputs, self.record.outputs] if self.record else [self.old.matrix]
        scales = self.scale, 1 / self.scale
        for side, source in enumerate(sources):
            if side == 0 and self.subwords:
                assign(state[0], self.subwords.table)
                continue
            for places in map(known.__getitem__, parts(len(known))):
                assign(state[side], source[rows[places]] * scales[side], places)
            if "freeze" in settings:
                kernel.freeze(side, rows >= 0)

    def merged(self, trained: WordVectors) -> WordVectors:
        old, new, record = self.old.lexicon, trained.lexicon, trained.record
        assert record is not None
        rows = self._own_rows(new)
        added = np.flatnonzero(rows < 0)
        rows[added] = len(old.words) + np.arange(len(added))
        words = old.words + [new.words[place] for place in added.tolist()]
        counts = None
        if old.counts is not None or not old.words:
            counts = np.zeros(len(words), np.int64)
            counts[: len(old.words)] = 0 if old.counts is None else old.counts
            counts[rows] += new.counts
        place, taken = rows.tolist(), set(words)
        spellings = old.spellings | {key: place[row] for key, row in new.keys.items()}
        lexicon = Lexicon(
            *(words, counts, {key: row for key, row in spellings.items() if key not in taken}),
            *(old.folded, new.tokenization, tuple(sorted({*old.phrases, *new.phrases}))),
            plain=new.plain,
            unranked=old.unranked or bool(len(added)),
        )
        inputs, outputs = np.zeros((2, len(words), trained.dim), np.float32)
        inputs[: len(old.words)] = self.record.inputs if self.record else self.old.matrix
        outputs[: len(old.words)] = self.record.outputs if self.record else 0
        inputs[rows], outputs[rows] = record.inputs / self.scale, record.outputs * self.scale
        subwords: Subwords | None = trained.subwords
        record = replace(
            record, inputs=subwords.vectors(words) if subwords else inputs, outputs=outputs
        )
        return WordVectors(lexicon, record=record, subwords=subwords)


def name_of(init: object) -> str:
    """What the settings record."""
    return init if isinstance(init, str) else "the given vectors"
