"""The default's wrong pairs, untold, across sizes, gaps and several faults at once."""

import numpy as np

import andrey
from andrey.datasets import mechanisms
from andrey.datasets.mechanisms import Mechanism
from andrey.datasets.simulation import REGIMES, sample_regime

FIRST_SEED, SEEDS = 100, 3
MOST_CELLS = 500_000  # beyond it, only the regimes in LARGE are run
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


def sizes():
    shapes = {f"{n:,} by {d}": {"d": d, "n": n, "degree": min(3, d / 2.5)} for d, n in SIZES}
    edges = {name: round(shape["degree"] * shape["d"] / 2) for name, shape in shapes.items()}
    with_gaps = "1,000 by 30, 10% gaps"
    yield {"Rows by columns": "No edges", **edges, with_gaps: 45}
    for name in ["linear", *FAULTS]:
        row = {"Rows by columns": f"`{name}`"}
        for heading, shape in shapes.items():
            is_run = name in LARGE or shape["d"] * shape["n"] <= MOST_CELLS
            row[heading] = wrong_pairs(REGIMES[name]._replace(**shape), SEEDS) if is_run else None
        yield row | {with_gaps: wrong_pairs(REGIMES[name], SEEDS, gaps=0.1)}


def faults_together():
    for name, regime in TOGETHER.items():
        yield {
            "Faults": name,
            "The default": wrong_pairs(regime, SEEDS),
            "BOSS with the linear model": wrong_pairs(regime, SEEDS, method="boss", model="linear"),
        }
