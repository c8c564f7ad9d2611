"""Options that several commands share."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from andrey.errors import InputError
from andrey.parameters import check_parameters, parameter_of

Command = Callable[..., Any]

_METAVARS: dict[object, str] = {int: "N", float: "X"}

format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "json"]),
    default="text",
    help="What to print.",
)

convention_option = click.option(
    "--convention",
    metavar="NAME",
    help="Whose adjacency matrix a graph file is: pcalg, causal-learn, lingam or row-to-column.",
)


def parameter_options(names: Iterable[str], scope: str = "") -> Callable[[Command], Command]:
    """An option `--some-name` for each keyword `some_name`."""

    def decorate(command: Command) -> Command:
        for name in reversed(list(names)):
            flag, parameter = "--" + name.replace("_", "-"), parameter_of(name, scope)
            metavar = _METAVARS.get(parameter.parse, "VALUE")
            command = click.option(flag, metavar=metavar, help=parameter.help)(command)
        return command

    return decorate


def parse_parameters(options: dict[str, str | None], scope: str = "") -> dict[str, Any]:
    """The keywords for those options that were given."""
    params = {}
    for name, text in options.items():
        if text is not None:
            try:
                params[name] = parameter_of(name, scope).parse(text)
            except InputError:
                raise
            except ValueError:
                raise InputError(
                    f"{name} must be {parameter_of(name, scope).allowed}, not {text!r}."
                ) from None
    check_parameters(scope, **params)
    return params


def check_place(path: str | None, inputs: Iterable[str | None]) -> None:
    """`check_output`, for a name whose ending has been checked already."""
    check_output(path, (Path(path or "").suffix.lower(),), inputs)


def check_output(
    path: str | None, suffixes: tuple[str, ...], inputs: Iterable[str | None] = ()
) -> None:
    """Refuse, before any long work, an output that could not be written or would destroy input."""
    if path is None:
        return
    target = Path(path)
    if target.suffix.lower() not in ("", *suffixes):
        raise InputError(f"Cannot write {path}: the name must end in {' or '.join(suffixes)}.")
    if target.is_dir() or not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: it must name a file in a folder that exists.")
    if any(other and Path(other).resolve() == target.resolve() for other in inputs):
        raise InputError(f"Will not write {path}: this command also uses it for something else.")
