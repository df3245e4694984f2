"""Putting a finished output in place, with one writer at a time."""

import ctypes
import errno
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from spacy_w2v.errors import InputError

DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EIO)
NUMPY_FULL = re.compile(r"Not enough free space|\d+ requested and")  # these have no number
SCRATCH = ".spacy_w2v"
LOCK, OLD, READY, PLAN = "lock", "old", "ready", "plan.json"
AT_FDCWD, RENAME_EXCHANGE = -100, 2  # Linux's


def is_anchored(path: Path) -> bool:
    """Whether this is a folder that can be filled but not renamed, such as a container's volume."""
    path = path.resolve()
    if not path.is_dir():
        return False
    import psutil

    mounts = {partition.mountpoint for partition in psutil.disk_partitions(all=True)}
    return str(path) in mounts or not os.access(path.parent, os.W_OK)


def scratch_of(path: Path) -> Path:
    path = path.resolve()
    return path / SCRATCH if is_anchored(path) else path.with_name(f".{path.name}{SCRATCH}")


@contextmanager
def claiming(path: Path) -> Iterator[Path]:
    """Keep other runs from writing `path`, and yield a hidden scratch folder on its disk.

    The system frees the lock of a run that is killed, and the next run clears up after it.
    A thread may claim a path again while it holds it.
    """
    from filelock import FileLock, Timeout

    path, scratch = path.resolve(), scratch_of(path)
    with ExitStack() as stack:
        stack.enter_context(_reporting(path, scratch))
        lock = FileLock(scratch / LOCK, blocking=False, is_singleton=True)
        try:
            stack.enter_context(lock)
        except Timeout:
            raise InputError(
                f"Another run is writing {path}. Wait for it, or choose another output path."
            ) from None
        if lock.lock_counter == 1:
            _clear(scratch, path)
            stack.callback(_leave, scratch, path)
        yield scratch


@contextmanager
def _reporting(path: Path, scratch: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        is_full = error.errno in DISK_ERRORS or NUMPY_FULL.match(str(error))
        near = error.filename and Path(str(error.filename))
        if not (is_full or (near and (near.is_relative_to(scratch) or path.is_relative_to(near)))):
            raise  # from the user's own iterator, say
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Free some space or choose "
            "another place; earlier output is unchanged."
        ) from None


def recover(path: Path) -> None:
    """Finish what a run began to move into `path` before it was killed."""
    if (scratch_of(path) / READY).exists():
        with claiming(path):
            pass


def _clear(scratch: Path, path: Path) -> None:
    if (scratch / OLD).exists() and not path.exists():
        (scratch / OLD).rename(path)
    if (scratch / READY).exists():
        _follow_plan(scratch, path)
    for folder in filter(Path.is_dir, scratch.iterdir()):
        shutil.rmtree(folder, ignore_errors=True)
    for file in (OLD, PLAN):
        (scratch / file).unlink(missing_ok=True)


def _leave(scratch: Path, path: Path) -> None:
    _clear(scratch, path)
    with suppress(OSError):  # another run may have come
        (scratch / LOCK).unlink(missing_ok=True)
        scratch.rmdir()


@contextmanager
def building(path: Path) -> Iterator[Path]:
    """Yield a path at which to build a file or folder, for `swap_in` or `merge_in`."""
    with claiming(path) as scratch, tempfile.TemporaryDirectory(dir=scratch) as folder:
        yield Path(folder, "new")


def swap_in(new: Path, path: Path) -> None:
    """Replace `path` in one step."""
    path, old = path.resolve(), new.parent.with_name(OLD)
    if new.is_dir() and path.exists():
        if _exchanged(new, path):
            return
        shutil.rmtree(old, ignore_errors=True)
        path.rename(old)  # which `_clear` moves back if the next line fails
    new.replace(path)


def merge_in(new: Path, path: Path, names: list[str], stale: list[str]) -> None:
    """Move the files `names` into the folder `path`, and delete those that are `stale`.

    The last name is the manifest, which is absent meanwhile, so that no reader sees a mixture.
    """
    scratch = new.parent.parent
    (scratch / PLAN).write_text(json.dumps([names, stale]))
    new.rename(scratch / READY)
    _follow_plan(scratch, path.resolve())


def _follow_plan(scratch: Path, path: Path) -> None:
    (names, stale), ready = json.loads((scratch / PLAN).read_bytes()), scratch / READY
    if (ready / names[-1]).exists():
        for name in [names[-1], *stale]:
            (path / name).unlink(missing_ok=True)
        for name in filter(lambda name: (ready / name).exists(), names):
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (ready / name).replace(path / name)
    shutil.rmtree(ready)


def _exchanged(first: Path, second: Path) -> bool:
    """Swap two folders at once, if the system can. No portable call replaces a full folder."""
    call = sys.platform == "linux" and getattr(ctypes.CDLL(None), "renameat2", None)
    names = AT_FDCWD, os.fsencode(first), AT_FDCWD, os.fsencode(second)
    return bool(call and call(*names, RENAME_EXCHANGE) == 0)
