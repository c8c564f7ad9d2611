import json

import click

from andrey.cli.options import convention_option, format_option


@click.command()
@click.argument("estimate")
@click.argument("truth")
@convention_option
@format_option
def score(estimate: str, truth: str, convention: str | None, output_format: str) -> None:
    """Compare two graphs, in any of the formats that `andrey draw` reads.

    TRUTH may also be the name of a packaged dataset, such as sachs.
    """
    from andrey import metrics
    from andrey.metrics.files import read_pair
    from andrey.metrics.text import describe

    pair = read_pair(estimate, truth, convention)
    scores = metrics.score(*pair) | metrics.adjustment_distance(*pair)
    click.echo(json.dumps(scores, indent=1) if output_format == "json" else describe(scores))
