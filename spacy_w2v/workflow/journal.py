"""`workflow.json`: what a workflow's output was made from."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spacy_w2v.errors import InputError
from spacy_w2v.io.inputs import seen_from
from spacy_w2v.io.manifests import WORKFLOW, described
from spacy_w2v.io.outputs import OutputFile


class Journal:
    """`variables` are those to go on with. `overrides` has the value in `project.yml`, and the one
    that was used instead. Each step's entry has what it was given, and the file that it wrote with
    its checksum; for a folder, that is the manifest."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / WORKFLOW.manifest
        self.file = OutputFile(self.path, is_ours=lambda _: WORKFLOW.holds(folder))
        self.file.check()
        self.variables: dict[str, Any] = {}
        self.overrides: dict[str, list[Any]] = {}
        self.steps: dict[str, Any] = {}
        if WORKFLOW.holds(folder):
            with WORKFLOW.opening(folder) as stored:
                self.variables, self.steps = stored["variables"], stored["steps"]
                self.overrides = stored["overrides"]

    def entry(self, step: str) -> dict[str, Any] | None:
        """The step's entry, if what it wrote is still there as it was."""
        entry = self.steps.get(step)
        if entry and (file := self.folder / entry["file"]).is_file():
            return entry | {"file": file} if described(file) == entry["contents"] else None
        return None

    def is_current(self, step: str, inputs: Any) -> bool:
        entry = self.entry(step)
        return bool(entry and entry["inputs"] == inputs)

    def record(self, step: str, inputs: Any, file: Path) -> None:
        place = seen_from(self.folder, file)
        self.steps[step] = {"inputs": inputs, "file": place, "contents": described(file)}
        self._save()

    @contextmanager
    def remembering(self, variables: dict[str, Any], overrides: dict[str, Any]) -> Iterator[None]:
        """Keep the variables for later runs, even if this one is killed, unless it refuses them."""
        earlier = self.variables, self.overrides
        self.variables, self.overrides = variables, overrides
        existed = self.path.exists()
        if existed:
            self._save()
        try:
            yield
        except InputError:
            self.variables, self.overrides = earlier
            if existed:
                self._save()
            raise
        self._save()

    def _save(self) -> None:
        stored = {"variables": self.variables, "overrides": self.overrides, "steps": self.steps}
        stored["files"] = {}
        with self.file.writing() as new:
            new.write_text(json.dumps(WORKFLOW.new_manifest() | stored, indent=2))
