"""From rows as found to sound rows with distinct words, whatever the format."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from spacy_w2v.errors import InputError, warn
from spacy_w2v.formats.rows.content import CUT_OFF, Block, Rows
from spacy_w2v.settings.loading import LoadSettings

NOT_FINITE = "it has a value that is NaN or not finite in float32, as after training diverges"
MAYBE_MISALIGNED = ", or the rows are misaligned, as when the header has the wrong width"
SKIP = "or pass --skip-damaged to load the sound rows"
ENDS_IN_DECIMAL = re.compile(r" \d+\.\d+$")
LONG_KEY = 40  # bytes; no trainer cuts keys shorter


@dataclass
class Tally:
    """How often something was met, and the first time."""

    count: int = 0
    first: str = ""

    def add(self, what: str) -> None:
        self.count, self.first = self.count + 1, self.first or what


def sound_rows(
    blocks: Iterable[Block], name: str, unit: str, promised: int | None, settings: LoadSettings
) -> Rows:
    """Refuse or skip damaged rows, drop repeated keys, and stop at the limit.

    `unit` is what a block's places count, and `promised` is the header's number of rows.
    """
    seen: set[str] = set()
    damaged, repeated, mended, doubtful = Tally(), Tally(), Tally(), Tally()
    found, limit, encoding = 0, settings["limit"], settings["encoding"]
    for block in blocks:
        not_finite = np.flatnonzero(~np.isfinite(block.values).all(1)).tolist()
        faults = dict.fromkeys(not_finite, NOT_FINITE) | block.faults
        words, kept = [], []
        for index, key in enumerate(block.keys):
            try:
                word = key if isinstance(key, str) else key.decode(encoding)
            except UnicodeDecodeError as error:
                word = error.object.decode(encoding, "replace")
                if not _is_cut(error):
                    fault = f"the key {word[:40]!r} is not {encoding} (to name another encoding: "
                    fault += "--encoding latin-1)" + MAYBE_MISALIGNED * (unit == "row")
                    faults.setdefault(index, fault)
                elif index not in faults:
                    mended.add(f"{unit} {block.places[index]}")
            if index in faults:
                fault = f"{unit} {block.places[index]}: {faults[index]}"
                if not settings["skip_damaged"]:
                    raise InputError(f"{name}, {fault}. Mend or replace the file, {SKIP}.")
                damaged.add(fault)
            elif word in seen:
                repeated.add(f"{word[:40]!r} at {unit} {block.places[index]}")
            else:
                if " " in word and ENDS_IN_DECIMAL.search(word) and unit == "line":
                    doubtful.add(f"{word[:40]!r} at line {block.places[index]}")
                seen.add(word)
                words.append(word)
                kept.append(index)
                if len(seen) == limit:
                    break
        found += len(block.keys)
        if words:
            yield words, block.values if len(kept) == len(block.keys) else block.values[kept]
        if len(seen) == limit:
            break
    if promised is not None and len(seen) != limit:
        _check_count(name, found, promised, settings["skip_damaged"])
    if not seen:
        raise InputError(f"{name} holds no vectors. {damaged.first or 'Check the path'}.")
    for tally, what in (
        (damaged, "damaged rows skipped"),
        (repeated, "duplicate keys dropped, each keeping its first row"),
        (mended, f"keys cut inside a {encoding} character, which now end in U+FFFD"),
        (doubtful, "keys that end in a number, unless their rows have a value too many"),
    ):
        if tally.count:
            warn(f"{name}: {what}: {tally.count:,}. The first: {tally.first}.")


def _is_cut(error: UnicodeDecodeError) -> bool:
    """Whether a key was cut inside its last character, as word2vec.c cuts long keys.

    A short word that ends in a small accented letter of Latin-1 looks the same, and is not.
    """
    whole, part = error.object[: error.start], error.object[error.start :]
    latin = len(part) == 1 and part >= b"\xdf" and whole.isascii() and len(whole) < LONG_KEY
    return error.reason == "unexpected end of data" and not latin


def _check_count(name: str, found: int, promised: int, skip_damaged: bool) -> None:
    counts = f"{name}: the header promises {promised:,} rows and {found:,} were found"
    if found > promised:
        warn(f"{counts}. All are kept.")
    elif found < promised and skip_damaged:
        warn(f"{counts}. Missing rows: {promised - found:,}.")
    elif found < promised:
        raise InputError(f"{counts}: {CUT_OFF}. Download it again, {SKIP}.")
