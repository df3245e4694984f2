"""Arguments and options that several commands have."""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from spacy_w2v.errors import InputError


def option(help: str, *flags: str, subject: str | None = None, **details: Any) -> Any:
    return typer.Option(*flags, help=help, rich_help_panel=subject, **details)


WHAT = "A GloVe or word2vec file, a folder that train wrote, or a spaCy pipeline."
Vectors = Annotated[str, typer.Argument(help=WHAT)]
Several = Annotated[list[str], typer.Argument(help=WHAT)]
Pairs = list[str] | None  # each as A:B
Top = Annotated[int, option("How many words to list.", "--topn", "-n", min=1)]
Device = Annotated[str | None, option("If unset, a GPU for work that repays it.")]
WordNetPath = Annotated[
    str, option("If unset, nltk's or the system's copy.", "--wordnet", metavar="PATH")
]

OUTPUT, TEXT = "Output", "Reading text"
Output = Annotated[Path, option("The file or folder to write.", "--output", "-o", subject=OUTPUT)]
Force = Annotated[bool, option("Replace an output that is not ours.", "--force", subject=OUTPUT)]
Json = Annotated[bool, option("Print the result as JSON.", "--json", subject=OUTPUT)]
Quiet = Annotated[bool, option("Show no progress.", "--quiet", "-q", subject=OUTPUT)]

# Where a command reads both vectors and text, --from and --encoding are the vectors'.
TextEncoding = Annotated[str, option("The encoding of files other than the vectors.", subject=TEXT)]
TextFormatName = Annotated[str | None, option("The text's format.", "--format", subject=TEXT)]
Field = Annotated[str | None, option("The JSON key or table's column.", subject=TEXT)]
CountedText = Annotated[
    Path | None, option("Take words' frequencies from this text.", metavar="TEXT")
]


@contextmanager
def reading_text() -> Iterator[None]:
    """Where a command reads both vectors and text, --encoding is the vectors'."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error).replace("--encoding", "--text-encoding")) from None


def halves(text: str, words: Container[str]) -> Any:
    """Words may hold colons themselves."""
    ways = [(text[:at], text[at + 1 :]) for at, letter in enumerate(text) if letter == ":"]
    return max(ways, key=lambda way: sum(word in words for word in way), default=text)
