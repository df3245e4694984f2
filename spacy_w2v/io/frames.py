"""Results as pandas data frames. pandas is imported only when one is asked for."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from spacy_w2v.errors import require

if TYPE_CHECKING:
    from pandas import DataFrame


def frame(rows: Any, columns: Sequence[str] | None = None, index: Any = None) -> "DataFrame":
    require("pandas", "to_pandas")
    from pandas import DataFrame

    return DataFrame(rows, index, columns)


class Results[Result](list[Result]):
    """A list of tuples that knows its columns."""

    columns: ClassVar[tuple[str, ...]]

    def to_pandas(self) -> "DataFrame":
        return frame(self, self.columns)
