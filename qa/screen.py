"""A wide screen: `python qa/screen.py pooled|environments|targets [VARIABLES]`.

Half of the variables are set, in 100 rows each, beside 2,000 observed rows. It prints the default's
CPU time on one thread, the peak memory, and the SHD from the DAG.
"""

import logging
import resource
import sys
import time

import numpy as np
import pandas as pd

import andrey

OBSERVED, ROWS_EACH, DEGREE = 2000, 100, 3


def screen(d, rng):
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
    targets = {"0": []} | {str(k + 1): [names[v]] for k, v in enumerate(chosen)}
    truth = andrey.GraphStructure.from_edges(edges, kind="dag", labels=names)
    return pd.DataFrame(values, columns=names, copy=False), runs, targets, truth


def main(told, d=1000):
    frame, runs, targets, truth = screen(int(d), np.random.default_rng(0))
    keywords = {"pooled": {}, "environments": {}, "targets": {"targets": targets}}[told]
    if told != "pooled":
        frame["run"], keywords["environment"] = runs, "run"
    started = time.process_time()
    result = andrey.fit(frame, threads=1, **keywords)
    seconds = time.process_time() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    errors, found = (
        andrey.metrics.score(result, truth)["shd_dag"],
        result.metadata.get("targets", {}),
    )
    exact = sum(found.get(run) == own for run, own in targets.items())
    print(f"{seconds:.0f} s, {peak / 1e9:.1f} GB, SHD {errors}, {exact} of {len(targets)} targets")


if __name__ == "__main__":
    logging.disable(logging.INFO)
    main(*sys.argv[1:])
