"""`teacher`: what a run does before and after it learns from the corpus."""

import time
import zlib
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from spacy_w2v.backends.job import Job
from spacy_w2v.corpus.store import Corpus
from spacy_w2v.distillation.teacher import Teacher
from spacy_w2v.embeddings.load import load
from spacy_w2v.embeddings.word_vectors import WordVectors
from spacy_w2v.errors import InputError
from spacy_w2v.host.machine import best_gpu, free_memory
from spacy_w2v.io.parts import Parts
from spacy_w2v.methods.defaults import min_count_for
from spacy_w2v.settings.declarations import declared
from spacy_w2v.settings.training import Settings, TeacherSettings
from spacy_w2v.training.warm_start import name_of
from spacy_w2v.vectors.record import Record
from spacy_w2v.vectors.subwords import Subwords
from spacy_w2v.vocab.lexicon import Lexicon

DEFAULTS: Settings = {"teacher_texts": 80_000, "teacher_share": 0.7}
USUAL_DIM, MOST_WORDS = 256, 160_000  # by default; the teacher can embed even the rarest word
COPIES = 8  # of the teacher's vectors and the corpus's, at the fit's peak


class Teaching:
    """With a teacher, `init` only lends its words."""

    OWN = (*declared(TeacherSettings), "init")  # the settings that the method never sees

    def __init__(self, given: Settings) -> None:
        self.settings = DEFAULTS | {name: given[name] for name in self.OWN if name in given}
        self.lent = Lexicon([])
        if "init" in given:
            (old := load(given["init"])).require_words()
            self.lent = old.lexicon
            self.settings["init"] = name_of(given["init"])
        self.dim, self.device = given.get("dim"), given.get("device", "")

    def begin(self) -> None:
        """Load the teacher, which is slow, and refuse a width that it cannot give."""
        self.device = self.device or best_gpu() or "cpu"
        self.teacher = Teacher(
            self.settings["teacher"], self.settings.get("teacher_prompt"), self.device
        )
        if self.dim and self.dim > self.teacher.width:
            raise InputError(
                f"dim is {self.dim}, but {self.teacher.name} gives {self.teacher.width} "
                "dimensions. Lower --dim."
            )

    def completed(self, settings: Settings, corpus: Corpus) -> Settings:
        """With the defaults that a teacher changes."""
        if corpus.manifest["options"]["pos"]:
            raise InputError("A teacher cannot read words with tags. Prepare without --pos.")
        least = corpus.counts[MOST_WORDS] + 1 if len(corpus.counts) > MOST_WORDS else 1
        settings = {"min_count": int(min(least, min_count_for(corpus)))} | settings
        self.lexicon = self._with_lent(corpus.lexicon(settings["min_count"]))
        words = len(self.lexicon.words)
        if words and (dim := self.dim) and dim > words:
            raise InputError(
                f"dim is {dim}, but there are {words} words. Lower --dim, or give more text."
            )
        dim = self.dim or min(USUAL_DIM, self.teacher.width, max(words, 1))
        needed = 4 * (COPIES * words + 3 * min(self.settings["teacher_texts"], corpus.size // 2))
        needed *= self.teacher.width + dim
        if needed > (free := min(map(free_memory, {"cpu", self.device}))):
            raise InputError(
                f"The teacher's fit needs {needed / 1e9:,.1f} GB for {words:,} words, and "
                f"{free / 1e9:,.1f} GB is free. Raise --min-count, or lower --teacher-texts."
            )
        return settings | {"dim": dim}

    def _with_lent(self, own: Lexicon) -> Lexicon:
        """Lent words are folded as the corpus's are, and merged where they then repeat."""
        keys = dict.fromkeys(map(own.fold, self.lent.words))
        added = [key for key in keys if key.strip() and own.find(key) is None]
        if not added or own.counts is None:
            return own
        return replace(own, words=own.words + added, counts=np.pad(own.counts, (0, len(added))))

    @property
    def identity(self) -> Settings:
        start = f"{zlib.crc32(repr(self.lent.words).encode()):08x}" if self.lent.words else None
        own = {name: value for name, value in self.settings.items() if name != "init"}
        return own | {"teacher": self.teacher.fingerprint, "start": start}

    def taught(self, job: Job, learn: Callable[[], WordVectors], kept: Parts) -> WordVectors:
        """The teacher goes first: a stop in its pass then loses no training either."""
        import torch

        from spacy_w2v.distillation.lesson import lesson_from
        from spacy_w2v.distillation.table import buckets_for, distilled

        started, settings, threads = (
            time.perf_counter(),
            job.settings | self.settings,
            torch.get_num_threads(),
        )
        lexicon = replace(self.lexicon, spellings=job.lexicon.spellings)
        try:
            torch.set_num_threads(settings["workers"])
            asked = settings["teacher_texts"], settings["seed"], job.progress
            lesson = lesson_from(self.teacher, kept, job.corpus, lexicon, *asked)
            learned = learn()
            job.progress.stage("fitting the table to the teacher")
            with torch.inference_mode(False), torch.enable_grad():
                table = distilled(lesson, learned.matrix, lexicon.counts, settings, self.device)
            subwords = None
            if hashing := job.hashing:
                bags = hashing.rows(lexicon.words)
                buckets = buckets_for(table, bags, hashing.buckets, lexicon.counts, self.device)
                table = (subwords := Subwords(hashing, buckets)).means(bags)
        except torch.OutOfMemoryError:
            raise InputError(f"{self.device} has too little memory. Use --device cpu.") from None
        finally:
            torch.set_num_threads(threads)
        assert learned.record
        record = Record(
            *(table, table[:, :0], settings | {"use": "input"}, learned.losses, job.corpus.size),
            *(time.perf_counter() - started, "nothing"),
            identity=learned.record.identity,
        )
        return WordVectors(lexicon, record=record, subwords=subwords)
