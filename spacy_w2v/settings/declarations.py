"""How a setting is declared, and how its values are checked.

A section is a TypedDict, which a function takes as `**settings: Unpack[Section]`. So an editor,
`help`, `--help`, config files and a project's variables all know a setting from these two lines:

    dim: Annotated[int | None, Setting(least=1, most=1024)]
    "The width of the vectors. Default: 100."
"""

import ast
import inspect
import math
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from numbers import Integral, Real
from types import get_original_bases
from typing import Any, Literal, get_args, get_origin, is_typeddict

from spacy_w2v.errors import InputError, suggestion
from spacy_w2v.settings.gensim_names import KEYWORDS, translation

BOOLEANS = {"true": True, "false": False}
Use = Literal["input", "output", "sum"]  # the tables that can serve as a model's vectors


@dataclass(eq=False)
class Setting:
    """A setting's default and limits. `section` fills in the rest from its declaration."""

    default: Any = None
    least: float = -math.inf
    most: float = math.inf
    is_path: bool = False
    takes_objects: bool = False  # in Python, and not only text
    repeats: bool = False  # whether it takes several values, or its option several times
    flag: str = ""  # on the command line, if it is not the setting's name
    off: str = ""  # the flag that turns a switch off, if it can be on by default
    kind: type = field(default=str, init=False)
    choices: tuple[str, ...] = field(default=(), init=False)
    annotation: str = field(default="", init=False)
    meaning: str = field(default="", init=False)
    subject: str = field(default="", init=False)

    @property
    def allowed(self) -> str:
        if self.choices:
            return "one of " + ", ".join(self.choices)
        if self.kind not in (int, float):
            return "true or false" if self.kind is bool else "a path" if self.is_path else "text"
        noun = "a whole number" if self.kind is int else "a number"
        top = "up" if self.most == math.inf else f"to {self.most:,}"
        return f"{noun} from {self.least:,} {top}"

    def parse(self, value: Any) -> Any:
        """The value as this setting's kind; an error if it is not allowed."""
        if isinstance(value, str | os.PathLike):
            value = os.fspath(value)
            value = BOOLEANS[value.lower()] if self.kind is bool else self.kind(value)
        elif self.repeats:
            return [*map(os.fspath, value)]
        elif self.takes_objects:
            return value
        if self.kind in (int, float):
            valid = isinstance(value, Integral if self.kind is int else Real)
            valid = valid and not isinstance(value, bool) and math.isfinite(value)
            valid = valid and self.least <= value <= self.most
        else:
            valid = isinstance(value, self.kind) and (not self.choices or value in self.choices)
        if not valid:
            raise ValueError(value)
        return self.kind(value)


def section[Section: Mapping[str, Any]](subject: str) -> Callable[[type[Section]], type[Section]]:
    """Declare a TypedDict's own keys as settings, which `--help` lists under the `subject`."""

    def declare(cls: type[Section]) -> type[Section]:
        meanings = _meanings(cls.__module__).get(cls.__name__, {})
        for name, setting in declared(cls).items():
            if not setting.subject:  # or it is inherited
                setting.subject, setting.meaning = subject, meanings.get(name, "")
                _take_type(setting, get_args(cls.__annotations__[name])[0])
        return cls

    return declare


@cache
def _meanings(module: str) -> dict[str, dict[str, str]]:
    """For each class, the string beneath each key, where editors look for a meaning. Only the
    source has it."""
    try:
        tree: Any = ast.parse(inspect.getsource(sys.modules[module]))
    except OSError:  # in a frozen application
        return {}
    return {
        cls.name: {
            key.target.id: " ".join(beneath.value.value.split())
            for key, beneath in pairwise(cls.body)
            if hasattr(key, "annotation")
        }
        for cls in tree.body
        if hasattr(cls, "bases")
    }


def _take_type(setting: Setting, hint: Any) -> None:
    """From a type or a Literal, alone or in a union with None, or from a type in quotes."""
    first = hint if get_origin(hint) in (None, Literal) else get_args(hint)[0]
    if get_origin(first) is Literal:
        setting.choices, name = get_args(first), repr(first).removeprefix("typing.")
    elif isinstance(first, type):
        setting.kind, name = first, first.__name__
    else:
        name = first.__forward_arg__
    setting.annotation = name if first is hint else f"{name} | None"


@cache
def declared(cls: type) -> dict[str, Setting]:
    """A subclass evaluates its bases' annotations anew, so their settings are asked of them."""
    settings = {name: get_args(hint)[1] for name, hint in cls.__annotations__.items()}
    for base in filter(is_typeddict, get_original_bases(cls)):
        settings |= declared(base)
    return settings


def among(cls: type, values: Mapping[str, Any]) -> Any:
    """Those of the values that a section declares."""
    return {name: value for name, value in values.items() if name in cls.__annotations__}


def checked(cls: type, values: Mapping[str, Any], where: str = "", also: Iterable[str] = ()) -> Any:
    """Valid values for a section's settings. None and the empty string mean "not set".

    `where` starts an error's message, and `also` has further names for it to suggest.
    """
    settings, result = declared(cls), {}
    for name, value in values.items():
        if name not in settings:
            hint = translation(name, KEYWORDS) or suggestion(name, [*settings, *also])
            hint = hint or f" There are: {', '.join(settings)}."
            raise InputError(f"{where}There is no setting {name!r}.{hint}")
        if value is None or (isinstance(value, str) and not value):
            continue
        try:
            result[name] = settings[name].parse(value)
        except (ValueError, KeyError, TypeError, OverflowError):
            setting = settings[name]
            hint = suggestion(str(value), setting.choices)
            raise InputError(
                f"{where}{name} must be {setting.allowed}; got {value!r:.60}.{hint}"
            ) from None
    return result


def with_defaults[Section: Mapping[str, Any]](
    cls: type[Section], values: Mapping[str, Any]
) -> Section:
    """All of a section's settings: the valid `values`, and for the rest their defaults."""
    return {name: one.default for name, one in declared(cls).items()} | checked(cls, values)
