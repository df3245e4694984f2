"""Reading a source, and counting its tokens."""

from contextlib import closing
from typing import Any

import numpy as np

from spacy_w2v.corpus.readers.sources import open_source
from spacy_w2v.corpus.store import END
from spacy_w2v.corpus.token_file import TokenFile
from spacy_w2v.corpus.tokenizer.batches import batches, pieces
from spacy_w2v.corpus.tokenizer.encoder import Encoder
from spacy_w2v.corpus.tokenizer.workers import encode_all
from spacy_w2v.corpus.vocabulary import Vocabulary
from spacy_w2v.errors import InputError
from spacy_w2v.host.machine import cores
from spacy_w2v.io.progress import Meter
from spacy_w2v.settings.text import (
    TextSettings,
    is_annotated,
)
from spacy_w2v.vocab.lexicon import Lexicon

FAST_BATCH, SLOW_BATCH = 1_000_000, 50_000  # characters


class Reading:
    """A source on its way to tokens. With `plain`, words are made as they were up to corpus format
    2, to go on with such work."""

    def __init__(self, source: Any, settings: TextSettings, plain: bool = False) -> None:
        self.settings, self.texts = settings, open_source(source, settings)
        self.encoder = encoder = Encoder.choose(settings, self.texts.first)
        if settings["drop_stop_words"] and not encoder.stop_words:
            lang = encoder.tokenization.lang
            raise InputError(f"spaCy has no stop words for {lang!r}. Choose another --lang.")
        keep_case = settings["keep_case"]
        if keep_case is None:
            is_given = settings["pretokenized"] or isinstance(self.texts.first, list)
            keep_case = is_given and not (plain or is_annotated(settings))
        folding = Lexicon([], tokenization=encoder.tokenization, plain=plain).folding
        stop_words = encoder.stop_words if settings["drop_stop_words"] else ()
        self.vocabulary = Vocabulary(settings, stop_words, folding, not keep_case)

    def tokenize(self, progress: Meter, name: str, file: TokenFile | None = None) -> None:
        """Count every token in the vocabulary, and write it to the file if there is one."""
        encoder, count = self.encoder, 0
        work = batches(
            pieces(self.texts.units, encoder.can_cut, encoder.is_spaced),
            FAST_BATCH if encoder.is_fast else SLOW_BATCH,
        )
        progress.count(name)
        with closing(encode_all(work, encoder, self.settings["workers"] or cores())) as results:
            for tokens in map(self.vocabulary.add, results):
                if file:
                    file.append(tokens)
                progress.reach(count := count + int(np.count_nonzero(tokens != END)))

    def no_words(self) -> InputError:
        files = self.texts.files
        name = str(files[0]) if len(files) == 1 else "the input"
        remedy = "Check the path" if files else "An iterator can be read only once; check it"
        return InputError(f"There are no words in {name}. {remedy} and the options.")
