"""The numba back end: CPU threads update the tables in place, without locks."""

from spacy_w2v.backends.backend import Backend
from spacy_w2v.backends.batch import Table
from spacy_w2v.backends.draws import NumpyDraws
from spacy_w2v.backends.engine import Engine
from spacy_w2v.backends.glove import CPU_COUNTS, CountSampler
from spacy_w2v.backends.job import Job
from spacy_w2v.backends.word2vec import Word2Vec

BLOCKS = 64  # in a chunk, which stays in the cache


class Numba(Backend):
    name = "numba"
    can_be_distributed = True

    def word2vec(self, model: Word2Vec) -> Engine:
        from spacy_w2v.backends.numba.word2vec import NumbaKernel, paces_of

        job = model.job
        kernel = NumbaKernel(model.first_inputs(), model.rule, *paces_of(model), model.bags)
        threads = min(job.settings["workers"], max(1, len(job.corpus.blocks) // 2))
        return model.engine(kernel, job.corpus.streamed, BLOCKS, NumpyDraws, threads)

    def glove(self, job: Job, vectors: Table, sampler: CountSampler) -> Engine:
        from spacy_w2v.backends.numba.glove import NumbaGlove

        threads = min(job.settings["workers"], -(-sampler.size // CPU_COUNTS))
        return Engine(NumbaGlove(vectors), sampler.divided(CPU_COUNTS, threads), threads)


BACKEND = Numba()
