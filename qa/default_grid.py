"""The default, untold, across sizes, gaps and several faults at once.

`python qa/default_grid.py [SEEDS]` prints the median of wrong pairs.
"""

import logging
import sys

import numpy as np

import andrey
from andrey.datasets import mechanisms
from andrey.datasets.mechanisms import Mechanism
from andrey.datasets.simulation import REGIMES, sample_regime

FIRST_SEED = 100
FAULTS = ["skewed", "heavy", "curved", "spread", "products", "distorted", "outliers", "likert"]
FAULTS += ["counts", "mixed", "factors"]
SIZES = [(5, 1000), (10, 100), (30, 300), (30, 100_000), (100, 1000), (500, 2000)]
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


def wrong_pairs(regime, seeds, gaps=0.0, **keywords):
    found = []
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        rng = np.random.default_rng(seed)
        dataset = sample_regime(regime, rng)
        values = dataset.table.values
        values[rng.random(values.shape) < gaps] = np.nan
        try:
            result = andrey.fit(values, **keywords)
            found.append(andrey.metrics.score(result, dataset.truth)["wrong_pairs"])
        except andrey.InputError:  # a table that the audit refuses counts as an empty graph
            found.append(len(dataset.truth.edges()))
    return f"{np.median(found):g}"


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_sizes(seeds):
    degrees = [min(3, d / 2.5) for d, _ in SIZES]
    print_row("Rows by columns", *(f"{n:,} by {d}" for d, n in SIZES), "1,000 by 30, 10% gaps")
    print_row(*["---"] * (len(SIZES) + 2))
    print_row("No edges", *(round(k * d / 2) for k, (d, _) in zip(degrees, SIZES, strict=True)), 45)
    for name in ["linear", *FAULTS]:
        cells = [
            wrong_pairs(REGIMES[name]._replace(d=d, n=n, degree=degree), seeds)
            if name in LARGE or d * n <= 500_000
            else ""
            for degree, (d, n) in zip(degrees, SIZES, strict=True)
        ]
        print_row(f"`{name}`", *cells, wrong_pairs(REGIMES[name], seeds, gaps=0.1))


def print_faults_together(seeds):
    print_row("Faults", "The default", "BOSS with the linear model")
    print_row(*["---"] * 3)
    for name, regime in TOGETHER.items():
        linear = wrong_pairs(regime, seeds, method="boss", model="linear")
        print_row(name, wrong_pairs(regime, seeds), linear)


if __name__ == "__main__":
    logging.getLogger("andrey").setLevel("WARNING")
    seeds = int(sys.argv[1]) if sys.argv[1:] else 3
    print_sizes(seeds)
    print()
    print_faults_together(seeds)
