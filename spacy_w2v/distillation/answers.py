"""The teacher's pass over the words and sentences, kept on the disk until the run is over.

Each batch's vectors are a file that is named for the teacher, the prompt and the texts. So whatever
is found there is right, and a stop of any kind loses one batch at most.
"""

import hashlib
import json
import random
import shutil
from pathlib import Path

import numpy as np

from spacy_w2v.distillation.teacher import Teacher
from spacy_w2v.errors import InputError, warn
from spacy_w2v.io.manifests import TEACHER_PASS
from spacy_w2v.io.outputs import OutputFolder
from spacy_w2v.io.progress import Meter
from spacy_w2v.vectors.matrix import Matrix, parts

TEXTS_IN_A_FILE = 1024


class Answers:
    """Without a `folder` nothing is kept."""

    def __init__(self, teacher: Teacher, folder: Path | None) -> None:
        self.teacher, self.folder = teacher, folder

    def to(self, texts: list[str], progress: Meter) -> Matrix:
        """The teacher's vector for each text."""
        self._make_folder()
        order = np.argsort([*map(len, texts)], kind="stable")
        sizes = np.array([text.count(" ") + 1 for text in texts])
        rows = np.empty((len(texts), self.teacher.width), np.float32)
        progress.count(f"the teacher on {self.teacher.device}", int(sizes.sum()))
        batches, done = [order[part] for part in parts(len(texts), TEXTS_IN_A_FILE)], 0
        random.Random(0).shuffle(batches)  # so that the pace so far shows the time that is left
        for places in batches:
            rows[places] = self._batch([texts[place] for place in places.tolist()])
            progress.reach(done := done + int(sizes[places].sum()))
        return rows

    def _make_folder(self) -> None:
        if self.folder and not TEACHER_PASS.holds(self.folder):
            try:
                with OutputFolder(self.folder, TEACHER_PASS).writing():
                    pass
            except InputError as error:
                raise InputError(f"{str(error).rpartition('. ')[0]}. Delete or move it.") from None

    def _batch(self, texts: list[str]) -> Matrix:
        if self.folder is None:
            return self.teacher.embed(texts)
        key = json.dumps(
            [TEACHER_PASS.version, self.teacher.fingerprint, self.teacher.prompt, texts]
        )
        path = self.folder / hashlib.sha256(key.encode()).hexdigest()
        kept = path.read_bytes() if path.exists() else b""
        digest, values = kept[:32], kept[32:]
        if hashlib.sha256(values).digest() == digest:  # and not a file that was cut short
            return np.frombuffer(values, "<f4").reshape(len(texts), -1)
        rows = self.teacher.embed(texts)
        values = rows.astype("<f4").tobytes()
        try:
            path.write_bytes(hashlib.sha256(values).digest() + values)
        except OSError as error:
            warn(f"The teacher's pass will not survive a stop: {error}.")
            self.discard()
            self.folder = None
        return rows

    def discard(self) -> None:
        if self.folder and TEACHER_PASS.holds(self.folder):
            shutil.rmtree(self.folder)
