"""Every feature from Python and as a command, on a table and on ten times its rows or columns.

Run `andrey compile` first. `--only` chooses rows, and `--record` replaces just those.
"""

import logging
import multiprocessing
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import numpy as np
from timing import fastest, matching, parser_for

import andrey
from andrey.bench.script_records import Cell, Cells, Time, show
from andrey.data import read_table, simulate

SEED = 7919  # nothing is tuned on it
_PREPARING = 120  # seconds, for what precedes a timed call
_REPEATING = 1.0  # seconds, within which a call from Python is repeated


class Case:
    """A simulated table, in memory and in a file. It is made in the folder where commands run."""

    def __init__(self, feature: "Feature", d: int, n: int) -> None:
        dataset = simulate(feature.regime, d=d, n=n, seed=SEED)
        self.data, self.file = feature.change(dataset.data), feature.file
        self.environment = dataset.environment
        # An edge of the true graph, whose ends are the same at every number of rows.
        self.cause, _, self.outcome = dataset.truth.edges()[-1]
        if self.file.endswith(".parquet"):
            self.data.to_parquet(self.file)
        else:
            self.data.to_csv(self.file, index=False)
        if "graph.json" in feature.command:
            self.graph = andrey.fit(self.data)
            self.graph.save("graph.json")


def _as_it_is(data: Any) -> Any:
    return data


def _as_categories(data: Any) -> Any:
    return data.apply(lambda v: np.array(["low", "middle", "high"])[np.digitize(v, [-0.5, 0.5])])


def _with_some_categories(data: Any) -> Any:
    return data.assign(**_as_categories(data.iloc[:, ::5]))


def _with_gaps(data: Any) -> Any:
    return data.mask(np.random.default_rng(SEED).random(data.shape) < 0.05)


class Feature(NamedTuple):
    regime: str
    call: Callable[[Case], object]
    command: str  # its fields are those of the `Case`
    change: Callable[[Any], Any] = _as_it_is
    file: str = "data.csv"


def _fitting(regime: str, change: Callable[[Any], Any] = _as_it_is, **keywords: Any) -> Feature:
    flags = [f"--{key}" if v is True else f"--{key} {v}" for key, v in keywords.items()]
    command = " ".join(["fit {file}", *flags])
    return Feature(regime, lambda case: andrey.fit(case.data, **keywords), command, change)


def _checking(regime: str, change: Callable[[Any], Any] = _as_it_is) -> Feature:
    command = "check {file} --graph graph.json"
    return Feature(regime, lambda case: andrey.check(case.graph, case.data), command, change)


def _reporting(regime: str, change: Callable[[Any], Any] = _as_it_is) -> Feature:
    command = "report {file} --outcome {outcome} --out report.html"
    return Feature(regime, lambda c: andrey.report(c.data, outcome=c.outcome), command, change)


def _reading(file: str) -> Feature:
    command = "inspect {file}"
    return Feature(
        "linear", lambda c: andrey.inspect(read_table(c.file)), command, _with_some_categories, file
    )


