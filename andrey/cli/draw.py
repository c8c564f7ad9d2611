from typing import Any

import click

from andrey.cli.options import check_output, check_place, convention_option
from andrey.errors import InputError
from andrey.files import write_atomically
from andrey.suffixes import FORMATS, PICTURE_FORMATS, format_of


def _pairs(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> Any:
    """`NODE=VALUE`, split at the last sign, since a node's name may hold one."""
    if unsplit := [text for text in texts if "=" not in text]:
        raise click.BadParameter(f"{unsplit[0]!r} must look like {option.metavar}.")
    return dict(text.rsplit("=", 1) for text in texts)


@click.command()
@click.argument("graph")
@click.option("--out", metavar="PATH", help="Its ending picks the format. Default: print SVG.")
@click.option("--format", "form", type=click.Choice(FORMATS), help="In place of that ending.")
@convention_option
@click.option("--title", metavar="TEXT", help="A heading.")
@click.option("--truth", metavar="GRAPH", help="Mark missing, extra and reversed edges.")
@click.option("--around", multiple=True, metavar="NODE", help="Only this node's neighbourhood.")
@click.option("--radius", type=int, metavar="N", help="How many edges that reaches. Default: 1.")
@click.option(
    "--width", type=click.Choice(["weight", "stability", "none"]), help="What edge width shows."
)
@click.option(
    "--arrows",
    type=click.Choice(["sure", "all"]),
    help="Which to draw. Default: the sure ones, or all against a truth.",
)
@click.option(
    "--view",
    type=click.Choice(["summary", "lags"]),
    help="With lags: a node for each series, or for each of its lags. Default: summary.",
)
@click.option("--tiers", metavar="FILE", help="A knowledge file, whose tiers become rows.")
@click.option("--layout", type=click.Choice(["layers", "springs"]), help="Default: by size.")
@click.option("--positions", metavar="FILE", help='Where nodes go, as JSON: {"rain": [0, 1]}.')
@click.option("--save-positions", metavar="PATH", help="Write this layout for --positions.")
@click.option(
    "--label", "labels", multiple=True, callback=_pairs, metavar="NODE=TEXT", help="Shown instead."
)
@click.option(
    "--color", "colors", multiple=True, callback=_pairs, metavar="NODE=COLOR", help="Its fill."
)
@click.option("--no-legend", is_flag=True, default=None, help="Leave out the key to the marks.")
def draw(
    graph: str, out: str | None, form: str | None, convention: str | None, **options: Any
) -> None:
    """Draw a graph, or convert it to another format.

    GRAPH is JSON, an edge list, an adjacency matrix, Tetrad text, dagitty, DOT, GraphML, or the
    name of a packaged dataset. Pictures end in .svg, .png, .pdf or .dot; graph files in .json,
    .csv, .adjacency.csv, .tetrad.txt, .graphml or .dagitty. Repeat --around, --label and --color
    for several nodes.
    """
    given = {key: value for key, value in options.items() if value not in (None, (), {})}
    form = form or format_of(out or "", "svg")
    inputs = [graph, *map(given.get, ("truth", "tiers", "positions"))]
    check_place(out, inputs)
    check_output(given.get("save_positions"), (".json",), [*inputs, out])
    if given and form not in PICTURE_FORMATS:
        raise InputError(f"The options for pictures do not apply to the format {form!r}.")
    if "radius" in given and "around" not in given:
        raise click.UsageError("--radius needs --around.")

    from andrey.metrics.files import read_named
    from andrey.result import from_content

    if form in PICTURE_FORMATS:
        content = _picture(graph, form, convention, given)
    else:
        content = from_content(read_named(graph, convention)).render(form)
    if out is None:
        click.echo(content, nl=False)
    else:
        write_atomically(out, content)


def _picture(graph: str, form: str, convention: str | None, options: dict[str, Any]) -> bytes:
    from andrey.knowledge import Knowledge
    from andrey.metrics.files import read_named, read_pair
    from andrey.result import from_content
    from andrey.viz import drawing
    from andrey.viz.positions import read_positions, write_positions

    if "truth" in options:
        result, options["truth"] = read_pair(graph, options["truth"], convention)
    else:
        result = from_content(read_named(graph, convention))
    for key, read in (("tiers", Knowledge.read), ("positions", read_positions)):
        if key in options:
            options[key] = read(options[key])
    if form == "dot":  # which is also read back
        options.setdefault("view", "lags")
    layout_file = options.pop("save_positions", None)
    picture = drawing.draw(result, legend=not options.pop("no_legend", False), **options)
    if layout_file:
        write_positions(layout_file, picture.positions)
    return picture.render(form)
