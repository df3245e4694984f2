"""Results as pandas data frames, and as tables in a terminal or a notebook."""

import html
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from spacy_w2v.errors import require

if TYPE_CHECKING:
    from pandas import DataFrame

Result = TypeVar("Result")


def frame(rows: Any, columns: Sequence[str] | None = None, index: Any = None) -> "DataFrame":
    require("pandas", "to_pandas")
    from pandas import DataFrame

    return DataFrame(rows, index, columns)


class Results(list[Result]):
    """A list of tuples that knows its columns."""

    columns: ClassVar[tuple[str, ...]]

    def to_pandas(self) -> "DataFrame":
        return frame(self, self.columns)


def shown(word: str) -> str:
    """Vectors can hold control characters, which must not reach a terminal or a picture."""
    return word if word.isprintable() and word.strip() else repr(word)


def as_text(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def as_html(rows: Sequence[Sequence[str]]) -> str:
    """The first row names the columns."""

    def line(tag: str, cells: Iterable[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"

    body = "".join(line("td", row) for row in rows[1:])
    return f"<table><thead>{line('th', rows[0])}</thead><tbody>{body}</tbody></table>"
