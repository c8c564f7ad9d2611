"""Small tables on which causal discovery often goes wrong. The fixture `inputs` writes them."""

import numpy as np
import pandas as pd
from plain import farm

from andrey.data import simulate


def tables():
    clean, rng = farm(), np.random.default_rng(0)
    rows = len(clean)
    zone = pd.Series(rng.integers(3, size=rows))
    seed, stem, leaf = rng.uniform(-1, 1, (3, rows)).cumsum(axis=0)
    hidden = rng.normal(size=(rows, 1))
    return {
        "clean": clean,
        "units_extreme": clean.assign(price=clean.price * 1e-8, soil=clean.soil * 1e8),
        "constant_inexact": clean.assign(site=0.1),
        "duplicate": clean.assign(rain_in=clean.rain / 25.4),
        "sum_rounded": clean.assign(total=clean.rain + clean.price).round(4),
        "one_hot": clean.join(pd.get_dummies(zone, dtype=int).add_prefix("zone")),
        "text_column": clean.assign(zone=np.array(["east", "north", "west"])[zone]),
        "missing": clean.assign(crop=clean.crop.mask(clean.index.isin([5, 50, 500]))),
        "chain": pd.DataFrame({"seed": seed, "stem": stem, "leaf": leaf}),
        "hidden_cause": pd.DataFrame(
            hidden + rng.normal(size=(rows, 2)), columns=["early", "late"]
        ),
        "few_rows": simulate("linear_gauss_er", d=10, n=6).data,
        "gaussian": simulate("linear_gauss_er", d=5, n=rows).data,
        # Too few rows for graphs so dense, so that ties abound and tests contradict each other.
        "order": simulate("linear_gauss_er", d=9, n=150, degree=4).data,
        "tangle_a": simulate("linear_gauss_er", d=9, n=200, degree=4, seed=1).data,
        "tangle_b": simulate("linear_gauss_er", d=9, n=200, degree=4, seed=2).data,
    }
