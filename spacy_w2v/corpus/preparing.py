"""`prepare`: text in, a prepared corpus out."""

import json
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.corpus.batching import batches, pieces
from spacy_w2v.corpus.phrases import listed, merge_phrases, unseen
from spacy_w2v.corpus.settings import TextSettings
from spacy_w2v.corpus.sources import open_source
from spacy_w2v.corpus.store import END, PHRASE_WORDS, TOKEN, TOKENS, Corpus
from spacy_w2v.corpus.token_file import TokenFile, Tokens
from spacy_w2v.corpus.tokenizing import Encoder
from spacy_w2v.corpus.vocabulary import DROPPED, Vocabulary
from spacy_w2v.corpus.workers import encode_all
from spacy_w2v.errors import InputError, warn
from spacy_w2v.files import PathLike
from spacy_w2v.lexicon import Lexicon
from spacy_w2v.machine import cores
from spacy_w2v.manifests import CORPUS
from spacy_w2v.outputs import OutputFolder, check_not_input
from spacy_w2v.progress import bar

FAST_BATCH, SLOW_BATCH = 1_000_000, 50_000  # characters
RECORDED = ("drop_punctuation", "drop_stop_words", "lemmas", "pos")


def prepare(
    source: Any, output: PathLike, *, progress: bool = True, force: bool = False, **options: Any
) -> Corpus:
    """Tokenize text once, into a folder that `train` maps into memory.

    `source` is a path or several (files, folders, "-" for stdin), or an iterable of token lists
    or of spaCy Docs, which is read once. `options` are the fields of `TextSettings`; `model`
    may also be a path or a loaded pipeline, and `phrase_list` the phrases themselves.
    """
    check_not_input(Path(output), source, options.get("model"), options.get("phrase_list"))
    return write_corpus(source, OutputFolder(Path(output), CORPUS, force), progress, options)


def write_corpus(
    source: Any, output: OutputFolder, progress: bool, options: dict[str, Any], plain: bool = False
) -> Corpus:
    """With `plain`, words are made as they were up to corpus format 2, to go on with such work."""
    options, model, nlp = dict(options), options.get("model"), None
    if hasattr(model, "tokenizer"):
        nlp, options["model"] = model, "the given pipeline"
    elif isinstance(model, Path):
        options["model"] = str(model)
    if phrase_list := options.get("phrase_list"):
        options["phrase_list"] = "the given list"
    settings = TextSettings.of(options)
    output.check()
    texts = open_source(source, settings)
    encoder = Encoder.choose(settings, texts.first, nlp)
    if settings.drop_stop_words and not encoder.stop_words:
        lang = encoder.tokenization.lang
        raise InputError(f"spaCy has no stop words for {lang!r}. Choose another --lang.")
    keep_case = settings.keep_case
    if keep_case is None:
        is_given = settings.pretokenized or isinstance(texts.first, list)
        keep_case = is_given and not (plain or settings.annotated)
    folding = Lexicon([], tokenization=encoder.tokenization, plain=plain).folding
    stop_words = encoder.stop_words if settings.drop_stop_words else ()
    vocabulary = Vocabulary(settings, stop_words, folding, not keep_case)
    given = listed(phrase_list, encoder) if phrase_list else []
    work = batches(
        pieces(texts.units, encoder.can_cut, encoder.is_spaced),
        FAST_BATCH if encoder.is_fast else SLOW_BATCH,
    )

    with output.writing() as (folder, manifest), (folder / TOKENS).open("w+b") as stream:
        results, file = encode_all(work, encoder, settings.workers or cores()), TokenFile(stream)
        with closing(results), bar("prepare", None, progress) as meter:
            for encoded in results:
                file.append(vocabulary.add(encoded))
                meter.update(file.size - file.texts - meter.n)
        if settings.keep_case is None:
            vocabulary.fold_if_lower_case()
        phrases = merge_phrases(file, vocabulary, encoder, given) if settings.merges else []
        lexicon, rows = vocabulary.lexicon(encoder.tokenization)
        if not lexicon.words:
            name = str(texts.files[0]) if len(texts.files) == 1 else "the input"
            raise InputError(f"There are no words in {name}. Check the path and the options.")
        _renumber(file, rows)
        manifest.update(tokens=file.size - file.texts, texts=file.texts, phrases=len(phrases))
        manifest.update(replace(lexicon, phrases=tuple(phrases)).write(folder))
        manifest["options"] = {name: getattr(settings, name) for name in RECORDED}
        if phrases:
            (folder / PHRASE_WORDS).write_text(json.dumps(vocabulary.phrase_words(rows)))
    if isinstance(phrase_list, str | Path) and (lacking := unseen(given, phrases, vocabulary)):
        warn(
            f"{phrase_list}: {len(lacking):,} of its {len(given):,} phrases are not in the text, "
            f"or only within others. The first: {lacking[0]!r}."
        )
    return Corpus.open(output.path)


def _renumber(file: TokenFile, rows: NDArray[np.int32]) -> None:
    """Rewrite the numbers of forms as the rows of their words."""
    rows = np.append(rows, END).astype(TOKEN)

    def renumbered(forms: Tokens) -> tuple[Tokens, int]:
        tokens = rows.take(forms)
        return tokens[tokens != DROPPED], len(forms)

    file.rewrite(renumbered)
    file.finish()
