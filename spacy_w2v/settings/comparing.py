"""The settings of `change`."""

from typing import Annotated, TypedDict

from spacy_w2v.settings.declarations import Setting, section
from spacy_w2v.settings.text import TextSettings


@section("Comparing")
class ComparingSettings(TypedDict, total=False):
    by: Annotated[str | None, Setting()]
    """The key or column that cuts one text in two, such as year."""
    at: Annotated["str | float | None", Setting(takes_objects=True)]
    """The number or date at which the second side begins, or else that side's value."""
    min_count: Annotated[int, Setting(20, least=2)]
    """A word is tested if it is seen so often on each side. Default: 20."""
    shuffles: Annotated[int, Setting(100_000, least=20)]
    """The most shuffles that a word is tested against. Default: 100000."""
    seed: Annotated[int, Setting(0, least=0, most=2**32 - 1)]
    """The seed of all randomness. Default: 0."""


class ChangeSettings(ComparingSettings, TextSettings, total=False):
    """All that `change` takes."""
