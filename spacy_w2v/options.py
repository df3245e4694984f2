"""Options that are declared once, as dataclass fields, for config files, commands and Python.

This needs only the standard library: training must run on GPU hosts that have little besides
torch, and `--help` reads the declarations.
"""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from spacy_w2v.errors import InputError, suggestion

BOOLEANS = {"true": True, "false": False}
USES = ("input", "output", "sum")  # the tables that can serve as a model's vectors


@dataclass(frozen=True)
class Option:
    """What an option means and which values it takes."""

    kind: type
    help: str
    least: float = -math.inf
    most: float = math.inf
    choices: tuple[str, ...] = ()
    flag: str = ""  # on the command line, if it is not the option's name
    off: str = ""  # the flag that turns a switch off, if it can be on by default

    @property
    def allowed(self) -> str:
        if self.choices:
            return "one of " + ", ".join(self.choices)
        if self.kind not in (int, float):
            return "true or false" if self.kind is bool else "text"
        noun = "a whole number" if self.kind is int else "a number"
        top = "up" if self.most == math.inf else f"to {self.most:,}"
        return f"{noun} from {self.least:,} {top}"

    def parse(self, value: Any) -> Any:
        """The value as this option's kind; ValueError or KeyError if it is not allowed."""
        if isinstance(value, str | os.PathLike):
            value = os.fspath(value)
            value = BOOLEANS[value.lower()] if self.kind is bool else self.kind(value)
        if self.kind in (int, float):
            valid = isinstance(value, Integral if self.kind is int else Real)
            valid = valid and not isinstance(value, bool) and math.isfinite(value)
            valid = valid and self.least <= value <= self.most
        else:
            valid = isinstance(value, self.kind) and (not self.choices or value in self.choices)
        if not valid:
            raise ValueError(value)
        return self.kind(value)


def option(default: Any, kind: type, help: str, **limits: Any) -> Any:
    """Declare a dataclass field as an option."""
    return field(default=default, metadata={"option": Option(kind, help, **limits)})


def declared(cls: Any) -> dict[str, Option]:
    return {item.name: item.metadata["option"] for item in fields(cls)}


def checked(
    cls: type, values: Mapping[str, Any], where: str = "", also: Iterable[str] = ()
) -> dict[str, Any]:
    """Valid values for the options of `cls`. None and the empty string mean "not set".

    `where` starts an error's message, and `also` has further names for it to suggest.
    """
    options, result = declared(cls), {}
    for name, value in values.items():
        if name not in options:
            hint = suggestion(name, [*options, *also]) or f" There are: {', '.join(options)}."
            raise InputError(f"{where}There is no setting {name!r}.{hint}")
        if value is None or (isinstance(value, str) and not value):
            continue
        try:
            result[name] = options[name].parse(value)
        except (ValueError, KeyError, OverflowError):
            allowed = options[name].allowed
            raise InputError(f"{where}{name} must be {allowed}; got {value!r}.") from None
    return result
