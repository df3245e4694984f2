"""What a format must have. To add one, write its module and add its name to `Readable`,
`Writable` or both."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from spacy_w2v.io.manifests import FolderFormat
from spacy_w2v.io.outputs import OutputFile, OutputFolder
from spacy_w2v.settings.loading import LoadSettings, Readable, Writable
from spacy_w2v.settings.registry import Registry
from spacy_w2v.vectors.table import VectorTable


@dataclass(frozen=True)
class Target:
    """Where a format is to write, and how."""

    path: Path
    replace_spaces: str | None = None
    force: bool = False
    precision: str | None = None  # if not that of the vectors

    @property
    def file(self) -> OutputFile:
        return OutputFile(self.path, self.force)

    def folder(self, format: FolderFormat) -> OutputFolder:
        return OutputFolder(self.path, format, self.force)


class Format:
    """Each format's module has one, as `FORMAT`, and imports another program only to use it."""

    name: str
    suffixes: tuple[str, ...] = ()  # that imply it
    manifest: FolderFormat | None = None  # if it is written as a folder
    can_pack = False  # whether it has other precisions than float32
    lists_variants = False  # whether its keys already include words' other letter cases

    @property
    def usual_suffix(self) -> str:
        """For a file that a workflow names."""
        return "".join(self.suffixes[:1])

    def holds(self, source: str, asked: bool) -> bool:
        """Whether a path or name is in this format, which may be the one that was `asked` for."""
        return False

    def read(self, source: str, settings: LoadSettings) -> VectorTable:
        raise NotImplementedError

    def adopt(self, source: Any, settings: LoadSettings) -> VectorTable | None:
        """A copy of the vectors in a Python object, if that is of this format's program."""
        return None

    def write(self, vectors: VectorTable, target: Target) -> int:
        """Return the number of words written."""
        raise NotImplementedError

    def spaced(self, words: list[str]) -> Iterable[str]:
        """The keys that have white space which it cannot hold."""
        return ()

    def unfit(self, words: list[str], at_start: bool) -> Iterable[str]:
        """The keys that it cannot hold for another reason."""
        return ()


FORMATS: Registry[Format] = Registry("spacy_w2v.formats", "FORMAT", Literal[Readable, Writable])
