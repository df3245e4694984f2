"""From a corpus and settings to a job, and from the job to vectors."""

import time
from dataclasses import replace
from unicodedata import is_normalized

from spacy_w2v.corpus.store import END, Corpus
from spacy_w2v.errors import InputError
from spacy_w2v.models.distributions import kept_counts
from spacy_w2v.progress import note
from spacy_w2v.training.capacity import check_memory
from spacy_w2v.training.checkpoints import Keeper, differences
from spacy_w2v.training.continuing import Start
from spacy_w2v.training.defaults import completed
from spacy_w2v.training.descent import descend
from spacy_w2v.training.job import Job
from spacy_w2v.training.settings import Settings
from spacy_w2v.training.team import Team
from spacy_w2v.vectors.record import Record
from spacy_w2v.vectors.subwords import Subwords
from spacy_w2v.vectors.table import WordVectors


def planned(corpus: Corpus, settings: Settings, start: Start | None, team: Team) -> Job:
    """Complete the settings, and refuse what cannot be trained."""
    settings = completed(settings, corpus)
    words = int((corpus.counts >= settings.min_count).sum())
    check_memory(settings, words, corpus.size, team.size)
    if settings.sample and kept_counts(corpus.counts[:words], settings.sample).sum() < 1:
        raise InputError(
            f"sample = {settings.sample:g} leaves no word, so nothing was learned. Raise --sample, "
            "or set it to 0."
        )
    if settings.method != "lsa":
        _check_contexts(corpus, words)
    if words < 2 and settings.loss not in (None, "negative"):
        raise InputError("A softmax needs two words to choose between. Lower --min-count.")
    lexicon = corpus.lexicon(settings.min_count)
    if settings.subwords:
        if corpus.manifest["options"]["pos"]:
            raise InputError("spaCy would hash words without their tags. Prepare without --pos.")
        # A word's vector follows from its letters. These show that spaCy must normalise them.
        odd = {key: row for key, row in lexicon.spellings.items() if not is_normalized("NFC", key)}
        lexicon = replace(lexicon, spellings=odd)
    if start:
        start.check(lexicon)
    return Job(corpus, lexicon, settings, start, team)


def announce(job: Job) -> None:
    ranks = f"; {job.team.size} ranks train" * (job.team.size > 1)
    note(f"{job.corpus.size:,} tokens; {len(job.counts):,} words get a vector{ranks}.")
    note("Settings: " + " ".join(f"{name}={value}" for name, value in job.used.items()))


def fit(job: Job, keeper: Keeper, progress: bool) -> WordVectors:
    keeper.identify(job.identity)
    for rank, identity in enumerate(job.team.gathered(job.identity)):
        if differing := differences(identity, job.identity):
            raise InputError(f"Rank {rank} would train {differing}. Give all ranks the same.")
    if job.settings.backend == "scipy":
        from spacy_w2v.training.counted import factorised

        started = time.perf_counter()
        learned = factorised(job)
        seconds = time.perf_counter() - started
    else:
        learned, seconds = descend(job, keeper, progress)
    values = [] if learned.values is None else learned.values.tolist()
    inputs, subwords = learned.inputs, None
    if job.hashing and job.bags:
        subwords = Subwords(job.hashing, learned.inputs)
        inputs = subwords.means(job.bags)
    record = Record(
        *(inputs, learned.outputs, job.used, learned.losses, job.corpus.size, seconds),
        singular_values=values,
        items=learned.items,
        identity=job.identity,
    )
    vectors = WordVectors(job.lexicon, record=record, subwords=subwords)
    vectors = job.start.merged(vectors) if job.start else vectors
    if subwords or not job.lexicon.phrases:
        return vectors
    rows = [*map(vectors.lexicon.find, job.lexicon.words)]
    return WordVectors(job.corpus.with_phrase_words(vectors.lexicon, rows), record=vectors.record)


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
