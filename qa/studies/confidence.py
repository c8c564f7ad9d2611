"""How often the default's confidences are borne out."""

from pathlib import Path

import numpy as np
import pandas as pd

import andrey
from andrey.data import read_table, simulate

REGIMES = ["linear", "skewed", "curved", "likert", "mixed", "factors"]
BINS = [0, 0.5, 0.7, 0.9, 0.97, 1]
NHEFS = "sex race age education smokeintensity smokeyrs exercise active wt71 ht qsmk wt82_71 death"
# For each table: any keywords, and groups of columns in the order of time. None stands for the
# rest. The orders are model-labelled.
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


def sure_arrows():
    for regime in REGIMES:
        table, knowable = simulated(regime, range(200, 210))
        sure = table[table.direction >= 0.9]
        yield {
            "Regime": f"`{regime}`",
            "Sure arrows": len(sure),
            "True": f"{sure.is_arrow.mean():.1%}",
            "Share of the knowable ones": f"{sure.is_knowable.sum() / knowable:.1%}",
        }


def weak_signals():
    table, _ = simulated("linear", range(200, 300), d=20, n=300, weights=(0.1, 0.7))
    for name, truth in (("link", "is_link"), ("direction", "is_arrow")):
        for span, part in table.groupby(pd.cut(table[name], BINS), observed=True):
            yield {
                "Of": name,
                "Confidence": f"{span.left:g} to {span.right:g}",
                "Edges": len(part),
                "Mean stated": f"{part[name].mean():.2f}",
                "Share true": f"{part[truth].mean():.2f}",
            }


def real_tables(folder):
    headings = ["Arrows with the order", "Against it", "Sure arrows with it", "Sure and against it"]
    totals = np.zeros(len(headings), int)
    for name, (keywords, groups) in ORDERS.items():
        result = andrey.fit(read_table(folder / name), **keywords)
        place = {v: k for k, group in enumerate(groups) for v in (group or "").split()}
        rest = groups.index(None) if None in groups else np.nan
        counts = []
        for edges in (result.structure.edges(), result.sure_edges()):
            steps = [place.get(b, rest) - place.get(a, rest) for a, m, b in edges if m == "-->"]
            counts += [sum(step > 0 for step in steps), sum(step < 0 for step in steps)]
        totals += counts
        yield {
            "Table": Path(name).name.partition(".")[0],
            **dict(zip(headings, counts, strict=True)),
        }
    yield {"Table": "All", **dict(zip(headings, totals.tolist(), strict=True))}
