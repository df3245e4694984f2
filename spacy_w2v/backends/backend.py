"""What a back end must have. To add one, write its module and add its name to `BackendName`."""

from contextlib import AbstractContextManager, nullcontext

from spacy_w2v.backends.batch import Table
from spacy_w2v.backends.engine import Engine
from spacy_w2v.backends.glove import CountSampler
from spacy_w2v.backends.job import Job
from spacy_w2v.backends.word2vec import Word2Vec
from spacy_w2v.errors import InputError
from spacy_w2v.settings.registry import Registry
from spacy_w2v.settings.training import BackendName


class Backend:
    """Each back end's module has one, as `BACKEND`, and imports its library only to train."""

    name: str  # also that of the library
    is_cpu_only = True
    can_be_distributed = False
    outruns_cpus = False  # on any GPU that suits it
    shares_our_tree = True  # of the hierarchical softmax
    fallback: BackendName | None = None  # for a device on which its kernels fail

    def suits(self, device: str) -> bool:
        """Whether `auto` may take it for the device."""
        return device == "cpu" or not self.is_cpu_only

    def check(self, device: str) -> None:
        if not self.suits(device):
            raise InputError(f"The {self.name} back end runs on the CPU only, not on {device!r}.")

    def spare_bytes(self, weights: int, outputs: int, has_subwords: bool) -> int:
        """The memory that it needs besides so many bytes of weights, of which some are outputs."""
        return 0

    def running(self, job: Job) -> AbstractContextManager[None]:
        """What must hold while its engines are made and used."""
        return nullcontext()

    def word2vec(self, model: Word2Vec) -> Engine:
        """For skip-gram and CBOW."""
        raise NotImplementedError

    def glove(self, job: Job, vectors: Table, sampler: CountSampler) -> Engine:
        """`vectors` are both tables at the start, (2, words, dim)."""
        raise NotImplementedError


BACKENDS: Registry[Backend] = Registry("spacy_w2v.backends", "BACKEND", BackendName)
