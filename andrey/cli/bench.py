"""`andrey bench`. The harness is imported late, because every command imports this module."""

import atexit
import gc
import signal
from functools import partial
from pathlib import Path
from typing import Any

import click

_PATH = click.Path(path_type=Path)
_EXISTING = click.Path(exists=True, path_type=Path)


class ListingCommand(click.Command):
    """Lets an option take several values after one flag: `--datasets sachs asia`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        listing = {flag for param in self.params if param.multiple for flag in param.opts}
        spelled_out: list[str] = []
        flag = None
        for argument in args:
            if argument.startswith("-"):
                name = argument.partition("=")[0]
                flag = name if name in listing else None
            elif flag is not None and spelled_out[-1] != flag:
                spelled_out.append(flag)
            spelled_out.append(argument)
        return super().parse_args(ctx, spelled_out)


@click.group()
def bench() -> None:
    """Time and score Andrey, other packages and your own methods."""
    # dask-jobqueue deletes its TLS keys only when they are collected, which `main` would skip.
    atexit.unregister(gc.freeze)


@bench.command(cls=ListingCommand)
@click.argument("campaign")
@click.option("--out", type=_PATH, metavar="DIR", help="Folder for the records.")
@click.option("--dry-run", is_flag=True, help="List the work, and do none of it.")
@click.option("--datasets", multiple=True, metavar="NAME...", help="Only these data.")
@click.option("--solutions", multiple=True, metavar="NAME...", help="Only these solutions.")
@click.option("--sizes", multiple=True, type=int, metavar="D...", help="Variables to simulate.")
@click.option("--seeds", multiple=True, type=int, metavar="SEED...", help="Seeds of the data.")
@click.option("--repeats", type=int, help="Timed fits of each solution on each dataset.")
@click.option("--threads", type=int, help="Thread budget of every solution.")
@click.option("--wall-seconds", type=float, help="Wall cap of every fit.")
@click.option("--no-limits", is_flag=True, help="Lift each solution's max_d and seeds.")
@click.option("--data", type=_PATH, metavar="DIR", help="The folder of data that are not packaged.")
@click.option("--accuracy-only", is_flag=True, help="Fit side by side, in processes that stay.")
@click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="Fits at once, for accuracy alone."
)
@click.option("--retry-failures", is_flag=True, help="Run the fits that failed again.")
@click.option("--shard", default="1/1", metavar="I/N", help="Run part I of N, counted from 1.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
@click.option("--slurm", type=_PATH, metavar="FILE", help="Start Slurm workers as this TOML says.")
def run(
    campaign: str,
    out: Path | None,
    dry_run: bool,
    jobs: int | None,
    retry_failures: bool,
    shard: str,
    scheduler: str | None,
    slurm: Path | None,
    **overrides: Any,
) -> None:
    """Run CAMPAIGN, a built-in name or a TOML file. The same command resumes or extends it."""
    if out is None and not dry_run:
        raise click.UsageError("Give --out DIR for the records, or --dry-run.")
    if sum(map(bool, (jobs, scheduler, slurm))) > 1:
        raise click.UsageError("Give only one of --jobs, --scheduler and --slurm.")

    from andrey.bench.planning.campaign import Overrides, load_campaign
    from andrey.bench.running import runner
    from andrey.bench.running.journal import Shard
    from andrey.bench.running.process import CancelledError
    from andrey.bench.running.side_by_side import run_side_by_side

    part = Shard.parse(shard)
    loaded = load_campaign(campaign, Overrides(**overrides))
    executor: runner.Executor = runner.run_locally
    if jobs and loaded.timed:
        raise click.UsageError("Fits side by side disturb each other's times. Add --accuracy-only.")
    if jobs:
        executor = partial(run_side_by_side, jobs)
    elif slurm:
        from andrey.bench.running.slurm import read_slurm_options, run_on_slurm

        executor = partial(run_on_slurm, read_slurm_options(slurm))
    elif scheduler:
        from andrey.bench.running.cluster import run_on_scheduler

        executor = partial(run_on_scheduler, scheduler)
    if dry_run or out is None:
        click.echo(runner.describe_work(loaded, part))
        return
    # Stop as for Ctrl-C, which removes scratch files and cancels Slurm jobs.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        runner.run_campaign(loaded, out, part, executor, retry_failures)
    except CancelledError as error:
        raise click.ClickException(str(error)) from None


@bench.command()
def campaigns() -> None:
    """List the built-in campaigns."""
    from andrey.bench.planning.campaign import built_in_campaigns
    from andrey.files import read_toml

    for name, path in built_in_campaigns().items():
        click.echo(f"{name:21}{read_toml(path)['description']}")


@bench.command()
@click.argument("campaigns", nargs=-1)
def prepare(campaigns: tuple[str, ...]) -> None:
    """Build the environments that CAMPAIGNS need, or those of every peer.

    A run builds them on first use. Build them beforehand for nodes without a network.
    """
    from andrey.bench.planning.campaign import load_campaign
    from andrey.bench.planning.solutions import peer_pins
    from andrey.bench.running import environments

    solutions = [solution for name in campaigns for solution in load_campaign(name).solutions]
    needed = [(s.environment_name, s.requirements) for s in solutions if s.requirements]
    failures = []
    for name, pins in dict.fromkeys(needed) if campaigns else peer_pins().items():
        try:
            click.echo(f"{name}: {environments.ensure(name, pins)}")
        except environments.BuildError as error:
            failures.append(f"Cannot build the environment for {name}: {error}")
    if failures:
        raise click.ClickException("\n".join(failures))


@bench.command()
@click.argument("folders", nargs=-1, required=True, type=_EXISTING, metavar="DIR...")
@click.option(
    "--format",
    "form",
    type=click.Choice(["markdown", "latex", "csv", "json"]),
    default="markdown",
    help="What to print.",
)
@click.option(
    "--yardstick",
    type=click.Choice(["shd_class", "shd_dag", "wrong_pairs"]),
    help="How errors are counted, in place of the campaign's choice.",
)
@click.option(
    "--metric",
    "metric_files",
    multiple=True,
    type=_EXISTING,
    metavar="FILE",
    help="Add what this Python file's metric(estimate, truth) gives.",
)
@click.option(
    "--out", type=_PATH, metavar="DIR", help="Also write every format, and figures, here."
)
def summarize(
    folders: tuple[Path, ...],
    form: str,
    yardstick: str | None,
    metric_files: tuple[Path, ...],
    out: Path | None,
) -> None:
    """Print the tables for the records in each DIR, merging shards."""
    from andrey.bench.output import export, latex, markdown
    from andrey.bench.records import read_records
    from andrey.bench.scoring.afterwards import with_metric
    from andrey.bench.summaries import summary
    from andrey.messages import say

    records, added = read_records(folders), []
    for file in metric_files:
        records, names = with_metric(records, file)
        added += names
    summaries = summary.summarize(records, yardstick, added)
    if out is not None:
        paths = export.write_folder(summaries, out, records)
        say(f"Wrote {', '.join(path.name for path in paths)} in {out}")
    if form in ("markdown", "latex"):
        text = (markdown if form == "markdown" else latex).render_all(summaries)
    else:
        text = export.to_csv(summaries) if form == "csv" else export.to_json(summaries)
    click.echo(text, nl=False)


@bench.command(cls=ListingCommand)
@click.argument("folder", type=_EXISTING, metavar="DIR")
@click.option("--datasets", multiple=True, metavar="NAME...", help="Only these data.")
@click.option("--solutions", multiple=True, metavar="NAME...", help="Only these solutions.")
@click.option("--seeds", multiple=True, type=int, metavar="SEED...", help="Only these seeds.")
def errors(folder: Path, **choice: Any) -> None:
    """List the wrong edges of the fits recorded in DIR."""
    from andrey.bench.records import read_records
    from andrey.bench.scoring.afterwards import list_errors

    for text in list_errors(read_records([folder]), **choice):
        click.echo(text)


@bench.command("update-page")
@click.argument("page", type=_EXISTING)
@click.argument("records", type=_EXISTING)
def update_page(page: Path, records: Path) -> None:
    """Regenerate the marked tables of a Markdown PAGE from the folders inside RECORDS."""
    from andrey.bench.output.page import update_page

    update_page(page, records)
