"""Spelling out `**settings: Unpack[Section]`, for `help` and tab completion."""

import inspect
import textwrap
from collections.abc import Callable
from inspect import Parameter
from itertools import groupby
from typing import Any, get_args

from spacy_w2v.settings.declarations import Setting, declared


class _Annotation(str):
    """A type that is shown as it was written."""

    __repr__ = str.__str__


def parameters_of(function: Callable[..., Any]) -> tuple[list[Parameter], dict[str, Setting]]:
    """A function's own parameters, and the settings that it unpacks."""
    own = [*inspect.signature(function).parameters.values()]
    if own[-1].kind is not Parameter.VAR_KEYWORD:
        return own, {}
    return own[:-1], declared(get_args(own[-1].annotation)[0])


def shows_settings[Function: Callable[..., Any]](function: Function) -> Function:
    """Put each setting into the function's signature, and its meaning into the docstring."""
    (own, settings), text = parameters_of(function), inspect.getdoc(function) or ""
    own += [
        Parameter(
            name,
            Parameter.KEYWORD_ONLY,
            default=one.default,
            annotation=_Annotation(one.annotation),
        )
        for name, one in settings.items()
    ]
    for subject, names in groupby(settings, lambda name: settings[name].subject):
        text += f"\n\n{subject}:"
        for name in names:
            one = settings[name]
            limits = f" It is {one.allowed}." if one.kind in (int, float) else ""
            text += f"\n    {name}: {one.annotation} = {one.default!r}\n"
            text += textwrap.indent(textwrap.fill(one.meaning + limits, 80), " " * 8)
    function.__signature__ = inspect.signature(function).replace(parameters=own)  # type: ignore[attr-defined]
    function.__doc__ = text
    return function