FEATURES = {
    "Inspect a CSV file": _reading("data.csv"),
    "Inspect a Parquet file": _reading("data.parquet"),
    "Fit, linear": _fitting("linear"),
    "Fit, ranks": _fitting("distorted"),
    "Fit, scales": _fitting("likert"),
    "Fit, curves": _fitting("curved"),
    "Fit, factors": _fitting("factors"),
    "Fit, categories": _fitting("linear", _as_categories),
    "Fit, numbers and categories": _fitting("linear", _with_some_categories),
    "Fit, 5% gaps": _fitting("linear", _with_gaps),
    "Fit, hidden causes": _fitting("latent_gauss_er", hidden=True),
    "Fit, lags": _fitting("series", lags=2),
    "Fit, environments": Feature(
        "experiments",
        lambda case: andrey.fit(case.data, environment=case.environment),
        "fit {file} --environment {environment}",
    ),
    "Bootstrap, 50 halves": Feature(
        "linear",
        lambda case: andrey.bootstrap(case.data, resamples=50),
        "fit {file} --bootstrap 50",
    ),
    "Check, linear": _checking("linear"),
    "Check, curves": _checking("curved"),
    "Check, categories": _checking("linear", _as_categories),
    "Effect": Feature(
        "linear",
        lambda c: andrey.effect(c.graph, c.data, cause=c.cause, outcome=c.outcome),
        "effect {file} --graph graph.json --cause {cause} --outcome {outcome}",
    ),
    "Report, linear": _reporting("linear"),
    "Report, curves": _reporting("curved"),
    "Report, categories": _reporting("linear", _as_categories),
    "Draw": Feature(
        "linear",
        lambda case: andrey.draw(case.graph, "graph.svg"),
        "draw graph.json --out graph.svg",
    ),
    "One pair": Feature(
        "curved",
        lambda case: str(andrey.cause_effect(case.data[case.cause], case.data[case.outcome])),
        "pair {file} --columns {cause},{outcome}",
    ),
    "All pairs": Feature("curved", lambda case: andrey.rank_pairs(case.data), "pair {file}"),
}


def _in_python(name: str, d: int, n: int, folder: str, pipe: Connection) -> None:
    """Sends the command once the files are there, and then the seconds of each call."""
    logging.getLogger("andrey").setLevel(logging.WARNING)
    os.chdir(folder)
    feature = FEATURES[name]
    feature.call(Case(feature, 6, 200))  # so that the timed call imports and loads little
    case = Case(feature, d, n)
    pipe.send(feature.command.format(**vars(case)))
    pipe.send(fastest(partial(feature.call, case), _REPEATING))


def _as_a_command(command: str, folder: str, cap: float) -> float | None:
    start = time.perf_counter()
    arguments = [sys.executable, "-m", "andrey", "--quiet", *shlex.split(command)]
    try:
        subprocess.run(arguments, cwd=folder, stdout=subprocess.DEVNULL, timeout=cap, check=True)
    except subprocess.TimeoutExpired:
        return None
    return time.perf_counter() - start


def timed(name: str, d: int, n: int, cap: float) -> tuple[float | None, float | None]:
    """The seconds from Python and as a command. None stands for more than the cap."""
    processes = multiprocessing.get_context("spawn")
    ours, theirs = processes.Pipe(duplex=False)
    with tempfile.TemporaryDirectory() as folder:
        child = processes.Process(target=_in_python, args=(name, d, n, folder, theirs))
        child.start()
        theirs.close()  # so that a child that fails ends the wait
        try:
            if not ours.poll(_PREPARING):
                raise SystemExit(f"The input of {name!r} took too long to make.")
            command = ours.recv()
            if not ours.poll(cap):
                return None, None  # the command does the same work, and more
            seconds = ours.recv()
        finally:
            child.kill()
            child.join()
        return seconds, _as_a_command(command, folder, cap)


def rows(names: list[str], d: int, n: int, cap: float) -> Iterator[Cells]:
    def cell(seconds: float | None) -> Cell:
        return f"over {cap:g} s" if seconds is None else Time(seconds)

    for name in names:
        sizes = [(d, n), (d, 10 * n), (10 * d, n)]
        times = {
            f"{rows:,} x {columns}": timed(name, columns, rows, cap) for columns, rows in sizes
        }
        yield {
            "Feature": name,
            **{f"Python, {size}": cell(both[0]) for size, both in times.items()},
            **{f"Command, {size}": cell(both[1]) for size, both in times.items()},
        }


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--d", type=int, default=20, help="The columns of the base table.")
    parser.add_argument("--n", type=int, default=1000, help="Its rows.")
    parser.add_argument("--cap", type=float, default=15, help="The most seconds for a cell.")
    options = parser.parse_args()
    found = rows(matching(options.only, FEATURES), options.d, options.n, options.cap)
    show("features", found, record=options.record, order=list(FEATURES))


if __name__ == "__main__":
    main()
