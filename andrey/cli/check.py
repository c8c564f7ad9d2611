from typing import Any

import click

from andrey.cli.graph_source import GraphSource, graph_options, show
from andrey.cli.options import format_option, parameter_options, parse_parameters
from andrey.cli.source import Source, table_options


@click.command()
@graph_options
@table_options
@click.option("--alpha", metavar="X", help="The chance that a true graph fails. Default: 0.05.")
@parameter_options(["indep_test"])
@format_option
def check(output_format: str, **options: Any) -> None:
    """Test a graph, and any knowledge, against the table in FILE."""
    source, graph = Source.take_from(options), GraphSource.take_from(options)
    params = parse_parameters(options)

    from andrey.analysis.checking.graph import check as check_graph

    table = source.read()
    knowledge = graph.knowledge if graph.path else None  # a fit records its own
    result = check_graph(graph.read(table), table, knowledge=knowledge, **params)
    show(result, output_format)
