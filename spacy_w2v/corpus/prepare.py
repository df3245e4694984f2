"""`prepare`: text in, a prepared corpus out."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from spacy_w2v.corpus.phrases.merger import listed, merge_phrases, unseen
from spacy_w2v.corpus.readers.sources import TextSource, chosen_source
from spacy_w2v.corpus.reading import Reading
from spacy_w2v.corpus.store import END, GROUP_NAMES, GROUPS, PHRASE_WORDS, TOKEN, TOKENS, Corpus
from spacy_w2v.corpus.token_file import TokenFile, Tokens
from spacy_w2v.corpus.vocabulary import DROPPED
from spacy_w2v.errors import InputError, warn
from spacy_w2v.io.inputs import PathLike
from spacy_w2v.io.manifests import CORPUS
from spacy_w2v.io.outputs import OutputFolder, check_not_input
from spacy_w2v.io.progress import Meter, meter
from spacy_w2v.settings.signatures import shows_settings
from spacy_w2v.settings.text import (
    TextSettings,
    group_fields,
    has_phrases,
    text_settings,
)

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
    output.check()
    reading, phrase_list = Reading(source, settings, plain), settings["phrase_list"]
    texts, encoder, vocabulary = reading.texts, reading.encoder, reading.vocabulary
    given = listed(phrase_list, encoder) if phrase_list is not None else []
    with output.writing() as (folder, manifest), (folder / TOKENS).open("w+b") as stream:
        reading.tokenize(progress, "prepare", file := TokenFile(stream, bool(texts.groups)))
        progress.stage("making the vocabulary")
        if settings["keep_case"] is None:
            vocabulary.fold_if_lower_case()
        phrases = merge_phrases(file, vocabulary, encoder, given) if has_phrases(settings) else []
        lexicon, rows = vocabulary.lexicon(encoder.tokenization)
        if not lexicon.words:
            raise reading.no_words()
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
