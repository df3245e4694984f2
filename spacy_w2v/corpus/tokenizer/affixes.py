"""Faster equivalents of a tokenizer's suffix and infix searches.

Each is one long alternation that `re` tries at every character of a word. Yet a suffix must end
with the word's last character, and an infix must start with one of a few. Reading the parsed
pattern tells which alternatives a character rules out; whatever is not understood is kept.

Only the private `re._parser` parses a pattern as `re` does. The `regex` package, matching
suffixes backwards, gains less.
"""

import re
import sys
from collections.abc import Callable
from functools import cache, lru_cache
from re import _compiler, _constants, _parser  # type: ignore[attr-defined]
from typing import Any

Search = Callable[[str], Any]
CHARACTERS = (_constants.LITERAL, _constants.NOT_LITERAL, _constants.IN, _constants.ANY)
ASSERTIONS = (_constants.AT, _constants.ASSERT, _constants.ASSERT_NOT)
REPEATS = (_constants.MAX_REPEAT, _constants.MIN_REPEAT)
AT_END = (_constants.AT, _constants.AT_END)
FIRST, LAST = 1, -1


class Alternatives:
    """A pattern's top-level alternatives."""

    def __init__(self, pattern: re.Pattern[str]) -> None:
        self.tree = _parser.parse(pattern.pattern, pattern.flags)
        branches = len(self.tree) == 1 and self.tree[0][0] is _constants.BRANCH
        self.all = self.tree[0][1][1] if branches else [self.tree]

    @staticmethod
    @lru_cache(16)
    def of(pattern: re.Pattern[str]) -> "Alternatives":
        return Alternatives(pattern)

    def compile(self, alternatives: list[Any]) -> Any:
        items = [(_constants.BRANCH, (None, alternatives))]
        return _compiler.compile(_parser.SubPattern(self.tree.state, items))

    def edge_test(self, alternative: Any, side: int) -> Search:
        """A test that passes every character that could be the first, or last, of a match."""
        edges, can_be_empty = _edges(alternative, side)
        if can_be_empty:
            return lambda character: True
        if all(kind is _constants.LITERAL for kind, _ in edges) and self.tree.state.flags == re.U:
            return {chr(code) for _, code in edges}.__contains__
        return self.compile([_parser.SubPattern(self.tree.state, [edge]) for edge in edges]).match


def _edges(sequence: Any, side: int) -> tuple[list[Any], bool]:
    """The one-character items that can stand at one side of a match, and whether, for all we
    can tell, a match might need none of them."""
    edges: list[Any] = []
    for kind, value in list(sequence)[::side]:
        if kind in ASSERTIONS:
            continue
        if kind in CHARACTERS:
            return [*edges, (kind, value)], False
        if kind is _constants.BRANCH:
            parts, optional = value[1], False
        elif kind is _constants.SUBPATTERN and not (value[1] or value[2]):  # no flags of its own
            parts, optional = [value[3]], False
        elif kind in REPEATS:
            parts, optional = [value[2]], value[0] == 0
        else:
            return [(_constants.ANY, None), (_constants.LITERAL, ord("\n"))], True
        for part in parts:
            inner, can_be_empty = _edges(part, side)
            edges, optional = edges + inner, optional or can_be_empty
        if not optional:
            return edges, False
    return edges, True


def pattern_of(method: Any, name: str = "") -> re.Pattern[str] | None:
    """The pattern of which `method` is the named method, or any, if it is one."""
    owner = getattr(method, "__self__", None)
    return owner if isinstance(owner, re.Pattern) and name in ("", method.__name__) else None


def faster_suffix_search(search: Any) -> Any:
    """Like `search`, but trying only the alternatives that fit the last character."""
    if (pattern := pattern_of(search, "search")) is None:
        return search
    alternatives = Alternatives.of(pattern)
    tests = [
        alternatives.edge_test(one, LAST) if len(one) and one[-1] == AT_END else None
        for one in alternatives.all
    ]

    @cache
    def among(indices: tuple[int, ...]) -> tuple[Any, int]:
        """A search for these alternatives, and how far from the end a match can start."""
        chosen = [alternatives.all[i] for i in indices]
        widths = [alternatives.all[i].getwidth()[1] if tests[i] else sys.maxsize for i in indices]
        return alternatives.compile(chosen).search, min(max(widths), sys.maxsize)

    @cache
    def ending_in(last: str) -> tuple[Any, int]:
        if last in "\n" or pattern.flags & re.MULTILINE:  # $ also matches before a newline
            return search, sys.maxsize
        indices = tuple(i for i, test in enumerate(tests) if test is None or test(last))
        return among(indices) if indices else (None, 0)

    def find(text: str) -> Any:
        narrowed, width = ending_in(text[-1:])
        return narrowed and narrowed(text, len(text) - width)

    return find


def faster_infix_finditer(finditer: Any) -> Any:
    """Like `finditer`, but passing over text in which no match could start."""
    if (pattern := pattern_of(finditer, "finditer")) is None:
        return finditer
    alternatives = Alternatives.of(pattern)
    could_start = alternatives.edge_test(alternatives.tree, FIRST)
    harmless: set[str] = set()
    seen: set[str] = set()

    def find(text: str) -> Any:
        if not seen.issuperset(text):
            harmless.update(char for char in set(text) - seen if not could_start(char))
            seen.update(text)
        return () if text and harmless.issuperset(text) else finditer(text)

    return find
