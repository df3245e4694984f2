"""Finding the folder that has WordNet's files, on the disk or in a zip."""

import os
import sys
import zipfile
from pathlib import Path

from spacy_w2v.errors import InputError, NoWordNetError

Folder = Path | zipfile.Path
SYSTEM_FOLDERS = (
    "/usr/share/wordnet",
    "/usr/share/wordnet-3.0/dict",
    "/usr/local/WordNet-3.0/dict",
)
HOW_TO_GET = "Run `python -m nltk.downloader wordnet` or `apt install wordnet-base`"


def located(path: Path | None) -> Folder:
    """In or beneath `path`. Without one, nltk's copy or else the system's."""
    if path:
        if folder := _within(path):
            return folder
        raise InputError(f"{path} has no WordNet: data.noun is missing. {HOW_TO_GET}.")
    places = [Path(top, "corpora", f"wordnet{end}") for top in _nltk_data() for end in ("", ".zip")]
    for folder in filter(None, map(_within, [*places, *map(Path, SYSTEM_FOLDERS)])):
        return folder
    raise NoWordNetError(f"WordNet is not installed. {HOW_TO_GET}, or pass --wordnet PATH.")


def _nltk_data() -> list[str]:
    """Where nltk keeps its data. Importing it to ask would take a second."""
    if nltk := sys.modules.get("nltk.data"):
        return [*map(str, nltk.path)]
    homes = ["~", os.environ.get("APPDATA"), *(sys.prefix + end for end in ("", "/share", "/lib"))]
    homes += [top + end for top in ("/usr", "/usr/local") for end in ("/share", "/lib")]
    named = os.environ.get("NLTK_DATA", "").split(os.pathsep)
    folders = [*filter(None, named), *(f"{home}/nltk_data" for home in homes if home)]
    return [*map(os.path.expanduser, folders)]


def _within(path: Path) -> Folder | None:
    if os.path.isfile(path) and zipfile.is_zipfile(path):
        archive = zipfile.ZipFile(path.resolve())
        names = [name for name in archive.namelist() if name.endswith("data.noun")]
        return zipfile.Path(archive, names[0].removesuffix("data.noun")) if names else None
    files = (file for depth in range(3) for file in path.glob("*/" * depth + "data.noun"))
    return next((file.parent.resolve() for file in files), None)
