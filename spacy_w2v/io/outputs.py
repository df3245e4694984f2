"""The one rule for what an output may replace.

A folder with our manifest is replaced, and so is a file that bears our signature or already equals
the result. Anything else needs `force`. An input is never replaced, and in a folder only the files
that its manifest lists are ever deleted.
"""

import filecmp
import json
import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy_w2v.errors import InputError
from spacy_w2v.io import atomic
from spacy_w2v.io.manifests import RESULTS, FolderFormat, changed, described, listed_files

KEPT_BESIDE = (".checkpoint", ".parts")  # or within a volume, by a run that is under way
NO_CONTENTS = {".DS_Store", "lost+found", atomic.SCRATCH, *KEPT_BESIDE}
SIGNATURE = re.compile(rb"spacy_w2v [0-9a-f]{8}")
SIGNATURE_ROOM = 64  # bytes from the end of a file


def signature(before: bytes) -> bytes:
    """What follows these bytes in a picture or page of ours. Any edit to them voids it."""
    return b"spacy_w2v %08x" % zlib.crc32(before)


def signed_markup(text: bytes) -> bytes:
    text += b"\n<!-- "
    return text + signature(text) + b" -->\n"


def is_signed(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.seek(max(0, path.stat().st_size - SIGNATURE_ROOM))
        match = SIGNATURE.search(file.read())
        file.seek(0)
        return bool(match and match[0] == signature(file.read(start + match.start())))


def check_not_input(output: Path, *inputs: Any) -> None:
    """`inputs` are paths, or lists of them. Anything else among them is passed over."""
    if not output.exists():
        return
    for source in inputs:
        if isinstance(source, list | tuple):
            check_not_input(output, *(item for item in source if not isinstance(item, list)))
        elif isinstance(source, str | os.PathLike) and os.fspath(source) not in ("", "-"):
            path = Path(source).resolve()
            places = [place for place in (path, *path.parents) if os.path.exists(place)]
            is_real = places[0] == path or places[0].is_file()  # or it is within an archive
            if is_real and any(map(output.samefile, places)):
                raise InputError(f"{output} holds the input. Choose another output path.")
            if _is_part(output.resolve(), path):
                raise InputError(f"{output} is part of the input. Choose another output path.")


def _is_part(file: Path, folder: Path) -> bool:
    """Whether reading the folder may read this file, rather than its only lying there."""
    if not (file.is_file() and file.is_relative_to(folder)):
        return False
    listed = listed_files(folder)
    return file.relative_to(folder).as_posix() in listed if listed else not is_signed(file)


def _check_writable(path: Path) -> None:
    place = atomic.scratch_of(path).parent
    place = next(folder for folder in (place, *place.parents) if folder.exists())
    if not (place.is_dir() and os.access(place, os.W_OK)):
        raise InputError(f"Cannot write inside {place}. Choose another output path.")


def _not_ours(what: str) -> InputError:
    return InputError(
        f"{what}, so it will not be replaced. Choose another output path, or pass --force."
    )


@dataclass(frozen=True)
class OutputFile:
    """`is_ours` tells our own file by its content, in a format that has room for a mark."""

    path: Path
    force: bool = False
    is_ours: Callable[[Path], bool] | None = None

    def check(self, result: Path | None = None) -> None:
        """Without `is_ours`, a file that exists can be judged only beside the `result`."""
        path = self.path
        _check_writable(path)
        if path.exists() and not path.is_file():
            raise InputError(f"{path} exists and is not a file. Name the file to write.")
        if self.force or not path.exists() or not path.stat().st_size:
            return
        if self.is_ours and not self.is_ours(path):
            raise _not_ours(f"{path} was not written by spacy_w2v, or has changed since")
        if not self.is_ours and result and not filecmp.cmp(result, path, shallow=False):
            raise _not_ours(f"{path} exists and differs from the result")

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Yield a path at which to build the file, which takes its place on success."""
        self.check()
        with atomic.building(self.path) as new:
            yield new
            _flush(new)
            self.check(new)
            atomic.swap_in(new, self.path)


@dataclass(frozen=True)
class OutputFolder:
    path: Path
    format: FolderFormat
    force: bool = False

    def check(self) -> None:
        path, format = self.path, self.format
        _check_writable(path)
        atomic.recover(path)
        if self.force or not path.exists():
            return
        if not path.is_dir():
            raise _not_ours(f"{path} is a file")
        if manifest := format.manifest_of(path):
            if format.is_foreign and (name := changed(path, manifest, self._earlier())):
                raise _not_ours(f"{path / name} has changed since spacy_w2v wrote it")
        elif others := sorted({child.name for child in path.iterdir()} - NO_CONTENTS):
            if format.manifest in others:
                raise _not_ours(f"{path / format.manifest} is damaged or of another kind")
            raise _not_ours(f"{path} holds {others[0]} and is not our {format.kind} folder")

    def _earlier(self) -> list[str]:
        """The files that we wrote here, and with `force` those of a result of another kind. They
        are found on the disk, whatever a manifest claims."""
        listed = listed_files(self.path, RESULTS if self.force else [self.format])
        listed.discard(self.format.manifest)
        return [name for name in _files(self.path) if name in listed] if listed else []

    @contextmanager
    def writing(self) -> Iterator[tuple[Path, dict[str, Any]]]:
        """Yield an empty folder and a manifest to fill, which take their place on success."""
        self.check()
        with atomic.building(self.path) as folder:
            folder.mkdir()
            manifest = self.format.new_manifest()
            yield folder, manifest
            manifest["files"] = {name: described(folder / name) for name in _files(folder)}
            (folder / self.format.manifest).write_text(json.dumps(manifest, indent=2))
            names = [*manifest["files"], self.format.manifest]
            for name in names:
                _flush(folder / name)
            self.check()
            self._put(folder, names)

    def _put(self, folder: Path, names: list[str]) -> None:
        path, earlier = self.path, self._earlier()
        others = {*_files(path)} - {*earlier, self.format.manifest, ".DS_Store"}
        if not self.force and (clashing := sorted(others & {*names})):
            raise _not_ours(f"{path / clashing[0]} was not written by spacy_w2v")
        if others or atomic.is_anchored(path) or Path.cwd().is_relative_to(path.resolve()):
            atomic.merge_in(folder, path, names, [name for name in earlier if name not in names])
        else:
            atomic.swap_in(folder, path)


def _files(folder: Path) -> list[str]:
    """Everything beneath a folder but the folders themselves; a link counts as a file."""
    paths = (Path(root, name) for root, *names in os.walk(folder) for name in names[0] + names[1])
    files = (path for path in paths if path.is_symlink() or not path.is_dir())
    return sorted(file.relative_to(folder).as_posix() for file in files)


def _flush(path: Path) -> None:
    """Without this, a power cut could leave the new name on files that have no contents."""
    with path.open("r+b") as file:
        os.fsync(file)
