"""The settings of `train`, and the names of the methods and back ends."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict

from spacy_w2v.settings.declarations import Setting, Use, section
from spacy_w2v.settings.text import TextSettings, WorkerSettings

if TYPE_CHECKING:
    from spacy_w2v.embeddings.word_vectors import WordVectors
    from spacy_w2v.io.inputs import PathLike

MethodName = Literal["skipgram", "cbow", "glove", "ppmi", "lsa", "pair-pattern"]
BackendName = Literal["triton", "numba", "torch", "gensim", "scipy"]
Loss = Literal["negative", "hierarchical", "softmax", "sampled"]
# The teachers that messages suggest, for English and for other languages.
TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Values for `ConfigSettings` on their way to a job. One that is unset, or has no use, is absent.
Settings = dict[str, Any]


@section("Model")
class MethodSettings(TypedDict, total=False):
    method: Annotated[MethodName, Setting("skipgram")]
    """The model. Default: skipgram, or with positions or a teacher, cbow with positions."""


@section("Model")
class ModelSettings(TypedDict, total=False):
    loss: Annotated[Loss | None, Setting()]
    """How skip-gram and CBOW measure their error. Default: negative."""
    dim: Annotated[int | None, Setting(100, least=1, most=1024)]
    """How many numbers a vector has. More hold finer meaning, but need more text and time.
    Default: 100."""
    window: Annotated[int | None, Setting(least=1, most=1000)]
    """How many words on each side count as context, at most. Few favour grammar, and many favour
    topic. Default: 6, or the method's own."""
    positions: Annotated[bool, Setting(False)]
    """CBOW learns a weight for each offset and dimension, which suits taggers and parsers."""
    min_count: Annotated[int | None, Setting(least=1)]
    """Rarer words are left out. Default: 5, and less under a million tokens."""
    sample: Annotated[float | None, Setting(least=0, most=1)]
    """Words above this share of the text are thinned; 0 is off. Default: 5e-05, and more for
    little text or a small vocabulary."""
    use: Annotated[Use | None, Setting()]
    """Which of the two tables serves as the vectors. Default: input, or the method's own."""


@section("Learning")
class LearningSettings(TypedDict, total=False):
    epochs: Annotated[int | None, Setting(least=1, most=100_000)]
    """Passes over the corpus. Default: 8 at 20M tokens, and more for less text."""
    learning_rate: Annotated[float | None, Setting(least=1e-9)]
    """The size of the first steps. If the loss rises, it is too high.
    Default: 0.05, or the method's own."""
    decay: Annotated[float | None, Setting(least=0, most=20)]
    """Weight decay on rare words, which keeps them from overfitting; 0 is off.
    Default: 1.5 at 20M tokens, and more for less text."""
    negative: Annotated[int | None, Setting(least=1, most=100)]
    """Random words that each true word is told apart from. More take longer.
    Default: 8, or the method's own."""
    ns_exponent: Annotated[float | None, Setting(least=-2, most=2)]
    """A word is drawn as noise by its count to this power: 0 is evenly, and less favours rare
    words. Default: 0.75."""
    seed: Annotated[int | None, Setting(0, least=0, most=2**32 - 1)]
    """The seed of all randomness. With numba it gives the same bits for any workers. Default: 0."""
    replicates: Annotated[int | None, Setting(least=2, most=1000)]
    """Also train on so many resamples of the texts or groups, to give results their intervals."""
    init: Annotated["PathLike | WordVectors | None", Setting(is_path=True, takes_objects=True)]
    """Vectors to start from, in any format."""
    freeze: Annotated[bool, Setting(False)]
    """Keep the vectors of init's words as they are."""


@section("Subwords")
class SubwordSettings(TypedDict, total=False):
    subwords: Annotated[bool, Setting(False)]
    """Learn hashed character n-grams, so that unseen words have vectors."""
    min_n: Annotated[int | None, Setting(least=1, most=20)]
    """The shortest n-gram, in characters. For Chinese, Japanese and Korean, try 1 to 3.
    Default: 4."""
    max_n: Annotated[int | None, Setting(least=1, most=20)]
    """The longest n-gram. Default: 5."""
    buckets: Annotated[int | None, Setting(least=100, most=1_000_000_000)]
    """Rows that n-grams share. Fewer make a smaller wheel and lower scores.
    Default: two for each word, from 20,000 to 500,000."""
    hashes: Annotated[int | None, Setting(least=1, most=4)]
    """Rows for each n-gram. With more, two n-grams seldom share all theirs. Default: 2."""


@section("Teacher")
class TeacherSettings(TypedDict, total=False):
    teacher: Annotated["PathLike | None", Setting(is_path=True)]
    """A sentence-transformer to learn from as well: a folder, or a name on the Hugging Face hub.
    With one, dim is 256 by default."""
    teacher_texts: Annotated[int | None, Setting(least=0, most=10_000_000)]
    """The most sentences of the corpus that the table is fitted to. With 0, the teacher reads the
    words alone. Default: 80000."""
    teacher_share: Annotated[float | None, Setting(least=0, most=1)]
    """The teacher's share of each vector; the corpus has the rest. More suits sentences, and less
    suits analogies. Default: 0.7."""
    teacher_prompt: Annotated[str | None, Setting()]
    """What the teacher reads before each text, such as "query: ". Default: the model's own."""


@section("GloVe and the count models")
class CountSettings(TypedDict, total=False):
    x_max: Annotated[float | None, Setting(least=1e-9)]
    """GloVe gives counts from here up full weight. Default: 10.0."""
    memory: Annotated[int | None, Setting(least=1)]
    """Megabytes for counting co-occurrences. Default: 512."""
    smoothing: Annotated[float | None, Setting(least=0, most=1)]
    """PPMI's power on contexts' counts. Default: 0.75."""
    shift: Annotated[float | None, Setting(least=1)]
    """PPMI is lowered by the log of this. Default: 1.0."""
    power: Annotated[float | None, Setting(least=0, most=1)]
    """The power on the singular values. Default: 0.4 for PPMI, and otherwise 0.5."""


@section("Hardware")
class HardwareSettings(WorkerSettings, total=False):
    backend: Annotated[Literal["auto", BackendName], Setting("auto")]
    """What trains. Default: auto, the fastest for the method and the device."""
    device: Annotated[str | None, Setting()]
    """A torch device, such as cpu or cuda:1. Default: a GPU if there is one and the job is
    large."""


@section("Checkpoints")
class RunSettings(TypedDict, total=False):
    """How a run is kept safe. These change no result."""

    resume: Annotated[bool, Setting(False)]
    """Continue from the checkpoint, or keep a finished run's vectors."""
    checkpoint_every: Annotated[float, Setting(600.0, least=0)]
    """Seconds between checkpoints. Default: 600.0."""
    force: Annotated[bool, Setting(False)]
    """Replace an output that is not ours, or a long run's checkpoint."""


class ConfigSettings(
    MethodSettings,
    ModelSettings,
    LearningSettings,
    SubwordSettings,
    TeacherSettings,
    CountSettings,
    HardwareSettings,
    total=False,
):
    """What a config file may set, and what trained vectors record."""


class FitSettings(ConfigSettings, TextSettings, total=False):
    """All that decides the vectors."""


class MatrixSettings(ModelSettings, CountSettings, TextSettings, total=False):
    """What bears on `count_matrix`."""


class TrainSettings(FitSettings, RunSettings, total=False):
    """All that `train` takes."""
