"""The settings of `train`. Config files, command-line options and Python keywords all come from
this declaration; the names mean what they mean in gensim."""

import configparser
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy_w2v.errors import InputError
from spacy_w2v.files import lines_of
from spacy_w2v.options import USES, checked, option

SECTION = "train"
BACKENDS = ("auto", "triton", "numba", "torch", "gensim", "scipy")
METHODS = ("skipgram", "cbow", "glove", "ppmi", "lsa", "pair-pattern")
LOSSES = ("negative", "hierarchical", "softmax", "sampled")


@dataclass(frozen=True)
class Settings:
    """A default of None is derived from the corpus or the machine before training, unless the
    method has no use for it."""

    method: str = option("skipgram", str, "The model.", choices=METHODS)
    loss: str = option(None, str, "The objective of skip-gram and CBOW.", choices=LOSSES)
    dim: int = option(None, int, "The width of the vectors; 100 if unset.", least=1, most=1024)
    window: int = option(None, int, "The largest radius of a word's context.", least=1, most=1000)
    negative: int = option(None, int, "Noise words for each true word.", least=1, most=100)
    sample: float = option(
        None, float, "Words above this share of the text are thinned; 0 is off.", least=0, most=1
    )
    min_count: int = option(None, int, "Rarer words are left out.", least=1)
    epochs: int = option(None, int, "Passes over the corpus.", least=1, most=100_000)
    learning_rate: float = option(None, float, "The first rate.", least=1e-9)
    subwords: bool = option(None, bool, "Learn hashed character n-grams, for unseen words.")
    min_n: int = option(None, int, "The shortest n-gram.", least=1, most=20)
    max_n: int = option(None, int, "The longest n-gram.", least=1, most=20)
    buckets: int = option(None, int, "Rows that n-grams share.", least=100, most=1_000_000_000)
    hashes: int = option(None, int, "Rows for each n-gram.", least=1, most=4)
    init: str = option(None, str, "Vectors to start from, in any format.")
    freeze: bool = option(None, bool, "Keep the vectors of init's words as they are.")
    x_max: float = option(None, float, "GloVe gives counts from here up full weight.", least=1e-9)
    memory: int = option(None, int, "Megabytes for counting co-occurrences.", least=1)
    smoothing: float = option(None, float, "PPMI's power on contexts' counts.", least=0, most=1)
    shift: float = option(None, float, "PPMI is lowered by the log of this.", least=1)
    power: float = option(None, float, "The power on the singular values.", least=0, most=1)
    seed: int = option(0, int, "The seed of all randomness.", least=0, most=2**32 - 1)
    use: str = option(None, str, "Which table serves as the vectors.", choices=USES)
    backend: str = option("auto", str, "What trains; auto takes the fastest.", choices=BACKENDS)
    device: str = option(None, str, "A torch device, such as cpu or cuda:1.")
    workers: int = option(None, int, "CPU workers; all cores if unset.", least=1, most=1024)


@dataclass(frozen=True)
class RunSettings:
    """How a run is kept safe. These change no result."""

    resume: bool = option(
        False, bool, "Continue from the checkpoint, or keep a finished run's vectors."
    )
    force: bool = option(
        False, bool, "Replace an output that is not ours, or a long run's checkpoint."
    )
    checkpoint_every: float = option(600.0, float, "Seconds between checkpoints.", least=0)


def read_config(path: Path) -> dict[str, Any]:
    """The valid settings in a `.cfg` file's [train] section."""
    parser = configparser.ConfigParser(
        interpolation=None, inline_comment_prefixes="#", default_section=""
    )
    lines = [line.strip() for line in lines_of(path, "utf-8")]
    try:
        parser.read_file(lines, str(path))
    except configparser.Error as error:
        reason = " ".join(str(error).split())
        raise InputError(
            f"{path} should have `name = value` lines under [{SECTION}]. {reason}"
        ) from None
    if parser.sections() != [SECTION]:
        found = ", ".join(f"[{section}]" for section in parser.sections()) or "none"
        raise InputError(f"{path} should have the one section [{SECTION}]; it has {found}.")
    values: dict[str, Any] = {}
    for name, text in parser[SECTION].items():
        number = next(i for i, line in enumerate(lines, 1) if line.lower().startswith(name))
        value = None if text == "null" else text.strip("\"'")
        values |= checked(Settings, {name: value}, f"{path}, line {number}: ")
    return values
