"""What must agree between a checkpoint and its sequel, and between ranks."""

from collections.abc import Mapping
from typing import Any

from spacy_w2v.backends.job import Job
from spacy_w2v.corpus.store import GROUPS
from spacy_w2v.methods.method import METHODS
from spacy_w2v.settings.declarations import among
from spacy_w2v.settings.training import ConfigSettings
from spacy_w2v.training.warm_start import Start

FREE = ("workers", "device", "init")  # settings that may differ
FINGERPRINTS = {
    "corpus": "on another corpus",
    "start": "from other initial vectors",
    "groups": "with other groups",
    "teacher": "with another teacher, or none",
    "spelling": "on a corpus that was prepared in another way",
}
Identity = dict[str, Any]


def identity_of(job: Job, start: Start | None) -> Identity:
    corpus = {"corpus": job.corpus.fingerprint, "spelling": job.corpus.spelling}
    if "replicates" in job.settings:
        corpus["groups"] = job.corpus.manifest["files"].get(GROUPS, {}).get("sha256")
    return corpus | {"start": start and start.fingerprint} | identifying_settings(job.settings)


def identifying_settings(settings: Mapping[str, Any]) -> Identity:
    return {name: value for name, value in settings.items() if name not in FREE}


def differences(theirs: Identity, ours: Identity) -> str:
    """How another run's identity differs from ours, to follow "trained"; empty if it does not."""
    theirs = {"spelling": ours["spelling"]} | _filled(theirs)  # which older formats do not record
    ours = _filled(ours)
    names = [name for name in theirs | ours if theirs.get(name) != ours.get(name)]
    for name in filter(FINGERPRINTS.__contains__, names):
        return FINGERPRINTS[name]
    pairs = [f"{name} = {theirs.get(name)} (here {ours.get(name)})" for name in names]
    return f"with {', '.join(pairs)}" if pairs else ""


def _filled(identity: Identity) -> Identity:
    """A run from before a setting existed had that setting's default, or no decay."""
    defaults = METHODS[identity["method"]].defaults_for(among(ConfigSettings, identity))
    defaults = defaults | {"decay": 0.0}
    lacking = {name: value for name, value in defaults.items() if name not in identity}
    return identity | {name: value for name, value in lacking.items() if not callable(value)}
