"""Run the studies behind docs/calibration.md: `python qa/calibrate.py [TABLE...]`."""

import logging
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import click
from studies import (
    column_order,
    confidence,
    default_grid,
    effect_coverage,
    experiments,
    false_alarms,
    false_positives,
    graph_check,
    hsic,
    lingam_accuracy,
    lingam_hidden,
    missing,
    optimum,
    pairs,
    pc,
    rcot,
    series,
    stability,
)

from andrey.bench.script_records import RECORDS, Cells, show


class Study(NamedTuple):
    rows: Callable[..., Iterable[Cells]]
    labels: int = 1  # how many of the first cells say what a row is about
    reads_folder: bool = False


STUDIES = {
    "sure_arrows": Study(confidence.sure_arrows),
    "weak_signals": Study(confidence.weak_signals, 2),
    "real_tables": Study(confidence.real_tables, reads_folder=True),
    "sizes": Study(default_grid.sizes),
    "faults_together": Study(default_grid.faults_together),
    "gaps": Study(missing.errors, 2),
    "series": Study(series.accuracy),
    "experiments": Study(experiments.unknown_targets),
    "false_alarms": Study(false_alarms.by_shape),
    "stability": Study(stability.stable_edges, 2),
    "check": Study(graph_check.graphs),
    "check_knowledge": Study(graph_check.knowledge),
    "coverage": Study(effect_coverage.coverage, 2),
    "categorical_tests": Study(false_positives.categorical_tests, 4),
    "mixed_test": Study(false_positives.mixed_test, 3),
    "rcot": Study(rcot.level, 2),
    "hsic": Study(hsic.level),
    "optimum": Study(optimum.reached),
    "collider_rules": Study(pc.collider_rules),
    "lingam": Study(lingam_accuracy.errors, 3),
    "parce": Study(lingam_hidden.errors, 2),
    "column_order": Study(column_order.changes),
    "pair_families": Study(pairs.families),
    "pair_decisions": Study(pairs.decisions, 2),
}


@click.command()
@click.argument("tables", nargs=-1, type=click.Choice(list(STUDIES)), metavar="[TABLE...]")
@click.option("--record", is_flag=True, help="Keep the figures in records/calibration.")
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder of public tables. Without it, real_tables is left out.",
)
def calibrate(tables: tuple[str, ...], record: bool, data: Path | None) -> None:
    """Print the named tables, or all of them."""
    logging.getLogger("andrey").setLevel("WARNING")
    for name in tables or STUDIES:
        study, started = STUDIES[name], time.process_time()
        if study.reads_folder and data is None:
            click.echo(f"Leaving out {name}, which needs --data.\n")
            continue
        click.echo(f"{name}:")
        rows = list(study.rows(data) if study.reads_folder else study.rows())
        if record:  # a study runs whole, so none of its former rows should stay
            (RECORDS / "calibration" / f"{name}.json").unlink(missing_ok=True)
        show(f"calibration/{name}", rows, record=record, labels=study.labels, is_timed=False)
        click.echo(f"{time.process_time() - started:.0f} s of processor time.\n")


if __name__ == "__main__":
    calibrate()
