from typing import Any

import click

from andrey.cli.fitting import compile_ahead, fitting_options, scheduler_option
from andrey.cli.interruption import HEADING, beside, unfinished, wrapping_up
from andrey.cli.options import check_place, format_option, parse_parameters
from andrey.cli.source import Source
from andrey.messages import say_notes
from andrey.methods.registry import find_method
from andrey.suffixes import format_of


@click.command()
@fitting_options
@click.option(
    "--bootstrap",
    metavar="N",
    type=int,
    help="Refit to N halves of the rows, and say how often each edge is found. 200 is usual.",
)
@scheduler_option
@click.option(
    "--out",
    metavar="PATH",
    help="Also save the result: .json, .txt, or any picture or graph file of `andrey draw`.",
)
@format_option
def fit(
    method: str | None,
    hidden: bool,
    bootstrap: int | None,
    scheduler: str | None,
    out: str | None,
    output_format: str,
    **options: Any,
) -> None:
    """Learn a causal graph from the table in FILE."""
    source = Source.take_from(options)
    chosen = find_method(method, hidden)
    params = parse_parameters(options)
    resampling: dict[str, Any] = {
        key: params.pop(key) for key in ("seed", "threads") if bootstrap and key in params
    }
    chosen.check(params)
    if scheduler is not None and bootstrap is None:
        raise click.UsageError("--scheduler only serves --bootstrap.")
    format_of(out or "", "json")
    check_place(out, [source.file, *options.values()])
    table = source.read()
    compile_ahead(chosen, table, (params | resampling).get("threads"))

    if bootstrap is None:
        with wrapping_up() as early_end:
            result = chosen.load()(table, **params)
            if early_end.is_asked:
                result, out = unfinished(result), out and beside(out)
    else:
        from andrey.analysis.stability.bootstrap import bootstrap as resample

        resampling |= {"resamples": bootstrap, "scheduler": scheduler}
        result = resample(table, method=chosen.name, **resampling, **params)
    say_notes(result.metadata["notes"])
    # Saved first, because a closed pipe ends the command; printed even if saving fails.
    try:
        if out is not None:
            result.save(out)
    finally:
        is_unfinished = "unfinished" in result.metadata
        if output_format == "json":
            click.echo(result.to_json(), nl=False)
        else:
            click.echo(f"{HEADING}\n" * is_unfinished + result.describe())
    if is_unfinished:
        say_notes([f"The unfinished graph is in {out}."] if out else [])
        raise click.Abort
