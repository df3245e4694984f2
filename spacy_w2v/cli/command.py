"""From a function to a command: options from its settings, grouped help, and short errors."""

import inspect
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from io import TextIOWrapper
from itertools import takewhile
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand

from spacy_w2v.cli.options import OUTPUT, option
from spacy_w2v.errors import InputError, InputWarning
from spacy_w2v.host.imports import keep_torch_from_spacy
from spacy_w2v.settings.declarations import Setting
from spacy_w2v.settings.gensim_names import KEYWORDS, translation
from spacy_w2v.settings.signatures import parameters_of


class Command(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        """List the options under their subjects."""
        subjects: dict[str, list[Any]] = {"Arguments": [], "Options": [], OUTPUT: []}
        for parameter in self.get_params(ctx):
            usual = "Arguments" if parameter.param_type_name == "argument" else "Options"
            if record := parameter.get_help_record(ctx):
                subject = getattr(parameter, "rich_help_panel", None) or usual
                subjects.setdefault(subject, []).append(record)
        for subject in filter(subjects.get, subjects):
            with formatter.section(subject):
                formatter.write_dl(subjects[subject])

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        own = {flag for parameter in self.get_params(ctx) for flag in parameter.opts}
        for word in takewhile("--".__ne__, args):
            flag = word.partition("=")[0]
            if (
                flag.startswith("--")
                and flag not in own
                and (hint := translation(flag[2:].replace("-", "_"), KEYWORDS))
            ):
                _fail(f"There is no option {flag}.{hint}")
        return super().parse_args(ctx, args)


def add_command(app: typer.Typer, function: Callable[..., Any], hidden: bool = False) -> None:
    """Register a command, with an option for each of the settings that it unpacks."""

    @wraps(function)
    def guarded(**arguments: Any) -> None:
        if isinstance(sys.stdout, TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # words may be in any script
        if not {"model", "pipeline", "step", "teacher"} & {
            name for name in arguments if arguments[name]
        }:
            keep_torch_from_spacy()
        try:
            with warnings.catch_warnings(action="always", category=InputWarning), _ending_tidily():
                warnings.showwarning = _show_warning
                function(**arguments)
        except InputError as error:
            _fail(str(error))
        except MemoryError as error:
            remedy = "Pass --limit" if "limit" in arguments else "Raise --min-count or lower --dim"
            _fail(f"out of memory. {error} {remedy}.")

    own, settings = parameters_of(function)
    own += [_parameter(name, setting) for name, setting in settings.items()]
    guarded.__signature__ = inspect.Signature(own)  # type: ignore[attr-defined]
    guarded.__annotations__ = {parameter.name: parameter.annotation for parameter in own}
    app.command(cls=Command, hidden=hidden)(guarded)


def _parameter(name: str, setting: Setting) -> inspect.Parameter:
    """Values arrive as text, so that one piece of code checks them wherever they come from."""
    flag = "--" + (setting.flag or name.replace("_", "-")) + (setting.off and f"/--{setting.off}")
    kinds = {str: "PATH" if setting.is_path else "TEXT", int: "N", float: "NUMBER"}
    metavar, meaning = "NAME" if setting.choices else kinds.get(setting.kind), setting.meaning
    meaning += f" Choices: {', '.join(setting.choices)}." if setting.choices else ""
    meaning += " It may be repeated." if setting.repeats else ""
    details = option(meaning, flag, subject=setting.subject, metavar=metavar)
    kind: Any = bool if setting.kind is bool else list[str] if setting.repeats else str
    annotation: Any = Annotated[kind | None, details]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def _fail(message: str) -> NoReturn:
    typer.echo(f"Error: {message}", err=True)
    raise typer.Exit(1)


def _show_warning(message: Warning | str, *details: Any, **more: Any) -> None:
    from spacy_w2v.io.progress import note

    note(f"Warning: {message}")


@contextmanager
def _ending_tidily() -> Iterator[None]:
    """Let SIGTERM clear up unfinished output, as Ctrl-C does."""
    usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)
