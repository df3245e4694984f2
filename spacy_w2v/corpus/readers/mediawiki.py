"""Articles from a MediaWiki XML dump."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any
from xml.etree.ElementTree import ParseError, iterparse

from spacy_w2v.corpus.readers.units import NUL, Markup
from spacy_w2v.errors import InputError, require

# Links into these namespaces put a picture or a category on a page. English names work everywhere.
NOT_LINKS = {"-2": "media", "6": "file", "14": "category"}
PICTURE = re.compile(r"(?i):.*\.(jpe?g|png|svg|gif|tiff?|webp|og[agv]|webm|pdf|wav|mid)$")
OTHER_LANGUAGE = re.compile(r"([a-z]{2,3}(-[a-z]+)*|simple):")
NOT_PROSE = {
    *("ref", "references", "table", "gallery", "imagemap", "timeline", "graph", "mapframe"),
    *("math", "chem", "ce", "score", "hiero", "code", "pre", "source", "syntaxhighlight"),
}
OPENING = {"TemplateOpen", "ArgumentOpen", "CommentStart", "WikilinkOpen", "ExternalLinkOpen"}
OPENING |= {"TagOpenOpen", "HTMLEntityStart"}
CLOSING = {"TemplateClose", "ArgumentClose", "CommentEnd", "WikilinkClose", "ExternalLinkClose"}
CLOSING |= {"TagCloseClose", "TagCloseSelfclose", "HTMLEntityEnd"}
EMPHASIS_OR_SWITCH = re.compile(r"'{2,}|__[A-Z]+__")


def pages(name: str, stream: IO[bytes]) -> Iterator[Markup]:
    """The latest revision of each article; redirects and other namespaces are left out."""
    require("mwparserfromhell", f"{name}, a MediaWiki dump,")
    try:
        events, text = iterparse(stream, ("start", "end")), None
        not_links = {*NOT_LINKS.values(), "image"}
        _, root = next(events)
        for event, element in events:
            tag = element.tag.rpartition("}")[2] if event == "end" else ""
            if tag == "namespace" and element.get("key") in NOT_LINKS:
                not_links.add((element.text or "").lower())
            elif tag == "revision":
                text = element.findtext("{*}text")
                element.clear()
            elif tag == "page":
                article = element.findtext("{*}ns", "0") == "0"
                if text and article and element.find("{*}redirect") is None:
                    page = Markup(text)
                    page.not_links = not_links
                    yield page
                text = None
                root.clear()
    except ParseError as error:
        raise InputError(f"{name} is not whole XML ({error}). Download the dump again.") from None


@dataclass
class _Element:
    """A link, tag or the like. Its text is kept under the kind of token that it follows."""

    kind: str
    parts: dict[str, list[str]] = field(default_factory=dict)

    def start(self, kind: str) -> list[str]:
        return self.parts.setdefault(kind, [])

    def part(self, kind: str) -> str:
        return "".join(self.parts.get(kind, ()))

    def prose(self, not_links: set[str]) -> str:
        first = self.part(self.kind)
        if self.kind == "WikilinkOpen":
            target, label = first.strip(), self.part("WikilinkSeparator")
            namespace, colon, _ = target.partition(":")
            is_link = not (colon and namespace.strip().lower() in not_links)
            if not is_link or PICTURE.search(target):
                return ""
            return label or ("" if OTHER_LANGUAGE.match(target) else target.lstrip(":"))
        if self.kind == "TagOpenOpen" and first.lower() not in NOT_PROSE:
            return self.part("TagCloseOpen") if "TagCloseOpen" in self.parts else " "
        if self.kind == "HTMLEntityStart":
            marks = {"HTMLEntityNumeric": "#", "HTMLEntityHex": "x"}
            code = "".join(marks.get(kind, "") + self.part(kind) for kind in self.parts)
            return html.unescape(f"&{code};")
        return self.part("ExternalLinkSeparator")  # which a template or comment lacks


def paragraphs(page: Markup) -> list[str]:
    """A page's prose. The parser's tokens are read as they come; its tree takes thrice as long."""
    from mwparserfromhell.parser import CTokenizer, tokenizer

    tokens: Any = (CTokenizer or tokenizer.Tokenizer)().tokenize(str(page), 0, True)
    text: list[str] = []
    around: list[tuple[_Element, list[str]]] = []  # each open element, and the text before it
    for token in tokens:
        kind = type(token).__name__
        if kind == "Text":
            text.append(token["text"])
        elif kind in OPENING:
            around.append((_Element(kind), text))
            text = around[-1][0].start(kind)
        elif kind in CLOSING:
            element, text = around.pop()
            text.append(element.prose(page.not_links))
        elif around and not kind.startswith("Heading"):
            text = around[-1][0].start(kind)
    prose = EMPHASIS_OR_SWITCH.sub("", "".join(text)).replace(NUL, " ")
    return [line for line in prose.split("\n") if line.strip()]
