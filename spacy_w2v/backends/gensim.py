"""The baseline: gensim's word2vec on a prepared corpus, in its fastest mode, `corpus_file`."""

import tempfile
from collections.abc import Generator, Iterable
from pathlib import Path

import numpy as np

from spacy_w2v.backends.backend import Backend
from spacy_w2v.backends.batch import Array, Table
from spacy_w2v.backends.engine import Draw, Engine, Totals
from spacy_w2v.backends.word2vec import Word2Vec
from spacy_w2v.corpus.store import Corpus
from spacy_w2v.vocab.distributions import NOISE_EXPONENT


class Gensim(Backend):
    name = "gensim"
    shares_our_tree = False

    def word2vec(self, model: Word2Vec) -> Engine:
        kernel = GensimKernel(model)
        return Engine(kernel, sampler=kernel, can_stop_soon=False)


class GensimKernel:
    """It is its own sampler, with the whole text as the one chunk of an epoch."""

    chunks = 1

    def __init__(self, model: Word2Vec) -> None:
        from gensim import models

        job, settings = model.job, model.job.settings
        self.trainer = models.Word2Vec(
            sg=not model.rule.cbow,
            vector_size=settings["dim"],
            window=settings["window"],
            negative=model.rule.negative,
            ns_exponent=settings.get("ns_exponent", NOISE_EXPONENT),
            hs=model.rule.loss == "hierarchical",
            sample=settings["sample"] if settings["sample"] < 1 else 0,  # it reads 1 as a count
            min_count=1,
            alpha=settings["learning_rate"],
            seed=settings["seed"],
            workers=job.settings["workers"],
            sorted_vocab=0,
        )
        names = [str(row) for row in range(len(job.counts))]  # since words may hold spaces
        self.trainer.build_vocab_from_freq(dict(zip(names, job.counts.tolist(), strict=True)))
        self.folder = tempfile.TemporaryDirectory(dir=job.scratch, ignore_cleanup_errors=True)
        self.path, self.words = Path(self.folder.name, "tokens.txt"), int(job.counts.sum())
        _write_lines(job.corpus, names, self.path)

    def batch(self, epoch: int, chunk: int) -> str:
        return str(self.path)

    def update(self, batch: str, first_rate: float, last_rate: float) -> Totals:
        """gensim's loss is a float32 running sum that stops growing, so none is reported."""
        rates = {"start_alpha": first_rate, "end_alpha": last_rate}
        self.trainer.train(corpus_file=batch, total_words=self.words, epochs=1, **rates)
        return 0.0, 0.0

    def updates(self, draws: Iterable[Draw]) -> Generator[Totals]:
        return (self.update(*draw()) for draw in draws)

    def state(self) -> list[Array]:
        trainer = self.trainer
        return [trainer.wv.vectors, trainer.syn1 if trainer.hs else trainer.syn1neg]

    def tables(self) -> tuple[Table, Table]:
        self.folder.cleanup()
        inputs, outputs = self.state()
        return inputs, outputs


def _write_lines(corpus: Corpus, names: list[str], path: Path) -> None:
    """A line for each text, cut at blocks as on our back ends; gensim drops words past 10,000."""
    spelled = np.array([*(f"{name} " for name in names), "\n"], object)  # END, -1, is last
    with path.open("w", encoding="ascii", newline="\n") as file:
        for block in corpus.blocks:
            lines = "".join(spelled[block[block < len(names)]].tolist()).split("\n")
            file.writelines(f"{line[:-1]}\n" for line in lines if line)


BACKEND = Gensim()
