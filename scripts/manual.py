"""Rewrite the parts of the manual that are made: its tables, and its examples' output.

    python -m scripts.manual                    # the tables of commands and settings
    python -m scripts.manual FOLDER [PAGE...]   # also run the examples, on the files in FOLDER

The README lists the files that the examples read. Pages run in the order in which it links them,
and later ones use what earlier ones wrote. An output that ends in "..." keeps its length.
"""

import doctest
import importlib
import inspect
import io
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir, redirect_stdout
from glob import glob
from pathlib import Path
from typing import Any
from unittest.mock import patch

from typer.testing import CliRunner

from spacy_w2v.cli.app import COMMANDS, new_app
from spacy_w2v.settings.declarations import declared

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^```(console|pycon|python)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
TABLE = re.compile(r"(<!-- table: (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)
Show = Callable[[str, str], str]  # from what a page shows and what was printed, to what it will


def pages() -> list[Path]:
    names = re.findall(r"\]\((docs/[\w/-]+\.md)\)", (ROOT / "README.md").read_text("utf-8"))
    last = dict.fromkeys(reversed(names))  # a page's place is that in the closing lists
    return [*(ROOT / name for name in reversed(last)), ROOT / "README.md"]


def table(name: str) -> str:
    """Of the commands, or of the settings in `module.Section`, with a heading for each subject."""
    if name == "commands":
        summaries = {one.__name__.replace("_", "-"): inspect.getdoc(one) for one in COMMANDS[:-1]}
        rows = "".join(
            f"| `{command}` | {' '.join(text.split())} |\n" for command, text in summaries.items()
        )
        return f"| Command | What it does |\n|---|---|\n{rows}"
    module, section = name.split(".")
    rows = "| Setting | Values | Meaning |\n|---|---|---|\n"
    cls = getattr(importlib.import_module(f"spacy_w2v.settings.{module}"), section)
    for key, one in declared(cls).items():
        name = f"`{key}`" + f", `--{one.flag}`" * bool(one.flag)
        allowed = ", ".join(f"`{choice}`" for choice in one.choices) or one.allowed
        cells = name, allowed, one.meaning + f" `--{one.off}` turns it off." * bool(one.off)
        escaped = (cell.replace("|", "\\|").replace("<", "&lt;") for cell in cells)
        rows += f"| {' | '.join(escaped)} |\n"
    return rows


def with_tables(text: str) -> str:
    return TABLE.sub(lambda found: found[1] + table(found[2]) + found[3], text)


def with_output(text: str, show: Show) -> str:
    """Run a page's examples in the working folder. One that fails raises."""
    names: dict[str, Any] = {}

    def rewritten(block: re.Match[str]) -> str:
        kind, code = block.groups()
        if kind == "python":
            exec(code, names)
            return block[0]
        steps = _commands(code) if kind == "console" else _statements(code, names)
        return f"```{kind}\n{''.join(typed + show(*outputs) for typed, *outputs in steps)}```"

    with chdir("."):  # undoes the page's cd
        return BLOCK.sub(rewritten, text)


def _statements(code: str, names: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    for example in doctest.DocTestParser().get_examples(code):
        with redirect_stdout(io.StringIO()) as printed:
            exec(compile(example.source, "<manual>", "single"), names)
        yield (
            ">>> " + "\n... ".join(example.source.splitlines()) + "\n",
            example.want,
            printed.getvalue(),
        )


def _commands(code: str) -> Iterator[tuple[str, str, str]]:
    parts = COMMAND.split(code)
    for line, shown in zip(parts[1::2], parts[2::2], strict=True):
        words = shlex.split(line.replace("\\\n", ""), comments=True)
        if words[-2:-1] == [">"]:
            Path(words[-1]).write_text(_run(words[:-2]), "utf-8")
            yield f"$ {line}\n", shown, ""
        else:
            yield f"$ {line}\n", shown, _run(words)


def _run(words: list[str]) -> str:
    """What a command prints on stdout. Ours run in this process, which saves their start-up."""
    match words:
        case ["spacy-w2v", *arguments] | [_, "-m", "spacy_w2v", *arguments]:
            done = CliRunner().invoke(new_app(COMMANDS), arguments, catch_exceptions=False)
            if done.exit_code:
                raise RuntimeError(f"{shlex.join(words)}\n{done.stderr}")
            return done.stdout
        case ["spacy", "project", "run", workflow, *rest]:
            from weasel.cli import run as project

            steps: list[str] = []
            overrides = dict(zip((name[2:] for name in rest[1::2]), rest[2::2], strict=True))
            runs = patch.object(
                project, "run_command", lambda step, capture: steps.append(_run(step))
            )
            with runs, redirect_stdout(io.StringIO()):
                project.project_run(Path.cwd(), workflow, overrides=overrides)
            return "".join(steps)
        case ["cd", folder]:
            os.chdir(folder)
        case ["pip", "install", wheels]:  # into the working folder, where `python -c` finds them
            flags = ["--quiet", "--no-deps", "--no-index", "--upgrade", "--target=."]
            newest = max(glob(wheels), key=os.path.getmtime)
            subprocess.run([sys.executable, "-m", "pip", "install", *flags, newest], check=True)
        case _:
            program = sys.executable if words[0] == "python" else words[0]
            return subprocess.check_output([program, *words[1:]], text=True)
    return ""


def as_printed(shown: str, printed: str) -> str:
    if not shown.endswith("...\n"):
        return printed
    return "".join(printed.splitlines(keepends=True)[: shown.count("\n") - 1]) + "...\n"


def main() -> None:
    folder, *names = sys.argv[1:] or [""]
    for page in [Path(name).resolve() for name in names] or pages():
        text = with_tables(page.read_text("utf-8"))
        if folder:
            with chdir(folder):
                text = with_output(text, as_printed)
        page.write_text(text, "utf-8")


if __name__ == "__main__":
    main()
