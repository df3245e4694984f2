"""word2vec's text: the line "rows dimensions", then on each line a key and its values."""

from statistics import mode

from spacy_w2v.errors import InputError
from spacy_w2v.formats.rows.content import Content
from spacy_w2v.formats.rows.layout import Layout, first_lines, text_layout
from spacy_w2v.formats.rows.stream import RowFormat


class Word2VecText(RowFormat):
    name, suffixes = "word2vec", (".txt", ".vec", ".w2v")

    def layout(self, content: Content, asked: bool) -> Layout | None:
        layout = text_layout(content.head, asked, False)
        if not (layout and layout.dim) or layout.count is None or layout.header:
            return None
        if not asked:
            _check_width(content.name, layout, first_lines(content.head)[0][layout.line - 1 :])
        return layout


def _check_width(name: str, layout: Layout, lines: list[bytes]) -> None:
    """A column too many would otherwise become part of every key."""
    widths = [len(layout.values(line)) for line in lines if layout.fields(line)]
    if len(widths) > 1 and min(widths[: max(2, len(widths) - 1)]) > layout.dim:
        raise InputError(
            f"{name}, line {layout.line}: the rows have {mode(widths):,} values, where the header "
            f"says {layout.dim:,}. Mend it, or pass --from word2vec if all keys end in a number."
        )


FORMAT = Word2VecText()
