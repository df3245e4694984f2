"""What all commands share: short errors, and options made from declared settings."""

import inspect
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import wraps
from io import TextIOWrapper
from typing import Annotated, Any

import typer

from spacy_w2v.errors import InputError, InputWarning
from spacy_w2v.options import declared

Function = Callable[..., Any]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
WHAT = "A GloVe or word2vec file, a folder that train wrote, or a spaCy pipeline."
Vectors = Annotated[str, typer.Argument(help=WHAT)]
Several = Annotated[list[str], typer.Argument(help=WHAT)]
Device = Annotated[str | None, typer.Option(help="If unset, a GPU for work that repays it.")]
TextEncoding = Annotated[str, typer.Option(help="The encoding of files other than the vectors.")]
Force = Annotated[bool, typer.Option("--force", help="Replace an output that is not ours.")]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress.")]


@contextmanager
def reading_text() -> Iterator[None]:
    """Where a command reads both vectors and text, --encoding is the vectors'."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error).replace("--encoding", "--text-encoding")) from None


class _NoTorchForSpacy:
    """An import hook. spaCy imports torch if it is there, which takes seconds and does nothing for
    a tokenizer or for vectors. Our own code can still import it, before or after."""

    def find_spec(self, name: str, *details: Any) -> None:
        is_starting = "spacy" in sys.modules and not hasattr(sys.modules["spacy"], "load")
        if name == "torch" and is_starting:
            raise ModuleNotFoundError(name)


def hide_torch_from_spacy() -> None:
    """For a command that loads no pipeline of the user's, which might need torch."""
    sys.meta_path.insert(0, _NoTorchForSpacy())


def new_app(description: str) -> typer.Typer:
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


def add_command(
    app: typer.Typer, function: Function, *settings: type, hidden: bool = False
) -> None:
    """Register a command, whose `**options` are the fields of the `settings` classes."""

    @wraps(function)
    def guarded(**arguments: Any) -> None:
        if isinstance(sys.stdout, TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # words may be in any script
        if not {"model", "pipeline", "step"} & {name for name in arguments if arguments[name]}:
            hide_torch_from_spacy()
        try:
            with warnings.catch_warnings(action="always", category=InputWarning), _ending_tidily():
                warnings.showwarning = _show_warning
                function(**arguments)
        except InputError as error:
            typer.echo(f"Error: {error}", err=True)
            raise typer.Exit(1) from None
        except MemoryError as error:
            remedy = "Pass --limit" if "limit" in arguments else "Raise --min-count or lower --dim"
            typer.echo(f"Error: out of memory. {error} {remedy}.", err=True)
            raise typer.Exit(1) from None

    signature = inspect.signature(function)
    own = {name: p for name, p in signature.parameters.items() if p.kind is not p.VAR_KEYWORD}
    for cls in settings:
        own |= {parameter.name: parameter for parameter in _parameters(cls)}
    guarded.__signature__ = signature.replace(parameters=[*own.values()])  # type: ignore[attr-defined]
    guarded.__annotations__ = {name: parameter.annotation for name, parameter in own.items()}
    app.command(hidden=hidden)(guarded)


@contextmanager
def _ending_tidily() -> Iterator[None]:
    """Let SIGTERM clear up unfinished output, as Ctrl-C does."""
    usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)


def _show_warning(message: Warning | str, *details: Any, **more: Any) -> None:
    typer.echo(f"Warning: {message}", err=True)


def _parameters(cls: Any) -> list[inspect.Parameter]:
    """Values arrive as text, so that one piece of code checks them wherever they come from."""
    defaults = {item.name: item.default for item in fields(cls)}
    parameters = []
    for name, option in declared(cls).items():
        flag = "--" + (option.flag or name.replace("_", "-"))
        flag += f"/--{option.off}" if option.off else ""
        is_switch = option.kind is bool
        metavar = "|".join(option.choices) or {str: "TEXT", int: "N"}.get(option.kind, "NUMBER")
        default = "" if is_switch or defaults[name] is None else f" [default: {defaults[name]}]"
        details = typer.Option(flag, help=option.help + default, metavar=metavar)
        parameters.append(
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=None,
                annotation=Annotated[bool | None if is_switch else str | None, details],
            )
        )
    return parameters
