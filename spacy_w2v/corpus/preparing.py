"""`prepare`: text in, a prepared corpus out."""

from collections.abc import Container
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.corpus.batching import batches, pieces
from spacy_w2v.corpus.settings import TextSettings
from spacy_w2v.corpus.sources import open_source
from spacy_w2v.corpus.store import BLOCK, END, TOKEN, TOKENS, Corpus
from spacy_w2v.corpus.tokenizing import Encoder
from spacy_w2v.corpus.vocabulary import Vocabulary
from spacy_w2v.corpus.workers import encode_all
from spacy_w2v.errors import InputError
from spacy_w2v.files import PathLike
from spacy_w2v.lexicon import Lexicon
from spacy_w2v.machine import cores
from spacy_w2v.outputs import CORPUS
from spacy_w2v.progress import bar, note

FAST_BATCH, SLOW_BATCH = 1_000_000, 50_000  # characters
RENUMBER_BYTES = 1 << 22
RECORDED = ("drop_punctuation", "drop_stop_words", "lemmas", "pos")


def prepare(source: Any, output: PathLike, *, progress: bool = True, **options: Any) -> Corpus:
    """Tokenize text once, into a folder that `train` maps into memory.

    `source` is a path or several (files, folders, "-" for stdin), or an iterable of token lists
    or of spaCy Docs, which is read once. `options` are the fields of `TextSettings`; `model`
    may also be a path or a loaded pipeline.
    """
    model, nlp = options.get("model"), None
    if hasattr(model, "tokenizer"):
        nlp, options["model"] = model, "the given pipeline"
    elif isinstance(model, Path):
        options["model"] = str(model)
    settings, output = TextSettings.of(options), Path(output)
    CORPUS.check_replaceable(output)
    texts = open_source(source, settings)
    encoder = Encoder.choose(settings, texts.first, nlp)
    vocabulary = Vocabulary(settings, _stop_words(encoder) if settings.drop_stop_words else ())
    work = batches(
        pieces(texts.units, encoder.can_cut, encoder.is_spaced),
        FAST_BATCH if encoder.is_fast else SLOW_BATCH,
    )

    with CORPUS.writing(output) as (folder, manifest), (folder / TOKENS).open("w+b") as file:
        results = encode_all(work, encoder, settings.workers or cores())
        with closing(results), bar("prepare", None, progress) as meter:
            last, text_count = END, 0
            for encoded in results:
                tokens = vocabulary.add(encoded)
                previous = np.concatenate([[last], tokens])
                tokens = tokens[(tokens != END) | (previous[:-1] != END)]  # no empty texts
                last, ends = previous[-1], int((tokens == END).sum())
                text_count += ends
                file.write(tokens.astype(TOKEN).tobytes())
                meter.update(len(tokens) - ends)
        if not text_count:
            name = str(texts.files[0]) if len(texts.files) == 1 else "the input"
            raise InputError(f"There are no words in {name}. Check the path and the options.")
        file.write(np.full(-(file.tell() // TOKEN.itemsize) % BLOCK, END, TOKEN).tobytes())
        lexicon, rows = vocabulary.lexicon(encoder.tokenization)
        manifest.update(tokens=int(vocabulary.counts.sum()), texts=text_count)
        manifest.update(lexicon.write(folder))
        manifest["options"] = {name: getattr(settings, name) for name in RECORDED}
        _renumber(file, rows)
    _warn_of_merges(lexicon, len(rows), settings)
    return Corpus.open(output)


def _stop_words(encoder: Encoder) -> Container[str]:
    nlp = encoder.nlp or encoder.tokenization.pipeline()
    if not nlp.Defaults.stop_words:
        raise InputError(f"spaCy has no stop words for {nlp.lang!r}. Choose another --lang.")
    return nlp.Defaults.stop_words


def _renumber(file: Any, rows: NDArray[np.int32]) -> None:
    """Rewrite the numbers of forms as the rows of their words."""
    rows = np.append(rows, END).astype(TOKEN)
    file.seek(0)
    while data := file.read(RENUMBER_BYTES):
        file.seek(-len(data), 1)
        file.write(rows.take(np.frombuffer(data, TOKEN)).tobytes())


def _warn_of_merges(lexicon: Lexicon, forms: int, settings: TextSettings) -> None:
    merged = forms - len(lexicon.words)
    if settings.pretokenized and merged and not settings.annotated:
        note(
            f"Folding case merged {merged:,} tokens with others. If case tells them apart, as "
            "in identifiers, pass --keep-case."
        )
