from typing import Any

import click

from andrey.cli.graph_source import GraphSource, graph_options, show
from andrey.cli.options import format_option, parameter_options, parse_parameters
from andrey.cli.source import Source, table_options


@click.command()
@click.option(
    "--cause", metavar="COLUMN", help="The variable to change. Default: the graph's exposure."
)
@click.option(
    "--outcome", metavar="COLUMN", help="The variable to watch. Default: the graph's outcome."
)
@parameter_options(["adjust", "horizon"])
@click.option("--direct", is_flag=True, help="Hold the outcome's other causes fixed.")
@click.option("--baseline", metavar="LEVEL", help="The cause's level to compare with.")
@click.option("--event", metavar="LEVEL", help="The outcome's level whose chance is meant.")
@graph_options
@table_options
@click.option("--confidence", metavar="X", default=0.95, help="Of the intervals. Default: 0.95.")
@click.option(
    "--bootstrap",
    metavar="N",
    type=int,
    help="Halves of the rows to refit the graph to; 0 for none. Default: 200, or fewer for a "
    "large table.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Fit those on this Dask scheduler's workers.")
@parameter_options(["seed", "threads"])
@format_option
def effect(
    cause: str | None,
    outcome: str | None,
    direct: bool,
    baseline: str | None,
    event: str | None,
    confidence: float,
    bootstrap: int | None,
    scheduler: str | None,
    output_format: str,
    **options: Any,
) -> None:
    """Estimate the effect of one column of FILE on another."""
    source, graph = Source.take_from(options), GraphSource.take_from(options)
    if graph.path and graph.known:
        given = next(iter(graph.known))
        raise click.UsageError(f"--{given} guides a fit, and does not apply to a --graph.")
    params = parse_parameters(options)
    adjust, horizon = params.pop("adjust", None), params.pop("horizon", None)
    cause = graph.marked_as("exposure", "--cause") if cause is None else cause
    outcome = graph.marked_as("outcome", "--outcome") if outcome is None else outcome

    from andrey.analysis.effects import total

    table = source.read()
    total.check_question(table.names, cause, outcome, adjust, confidence, bootstrap)
    is_fitted = graph.path is None and adjust is None
    out = graph.read(table, **params) if is_fitted or graph.path else None
    result = total.effect(
        out,
        table,
        cause=cause,
        outcome=outcome,
        adjust=adjust,
        direct=direct,
        horizon=horizon,
        baseline=baseline,
        event=event,
        confidence=confidence,
        bootstrap=bootstrap,
        scheduler=scheduler,
        **params,
    )
    show(
        result, output_format, out.metadata["notes"] if out and is_fitted else map(str, table.notes)
    )
