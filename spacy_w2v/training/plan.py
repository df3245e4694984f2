"""From what was asked for to a job: checking the settings, completing them and choosing words."""

from dataclasses import replace
from pathlib import Path
from typing import Any
from unicodedata import is_normalized

from spacy_w2v.backends.job import Job
from spacy_w2v.corpus.store import END, Corpus
from spacy_w2v.embeddings.load import load
from spacy_w2v.errors import InputError
from spacy_w2v.io.inputs import PathLike
from spacy_w2v.io.progress import Meter, note
from spacy_w2v.methods.method import METHODS
from spacy_w2v.settings.config import read_config
from spacy_w2v.settings.declarations import among, with_defaults
from spacy_w2v.settings.training import ConfigSettings, Settings, TeacherSettings
from spacy_w2v.training.capacity import check_memory
from spacy_w2v.training.teaching import Teaching
from spacy_w2v.training.warm_start import Start, name_of
from spacy_w2v.vocab.distributions import kept_counts
from spacy_w2v.vocab.hashing import Hashing


def asked_settings(
    config: PathLike | None, given: Any
) -> tuple[Settings, Start | None, Teaching | None]:
    """The method's valid `given` settings over those of a config file, the vectors to start from,
    and the teacher."""
    values = (read_config(Path(config)) if config else {}) | among(ConfigSettings, given)
    start = teaching = None
    if "replicates" in values and {"teacher", "init"} & {*values}:
        raise InputError(
            "Replicates show what the corpus alone supports. Leave out --teacher and --init."
        )
    if "teacher" in values:
        if values.get("freeze"):
            raise InputError("With a teacher, init only lends its words. Leave out --freeze.")
        teaching = Teaching(values)
        values = {name: value for name, value in values.items() if name not in Teaching.OWN}
    for name in among(TeacherSettings, values):
        raise InputError(f"{name} needs a teacher. Name one with --teacher.")
    if "init" in values:
        start = Start(load(values["init"]))
        values = start.settings(values | {"init": name_of(values["init"])})
    if (values.get("positions") or teaching) and "method" not in values:
        values = {"method": "cbow", "positions": values.get("backend") != "gensim"} | values
    values = with_defaults(ConfigSettings, values).items()
    settings: Settings = {
        name: value for name, value in values if not (value is None or value is False)
    }
    METHODS[settings["method"]].check(settings)
    return settings, start, teaching


def planned(
    corpus: Corpus, settings: Settings, progress: Meter, start: Start | None = None, ranks: int = 1
) -> Job:
    """Complete the settings, and refuse what cannot be trained."""
    method = METHODS[settings["method"]]
    settings = method.completed(settings, corpus)
    words = int((corpus.counts >= settings["min_count"]).sum())
    check_memory(settings, words, corpus.size, ranks)
    if (sample := settings.get("sample")) and kept_counts(corpus.counts[:words], sample).sum() < 1:
        raise InputError(
            f"sample = {sample:g} leaves no word, so nothing was learned. Raise --sample, or set "
            "it to 0."
        )
    if method.needs_neighbors:
        _check_contexts(corpus, words)
    lexicon, hashing = corpus.lexicon(settings["min_count"]), start.hashing if start else None
    if "subwords" in settings:
        if corpus.manifest["options"]["pos"]:
            raise InputError("spaCy would hash words without their tags. Prepare without --pos.")
        # A word's vector follows from its letters. These show that spaCy must normalise them.
        odd = {key: row for key, row in lexicon.spellings.items() if not is_normalized("NFC", key)}
        shape = settings["buckets"], settings["min_n"], settings["max_n"], settings["hashes"]
        lexicon, hashing = replace(lexicon, spellings=odd), hashing or Hashing(*shape)
    if start:
        start.check(lexicon)
    return Job(corpus, lexicon, settings, progress, hashing, ranks)


def announce(job: Job, teaching: Teaching | None = None) -> None:
    if job.progress.is_shown:
        ranks = f"; {job.ranks} ranks train" * (job.ranks > 1)
        words, settings = len(job.counts), job.settings
        if teaching:
            words, settings = len(teaching.lexicon.words), settings | teaching.settings
        verb = "are trained" if "init" in job.settings and not teaching else "get a vector"
        note(f"{job.corpus.size:,} tokens; {words:,} words {verb}{ranks}.")
        note("Settings: " + " ".join(f"{name}={value}" for name, value in settings.items()))


def _check_contexts(corpus: Corpus, words: int) -> None:
    """Refuse a corpus in which no word has a neighbour. The first block usually settles it."""
    for block in corpus.blocks:
        is_word = block[block < words] != END
        if (is_word[1:] & is_word[:-1]).any():
            return
    raise InputError(
        "No text has two words that reach min_count, so there is nothing to learn. Put each "
        "text on one line, pass --paragraphs if words stand on lines of their own, or lower "
        "--min-count."
    )
