"""The default on a wide screen of experiments: `screen.py [--variables 1000] [--record]`.

Half of the variables are set, in 100 rows each, beside 2,000 observed rows.
"""

import argparse
import logging
import multiprocessing
import time
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import andrey
from andrey.bench.script_records import Cells, Time, show
from andrey.bench.worker import peak_bytes

OBSERVED, ROWS_EACH, DEGREE = 2000, 100, 3
WARMUP_VARIABLES = 20
NOTHING, ENVIRONMENTS, TARGETS = "Nothing", "Each row's environment", "The targets too"


class Screen(NamedTuple):
    frame: pd.DataFrame
    runs: np.ndarray  # each row's environment
    targets: dict[str, list[str]]
    truth: andrey.GraphStructure


def screen(d: int) -> Screen:
    rng = np.random.default_rng(0)
    names, chosen = [f"g{v}" for v in range(d)], rng.choice(d, d // 2, replace=False).tolist()
    runs = np.repeat(range(len(chosen) + 1), [OBSERVED] + [ROWS_EACH] * len(chosen))
    values, edges = np.empty((len(runs), d), order="F"), []
    for v in range(d):
        values[:, v] = rng.normal(size=len(runs)) * rng.uniform(0.6, 1)
        for parent in np.flatnonzero(rng.random(v) < DEGREE / d):
            values[:, v] += values[:, parent] * rng.choice([-1, 1]) * rng.uniform(0.3, 0.9)
            edges.append((names[parent], "-->", names[v]))
        if v in chosen:
            values[runs == chosen.index(v) + 1, v] = rng.normal(-2, 0.5, ROWS_EACH)
    targets = {"0": [], **{str(k + 1): [names[v]] for k, v in enumerate(chosen)}}
    truth = andrey.GraphStructure.from_edges(edges, kind="dag", labels=names)
    return Screen(pd.DataFrame(values, columns=names, copy=False), runs, targets, truth)


def fitted(told: str, d: int) -> Cells:
    frame, runs, targets, truth = screen(d)
    keywords: dict[str, Any] = {"targets": targets} if told == TARGETS else {}
    if told != NOTHING:
        frame["run"], keywords["environment"] = runs, "run"
    started = time.perf_counter()
    result = andrey.fit(frame, **keywords)
    seconds = time.perf_counter() - started
    found = result.metadata.get("targets", {})
    exact = sum(found.get(run) == own for run, own in targets.items())
    return {
        "The default is told": told,
        "Time": Time(seconds),
        "Peak MB": round(peak_bytes() / 1e6),
        "Errors": andrey.metrics.score(result, truth)["shd_dag"],
        "Targets named exactly": f"{exact} of {len(targets)}" if told == ENVIRONMENTS else None,
    }


def warm(told: str, d: int) -> Cells:
    logging.disable(logging.INFO)
    fitted(told, WARMUP_VARIABLES)
    return fitted(told, d)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variables", type=int, default=1000)
    parser.add_argument("--record", action="store_true", help="Keep the figures in records/.")
    options = parser.parse_args()
    # Each fit has a process of its own, so that the peak memory is that fit's.
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        cases = [(told, options.variables) for told in (NOTHING, ENVIRONMENTS, TARGETS)]
        show("screen", (pool.apply(warm, case) for case in cases), record=options.record)


if __name__ == "__main__":
    main()
