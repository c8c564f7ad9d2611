import click

from andrey.cli.options import check_output, format_option, parameter_options, parse_parameters
from andrey.cli.source import Source, table_options
from andrey.files import write_atomically
from andrey.methods.registry import DEFAULT_METHOD, METHODS, find_method

_KEYWORDS = dict.fromkeys(name for method in METHODS.values() for name in method.keywords())


@click.command()
@click.option("--method", metavar="NAME", help=f"See `andrey methods`. Default: {DEFAULT_METHOD}.")
@click.option("--hidden", is_flag=True, help="Allow for common causes that are not in the table.")
@table_options
@parameter_options(_KEYWORDS)
@click.option("--out", metavar="PATH", help="Also save the result, as .json or as .txt.")
@format_option
def fit(
    method: str | None,
    hidden: bool,
    out: str | None,
    output_format: str,
    **options: str | None,
) -> None:
    """Learn a causal graph from a CSV, TSV or Parquet FILE."""
    source = Source.take_from(options)
    chosen = find_method(method, hidden)
    params = parse_parameters(options)
    chosen.check(params)
    check_output(out, (".json", ".txt"), [source.file, *options.values()])

    result = chosen.load()(source.read(), **params)
    for note in result.metadata["notes"]:
        click.echo(f"Note: {note}", err=True)
    # Saved first, because a closed pipe ends the command; printed even if saving fails.
    try:
        if out is not None:
            write_atomically(
                out, f"{result}\n" if out.lower().endswith(".txt") else result.to_json()
            )
    finally:
        click.echo(
            result.to_json() if output_format == "json" else f"{result.describe()}\n", nl=False
        )
