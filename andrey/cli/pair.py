import click

from andrey.cli.options import check_output, format_option, parameter_options, parse_parameters
from andrey.cli.source import Source, table_options
from andrey.files import write_atomically
from andrey.messages import say_notes


@click.command()
@click.option(
    "--method",
    metavar="NAME",
    default="combined",
    help="combined (the default), r2, reci, anm, igci_entropy, igci_slope, cds or location_scale.",
)
@table_options
@parameter_options(["seed"])
@click.option(
    "--plot",
    metavar="PATH",
    help="Draw the fits and residuals of the pair, or of the first-ranked: .svg, .png or .pdf.",
)
@click.option("--out", metavar="PATH", help="Also save the result, as .json or as .txt.")
@format_option
def pair(
    method: str, plot: str | None, out: str | None, output_format: str, **options: str | None
) -> None:
    """Judge which of two columns causes the other, or rank all the pairs of a wider FILE."""
    source = Source.take_from(options)
    params = parse_parameters(options)
    check_output(out, (".json", ".txt"), [source.file])
    check_output(plot, (".svg", ".png", ".pdf"), [source.file, out])

    from andrey.pairs.decision import CauseEffect
    from andrey.pairs.inputs import checked_table, pair_of_columns
    from andrey.pairs.ranking import PairRanking, rank_pairs

    table = checked_table(source.read())

    def judge(*names: str) -> CauseEffect:
        return CauseEffect(pair_of_columns(table, *map(table.names.index, names)), method, **params)

    result = (
        judge(*table.names) if len(table.names) == 2 else rank_pairs(table, method=method, **params)
    )
    say_notes(result.notes)
    printed = result.to_json() if output_format == "json" else f"{result.describe()}\n"
    # Saved first, because a closed pipe ends the command; printed even if saving fails.
    try:
        if out is not None:
            is_text = out.lower().endswith(".txt")
            write_atomically(out, f"{result}\n" if is_text else result.to_json())
        if plot is not None:
            from andrey.viz.pair_plot import plot_pair

            drawn = judge(*result.pairs[0][:2]) if isinstance(result, PairRanking) else result
            plot_pair(drawn, plot)
    finally:
        click.echo(printed, nl=False)
