"""spaCy's rule tokenizer, a chunk at a time.

spaCy strips affixes from each chunk between spaces, splits what is left at infixes, and then
matches its special cases over the tokens. Most chunks meet no special case, and for those the
first two stages are done here. All others go to spaCy itself. Only the
last stage can see across a space (Spanish `EE. UU.`, English `:) )`); `joins` says where.
"""

import re
from collections import defaultdict
from collections.abc import Container
from itertools import pairwise
from typing import Any
from unicodedata import normalize

from spacy.tokenizer import Tokenizer
from spacy.vocab import Vocab

from spacy_w2v.corpus.tokenizer.affixes import faster_infix_finditer, faster_suffix_search
from spacy_w2v.vocab.tokenization import BLOB

Tokens = tuple[str, ...]
LONGEST_OWN = 200  # longer chunks go to spaCy, which bounds the recursion
BLOB_PIECE = re.compile(rf"(?s).{{1,{BLOB // 2}}}\w*\W?")


def has_plain_rules(tokenizer: Any) -> bool:
    """Whether this is the rule tokenizer, with no rule that starts or ends in a white space token.

    One space after a token, as some Persian rules have, is no token.
    """
    return type(tokenizer) is Tokenizer and all(
        rule.isspace() or rule.removesuffix(" ") == rule.strip() for rule in tokenizer.rules
    )


def _never(text: str) -> None:
    """Stands in for a pattern that the tokenizer lacks."""


class Rules:
    """Gives the tokens that `tokenizer` gives."""

    def __init__(self, tokenizer: Any) -> None:
        self.special = tokenizer.rules
        patterns = [
            getattr(tokenizer, name)
            for name in ("prefix_search", "suffix_search", "infix_finditer", "token_match")
        ] + [tokenizer.url_match]
        prefix, suffix, infixes, self.keeps, self.is_url = (one or _never for one in patterns)
        self.prefix, self.suffix = prefix, faster_suffix_search(suffix)
        self.infixes = faster_infix_finditer(infixes) if patterns[2] else lambda text: ()
        self.searches = patterns
        # With its own searches, spaCy takes minutes over a long run of punctuation.
        self.tokenizer = Tokenizer(
            Vocab(),
            self.special,
            *(self.prefix, self.suffix, self.infixes, *patterns[3:]),
            faster_heuristics=tokenizer.faster_heuristics,
        )

        # spaCy seeks each special case as the tokens that it would have without special cases.
        without_special = Tokenizer(Vocab(), {}, *patterns)
        self.splitting = {rule for rule, tokens in self.special.items() if len(tokens) > 1}
        self.pairs: set[tuple[str, str]] = set()
        self.halves: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for rule in self.special:
            tokens = [token.text for token in without_special(rule) if not token.is_space]
            self.pairs.update(pairwise(tokens))
            for cut in range(1, len(tokens)):
                left, right = "".join(tokens[:cut]), "".join(tokens[cut:])
                self.halves[left[-1] + right[0]].add((left, right))
        self.joining: dict[str, str] = {}  # by a chunk's first character, those last ones
        for last, first in map(tuple, self.halves):
            self.joining[first] = self.joining.get(first, "") + last

    def joins(self, first: str, second: str) -> bool:
        """Whether a special case might match from the end of one chunk into the next."""
        return any(
            (first.endswith(left) or left.endswith(first))
            and (second.startswith(right) or right.startswith(second))
            for left, right in self.halves.get(first[-1] + second[0], ())
        )

    def by_spacy(self, text: str) -> Tokens:
        return tuple(token.text for token in self.tokenizer(text))

    def split(self, chunk: str) -> Tokens:
        tokens = self._strip(chunk, self.special)
        if tokens and (
            len(tokens) == 1
            or (self.pairs.isdisjoint(pairwise(tokens)) and self.splitting.isdisjoint(tokens))
        ):
            return tokens
        return self.by_spacy(chunk)

    def split_for_corpus(self, chunk: str) -> Tokens:
        """`split`, except that a blob is first cut at punctuation, which bounds the time, and that
        a chunk has the same tokens in any normal form."""
        if len(chunk) > BLOB and len(pieces := BLOB_PIECE.findall(chunk)) > 1:
            return tuple(token for piece in pieces for token in self.split_for_corpus(piece))
        tokens = self.split(chunk)
        if chunk.isascii() or (composed := normalize("NFC", chunk)) == chunk:
            return tokens
        usual = self.split(composed)
        return tokens if tuple(normalize("NFC", token) for token in tokens) == usual else usual

    def by_patterns(self, chunk: str) -> Tokens:
        """The tokens that a short chunk would have if there were no special cases."""
        return self._strip(chunk, ()) or ()

    def _strip(self, text: str, special: Container[str]) -> Tokens | None:
        """The tokens of a chunk or of its middle; None if it is spaCy's to split."""
        if text in special or len(text) > LONGEST_OWN:
            return None
        if self.keeps(text):
            return (text,)
        first = len(match[0]) if (match := self.prefix(text)) else 0
        last = len(text) - (len(match[0]) if (match := self.suffix(text[first:])) else 0)
        if last - first == len(text):
            return self._split_core(text)
        if text[first:] in special or text[:last] in special:
            return None
        middle = self._strip(text[first:last], special) if first < last else ()
        return None if middle is None else tuple(filter(None, (text[:first], *middle, text[last:])))

    def _split_core(self, text: str) -> Tokens:
        cuts = [at for match in self.infixes(text) if match.start() for at in match.span()]
        if not cuts or self.is_url(text):
            return (text,)
        return tuple(text[a:b] for a, b in pairwise([0, *cuts, len(text)]) if a < b)
