import json
from typing import Any

import click

from andrey.cli.options import format_option
from andrey.cli.source import Source, table_options


@click.command()
@table_options
@format_option
def inspect(output_format: str, **options: Any) -> None:
    """List a table's columns, and what would stop or weaken a fit.

    The exit status is 2 if something would stop it.
    """
    source = Source.take_from(options)

    from andrey.data.inspection import inspect

    found = inspect(source.read())
    click.echo(json.dumps(found.to_dict(), indent=1) if output_format == "json" else found)
    if found.problems:
        raise click.exceptions.Exit(2)
