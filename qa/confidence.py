"""How often the default's confidences are borne out.

`python qa/confidence.py [FOLDER]`. With the folder of public tables, it also counts the sure arrows
that run with a plain order of their columns, and against it. Those orders are model-labelled.
"""

import logging
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import andrey
from andrey.data import read_table, simulate

BINS = [0, 0.5, 0.7, 0.9, 0.97, 1]
# For each table: any keywords, and groups of columns in the order of time. None stands for the
# rest.
NHEFS = "sex race age education smokeintensity smokeyrs exercise active wt71 ht qsmk wt82_71 death"
ORDERS = {
    "tables/titanic_train.csv": (
        {},
        ["Sex Age", "Pclass SibSp Parch Embarked", "Fare", "Survived"],
    ),
    "tables/auto-mpg.data.mixed.max.3.categories.txt": (
        {},
        ["modelyear origin", "cylinders displacement", "horsepower weight", "mpg acceleration"],
    ),
    "tables/abalone.mixed.maximum.3.txt": ({}, ["Rings", None]),
    "studies/nsw_mixtape.csv": (
        {},
        ["age black hisp", "educ nodegree marr", "re74", "re75", "treat", "re78"],
    ),
    "studies/penguins.csv": ({}, ["species sex year", None]),
    "studies/gapminder.csv": ({"lags": 0}, ["country continent year", None]),
    "studies/telco.csv": (
        {},
        ["gender SeniorCitizen", None, "MonthlyCharges", "TotalCharges Churn"],
    ),
    "studies/bfi.csv": ({}, ["gender age", None]),
    "studies/nhefs.csv": (
        {"columns": NHEFS.split()},
        ["sex race age", "ht education", None, "qsmk", "wt82_71", "death"],
    ),
    "studies/UCBAdmissions.csv": ({"counts": "Freq"}, ["Gender", "Dept", "Admit"]),
    "tunnel/tunnel.csv": ({}, ["red green blue pol_1 pol_2", None]),
}


def simulated(regime, seeds, **settings):
    """A row for each edge found, and the number of arrows that the true classes have."""
    tables, knowable = [], 0
    for seed in seeds:
        dataset = simulate(regime, seed=seed, **settings)
        arrows = {(a, b) for a, _, b in dataset.truth.edges()}
        compelled = {(a, b) for a, mark, b in dataset.truth.to_cpdag().edges() if mark == "-->"}
        table = andrey.fit(dataset.table).edge_table()
        pairs = list(zip(table.source, table.target, strict=True))
        table["is_link"] = [pair in arrows or pair[::-1] in arrows for pair in pairs]
        table["is_arrow"] = [pair in arrows for pair in pairs]
        table["is_knowable"] = [pair in compelled for pair in pairs]
        tables.append(table)
        knowable += len(compelled)
    return pd.concat(tables), knowable


def print_sure_arrows(regimes, seeds):
    print("| Regime | Sure arrows | True | Share of the knowable ones |\n" + "| --- " * 4 + "|")
    for regime in regimes:
        table, knowable = simulated(regime, seeds)
        sure = table[table.direction >= 0.9]
        shares = f"{sure.is_arrow.mean():.1%} | {sure.is_knowable.sum() / knowable:.1%}"
        print(f"| `{regime}` | {len(sure)} | {shares} |")


def print_calibration(seeds):
    table, _ = simulated("linear", seeds, d=20, n=300, weights=(0.1, 0.7))
    print("\n| Of | Confidence | Edges | Mean stated | Share true |\n" + "| --- " * 5 + "|")
    for name, truth in (("link", "is_link"), ("direction", "is_arrow")):
        for span, part in table.groupby(pd.cut(table[name], BINS), observed=True):
            figures = f"{len(part)} | {part[name].mean():.2f} | {part[truth].mean():.2f}"
            print(f"| {name} | {span.left:g} to {span.right:g} | {figures} |")


def print_real_tables(folder):
    print("\n| Table | All arrows, with | Against | Sure arrows, with | Against |")
    print("| --- " * 5 + "|")
    totals = np.zeros(4, int)
    for name, (keywords, groups) in ORDERS.items():
        result = andrey.fit(read_table(folder / name), **keywords)
        place = {v: k for k, group in enumerate(groups) for v in (group or "").split()}
        rest = groups.index(None) if None in groups else np.nan
        counts = []
        for edges in (result.structure.edges(), result.sure_edges()):
            steps = [place.get(b, rest) - place.get(a, rest) for a, m, b in edges if m == "-->"]
            counts += [sum(step > 0 for step in steps), sum(step < 0 for step in steps)]
        totals += counts
        print(f"| {Path(name).name.partition('.')[0]} | " + " | ".join(map(str, counts)) + " |")
    print("| All | " + " | ".join(map(str, totals)) + " |")


if __name__ == "__main__":
    logging.getLogger("andrey").setLevel("WARNING")
    print_sure_arrows(["linear", "skewed", "curved", "likert", "mixed", "factors"], range(200, 210))
    print_calibration(range(200, 300))
    if sys.argv[1:]:
        print_real_tables(Path(sys.argv[1]))
