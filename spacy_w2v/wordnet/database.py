"""Finding WordNet's files and opening them with nltk."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

import nltk.data
from nltk.corpus.reader.wordnet import WordNetCorpusReader, WordNetError

from spacy_w2v.errors import InputError, NoWordNetError

SYSTEM_FOLDERS = (
    "/usr/share/wordnet",
    "/usr/share/wordnet-3.0/dict",
    "/usr/local/WordNet-3.0/dict",
)
IN_NLTK = ("corpora/wordnet/", "corpora/wordnet.zip/wordnet/")
HYPERNYM = re.compile(rb" @i? (\d{8}) [nv] ")
HOW_TO_GET = "Run `python -m nltk.downloader wordnet` or `apt install wordnet-base`"
# The names of WordNet 3's lexicographer files, by number. Debian's package lacks the list.
NOUNS = (
    "Tops act animal artifact attribute body cognition communication event feeling food group "
    "location motive object person phenomenon plant possession process quantity relation shape "
    "state substance time"
)
VERBS = (
    "body change cognition communication competition consumption contact creation emotion motion "
    "perception possession social stative weather"
)
LEXNAMES = [
    *("adj.all", "adj.pert", "adv.all"),
    *(f"noun.{name}" for name in NOUNS.split()),
    *(f"verb.{name}" for name in VERBS.split()),
    "adj.ppl",
]


class Reader(WordNetCorpusReader):
    """nltk's reader, for a copy that has only the English database."""

    def open(self, file: str) -> Any:
        if file == "lexnames":
            return io.StringIO("".join(f"{n} {name} 0\n" for n, name in enumerate(LEXNAMES)))
        with self.abspath(file).open() as stream:  # nltk's own decoder is several times slower
            data = stream.read()
        data = _without_cycles(data) if file in ("data.noun", "data.verb") else data
        return io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="\n")

    def get_version(self) -> str:
        """nltk asks for this at each comparison of two senses."""
        return self.version

    @cached_property
    def version(self) -> str:
        return str(super().get_version())

    def map_wn(self, version: str = "wordnet") -> None:
        """nltk would load its own copy here, to map senses for other languages."""

    def bases(self, word: str, pos: str) -> list[str]:
        """The lemmas that a lower-case word is a form of. `was` and `boss` are no plurals."""
        forms: list[str] = self._morphy(word, pos)
        if word in self._exception_map[pos]:
            return forms
        return [form for form in forms if form == word or (len(form) > 2 and word[-2:] != "ss")]

    def lemma_senses(self) -> dict[str, dict[str, list[int]]]:
        """Each lower-case lemma's synset offsets by part of speech, without parsing a synset."""
        return self._lemma_pos_offset_map


def _without_cycles(data: bytes) -> bytes:
    """Void a link in each cycle of hypernyms, which nltk would follow for ever. Princeton's
    WordNet 3.0 has one, between `inhibit` and `restrain`. No byte moves, as links are offsets."""
    parents: dict[bytes, dict[bytes, int]] = defaultdict(dict)  # with each link's place
    for link in HYPERNYM.finditer(data):
        start = data.rfind(b"\n", 0, link.start()) + 1
        parents[data[start : start + 8]][link[1]] = link.start() + 1
    mended = bytearray(data)
    while True:
        try:
            TopologicalSorter(parents).prepare()
            return bytes(mended)
        except CycleError as error:
            parent, sense = error.args[1][:2]
            mended[parents[sense].pop(parent)] = ord("?")


def open_reader(path: Path | None) -> Reader:
    root = _given(path) if path else _found()
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of other languages
            return Reader(root, None)
    except (OSError, ValueError, StopIteration, WordNetError) as error:
        reason = str(error)[:150]
        raise InputError(f"The WordNet in {root} is damaged ({reason}). {HOW_TO_GET}.") from None


def _found() -> Any:
    for name in IN_NLTK:
        try:
            return nltk.data.find(name)
        except LookupError:
            continue
    for folder in map(Path, SYSTEM_FOLDERS):
        if (folder / "data.noun").is_file():
            return _given(folder)
    raise NoWordNetError(f"WordNet is not installed. {HOW_TO_GET}, or pass --wordnet PATH.")


def _given(path: Path) -> Any:
    """A folder or zip that has the database files, in it or beneath it."""
    path = path.resolve()
    is_zip = path.is_file() and zipfile.is_zipfile(path)
    if is_zip:
        with zipfile.ZipFile(path) as archive:
            files = [Path(name) for name in archive.namelist() if name.endswith("data.noun")]
    else:
        files = [file for depth in range(3) for file in path.glob("*/" * depth + "data.noun")]
    if not files:
        raise InputError(f"{path} has no WordNet: data.noun is missing. {HOW_TO_GET}.")
    allowed = str(path.parent if is_zip else path)
    if allowed not in nltk.data.path:
        nltk.data.path.append(allowed)  # nltk reads nothing outside these
    if is_zip:
        inner = files[0].as_posix().removesuffix("data.noun")
        return nltk.data.ZipFilePathPointer(str(path), inner)
    return nltk.data.FileSystemPathPointer(str(files[0].parent))
