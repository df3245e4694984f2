"""The corpus to train on: a prepared one, or raw text that is prepared on the way."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spacy_w2v.corpus.readers.sources import prepared_path
from spacy_w2v.corpus.store import Corpus
from spacy_w2v.errors import InputError
from spacy_w2v.io.manifests import CORPUS
from spacy_w2v.io.outputs import OutputFolder
from spacy_w2v.io.progress import Meter
from spacy_w2v.settings.declarations import among
from spacy_w2v.settings.text import TextSettings, group_fields, text_settings
from spacy_w2v.settings.training import Settings
from spacy_w2v.training.warm_start import Start


@contextmanager
def corpus_of(
    source: Any,
    given: dict[str, Any],
    settings: Settings,
    progress: Meter,
    start: Start | None = None,
    scratch: Path | None = None,
    plain: bool = False,
) -> Iterator[Corpus]:
    """Raw text is prepared in `scratch`, or else in the system's temporary folder."""
    text = {name: value for name, value in among(TextSettings, given).items() if name != "workers"}
    if path := prepared_path(source):
        corpus = Corpus.open(path, verify=True)
        usual = text_settings({}) | {"keep_case": False if corpus.manifest["folded"] else None}
        if group_fields(text) == corpus.manifest.get("group"):
            del text["group"]
        for name in sorted(name for name in text if text[name] != dict(usual)[name]):
            raise InputError(f"{path} is already prepared, so {name} cannot apply to it.")
        yield corpus
        return
    from spacy_w2v.corpus.prepare import write_corpus

    text = (start.text_options(text) if start else text) | {"workers": settings["workers"]}
    with tempfile.TemporaryDirectory("", "spacy_w2v.", scratch, True) as folder:
        output = OutputFolder(Path(folder, "corpus"), CORPUS)
        yield write_corpus(source, output, progress, text_settings(text), plain)
