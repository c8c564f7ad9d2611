"""The `andrey` command, and its exit statuses."""

import atexit
import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from andrey.advice import for_command
from andrey.cli.remarks import QUIET, notes_last, with_quiet
from andrey.cli.streams import explain, last_words, prepare_streams
from andrey.errors import InputError
from andrey.version import VERSION

# Each is the function of that name in the module of that name.
COMMANDS = (
    "fit",
    "inspect",
    "report",
    "draw",
    "check",
    "effect",
    "next-experiment",
    "pair",
    "methods",
    "simulate",
    "score",
    "bench",
    "compile",
)


class _Commands(click.Group):
    """Imports only the command that runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        name = cmd_name.replace("-", "_")
        return with_quiet(getattr(import_module(f"andrey.cli.{name}"), name))

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if command is not None:
            flags = [flag for param in command.params for flag in param.opts]
            ctx.with_resource(for_command({flag.lstrip("-").replace("-", "_") for flag in flags}))
        return name, command, rest


@click.group(
    cls=_Commands,
    params=[QUIET],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(VERSION, prog_name="andrey")
def andrey() -> None:
    """Causal discovery: from a table of observations to a causal graph."""


def _collect_seldom() -> None:
    """Numba's objects are many and stay. Looking for garbage among them took a third of a start."""
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)


def main() -> None:
    """Exit with 0 when done, 2 for bad input or usage or a full disk, and 130 when interrupted."""
    _collect_seldom()
    prepare_streams()
    try:
        with notes_last():
            status = andrey(prog_name="andrey", standalone_mode=False)
        sys.exit(status)
    except click.ClickException as error:
        error.show(shown := io.StringIO())
        status, message = 2, shown.getvalue().rstrip("\n")
    except InputError as error:
        status, message = 2, f"Error: {error}"
    except OSError as error:
        status, message = 2, f"Error: {explain(error)}"
    except MemoryError:
        status, message = 2, "Error: Out of memory. Use fewer columns or rows."
    except (click.Abort, KeyboardInterrupt):
        status, message = 130, "Interrupted."
    last_words(message)
    sys.exit(status)
