"""The numba back end: synchronous steps, with the same bits on any number of CPU threads."""

from spacy_w2v.backends.backend import Backend
from spacy_w2v.backends.batch import Table
from spacy_w2v.backends.draws import NumpyDraws
from spacy_w2v.backends.engine import Engine
from spacy_w2v.backends.glove import CPU_COUNTS, CountSampler
from spacy_w2v.backends.job import Job
from spacy_w2v.backends.word2vec import Word2Vec
from spacy_w2v.host.machine import cores

# Blocks in a chunk, and positions in a step, whose gradients should stay in the cache.
BLOCKS, STEP = 64, 4096
SUBWORD_STEPS = 640  # in an epoch, at least: many words share a bucket, so it goes stale sooner
# A tree triples a position's gradients, and a window this wide doubles them.
TREE_LOAD, WINDOW_LOAD = 3, 48


class Numba(Backend):
    name = "numba"
    can_be_distributed = True

    def spare_bytes(self, weights: int, outputs: int, has_subwords: bool) -> int:
        """With subwords, the words' means."""
        return outputs * has_subwords

    def word2vec(self, model: Word2Vec) -> Engine:
        from spacy_w2v.backends.numba.word2vec import NumbaKernel, paces_of

        job, rule = model.job, model.rule
        reach = min(rule.window, job.kept.sum() / job.corpus.manifest["texts"])
        load = (1 + int(reach) // WINDOW_LOAD) * (1 if model.paths is None else TREE_LOAD)
        longest = min(STEP, int(job.kept.sum() / SUBWORD_STEPS)) if model.bags else STEP
        step = model.step(longest // load)
        kernel = NumbaKernel(
            model.first_inputs(), rule, step, model.bags, model.paths, _threads(job)
        )
        kernel.paces *= paces_of(model)
        model.slow_offsets(kernel, step)
        return model.engine(kernel, job.corpus.streamed, max(1, BLOCKS // load), NumpyDraws)

    def glove(self, job: Job, vectors: Table, sampler: CountSampler) -> Engine:
        from spacy_w2v.backends.numba.glove import NumbaGlove

        return Engine(NumbaGlove(vectors, _threads(job)), sampler.divided(CPU_COUNTS))


def _threads(job: Job) -> int:
    """More than the cores would only wait for each other."""
    return int(min(job.settings["workers"], cores()))


BACKEND = Numba()
