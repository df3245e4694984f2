"""Lines as plain text."""

from collections.abc import Iterator

from spacy_w2v.corpus.readers.units import Fragment

LONGEST_READ = 1 << 20  # longer lines of plain text are read in parts


def plain_texts(lines: Iterator[str], paragraphs: bool) -> Iterator[str]:
    """One text for each line, or for each run of lines between blank ones."""
    at_start = True
    for line in lines:
        whole = line.endswith("\n")
        if not whole:
            yield Fragment(line)
        elif not paragraphs or (at_start and line.isspace()):
            yield line[:-1]
        else:
            yield Fragment((line.strip() if at_start else line.rstrip()) + " ")
        at_start = whole
    yield ""
