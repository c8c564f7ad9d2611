"""The `andrey` command, and its exit statuses."""

import sys

import click

from andrey.cli.bench import bench
from andrey.cli.fit import fit
from andrey.cli.methods import methods
from andrey.cli.score import score
from andrey.cli.simulate import simulate
from andrey.errors import InputError
from andrey.version import VERSION


@click.group(
    commands=[fit, methods, simulate, score, bench],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(VERSION, prog_name="andrey")
def andrey() -> None:
    """Causal discovery: from a table of observations to a causal graph."""


def main() -> None:
    """Exit with 0 when done, 2 for bad input or usage, and 130 when interrupted."""
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        sys.exit(andrey(prog_name="andrey", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except InputError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2)
    except MemoryError:
        click.echo("Error: Out of memory. Use fewer columns or rows.", err=True)
        sys.exit(2)
    except (click.Abort, KeyboardInterrupt):
        click.echo("Interrupted.", err=True)
        sys.exit(130)
