"""What a method must have. To add one, write its module and add its name to `MethodName`."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from spacy_w2v.backends.batch import Table
from spacy_w2v.backends.engine import Engine
from spacy_w2v.backends.job import Job
from spacy_w2v.corpus.store import Corpus
from spacy_w2v.errors import InputError
from spacy_w2v.methods.defaults import min_count_for
from spacy_w2v.settings.declarations import declared
from spacy_w2v.settings.registry import Registry
from spacy_w2v.settings.training import (
    BackendName,
    ConfigSettings,
    HardwareSettings,
    MethodName,
    Settings,
)
from spacy_w2v.vectors.items import Items
from spacy_w2v.vectors.record import OutputKind
from spacy_w2v.vectors.subwords import Subwords

if TYPE_CHECKING:
    from spacy_w2v.methods.counts.weights import CountMatrix

# By each setting's name: a value, or a function of the corpus and the settings known so far.
Defaults = dict[str, Any]


@dataclass(frozen=True)
class Learned:
    inputs: Table  # a row for each word
    outputs: Table
    losses: list[float] = field(default_factory=list)
    seconds: float | None = None  # if not all that `fit` took
    singular_values: Table | None = None
    items: Items | None = None
    subwords: Subwords | None = None


class Descent(Protocol):
    def __call__(self, engine: Engine, final_rate: float, first_loss: float = math.inf) -> Learned:
        """Run the training loop. `first_loss` is the loss before any training, or a bound on it."""


class Method:
    """Each method's module has one, as `METHOD`. The `settings` here may be incomplete."""

    name: str
    defaults: ClassVar[Defaults]  # of its settings, besides those that all methods have
    backends: tuple[BackendName, ...] = ("scipy",)  # the fastest first
    needs_neighbors = True  # whether it learns from words that stand together
    floats_per_weight = 1
    bytes_per_token = 0  # the least, if it holds the text in memory

    @property
    def has_matrix(self) -> bool:
        return type(self).matrix is not Method.matrix

    def defaults_for(self, settings: Settings) -> Defaults:
        return self.defaults

    def backends_for(self, settings: Settings) -> tuple[BackendName, ...]:
        return self.backends

    def can_be_distributed(self, settings: Settings) -> bool:
        return False

    def output_kind(self, settings: Settings) -> OutputKind:
        """What its second table holds."""
        return "contexts"

    def check(self, settings: Settings) -> None:
        """Before the text is read, refuse what it cannot honour. Extend this."""
        if "init" in settings and "init" not in self.defaults_for(settings):
            raise InputError("init needs skipgram or cbow, with any loss but hierarchical.")
        if "freeze" in settings and "init" not in settings:
            raise InputError("freeze keeps earlier vectors as they are. Name them with --init.")
        for name in sorted(settings.keys() - COMMON - self.defaults_for(settings).keys()):
            raise InputError(self.why_not(name, settings))
        if settings.get("use", "input") != "input" and self.output_kind(settings) != "contexts":
            raise InputError("This model's second table has no word vectors. Leave use unset.")

    def why_not(self, name: str, settings: Settings) -> str:
        """Why a setting would have no effect."""
        return f"{name} does not apply to the method {self.name}. Leave it unset."

    def completed(self, settings: Settings, corpus: Corpus) -> Settings:
        """With a value for each setting that it uses, in the order of their declarations."""
        values = {"min_count": min_count_for(corpus), "use": "input"} | settings
        if corpus.counts[0] < values["min_count"]:
            raise InputError(
                f"No word is seen min_count = {values['min_count']} times; the commonest is seen "
                f"{corpus.counts[0]:,} times. Lower --min-count, or give more text."
            )
        for name, default in self.defaults_for(settings).items():
            if name not in settings and default is not None:
                values[name] = default(corpus, values) if callable(default) else default
        return {name: values[name] for name in declared(ConfigSettings) if name in values}

    def fit(self, job: Job, descend: Descent) -> Learned:
        raise NotImplementedError

    def matrix(self, job: Job) -> "CountMatrix":
        """The weighted counts that it learns from, if it has any."""
        raise NotImplementedError


COMMON = {"method", "dim", "min_count", "use", "seed", "replicates", *declared(HardwareSettings)}
METHODS: Registry[Method] = Registry("spacy_w2v.methods", "METHOD", MethodName)
