"""Articles from a MediaWiki XML dump."""

import re
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import ParseError, iterparse

from spacy_w2v.corpus.units import NUL, Markup
from spacy_w2v.errors import InputError

# What gensim's filter leaves: bold and italic marks, heading marks, bullets and switches.
LEFTOVERS = re.compile(r"'{2,}|^[=*#:;|! ]+|=+ *$|__[A-Z]+__", re.MULTILINE)


def pages(name: str, stream: IO[bytes]) -> Iterator[Markup]:
    """The latest revision of each article; redirects and other namespaces are left out."""
    try:
        events, text = iterparse(stream, ("start", "end")), None
        _, root = next(events)
        for event, element in events:
            tag = element.tag.rpartition("}")[2] if event == "end" else ""
            if tag == "revision":
                text = element.findtext("{*}text")
                element.clear()
            elif tag == "page":
                article = element.findtext("{*}ns", "0") == "0"
                if text and article and element.find("{*}redirect") is None:
                    yield Markup(text)
                text = None
                root.clear()
    except ParseError as error:
        raise InputError(f"{name} is not whole XML ({error}). Download the dump again.") from None


def paragraphs(page: str) -> list[str]:
    """A page's prose."""
    from gensim.corpora.wikicorpus import filter_wiki

    text = LEFTOVERS.sub("", filter_wiki(page)).replace(NUL, " ")
    # An entity such as &#55357; decodes to half a character, which spaCy cannot hold.
    return [line for line in text.encode(errors="ignore").decode().split("\n") if line.strip()]
