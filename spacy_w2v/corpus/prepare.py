"""`prepare`: text in, a prepared corpus out."""

import json
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.corpus.phrases.merger import listed, merge_phrases, unseen
from spacy_w2v.corpus.readers.sources import TextSource, chosen_source, open_source
from spacy_w2v.corpus.store import END, GROUP_NAMES, GROUPS, PHRASE_WORDS, TOKEN, TOKENS, Corpus
from spacy_w2v.corpus.token_file import TokenFile, Tokens
from spacy_w2v.corpus.tokenizer.batches import batches, pieces
from spacy_w2v.corpus.tokenizer.encoder import Encoder
from spacy_w2v.corpus.tokenizer.workers import encode_all
from spacy_w2v.corpus.vocabulary import DROPPED, Vocabulary
from spacy_w2v.errors import InputError, warn
from spacy_w2v.host.machine import cores
from spacy_w2v.io.inputs import PathLike
from spacy_w2v.io.manifests import CORPUS
from spacy_w2v.io.outputs import OutputFolder, check_not_input
from spacy_w2v.io.progress import Meter, meter
from spacy_w2v.settings.signatures import shows_settings
from spacy_w2v.settings.text import (
    TextSettings,
    group_fields,
    has_phrases,
    is_annotated,
    text_settings,
)
from spacy_w2v.vocab.lexicon import Lexicon

FAST_BATCH, SLOW_BATCH = 1_000_000, 50_000  # characters
RECORDED = ("drop_punctuation", "drop_stop_words", "lemmas", "pos")


@shows_settings
def prepare(
    source: TextSource | None = None,
    output: PathLike | None = None,
    *,
    texts: Iterable[str | None] | None = None,
    progress: bool = True,
    force: bool = False,
    **settings: Unpack[TextSettings],
) -> Corpus:
    """Tokenize text once, into a folder that `train` maps into memory.

    Args:
        source: A path or a list of paths (files, folders, "-" for stdin); lists of tokens or spaCy
            Docs, which are read once; or an array or pandas Series of raw strings.
        output: The folder to write.
        texts: Raw strings, in place of `source`.
        progress: Show progress on stderr.
        force: Replace an output that is not ours.
    """
    source = chosen_source(source, texts)
    if output is None:
        raise InputError('Name the folder to write, as in output="corpus".')
    check_not_input(Path(output), source, settings.get("model"), settings.get("phrase_list"))
    with meter("prepare", progress) as shown:
        folder = OutputFolder(Path(output), CORPUS, force)
        return write_corpus(source, folder, shown, text_settings(settings))


def write_corpus(
    source: Any, output: OutputFolder, progress: Meter, settings: TextSettings, plain: bool = False
) -> Corpus:
    """With `plain`, words are made as they were up to corpus format 2, to go on with such work."""
    phrase_list = settings["phrase_list"]
    output.check()
    texts = open_source(source, settings)
    encoder = Encoder.choose(settings, texts.first)
    if settings["drop_stop_words"] and not encoder.stop_words:
        lang = encoder.tokenization.lang
        raise InputError(f"spaCy has no stop words for {lang!r}. Choose another --lang.")
    keep_case = settings["keep_case"]
    if keep_case is None:
        is_given = settings["pretokenized"] or isinstance(texts.first, list)
        keep_case = is_given and not (plain or is_annotated(settings))
    folding = Lexicon([], tokenization=encoder.tokenization, plain=plain).folding
    stop_words = encoder.stop_words if settings["drop_stop_words"] else ()
    vocabulary = Vocabulary(settings, stop_words, folding, not keep_case)
    given = listed(phrase_list, encoder) if phrase_list is not None else []
    work = batches(
        pieces(texts.units, encoder.can_cut, encoder.is_spaced),
        FAST_BATCH if encoder.is_fast else SLOW_BATCH,
    )

    with output.writing() as (folder, manifest), (folder / TOKENS).open("w+b") as stream:
        results = encode_all(work, encoder, settings["workers"] or cores())
        file = TokenFile(stream, keeps_track=bool(texts.groups))
        progress.count("prepare")
        with closing(results):
            for encoded in results:
                file.append(vocabulary.add(encoded))
                progress.reach(file.size - file.texts)
        progress.stage("making the vocabulary")
        if settings["keep_case"] is None:
            vocabulary.fold_if_lower_case()
        phrases = merge_phrases(file, vocabulary, encoder, given) if has_phrases(settings) else []
        lexicon, rows = vocabulary.lexicon(encoder.tokenization)
        if not lexicon.words:
            name = str(texts.files[0]) if len(texts.files) == 1 else "the input"
            remedy = (
                "Check the path" if texts.files else "An iterator can be read only once; check it"
            )
            raise InputError(f"There are no words in {name}. {remedy} and the options.")
        _renumber(file, rows)
        manifest.update(tokens=file.size - file.texts, texts=file.texts, phrases=len(phrases))
        manifest.update(replace(lexicon, phrases=tuple(phrases)).write(folder))
        manifest["options"] = {name: value for name, value in settings.items() if name in RECORDED}
        if groups := texts.groups:
            manifest["group"] = group_fields(settings)
            (folder / GROUP_NAMES).write_text(json.dumps([*groups.names]))
            np.save(folder / GROUPS, file.of_kept_texts(np.array(groups.numbers, TOKEN)))
        if phrases:
            (folder / PHRASE_WORDS).write_text(json.dumps(vocabulary.phrase_words(rows)))
    if isinstance(phrase_list, str) and (lacking := unseen(given, phrases, vocabulary)):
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
