"""The words that a corpus and its vectors share, and how text is turned into them."""

import json
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, filterfalse, islice
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unicodedata import is_normalized, normalize

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.io.manifests import Seal
from spacy_w2v.vocab.folding import Folding
from spacy_w2v.vocab.tokenization import Tokenization

if TYPE_CHECKING:
    from spacy.language import Language

SPECIAL_TOKEN = re.compile(r"<.+>|\[.+\]")  # such as <UNK> and [PAD]
FITTED_WORDS, FITTED_AMONG = 200, 10_000  # so many of the first words show if a tokenizer fits


def as_word(item: Any) -> str | None:
    """A string as it is, and an integer id as its digits. Nothing else is a word."""
    if isinstance(item, str):
        return str(item)  # spaCy refuses subclasses, such as NumPy's
    return str(item) if isinstance(item, Integral) and not isinstance(item, bool) else None


def has_capitals(words: list[str]) -> bool:
    cased = compress(words, map(str.__ne__, words, map(str.lower, words)))
    return not all(map(SPECIAL_TOKEN.fullmatch, cased))


@dataclass(frozen=True, repr=False)
class Lexicon:
    """Words in row order, with what is known about them."""

    words: list[str]
    counts: NDArray[np.int64] | None = None
    spellings: dict[str, int] = field(default_factory=dict)  # other forms seen, and their rows
    folded: bool = False  # whether case was folded
    tokenization: Tokenization = field(default_factory=Tokenization)
    phrases: tuple[str, ...] = ()  # the keys that are several tokens
    components: tuple[str, ...] = ()  # of the pipeline that it was read from; not stored
    plain: bool = False  # whether keys were made by `str.lower` alone, in no normal form
    unranked: bool = False  # whether rows are known not to be in order of frequency
    seal: Seal | None = field(default=None, compare=False)  # of its folder

    @classmethod
    def of(cls, words: list[str], **known: Any) -> "Lexicon":
        """Words from elsewhere, whose case counts as folded if none has a capital."""
        return cls(words, folded=not has_capitals(words), **known)

    def __repr__(self) -> str:
        return f"<Lexicon: {len(self.words):,} words, {len(self.spellings):,} other spellings>"

    @cached_property
    def keys(self) -> dict[str, int]:
        """The row of each word and of each other spelling."""
        return self.spellings | dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def fold(self) -> Folding:
        """From a spelling to its key."""
        return self.folding(self.folded)

    def folding(self, folded: bool) -> Folding:
        return Folding(folded) if self.plain else Folding.of(self.tokenization.lang, folded)

    def find(self, word: str) -> int | None:
        """The row of a string: as it is spelled, or folded, or in another normal form."""
        row = self.keys.get(word)
        if row is None:
            row = self.keys.get(key := self.fold(word))
        if row is None and not key.isascii():
            row = self.keys.get(key := normalize("NFC", key), self._uncomposed.get(key))
        return row

    @cached_property
    def _uncomposed(self) -> dict[str, int]:
        keys = [*filterfalse(str.isascii, reversed(self.keys))]
        return {
            normalize("NFC", key): self.keys[key] for key in keys if not is_normalized("NFC", key)
        }

    @cached_property
    def nlp(self) -> "Language":
        """A blank pipeline that turns text into these words."""
        return self.install(self.tokenization.pipeline())

    def install(self, nlp: "Language", hashed: bool = False) -> "Language":
        """Make `nlp` merge these phrases and no others. A `hashed` table needs the words too."""
        from spacy_w2v.vocab import runtime

        for name in {runtime.PHRASES, runtime.FOLDING} & {*nlp.component_names}:
            nlp.remove_pipe(name)
        had_notes = runtime.TABLE in nlp.vocab.lookups
        if had_notes:
            nlp.vocab.lookups.remove_table(runtime.TABLE)
        if phrases := self.merged_by(nlp):
            nlp.add_pipe(runtime.PHRASES, config={"after_components": bool(nlp.component_names)})
        elif hashed and (self.fold.dotless or self._uncomposed) and not self.plain:
            nlp.add_pipe(runtime.FOLDING)
        if phrases or hashed or had_notes:
            notes = {"phrases": phrases, "words": self.words if hashed else []}
            runtime.write_notes(nlp.vocab, notes | vars(self.fold))
        return nlp

    def merged_by(self, nlp: "Language") -> list[str]:
        """The keys for `w2v_phrases` to put together: the phrases, or all of them if the tokenizer
        does not fit the words. One that gives single characters is no fit for any longer word."""
        first = self.words[:FITTED_AMONG]
        sample = {*first[:: len(first) // FITTED_WORDS + 1]} - {*self.phrases}
        split = [word for word in sample if len(nlp.tokenizer(word)) > 1]
        by_characters = split and getattr(nlp.tokenizer, "segmenter", None) == "char"
        if by_characters or 2 * self._unreached(split, nlp) > len(sample):
            return sorted({self.fold(key) for key in self.keys if len(key) > 1})
        return sorted(filter(self.keys.__contains__, self.phrases))

    def _unreached(self, split: list[str], nlp: "Language") -> int:
        """How many of these words have no other spelling that is one token, as `duck|NOUN` has."""
        rows = {self.keys[word] for word in split}
        others = ((key, row) for key, row in self.spellings.items() if row in rows)
        return len(rows - {row for key, row in others if len(nlp.tokenizer(key)) == 1})

    def first(self, count: int) -> "Lexicon":
        return replace(
            self,
            words=self.words[:count],
            counts=None if self.counts is None else self.counts[:count],
            spellings={key: row for key, row in self.spellings.items() if row < count},
        )

    def reordered(self, order: NDArray[np.intp]) -> "Lexicon":
        places = np.argsort(order).tolist()
        return replace(
            self,
            words=[self.words[row] for row in order.tolist()],
            counts=None if self.counts is None else self.counts[order],
            spellings={key: places[row] for key, row in self.spellings.items()},
        )

    def write(self, folder: Path) -> dict[str, Any]:
        """Write the lexicon's files, and return its part of the folder's manifest."""
        spellings = sorted(sorted(self.spellings), key=self.spellings.__getitem__)
        write_strings(folder / "words.json", self.words)
        write_strings(folder / "spellings.json", spellings)
        np.save(folder / "spelling_rows.npy", np.array(sorted(self.spellings.values()), "<i4"))
        if self.counts is not None:
            np.save(folder / "counts.npy", self.counts)
        if self.phrases:
            write_strings(folder / "phrases.json", [*self.phrases])
        how = self.tokenization
        (folder / "tokenizer.bin").write_bytes(how.state)
        tokenizer = {name: value for name, value in vars(how).items() if name != "state"}
        flags = {name: getattr(self, name) for name in ("folded", "plain", "unranked")}
        return {"words": len(self.words), **flags, "tokenizer": tokenizer}

    @classmethod
    def read(cls, folder: Path, manifest: dict[str, Any], limit: int | None = None) -> "Lexicon":
        """Read the first `limit` words, or all; the rest cost no memory."""
        count = manifest["words"] if limit is None else min(limit, manifest["words"])
        rows = np.load(folder / "spelling_rows.npy", mmap_mode="r")
        rows = rows[: np.searchsorted(rows, count)]
        spellings = read_strings(folder / "spellings.json", len(rows))
        counted, phrased = (name in manifest["files"] for name in ("counts.npy", "phrases.json"))
        return cls(
            read_strings(folder / "words.json", count),
            np.array(np.load(folder / "counts.npy", mmap_mode="r")[:count]) if counted else None,
            dict(zip(spellings, rows.tolist(), strict=True)),
            manifest["folded"],
            Tokenization(**manifest["tokenizer"], state=(folder / "tokenizer.bin").read_bytes()),
            tuple(json.loads((folder / "phrases.json").read_bytes()) if phrased else ()),
            plain=manifest.get("plain", True),
            unranked=manifest.get("unranked", False),
        )


def write_strings(path: Path, strings: list[str]) -> None:
    """A JSON array with one string on each line, so that its start can be read alone."""
    path.write_bytes(json.dumps(strings, ensure_ascii=False, separators=(",\n", ":")).encode())


def read_strings(path: Path, count: int) -> list[str]:
    with path.open("rb") as file:
        head = b"".join(islice(file, count)).rstrip(b",\n]")
    strings: list[str] = json.loads(head + b"]") if count else []
    if len(strings) != count:
        raise ValueError(f"{path.name} should have {count:,} entries")
    return strings
