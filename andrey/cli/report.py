import shlex
from pathlib import Path
from typing import Any

import click

from andrey.cli.fitting import compile_ahead, fitting_options, scheduler_option
from andrey.cli.options import check_output, parse_parameters
from andrey.cli.source import Source
from andrey.messages import say, say_notes
from andrey.methods.registry import find_method

# They change nothing in a report, and an address should not travel with one.
_NOT_REPRODUCED = ("scheduler", "threads")
_OWN = ("outcome", "event", "method", "hidden", "bootstrap", "scheduler")


@click.command()
@click.option("--out", metavar="PATH", required=True, help="The HTML file to write.")
@click.option("--outcome", metavar="COLUMN", help="Say what drives this variable.")
@click.option("--event", metavar="LEVEL", help="The outcome's level whose chance is meant.")
@click.option("--title", metavar="TEXT", help="The heading. By default it names the file.")
@fitting_options
@click.option(
    "--bootstrap",
    metavar="N",
    type=int,
    help="Reruns, each on half of the rows; 0 for none. Default: 200, or fewer for a large table.",
)
@scheduler_option
def report(out: str, title: str | None, **options: Any) -> None:
    """Learn a graph from FILE, examine it, and write one HTML page that works offline."""
    command = _command(click.get_current_context())
    own = {key: options.pop(key) for key in _OWN}
    source = Source.take_from(options)
    params = parse_parameters(options)
    check_output(out, (".html", ".htm"), [source.file, *options.values()])
    table, method = source.read(), find_method(own["method"], own["hidden"])
    compile_ahead(method, table, params.get("threads"), will_test=True)

    from andrey.reporting.page import report as write_report

    title = title or f"Causal report: {Path(source.file or str(source.dataset)).name}"
    made = write_report(table, out, title=title, command=command, **own, **params)
    say_notes(made.result.metadata["notes"])
    say(f"Wrote {out}")


def _command(context: click.Context) -> str:
    words = ["andrey", "report"]
    for param in sorted(context.command.params, key=lambda p: (p.name != "file", p.name == "out")):
        value = context.params.get(param.name or "")
        if value is not None and value is not False and param.name not in _NOT_REPRODUCED:
            words += param.opts[:1] if isinstance(param, click.Option) else []
            words += [] if value is True else [str(value)]
    return shlex.join(words)
