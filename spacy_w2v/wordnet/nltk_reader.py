"""nltk's reader on our copy of WordNet, for what users want beyond our own."""

import io
import warnings
import zipfile
from typing import Any

import nltk.data
from nltk.corpus.reader.wordnet import WordNetCorpusReader

from spacy_w2v.wordnet.database import FILES, Database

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
    """For a copy that has only the English database."""

    def __init__(self, database: Database) -> None:
        self.database, folder = database, database.folder
        if isinstance(folder, zipfile.Path):
            allowed = folder.root.filename or ""
            root = nltk.data.ZipFilePathPointer(allowed, folder.at)
        else:
            root = nltk.data.FileSystemPathPointer(allowed := str(folder))
        if allowed not in nltk.data.path:
            nltk.data.path.append(allowed)  # nltk reads nothing outside these
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of other languages
            super().__init__(root, None)

    def open(self, file: str) -> Any:
        if file == "lexnames":
            return io.StringIO("".join(f"{n} {name} 0\n" for n, name in enumerate(LEXNAMES)))
        mended = {f"data.{FILES[pos]}": data for pos, data in self.database.data.items()}
        data = mended.get(file) or self.database.read(file)
        return io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="\n")

    def get_version(self) -> str:
        """nltk asks for this at each comparison of two senses."""
        return self.database.version

    def map_wn(self, version: str = "wordnet") -> None:
        """nltk would load its own copy here, to map senses for other languages."""
