"""Words and tables as a terminal or a notebook shows them."""

import html
from collections.abc import Iterable, Sequence

# Python calls these unprintable, but Persian and Indic words and many emoji are spelled with them.
WITHOUT_JOINERS = dict.fromkeys([0x200C, 0x200D, *range(0xE0020, 0xE0080)])


def shown(word: str) -> str:
    """Vectors can hold control characters, which must not reach a terminal or a picture."""
    letters = word if word.isprintable() else word.translate(WITHOUT_JOINERS)
    return word if letters.isprintable() and letters.strip() else repr(word)


def as_text(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def as_html(rows: Sequence[Sequence[str]]) -> str:
    """The first row names the columns."""

    def line(tag: str, cells: Iterable[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"

    body = "".join(line("td", row) for row in rows[1:])
    return f"<table><thead>{line('th', rows[0])}</thead><tbody>{body}</tbody></table>"
