import json
from dataclasses import asdict

import click

from andrey.cli.options import format_option
from andrey.methods.registry import METHODS


@click.command()
@format_option
def methods(output_format: str) -> None:
    """List the methods, with what each needs and returns."""
    if output_format == "json":
        click.echo(json.dumps([asdict(method) for method in METHODS.values()], indent=1))
        return
    for method in METHODS.values():
        flags = " ".join("--" + name.replace("_", "-") for name in method.keywords())
        click.echo(f"{method.name}: {method.summary}.")
        click.echo(f"    {', '.join(method.data_types)} data to a {method.kind.upper()}; {flags}")
