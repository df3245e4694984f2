"""Choosing the format to write, and refusing a destination before any work is done."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self, get_args

from spacy_w2v.errors import InputError, suggestion
from spacy_w2v.formats.format import FORMATS, Format, Target
from spacy_w2v.formats.rows.keys import SPACES
from spacy_w2v.io.inputs import COMPRESSED_SUFFIXES, STDIN, PathLike, suffix_of
from spacy_w2v.io.manifests import VECTORS
from spacy_w2v.settings.loading import Writable, checked_precision
from spacy_w2v.vectors.table import VectorTable

BY_SUFFIX = {suffix: format.name for format in FORMATS.values() for suffix in format.suffixes}
WRITABLE = get_args(Writable)


@dataclass(frozen=True)
class Written:
    """What `convert` made."""

    path: Path
    format: str
    words: int
    dim: int


@dataclass(frozen=True)
class Destination:
    """A place that may be written, and in which format."""

    format: Format
    target: Target

    @classmethod
    def of(
        cls,
        path: PathLike,
        name: str | None,
        replace_spaces: str | None,
        force: bool,
        precision: str | None = None,
    ) -> Self:
        """Without a format's `name`, the path's suffix chooses it."""
        target = Target(
            path := Path(path), replace_spaces or None, force, checked_precision(precision)
        )
        name = name or _format_by_name(path)
        if name not in WRITABLE:
            hint = suggestion(str(name), WRITABLE)
            raise InputError(f"format must be one of {', '.join(WRITABLE)}; got {name!r}.{hint}")
        if replace_spaces and SPACES.search(replace_spaces):
            raise InputError("The replacement for spaces cannot be white space. Try _.")
        format = FORMATS[name]
        if target.precision not in (None, "float32") and not format.can_pack:
            raise InputError(
                f"The {name} format holds float32 only. For {precision}, write a folder of ours or "
                "build a wheel with `package`."
            )
        if not format.manifest and (path.suffix.lower() == ".zip" or path == STDIN):
            raise InputError(f"Cannot write to {path}. Name a file; end it in .gz to compress it.")
        (target.folder(format.manifest) if format.manifest else target.file).check()
        return cls(format, target)

    def write(self, vectors: VectorTable) -> Written:
        vectors.verify()
        return self.written(self.format.write(vectors, self.target), vectors.dim)

    def written(self, words: int, dim: int) -> Written:
        return Written(self.target.path, self.format.name, words, dim)


def names_a_file(path: Path) -> bool:
    """Whether the suffix is a file format's, and this is no folder of ours already."""
    is_file = suffix_of(path) in BY_SUFFIX or path.suffix.lower() in COMPRESSED_SUFFIXES
    return is_file and not VECTORS.holds(path)


def _format_by_name(path: Path) -> str:
    suffix, compressed = suffix_of(path), path.suffix.lower() in COMPRESSED_SUFFIXES
    if suffix in BY_SUFFIX or not (compressed or suffix[1:].isalpha()):
        return BY_SUFFIX.get(suffix, "native")
    raise InputError(f"The name {path.name} implies no format. Pass --to {'|'.join(WRITABLE)}.")
