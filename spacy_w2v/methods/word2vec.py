"""What skip-gram and CBOW share: their four losses, and subwords."""

import math
from dataclasses import replace
from functools import partial
from typing import ClassVar

from spacy_w2v.backends.backend import BACKENDS
from spacy_w2v.backends.batch import Rule
from spacy_w2v.backends.job import Job
from spacy_w2v.backends.word2vec import Word2Vec
from spacy_w2v.corpus.store import Corpus
from spacy_w2v.errors import InputError
from spacy_w2v.io.progress import note
from spacy_w2v.methods.defaults import decay_for, epochs_for, sample_for, smallness
from spacy_w2v.methods.method import Defaults, Descent, Learned, Method
from spacy_w2v.settings.training import BackendName, Loss, Settings
from spacy_w2v.vectors.record import OutputKind
from spacy_w2v.vectors.subwords import Subwords
from spacy_w2v.vocab.distributions import NOISE_EXPONENT

FINAL_RATE = 1e-4  # gensim's min_alpha
N_GRAMS = 4, 5
POSITIONS_WINDOW, WIDEST_WITH_POSITIONS = 12, 50
BUCKETS_PER_WORD, FEWEST_BUCKETS, MOST_BUCKETS = 2, 20_000, 500_000
COSTLY = 1e12  # operations; a full softmax that needs more says so even without progress


def _buckets_for(corpus: Corpus, settings: Settings) -> int:
    words = int((corpus.counts >= settings["min_count"]).sum())
    return min(max(round(BUCKETS_PER_WORD * words, -4), FEWEST_BUCKETS), MOST_BUCKETS)


def _continuing_rate(usual: float, corpus: Corpus, settings: Settings) -> float:
    """At the usual rate, a small corpus would undo what was learned."""
    return round(usual / max(1, smallness(corpus)), 4)


def _decay_for(corpus: Corpus, settings: Settings) -> float:
    """Earlier vectors already hold rare words in place, and the baseline has none."""
    is_plain = "init" not in settings and settings["backend"] != "gensim"
    return decay_for(corpus, settings) if is_plain and settings["loss"] == "negative" else 0.0


SHARED: Defaults = {
    "loss": "negative",
    "sample": sample_for,
    "epochs": partial(epochs_for, 8),
}
NOISE: Defaults = {"negative": None, "ns_exponent": NOISE_EXPONENT}
CONTINUING: Defaults = {"init": None, "freeze": None}
BY_LOSS: dict[Loss, Defaults] = {
    "negative": NOISE | CONTINUING,
    "sampled": NOISE | CONTINUING,
    "softmax": CONTINUING,
    "hierarchical": {},
}
SUBWORDS: Defaults = {
    "subwords": None,
    "min_n": lambda _, settings: min(N_GRAMS[0], settings.get("max_n", N_GRAMS[0])),
    "max_n": lambda _, settings: max(N_GRAMS[1], settings["min_n"]),
    "buckets": _buckets_for,
    "hashes": 2,
    "use": "input",
}


