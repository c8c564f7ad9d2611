import click

from andrey.cli.options import check_output, format_option, parameter_options, parse_parameters
from andrey.files import write_atomically
from andrey.methods.registry import COLUMN_KEYWORDS, DEFAULT_METHOD, METHODS, find_method

_KEYWORDS = dict.fromkeys(name for method in METHODS.values() for name in method.keywords())


@click.command()
@click.argument("file", required=False)
@click.option("--dataset", metavar="NAME", help="Packaged data, in place of FILE, such as sachs.")
@click.option("--method", metavar="NAME", help=f"See `andrey methods`. Default: {DEFAULT_METHOD}.")
@click.option("--hidden", is_flag=True, help="Allow for common causes that are not in the table.")
@parameter_options([*COLUMN_KEYWORDS, *_KEYWORDS])
@click.option("--out", metavar="PATH", help="Also save the result, as .json or as .txt.")
@format_option
def fit(
    file: str | None,
    dataset: str | None,
    method: str | None,
    hidden: bool,
    out: str | None,
    output_format: str,
    **options: str | None,
) -> None:
    """Learn a causal graph from a CSV, TSV or Parquet FILE."""
    if (file is None) == (dataset is None):
        raise click.UsageError("Give either a FILE or --dataset.")
    chosen = find_method(method, hidden)
    params = parse_parameters(options)
    choice = {key: params.pop(key) for key in COLUMN_KEYWORDS if key in params}
    chosen.check(params)
    check_output(out, (".json", ".txt"), [file, *options.values()])

    from andrey.data import load_dataset, read_table, select

    table = load_dataset(str(dataset)).table if file is None else read_table(file)
    result = chosen.load()(select(table, **choice) if choice else table, **params)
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
