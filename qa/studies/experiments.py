"""The default on experiments beyond the linear regime, with their targets unknown."""

from collections import Counter

import numpy as np
import pandas as pd

import andrey
from andrey.datasets import mechanisms
from andrey.metrics import score

SEEDS, VARIABLES, DEGREE = range(100, 103), 12, 3
OBSERVED, EXPERIMENTS, ROWS_EACH = 1000, 4, 300
CURVES = [np.tanh, lambda x: np.sin(1.5 * x), np.abs, lambda x: np.maximum(x, 0), lambda x: x]
STUDIES = {
    "linear": {},
    "shifts": {"change": "shift"},
    "rescaled": {"change": "scale"},
    "knockouts": {"change": "constant"},
    "two targets": {"targets": 2},
    "no control": {"observed": 0},
    "drift": {"drift": 0.3},
    "gaps": {"gaps": 0.1},
    "skewed": {"noise": "exponential"},
    "heavy": {"noise": "student"},
    "outliers": {"has_outliers": True},
    "curved": {"is_curved": True},
    "curved, skewed": {"is_curved": True, "noise": "exponential"},
    "spread": {"spread": 0.8},
    "products": {"products": 0.5},
    "distorted": {"recorded": mechanisms.distorted},
    "distorted, drift": {"recorded": mechanisms.distorted, "drift": 0.3, "change": "shift"},
    "likert": {"recorded": mechanisms.on_a_scale},
    "counts": {"recorded": mechanisms.as_counts},
    "mixed": {"recorded": mechanisms.in_any_form},
}


def simulate(
    seed,
    change="set",
    targets=1,
    observed=OBSERVED,
    drift=0.0,
    gaps=0.0,
    noise="gaussian",
    is_curved=False,
    spread=0.0,
    products=0.0,
    has_outliers=False,
    recorded=lambda column, rng: column,
):
    rng = np.random.default_rng(seed)
    names = [f"x{v}" for v in rng.permutation(VARIABLES)]
    runs = np.repeat(range(EXPERIMENTS + 1), [observed] + [ROWS_EACH] * EXPERIMENTS)
    chosen = [[], *rng.choice(names, (EXPERIMENTS, targets), replace=False).tolist()]
    columns, edges = {}, []
    for name in names:
        signal = rng.normal(0, drift, EXPERIMENTS + 1)[runs]
        for parent in [v for v in columns if rng.random() < DEGREE / (VARIABLES - 1)]:
            term = CURVES[rng.integers(len(CURVES)) if is_curved else -1](columns[parent])
            signal += rng.choice([-1, 1]) * rng.uniform(0.4, 1) * mechanisms.standardised(term)
            edges.append((parent, "-->", name))
        own = rng.uniform(0.6, 1) * mechanisms.NOISES[noise](rng, len(runs))
        causes = [columns[a] for a, _, b in edges if b == name]
        own *= np.exp(spread * np.tanh(causes[0])) if causes else 1
        signal += products * causes[0] * causes[1] if causes[1:] else 0
        level = rng.choice([-1.5, 1.5])
        changed = {
            "set": level + own,
            "constant": level,
            "shift": signal + own + level,
            "scale": signal + 2 * own,
        }
        is_changed = np.array([name in listed for listed in chosen])[runs]
        columns[name] = mechanisms.standardised(np.where(is_changed, changed[change], signal + own))
    values = np.column_stack([recorded(columns[name], rng) for name in names])
    if has_outliers:
        mechanisms.spoil_rows(values, rng)
    values[rng.random(values.shape) < gaps] = np.nan
    truth = andrey.GraphStructure.from_edges(edges, kind="dag", labels=names)
    return pd.DataFrame(values, columns=names).assign(run=runs), truth, chosen


def unknown_targets():
    for name, settings in STUDIES.items():
        total = Counter()
        for seed in SEEDS:
            frame, truth, chosen = simulate(seed, **settings)
            result = andrey.fit(frame, environment="run")
            pooled = andrey.fit(frame, exclude=["run"], restarts=2)
            sure = [edge for edge in result.sure_edges() if edge.mark == "-->"]
            found = result.metadata["targets"]
            total.update(
                shd=score(result, truth)["shd_dag"],
                pooled=score(pooled, truth)["shd_dag"],
                environments=len(found),
                exact=sum({*found[e]} == {*chosen[int(e)]} for e in found),
                sure=len(sure),
                true=len(set(sure).intersection(truth.edges())),
            )
        yield {
            "Case": name,
            "Errors": f"{total['shd'] / len(SEEDS):.1f}",
            "Errors of the pooled rows": f"{total['pooled'] / len(SEEDS):.1f}",
            "Targets named exactly": f"{total['exact']} of {total['environments']}",
            "Sure arrows that are true": f"{total['true']} of {total['sure']}",
        }
