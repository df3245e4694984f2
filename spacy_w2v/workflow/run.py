"""One step's view of a workflow: which text and settings hold, and what is already made."""

import hashlib
from pathlib import Path
from typing import Any

import spacy_w2v
from spacy_w2v.errors import InputError
from spacy_w2v.io.inputs import gensim_data
from spacy_w2v.io.manifests import CORPUS, VECTORS, described
from spacy_w2v.settings.declarations import declared, with_defaults
from spacy_w2v.settings.text import text_settings
from spacy_w2v.settings.variables import StepSettings, VariableSettings
from spacy_w2v.workflow.journal import Journal
from spacy_w2v.workflow.variables import (
    FOR_VECTORS_TOO,
    LOADING,
    PATHS,
    TEXT,
    TRAINING,
    Variables,
    in_project,
)

SAMPLE = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
DEFAULT_CONFIG = Path("configs/skipgram.cfg")
MODEL = {"corpus", "config", *TEXT, *TRAINING} - {"workers", "device"}  # what vectors depend on
NAME_IT = "Name the text with --vars.corpus PATH, or choose another --vars.output."


class Run:
    """The output's own variables fill in those that are not given. Naming a corpus starts afresh,
    and another config or method does so for the training settings."""

    def __init__(self, given: Variables) -> None:
        self.given = {name: value for name, value in given.items() if value is not None}
        self.output = Path(given.get("output") or "output")
        self.corpus, self.vectors = self.output / "corpus", self.output / "vectors"
        self.journal, self.project = Journal(self.output), in_project()
        kept, named = self.journal.variables, given.get("corpus")
        if named and not (self._is_projects("corpus") and named == kept.get("corpus")):
            kept = {}
        if not named and not self.journal.entry("train"):
            kept = kept | self._trained_with()
        chosen = {name: given.get(name) for name in {"config", "method"} - self.project.keys()}
        if any(value not in (None, kept.get(name)) for name, value in chosen.items()):
            kept = {name: kept[name] for name in kept.keys() - {*TRAINING, "config"}}
        merged = kept | given | {"corpus": named or kept.get("corpus")}
        self.variables = {name: value for name, value in merged.items() if value is not None}
        self.step: Any = with_defaults(
            VariableSettings, self.of(declared(StepSettings)) | self.of(["corpus"])
        )
        self.force = bool(given.get("force"))

    @property
    def is_sample(self) -> bool:
        return bool(self.journal.entry("prepare")) and not self.step["corpus"]

    def of(self, names: Any) -> Variables:
        return {name: value for name, value in self.variables.items() if name in names}

    def _is_projects(self, name: str) -> bool:
        """Whether this is what `project.yml` sets. spaCy does not say if it was passed as well."""
        values = [self.given.get(name), self.project.get(name)]
        if name in PATHS:
            values = [value and Path(value).expanduser() for value in values]
        return name in self.project and values[0] == values[1]

    def _trained_with(self) -> Variables:
        manifest = VECTORS.manifest_of(self.vectors) or {}
        settings = manifest.get("training", {}).get("settings", {})
        return {name: value for name, value in settings.items() if name in MODEL}

    def remembering(self) -> Any:
        """What `project.yml` sets is not kept, so that deleting it there has its effect. Where a
        run overrode it, the next must not fall back to it unasked."""
        if not self.force and (self._is_projects("corpus") or not self.given.get("corpus")):
            for name, (was, value) in self.journal.overrides.items():
                if self._is_projects(name) and self.project[name] == was:
                    raise InputError(
                        f"{self.output} was made with {name} = {value}, but project.yml sets "
                        f"{was}. Pass --vars.{name} again, or --vars.force true to go back."
                    )
        overridden = {name for name in MODEL & self.project.keys() if not self._is_projects(name)}
        return self.journal.remembering(
            self.of({*MODEL, "name"} - self.project.keys() | {"corpus"}),
            {name: [self.project[name], self.given.get(name)] for name in sorted(overridden)},
        )

    def text_to_prepare(self) -> tuple[Path, Any] | None:
        """The text and the journal's inputs for it, unless the prepared corpus will do."""
        from spacy_w2v.corpus.readers.sources import find_files

        options: Any = dict(text_settings(self.of(TEXT - {"workers"})))
        entry, is_named = self.journal.entry("prepare"), "corpus" in self.given
        if not (is_named or entry) and CORPUS.holds(self.corpus):
            for name in self.given.keys() & TEXT - {"workers"}:
                raise InputError(f"{name} needs the text that {self.corpus} came from. {NAME_IT}")
            return None
        if not (is_named or entry or self.step["corpus"]) and VECTORS.holds(self.vectors):
            raise InputError(f"The text that {self.vectors} came from is not known. {NAME_IT}")
        path = Path(self.step["corpus"]) if self.step["corpus"] else gensim_data(SAMPLE)
        same = entry and entry["inputs"][:2] == [self.step["corpus"], options]
        if same and not (is_named or path.exists()):
            return None
        files = [
            *find_files(path),
            *(Path(options["model"]).rglob("*") if options["model"] else ()),
        ]
        files += [Path(options["phrase_list"])] if options["phrase_list"] else []
        # spaCy would read a whole corpus into memory to see whether it had changed.
        inputs = [self.step["corpus"], options, spacy_w2v.__version__, _stamp(files)]
        is_current = all(map(Path.exists, files)) and not any(map(Path.is_fifo, files))
        return None if is_current and self.journal.is_current("prepare", inputs) else (path, inputs)

    def config(self) -> Path | None:
        default = DEFAULT_CONFIG if DEFAULT_CONFIG.is_file() else None
        return Path(self.step["config"]) if self.step["config"] else default

    def check_retrainable(self) -> None:
        """Vectors that the workflow did not train are kept, unless they are of its corpus."""
        if VECTORS.holds(self.vectors) and not (
            "corpus" in self.given or self.journal.entry("train")
        ):
            self.check_from_corpus(NAME_IT)

    def check_from_corpus(self, remedy: str) -> None:
        from spacy_w2v.corpus.store import Corpus
        from spacy_w2v.training.results import is_from

        if not is_from(spacy_w2v.load(self.vectors), Corpus.open(self.corpus)):
            raise InputError(f"{self.vectors} was not trained on {self.corpus}. {remedy}")

    def trained(self, unless: tuple[str, ...] = ()) -> Path:
        """The trained vectors, which must be those that the given variables describe."""
        if not VECTORS.holds(self.vectors):
            raise InputError(
                "There are no vectors yet. Run the workflow `all`, or set --vars.vectors PATH."
            )
        entry = self.journal.entry("train")
        made = (entry["inputs"] if entry else {}) | self._trained_with()
        for name in sorted(self.given.keys() & MODEL - {*unless}):
            value = self.given[name]
            is_known = entry or name in TRAINING
            asked = entry["inputs"].get(name) if entry else None
            if is_known and value not in (asked, made.get(name, False)):
                raise InputError(
                    f"{self.vectors} was not trained with {name} = {value}. Run the step `train` "
                    "with that first, or leave it out."
                )
        return self.vectors

    def source(self, own_encoding: bool = False) -> tuple[str, dict[str, Any]]:
        """The vectors that a step works on, and how to read them."""
        options = {LOADING[name]: self.given[name] for name in LOADING if name in self.given}
        if not self.step["vectors"]:
            return str(self.trained(("encoding",))), options
        names = {*FOR_VECTORS_TOO} - ({"encoding"} if own_encoding else set())
        return self.step["vectors"], options | {
            n: self.given[n] for n in sorted(names) if n in self.given
        }

    def inputs_of(self, source: str, *more: Any) -> list[Any]:
        """What the journal compares to see whether a step on these vectors need run."""
        path = Path(source)
        manifest = path / VECTORS.manifest
        state = described(manifest) if manifest.is_file() else _stamp([path, *path.rglob("*")])
        return [spacy_w2v.__version__, source, state, *more]


def _stamp(files: list[Path]) -> str:
    found = [(str(file.resolve()), file.stat()) for file in files if file.is_file()]
    facts = [(name, one.st_size, one.st_mtime_ns, one.st_ctime_ns) for name, one in found]
    return hashlib.sha256(repr(facts).encode()).hexdigest()
