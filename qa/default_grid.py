"""The default, untold, across sizes, gaps and several faults at once.

`python qa/default_grid.py [SEEDS]` prints the median of wrong pairs, beside that of the linear
model and the number of true edges, which is the empty graph's.
"""

import logging
import sys
import time
from collections import Counter

import numpy as np

import andrey
from andrey.datasets import mechanisms
from andrey.datasets.mechanisms import Mechanism
from andrey.datasets.simulation import REGIMES, sample_regime

FIRST_SEED = 100
FAULTS = ["skewed", "heavy", "curved", "spread", "products", "distorted", "outliers", "likert"]
FAULTS += ["counts", "mixed", "factors"]
SIZES = [(5, 1000), (10, 100), (30, 300), (30, 1000), (30, 100_000), (100, 1000), (500, 2000)]
LARGE = ["linear", "curved", "distorted", "outliers", "likert", "factors"]
TOGETHER = {
    "curved, skewed": REGIMES["curved"]._replace(noise="exponential"),
    "curved, heavy": REGIMES["curved"]._replace(noise="student"),
    "curved, distorted": REGIMES["curved"]._replace(recorded=mechanisms.distorted),
    "curved, outliers": REGIMES["curved"]._replace(has_outliers=True),
    "curved, mixed": REGIMES["curved"]._replace(recorded=mechanisms.in_any_form),
    "curved, spread, products": REGIMES["curved"]._replace(mechanism=Mechanism(True, True, True)),
    "curved, factors": REGIMES["curved"]._replace(mechanism=Mechanism(True, factors=2)),
    "skewed, outliers": REGIMES["skewed"]._replace(has_outliers=True),
    "skewed, distorted": REGIMES["skewed"]._replace(recorded=mechanisms.distorted),
    "distorted, outliers": REGIMES["distorted"]._replace(has_outliers=True),
    "factors, outliers": REGIMES["factors"]._replace(has_outliers=True),
    "factors, distorted": REGIMES["factors"]._replace(recorded=mechanisms.distorted),
    "factors, likert": REGIMES["factors"]._replace(recorded=mechanisms.on_a_scale),
    "factors, skewed": REGIMES["factors"]._replace(noise="exponential"),
}


def cases():
    for d, n in SIZES:
        for name in LARGE if d * n > 500_000 else ["linear", *FAULTS]:
            yield name, REGIMES[name]._replace(d=d, n=n, degree=min(3, d / 2.5)), 0.0
    for name in ["linear", *FAULTS]:
        yield f"{name}, 10% gaps", REGIMES[name], 0.1
    for name, regime in TOGETHER.items():
        yield name, regime, 0.0


def row(name, regime, gaps, seeds):
    ours, linear, edges, models, seconds = [], [], [], Counter(), []
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        rng = np.random.default_rng(seed)
        dataset = sample_regime(regime, rng)
        values = dataset.table.values
        values[rng.random(values.shape) < gaps] = np.nan
        started = time.process_time()
        result = andrey.fit(values)
        seconds.append(time.process_time() - started)
        ours.append(andrey.metrics.score(result, dataset.truth)["wrong_pairs"])
        edges.append(len(dataset.truth.edges()))
        chosen = result.metadata["model"]
        models[chosen["name"] + f" + {chosen['factors']}" * (chosen["factors"] > 0)] += 1
        if regime.d * regime.n <= 30_000:  # beyond, a wrong model's dense graph takes minutes
            plain = andrey.boss(values, model="linear")
            linear.append(andrey.metrics.score(plain, dataset.truth)["wrong_pairs"])
    cells = [name, regime.d, regime.n, f"{np.median(ours):g}"]
    cells += [f"{np.median(linear):g}" if linear else "", f"{np.median(edges):g}"]
    cells += [
        ", ".join(f"{m} ({count})" for m, count in models.most_common()),
        f"{min(seconds):.2f}",
    ]
    return "| " + " | ".join(map(str, cells)) + " |"


if __name__ == "__main__":
    logging.getLogger("andrey").setLevel("WARNING")
    seeds = int(sys.argv[1]) if sys.argv[1:] else 5
    print("| Data | Columns | Rows | Default | Linear | No edges | Models chosen | CPU seconds |")
    print("| --- " * 8 + "|")
    for case in cases():
        print(row(*case, seeds), flush=True)
