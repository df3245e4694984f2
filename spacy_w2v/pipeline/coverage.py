"""`check`: how well vectors fit a text and a tokenizer, as spaCy will look them up."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import nsmallest
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from spacy.attrs import ORTH

from spacy_w2v.corpus.readers.sources import TextSource, chosen_source
from spacy_w2v.corpus.reading import Reading
from spacy_w2v.io.frames import frame
from spacy_w2v.io.progress import meter
from spacy_w2v.settings.declarations import checked
from spacy_w2v.settings.signatures import shows_settings
from spacy_w2v.settings.text import TextSettings, has_phrases, text_settings
from spacy_w2v.vocab.tokenization import given_pipeline

if TYPE_CHECKING:
    from pandas import DataFrame

from spacy_w2v.corpus.phrases.merger import LONGEST
from spacy_w2v.corpus.prepare import prepare
from spacy_w2v.corpus.tokenizer.rules import Rules, has_plain_rules
from spacy_w2v.embeddings.word_vectors import WordVectors, require_vectors
from spacy_w2v.formats.rows.keys import extra_keys


@dataclass(frozen=True)
class Coverage:
    """Types are distinct spellings. Without a text, the shares are None."""

    tokens: int
    token_coverage: float | None
    types: int
    type_coverage: float | None
    other_case: int  # tokens without a vector that have one in lower or title case
    by_subwords: int  # tokens that are not in the vocabulary, and have a vector from subwords
    missing: list[tuple[str, int]]  # the commonest, with their counts
    unreachable: int  # keys that the tokenizer splits
    unreachable_keys: list[tuple[str, list[str]]]  # the first, with their pieces

    def to_pandas(self) -> "DataFrame":
        """The commonest missing words."""
        return frame(self.missing, ("word", "count"))


@shows_settings
def check(
    vectors: WordVectors,
    text: TextSource | None = None,
    *,
    texts: Iterable[str | None] | None = None,
    topn: int = 20,
    variants: bool = True,
    progress: bool = False,
    **settings: Unpack[TextSettings],
) -> Coverage:
    """How much of a text has vectors in spaCy, and which keys no token can reach.

    Args:
        vectors: Their own tokenizer splits the text, unless `model` gives another.
        text: Anything that `prepare` reads.
        texts: Raw strings, in place of `text`.
        topn: How many words each list has.
        variants: Count as keys the letter cases that packaging adds.
        progress: Show progress on stderr.
    """
    require_vectors(vectors)
    given = checked(TextSettings, settings)
    nlp, counts = given_pipeline(given.pop("model", None)), {}
    if text is not None or texts is not None:
        counts = token_counts(vectors, chosen_source(text, texts), given, nlp, progress)
    fold = vectors.lexicon.fold

    def spellings(key: str) -> Sequence[str]:
        return fold.variants(key) if variants else (key,)

    find, lower = vectors.find, vectors.lexicon.folding(True)
    unknown, unlisted = {}, {}  # the latter are in a letter case that spaCy will not look up
    for token, count in counts.items():
        if find(token) is None:
            unknown[token] = count
        elif not (token in vectors.keys or token in spellings(fold(token))):
            unlisted[token] = count
    is_hashed = vectors.subwords and vectors.subwords.hashing.is_floret
    missing, tokens = {} if is_hashed else unknown | unlisted, sum(counts.values())
    other_case = [
        count
        for token, count in (unlisted if fold.folded and not is_hashed else missing).items()
        if find(lower(token)) is not None or find(token.title()) is not None
    ]
    tokenizer = (nlp or vectors.lexicon.nlp).tokenizer
    split = [*_unreachable(vectors, tokenizer, spellings, counts)]
    return Coverage(
        tokens=tokens,
        token_coverage=1 - sum(missing.values()) / tokens if counts else None,
        types=len(counts),
        type_coverage=1 - len(missing) / len(counts) if counts else None,
        other_case=sum(other_case),
        by_subwords=sum(unknown.values()) if is_hashed else 0,
        missing=nsmallest(topn, missing.items(), lambda item: (-item[1], item[0])),
        unreachable=len(split),
        unreachable_keys=split[:topn],
    )


def token_counts(
    vectors: WordVectors,
    text: Any,
    settings: dict[str, Any],
    nlp: Any = None,
    progress: bool = False,
) -> dict[str, int]:
    """Each spelling's count, by the tokenizer of `nlp` or of the vectors."""
    defaults: dict[str, Any] = {"keep_case": True}
    if nlp is None and vectors.lexicon.tokenization.whitespace:
        defaults["pretokenized"] = True
    else:
        defaults["model"] = nlp or vectors.lexicon.nlp
    if phrases := _merged(vectors):
        fold, tokenizer = vectors.lexicon.fold, vectors.lexicon.nlp.tokenizer
        keys = [k for k in vectors.keys if fold(k) in phrases and 1 < len(tokenizer(k)) <= LONGEST]
        defaults["phrase_list"] = [form for key in keys for form in fold.variants(key)]
        # Hashing finds a phrase in any letter case, and a table only in those that it lists.
        defaults["keep_case"] = not (vectors.subwords and vectors.lexicon.folded)
    if has_phrases(chosen := text_settings(defaults | settings)):  # they take a second pass
        with tempfile.TemporaryDirectory() as folder:
            corpus = prepare(text, Path(folder, "corpus"), progress=progress, **defaults | settings)
            return dict(zip(corpus.lexicon().words, corpus.counts.tolist(), strict=True))
    with meter("counting", progress) as shown:
        (reading := Reading(chosen_source(text, None), chosen)).tokenize(shown, "counting")
    if not (counts := reading.vocabulary.word_counts()):
        raise reading.no_words()
    return counts


def _merged(vectors: WordVectors) -> set[str]:
    return {*vectors.lexicon.merged_by(vectors.lexicon.nlp)}


def _unreachable(
    vectors: WordVectors, tokenizer: Any, spellings: Callable[[str], Sequence[str]], seen: Any
) -> Iterator[tuple[str, list[str]]]:
    """Keys that are split in every spelling, and come out of no special case and no text seen."""
    cases = (getattr(tokenizer, "rules", None) or {}).values()
    pieces = {token.get(ORTH) or token.get("ORTH") for case in cases for token in case}
    rules = Rules(tokenizer) if cases and has_plain_rules(tokenizer) else None

    def tokens(key: str) -> Sequence[str]:
        if rules and key.split() == [key]:
            return rules.split(key)
        return [token.text for token in tokenizer(key)]

    def is_token(key: str) -> bool:
        return key in seen or key in pieces or len(tokens(key)) == 1

    by_lower = vectors.lexicon.spellings if vectors.lexicon.folded else {}
    other_forms = {vectors.lexicon.fold(key): key for key in by_lower}
    phrases = _merged(vectors)
    for key in (key for key in (*vectors.words, *extra_keys(vectors)) if key not in phrases):
        if not (is_token(key) or any(map(is_token, (*spellings(key), other_forms.get(key, key))))):
            yield key, list(tokens(key))
