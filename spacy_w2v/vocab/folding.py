"""The one rule by which a spelling becomes a word's key. Wheels carry a copy of this file."""

import re
from dataclasses import dataclass
from unicodedata import normalize

DOTLESS_LANGUAGES = ("az", "tr")
TO_DOTLESS = str.maketrans("Iİ", "ıi")
WORD_START = re.compile(r"(?<![\w'’])\w")


@dataclass(frozen=True)
class Folding:
    """Lower case is `str.lower`, under which `maße` and `masse` stay two words."""

    folded: bool = False  # whether letter case is ignored
    dotless: bool = False  # whether, as in Turkish, I has no dot in lower case and İ has one
    composed: bool = False  # whether keys are in Unicode's normal form NFC

    @classmethod
    def of(cls, lang: str, folded: bool) -> "Folding":
        return cls(folded, folded and lang in DOTLESS_LANGUAGES, composed=True)

    def __call__(self, text: str) -> str:
        if self.dotless:
            text = normalize("NFC", text).translate(TO_DOTLESS)
        if self.folded:
            text = text.lower()
        return normalize("NFC", text) if self.composed else text

    def variants(self, key: str) -> list[str]:
        """The usual spellings of a key: its capitalised forms, and both normal forms of each.

        A capitalised form must fold back to the key, so `straße` does not claim `STRASSE`.
        """
        forms = [key]
        if self.folded:
            cased = self._dotless_cases(key) if self.dotless else _cases(key)
            forms += [form for form in cased if self(form) == key]
        if not key.isascii() or self.dotless:
            forms += [normalize(kind, form) for form in forms for kind in ("NFC", "NFD")]
        return forms

    def _dotless_cases(self, key: str) -> tuple[str, ...]:
        def upper(text: str) -> str:
            return text.replace("i", "İ").upper()

        title = WORD_START.sub(lambda match: upper(match[0]), key)
        return upper(key), title, upper(key[:1]) + key[1:]


def _cases(key: str) -> tuple[str, ...]:
    return key.upper(), key.title(), key.capitalize()
