"""GloVe's text: on each line a key and its values, with no header."""

from collections.abc import Iterable

from spacy_w2v.errors import InputError
from spacy_w2v.formats.rows.content import Content
from spacy_w2v.formats.rows.layout import LIKE_A_VALUE, Layout, first_lines, text_layout
from spacy_w2v.formats.rows.stream import RowFormat


class Glove(RowFormat):
    name, suffixes, has_header = "glove", (".glove",), False
    usual_suffix = ".txt"

    def layout(self, content: Content, asked: bool) -> Layout | None:
        layout = text_layout(content.head, asked, asked)
        if not (layout and layout.dim and layout.count is None):
            return None
        if not asked:
            lines = first_lines(content.head)[0][layout.line - 1 :]
            _check_has_words_and_vectors(content.name, layout, lines)
        return layout

    def unfit(self, words: list[str], at_start: bool) -> Iterable[str]:
        """The first key's first character would be taken for a byte order mark."""
        return words[:1] if at_start and words[0].startswith("\ufeff") else ()


def _check_has_words_and_vectors(name: str, layout: Layout, lines: list[bytes]) -> None:
    rows = [fields for fields in map(layout.fields, lines) if fields]
    bare = [row for row in rows if len(row) <= layout.dim + 1 and LIKE_A_VALUE.fullmatch(row[0])]
    if len(rows) > 1 and len(bare) > 0.7 * len(rows):
        what = "has numbers but no words"
    elif layout.dim == 1 and all(row[-1].isdigit() for row in rows):
        what = "has one whole number on each line, as word counts do"
    else:
        return
    raise InputError(f"{name} is not a vector file: it {what}. If it is one, pass --from glove.")


FORMAT = Glove()
