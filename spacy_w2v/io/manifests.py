"""Our stored folders, whose small manifest gives their kind, version and files."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy_w2v.errors import InputError

FOREIGN = "spacy_w2v.json"  # the manifest of a folder in another program's format


def described(path: Path) -> dict[str, Any]:
    """A file's entry in a manifest."""
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return {"bytes": path.stat().st_size, "sha256": digest}


def changed(path: Path, manifest: dict[str, Any], names: Iterable[str]) -> str | None:
    """The first of these files that is not as the manifest says."""
    return next((name for name in names if described(path / name) != manifest["files"][name]), None)


@dataclass(frozen=True)
class FolderFormat:
    """Each version so far has only added files and fields, so earlier ones open as they are."""

    kind: str
    version: int
    remedy: str = "Copy or make it again"  # for damage
    is_foreign: bool = False  # other programs may edit it

    @property
    def manifest(self) -> str:
        return FOREIGN if self.is_foreign else f"{self.kind}.json"

    def new_manifest(self) -> dict[str, Any]:
        return {"format": f"spacy_w2v {self.kind}", "version": self.version}

    def manifest_of(self, path: Path) -> dict[str, Any] | None:
        try:
            manifest = json.loads((path / self.manifest).read_bytes())
        except (OSError, ValueError):
            return None
        ours = isinstance(manifest, dict) and manifest.get("format") == f"spacy_w2v {self.kind}"
        return manifest if ours else None

    def holds(self, path: Path) -> bool:
        """Whether `path` is a folder of this kind."""
        return self.manifest_of(path) is not None

    def damaged(self, path: Path, reason: object) -> InputError:
        return InputError(f"{path} is damaged ({reason}). {self.remedy}.")

    @contextmanager
    def opening(self, path: Path, verify: bool = False) -> Iterator[dict[str, Any]]:
        """Yield the manifest of a whole folder, and report what the body fails to parse.

        Sizes are always checked, and contents if asked to `verify`.
        """
        manifest = self.manifest_of(path)
        if manifest is None:
            raise InputError(f"{path} has no readable {self.manifest}. Check the path.")
        if manifest.get("version") not in range(1, self.version + 1):
            raise InputError(
                f"{path} has {self.kind} format {manifest.get('version')}, and this release "
                f"reads up to format {self.version}. Upgrade spacy_w2v."
            )
        try:
            for name, file in manifest["files"].items():
                if (path / name).stat().st_size != file["bytes"]:
                    raise ValueError(f"{name} should have {file['bytes']:,} bytes")
            if verify and (name := changed(path, manifest, manifest["files"])):
                raise ValueError(f"the contents of {name} have changed")
            yield manifest
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise self.damaged(path, error) from None


class Seal:
    """Checks, once and on demand, the tables that were mapped from a folder without being read."""

    def __init__(self, format: FolderFormat, path: Path, manifest: dict[str, Any]) -> None:
        self.format, self.path, self.files = format, path, manifest["files"]
        self.mapped: dict[str, Any] = {}  # each file's bytes, by name

    def verify(self) -> None:
        for name, contents in self.mapped.items():
            if hashlib.sha256(contents).hexdigest() != self.files[name]["sha256"]:
                raise self.format.damaged(self.path, f"the contents of {name} have changed")
        self.mapped = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy holds the tables themselves."""
        self.verify()
        return Seal, (self.format, self.path, {"files": self.files})


CORPUS = FolderFormat("corpus", version=4)
VECTORS = FolderFormat("vectors", version=4)
CHECKPOINT = FolderFormat("checkpoint", 2, "Restore a copy, or delete it to start again")
PARTS = FolderFormat("parts", version=1)
REMAKE = f"Make it again, or if the change was meant, delete its {FOREIGN}"
PIPELINE, PROJECTOR, CLASSIFIER = (
    FolderFormat(kind, 1, REMAKE, True) for kind in ("pipeline", "projector", "classifier")
)
LABELLED = FolderFormat("labelled texts", 2, REMAKE, True)
RESULTS = (CORPUS, VECTORS, PIPELINE, PROJECTOR, LABELLED, CLASSIFIER)
WORKFLOW = FolderFormat("workflow", version=1)


def is_output(path: Path) -> bool:
    ours = (CORPUS, VECTORS, CHECKPOINT, PARTS, WORKFLOW)
    return any(format.holds(path) for format in ours) or (path / FOREIGN).is_file()


def listed_files(path: Path, formats: Iterable[FolderFormat] = RESULTS) -> set[str]:
    """Our manifests in a folder, and the files that they name."""
    found = ((format, format.manifest_of(path)) for format in formats)
    return {
        name for format, one in found if one for name in (format.manifest, *one.get("files", ()))
    }