class Word2VecMethod(Method):
    backends = ("triton", "numba", "torch", "gensim")
    is_cbow: bool
    by_loss: ClassVar[dict[Loss, Defaults]]  # what is added to `defaults`, or differs

    def defaults_for(self, settings: Settings) -> Defaults:
        loss = _loss(settings)
        own = SHARED | BY_LOSS[loss] | self.defaults | self.by_loss.get(loss, {})
        if loss != "hierarchical" and "subwords" not in settings:  # so that all rows are words
            own["decay"] = _decay_for
        if "positions" in settings:
            own["window"] = POSITIONS_WINDOW
        if "init" in settings and "freeze" not in settings:
            own["learning_rate"] = partial(_continuing_rate, own["learning_rate"])
        return own | SUBWORDS if "subwords" in settings else own

    def backends_for(self, settings: Settings) -> tuple[BackendName, ...]:
        if _loss(settings) == "softmax":
            return ("torch",)  # its work is all in large matrix products
        ours_alone = _loss(settings) == "sampled" or {"subwords", "init", "positions"} & {*settings}
        return ("triton", "numba", "torch") if ours_alone else self.backends

    def can_be_distributed(self, settings: Settings) -> bool:
        return _loss(settings) == "negative" and "positions" not in settings

    def output_kind(self, settings: Settings) -> OutputKind:
        if _loss(settings) != "hierarchical":
            return "contexts"
        backend = BACKENDS.get(settings["backend"])
        return "tree" if backend is None or backend.shares_our_tree else "unstored tree"

    def why_not(self, name: str, settings: Settings) -> str:
        if name in SUBWORDS:
            return f"{name} applies to subwords only. Pass --subwords."
        if name == "positions":
            return "positions applies to CBOW only. Pass --method cbow."
        if name == "decay":
            return "decay does not apply to subwords or the hierarchical loss. Leave it unset."
        if name in NOISE:
            return f"{name} does not apply to the loss {settings['loss']}. Leave it unset."
        return super().why_not(name, settings)

    def check(self, settings: Settings) -> None:
        super().check(settings)
        if "subwords" in settings and settings.get("use", "input") != "input":
            raise InputError("Subwords give input vectors only. Leave use unset.")
        if settings.get("decay") and "freeze" in settings:
            raise InputError("decay would shrink the frozen vectors too. Leave it unset.")
        if "positions" in settings and settings.get("window", 0) > WIDEST_WITH_POSITIONS:
            raise InputError(
                f"With positions, window is {WIDEST_WITH_POSITIONS} at most. Lower it."
            )
        if settings.get("min_n", 0) > settings.get("max_n", math.inf):
            raise InputError(f"min_n is {settings['min_n']}, which is above max_n. Lower it.")
        if _loss(settings) == "sampled" and settings.get("negative", 4) not in range(4, 65, 4):
            raise InputError("For the sampled softmax, negative must be a multiple of 4 up to 64.")

    def fit(self, job: Job, descend: Descent) -> Learned:
        settings, backend = job.settings, BACKENDS[job.settings["backend"]]
        shape = settings["window"], settings.get("negative", 0), settings["loss"]
        rule = Rule(self.is_cbow, *shape, positions="positions" in settings)
        if len(job.counts) < 2 and rule.loss != "negative":
            raise InputError("A softmax needs two words to choose between. Lower --min-count.")
        if rule.loss == "softmax":
            _state_cost(job)
        model, final_rate = Word2Vec(job, rule), min(FINAL_RATE, settings["learning_rate"])
        with backend.running(job):
            learned = descend(backend.word2vec(model), final_rate, _first_loss(rule, job))
        if not (job.hashing and model.bags):
            return learned
        subwords = Subwords(job.hashing, learned.inputs)
        return replace(learned, inputs=subwords.means(model.bags), subwords=subwords)


def _loss(settings: Settings) -> Loss:
    return settings.get("loss", "negative")


def _first_loss(rule: Rule, job: Job) -> float:
    """The loss with outputs of zero, or a bound on it."""
    if rule.loss == "negative":
        return (1 + rule.negative) * math.log(2)
    return math.log(2 * len(job.counts) * (rule.negative or 1))


def _state_cost(job: Job) -> None:
    """The full softmax multiplies each position with every word three times."""
    from spacy_w2v.backends.torch.word2vec import softmax_seconds

    settings, words = job.settings, len(job.counts)
    positions = job.kept.sum() * settings["epochs"]
    operations = 6 * positions * words * settings["dim"]
    if operations < COSTLY and not job.progress.is_shown:
        return
    minutes = positions * softmax_seconds(words, settings["dim"], settings["device"]) / 60
    taken = f"{minutes / 60:,.1f} hours" if minutes > 90 else f"{minutes:.1f} minutes"
    note(
        f"The full softmax over {words:,} words needs {operations:.1e} operations, about {taken} "
        "here. --loss sampled and --loss hierarchical cost far less."
    )
