"""Keeping what training has finished."""

import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from spacy_w2v.corpus.store import Corpus
from spacy_w2v.embeddings.word_vectors import WordVectors
from spacy_w2v.errors import InputError
from spacy_w2v.formats import native
from spacy_w2v.formats.destination import names_a_file
from spacy_w2v.io.manifests import VECTORS
from spacy_w2v.io.outputs import OutputFolder, check_not_input
from spacy_w2v.io.progress import note
from spacy_w2v.training.identity import FINGERPRINTS, Identity, differences, identifying_settings


def check_output(output: OutputFolder, inputs: list[Any]) -> None:
    if names_a_file(output.path):
        raise InputError(
            f"train writes a folder, and {output.path.name} is a file's name. Leave out the "
            "suffix, and convert the folder afterwards."
        )
    check_not_input(output.path, *inputs)
    output.check()


def is_from(vectors: WordVectors, corpus: Corpus) -> bool:
    """Whether the vectors were trained on this corpus. Format 2 has only its size and words."""
    record = vectors.record
    if record and record.identity:
        return bool(record.identity["corpus"] == corpus.fingerprint)
    if record is None or record.tokens != corpus.size:
        return False
    words = corpus.lexicon(record.settings["min_count"]).words
    return "init" in record.settings or words == vectors.words


def finished(path: Path, corpus: Corpus, identity: Identity) -> WordVectors | None:
    """The whole vectors at `path`, if they are those of this run. Says what it finds."""
    if not VECTORS.holds(path):
        note("There is no checkpoint, so training starts from the beginning.")
        return None
    try:
        vectors = WordVectors.of(native.read(path))
        vectors.verify()
    except InputError as error:
        note(f"{str(error).rpartition('. ')[0]}, so training starts from the beginning.")
        return None
    differing = FINGERPRINTS["corpus"]
    if vectors.record and is_from(vectors, corpus):
        earlier = vectors.record.identity or identifying_settings(vectors.settings)
        differing = differences(earlier | {"corpus": identity["corpus"]}, identity)
    if differing:
        note(f"{path} was trained {differing}, so training starts from the beginning.")
        return None
    note(f"{path} holds this run, finished, so there is nothing to train.")
    return vectors


def save_or_rescue(vectors: WordVectors, output: OutputFolder) -> None:
    """If the output cannot be written, try beside it, the working folder, and then other disks."""
    try:
        native.write(vectors, output)
        return
    except (InputError, OSError) as error:
        reason = str(error)
    name = f"{output.path.resolve().name}-rescued-"
    for place in (output.path.resolve().parent, Path(), Path.home(), None):
        with suppress(InputError, OSError):
            folder = Path(tempfile.mkdtemp(prefix=name, dir=place)).resolve()
            try:
                native.write(vectors, OutputFolder(folder, VECTORS))
            except BaseException:
                folder.rmdir()
                raise
            break
    else:
        raise InputError(f"{reason} No other folder had room for the vectors either.")
    raise InputError(f"{reason} The trained vectors were saved in {folder} instead.")
