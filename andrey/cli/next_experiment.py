import json

import click

from andrey.cli.options import convention_option, format_option, parse_parameters


@click.command("next-experiment")
@click.argument("graph")
@click.option("--exclude", metavar="NAMES", help="Variables that cannot be set.")
@convention_option
@format_option
def next_experiment(
    graph: str, exclude: str | None, convention: str | None, output_format: str
) -> None:
    """Rank variables by the open directions that setting each would settle.

    GRAPH is a saved result, or a graph in any of the formats that `andrey draw` reads.
    """
    from andrey.analysis.experiments.ranking import next_experiment as rank
    from andrey.result import load

    found = rank(load(graph, convention=convention), **parse_parameters({"exclude": exclude}))
    click.echo(json.dumps(found.to_dict(), indent=1) if output_format == "json" else str(found))
