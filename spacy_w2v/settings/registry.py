"""Finding a method, a back end or a format by its name."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any, get_args


class Registry[Entry](Mapping[str, Entry]):
    """Each of a Literal's `names` is a module of the `package`, whose `attribute` is the entry.

    A module is imported when its entry is first asked for. A hyphen in a name is an underscore.
    """

    def __init__(self, package: str, attribute: str, names: Any) -> None:
        self.package, self.attribute, self.names = package, attribute, get_args(names)

    def __getitem__(self, name: str) -> Entry:
        if name not in self.names:
            raise KeyError(name)
        return getattr(import_module(f"{self.package}.{name.replace('-', '_')}"), self.attribute)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)
