"""Launches as data, so that they can be run, or compiled and read where there is no GPU."""

from typing import Any, NamedTuple

OPTIONS = {"num_stages": 1, "enable_fp_fusion": True}


class Launch(NamedTuple):
    program: Any
    grid: tuple[int, ...]
    arguments: tuple[Any, ...]
    warps: int = 4


def run(launches: list[Launch]) -> None:
    for program, grid, arguments, warps in launches:
        program[grid](*arguments, num_warps=warps, **OPTIONS)
