"""What the commands that fit a graph share: the options that choose a method, and compiling."""

from typing import TYPE_CHECKING

import click

from andrey.cli.options import Command, parameter_options
from andrey.cli.source import table_options
from andrey.methods.registry import DEFAULT_METHOD, METHODS, Method, find_method

if TYPE_CHECKING:
    from andrey.tables.table import Table

_KEYWORDS = dict.fromkeys(name for method in METHODS.values() for name in method.keywords())

scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Fit the resamples on this Dask scheduler's workers."
)


def fitting_options(command: Command) -> Command:
    """Add `--method`, `--hidden`, the table's options and the settings of every method."""
    command = table_options(parameter_options(_KEYWORDS)(command))
    command = click.option(
        "--hidden", is_flag=True, help="Allow for common causes that are not in the table."
    )(command)
    return click.option(
        "--method", metavar="NAME", help=f"See `andrey methods`. Default: {DEFAULT_METHOD}."
    )(command)


def compile_ahead(
    method: Method, table: "Table", threads: int | None, *, will_test: bool = False
) -> None:
    """Until the command ends, other cores help with any compiling that this method will need."""
    from andrey.warming.processes import FOR_A_FIT, FOR_TESTS, helped_to_compile

    is_for_hidden = method.name == find_method(None, hidden=True).name
    if is_for_hidden or method.name == DEFAULT_METHOD:
        exercises = FOR_TESTS if will_test or is_for_hidden else FOR_A_FIT
        click.get_current_context().with_resource(helped_to_compile(exercises, table, threads))
