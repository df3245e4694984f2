"""Choosing the tokenizer, and running it on a batch."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from spacy_w2v.corpus.readers.mediawiki import paragraphs
from spacy_w2v.corpus.readers.sources import is_doc
from spacy_w2v.corpus.readers.units import NUL, Fragment, Markup, Unit
from spacy_w2v.corpus.store import END
from spacy_w2v.corpus.tokenizer.forms import Encoded, encode_forms
from spacy_w2v.errors import InputError
from spacy_w2v.settings.text import TextSettings, is_annotated
from spacy_w2v.vocab.tokenization import Tokenization, blank_pipeline, given_pipeline, language_code

if TYPE_CHECKING:
    from spacy.language import Language

    from spacy_w2v.corpus.tokenizer.chunk_cache import ChunkCache
    from spacy_w2v.corpus.tokenizer.rules import Rules

UNNEEDED = {"parser", "senter", "ner", "entity_linker", "spancat", "textcat", "textcat_multilabel"}


@dataclass
class Encoder:
    """Turns units into numbered forms. Splitting at white space needs no `nlp`."""

    settings: TextSettings
    nlp: "Language | None"
    tokenization: Tokenization

    @classmethod
    def choose(cls, settings: TextSettings, first: Any) -> "Encoder":
        """`first` is the input's first text, which shows whether it comes as tokens."""
        nlp = given_pipeline(settings["model"])
        lang = settings["lang"] or (is_doc(first) and first.vocab.lang) or "en"
        as_lists = isinstance(first, list) and not (nlp or settings["lang"])
        if settings["pretokenized"] or as_lists:
            if settings["lang"]:
                lang = language_code(lang)
            return cls(settings, nlp, Tokenization((nlp and nlp.lang) or lang, whitespace=True))
        nlp = nlp or blank_pipeline(lang)
        return cls(settings, nlp, Tokenization.of(nlp))

    @cached_property
    def rules(self) -> "Rules | None":
        if self.nlp is None or self.tokenization.whitespace:
            return None
        from spacy_w2v.corpus.tokenizer.rules import Rules, has_plain_rules

        return Rules(self.nlp.tokenizer) if has_plain_rules(self.nlp.tokenizer) else None

    @cached_property
    def cache(self) -> "ChunkCache":
        from spacy_w2v.corpus.tokenizer.chunk_cache import ChunkCache

        return ChunkCache(self.rules)

    @cached_property
    def stop_words(self) -> set[str]:
        return (self.nlp or self.tokenization.pipeline()).Defaults.stop_words

    @property
    def is_spaced(self) -> bool:
        """Whether tokens come from the chunks between spaces."""
        return self.tokenization.whitespace or self.rules is not None

    @property
    def is_fast(self) -> bool:
        return self.is_spaced and not is_annotated(self.settings)

    def can_cut(self, first: str, second: str) -> bool:
        """Whether tokenizing two neighbouring chunks apart changes nothing, as far as we know."""
        return self.rules is None or not self.rules.joins(first, second)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker that is spawned, not forked, builds its own rules and cache."""
        settings = self.settings | {"model": None, "phrase_list": None}
        return Encoder, (settings, self.nlp, self.tokenization)

    def encode(self, units: list[Unit]) -> Encoded:
        """Encode units that are all strings, or all token lists and Docs."""
        if not isinstance(units[0], str):
            return self._encode_tokens(units)
        texts: list[Any] = []
        for unit in units:
            texts += paragraphs(unit) if isinstance(unit, Markup) else [unit]
        if not texts:
            return encode_forms([])
        encoded = self._encode_texts(texts)
        unfinished = np.array([isinstance(text, Fragment) for text in texts])
        false_ends = np.flatnonzero(encoded.tokens == END)[unfinished]
        return replace(encoded, tokens=np.delete(encoded.tokens, false_ends))

    def _encode_texts(self, texts: list[str]) -> Encoded:
        if self.is_fast:
            return self.cache.encode(texts)
        if self.tokenization.whitespace:
            return self._encode_tokens([text.split() for text in texts])
        assert self.nlp is not None
        return self._encode_tokens([self.nlp.tokenizer(str(text)) for text in texts])

    def _encode_tokens(self, texts: list[Any]) -> Encoded:
        forms: list[str] = []
        for text in self._annotate(texts) if is_annotated(self.settings) else texts:
            forms += text if isinstance(text, list) else map(self._form, text)
            forms.append(NUL)
        return encode_forms(forms)

    def _form(self, token: Any) -> str:
        text = token.text.replace(NUL, " ")
        if not is_annotated(self.settings):
            return text
        lemma = self.settings["lemmas"] and token.lemma_.replace(NUL, " ")
        return NUL.join([text, lemma or text, token.pos_ or "X"])

    def _annotate(self, texts: list[Any]) -> list[Any]:
        """Docs with lemmas or tags: those that they came with, or else the pipeline's."""
        wanted = {"lemma": self.settings["lemmas"], "pos": self.settings["pos"]}

        def lacking(docs: list[Any]) -> str | None:
            tokens = [token for doc in docs for token in doc if str(token).strip()]
            for name in filter(wanted.get, wanted):
                if tokens and not any(getattr(token, name, 0) for token in tokens):
                    return name
            return None

        if self.nlp is not None and any(lacking([text]) for text in texts):
            skipped = [name for name, kind in self.nlp.pipe_factories.items() if kind in UNNEEDED]
            texts = list(self.nlp.pipe(map(self._own_doc, texts), disable=skipped, batch_size=64))
        if name := lacking(texts):
            raise InputError(
                f"Nothing gives these tokens a {name}. Name a trained pipeline that does, as in "
                "--model en_core_web_sm."
            )
        return texts

    def _own_doc(self, text: Any) -> Any:
        from spacy.tokens import Doc

        assert self.nlp is not None
        if isinstance(text, list):
            return Doc(self.nlp.vocab, [token for token in text if token])
        if isinstance(text, Doc) and text.vocab is self.nlp.vocab:
            return text.copy()
        words, spaces = [t.text for t in text], [bool(t.whitespace_) for t in text]
        return Doc(self.nlp.vocab, words, spaces)
