import json

import click

from andrey.cli.options import format_option


@click.command()
@click.argument("estimate")
@click.argument("truth")
@format_option
def score(estimate: str, truth: str, output_format: str) -> None:
    """Compare two graphs, each a .json result or a .csv edge list.

    TRUTH may also be the name of a packaged dataset, such as sachs.
    """
    from andrey import metrics
    from andrey.metrics.files import read_pair
    from andrey.metrics.text import describe

    scores = metrics.score(*read_pair(estimate, truth))
    click.echo(json.dumps(scores, indent=1) if output_format == "json" else describe(scores))
