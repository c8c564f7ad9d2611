"""Series with known links, and a plain PCMCI+ skeleton, written apart from the package."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

# Cause, effect and lag. Each series also depends on its own last value.
SHOP_LINKS = {("ads", "visits", 1), ("visits", "sales", 0), ("price", "sales", 2)}
SHOP = ("ads", "visits", "sales", "price")


def shop(steps=400, seed=0, units=1):
    """As `[step, unit, series]`, with uniform noise."""
    x = np.random.default_rng(seed).uniform(-1.7, 1.7, (steps + 50, units, 4))
    for t in range(2, len(x)):
        x[t] += 0.5 * x[t - 1]
        x[t, :, 1] += 0.6 * x[t - 1, :, 0]
        x[t, :, 2] += 0.6 * x[t, :, 1] - 0.5 * x[t - 2, :, 3]
    return x[50:]


def shop_frame(steps=400, seed=0):
    return pd.DataFrame(shop(steps, seed)[:, 0], columns=SHOP)


def panel(seed, units=20, steps=60, kept=0.95):
    """With unit levels, a shared trend and season, shuffled, and with some rows gone."""
    rng, time = np.random.default_rng(seed), np.arange(steps)[:, None, None]
    x = shop(steps, seed, units) + rng.normal(0, 4, (units, 1)) + rng.normal(0, 2, (units, 4))
    x += (0.1 * time + 2 * np.sin(2 * np.pi * time / 12)) * rng.uniform(0.5, 1.5, 4)
    frame = pd.DataFrame(x.reshape(-1, 4), columns=SHOP)
    frame["month"] = np.repeat(pd.date_range("2015-01-01", periods=steps, freq="MS"), units)
    frame["shop"] = [f"shop {k}" for k in range(units)] * steps
    return frame.sample(frac=kept, random_state=seed).reset_index(drop=True)


def between(result):
    """The arrows between series, and any open edge with the lag None."""
    rows = result.edge_table().itertuples()
    return {
        (e.source, e.target, e.lag if e.mark == "-->" else None)
        for e in rows
        if e.source != e.target
    }


def pcmci_skeleton(values, lags, alpha):
    """`(i, lag, j)` for each link, by regressions on the rows (Runge 2020)."""
    d = values.shape[1]

    def test(x, j, given):
        given = sorted(set(given) - {x})
        block = np.array(
            [values[2 * lags - k : len(values) - k, i] for i, k in (x, (j, 0), *given)]
        )
        block = (block - block.mean(axis=1, keepdims=True)).T
        left = block[:, :2] - block[:, 2:] @ np.linalg.lstsq(block[:, 2:], block[:, :2])[0]
        r, freedom = abs(np.corrcoef(left.T)[0, 1]), len(block) - len(given) - 2
        return r, 2 * stats.t.sf(r * np.sqrt(freedom / (1 - r * r)), freedom)

    past = []
    for j in range(d):
        least = {(i, k): np.inf for i in range(d) for k in range(1, lags + 1)}
        size = 0
        while size < len(least):
            found = {x: test(x, j, [v for v in least if v != x][:size]) for x in least}
            kept = {x: min(least[x], r) for x, (r, p) in found.items() if p <= alpha}
            least, size = dict(sorted(kept.items(), key=lambda item: -item[1])), size + 1
        past.append(list(least))
    links = {(i, k, j) for j in range(d) for i, k in past[j]}
    links |= {(i, 0, j) for i in range(d) for j in range(d) if i != j}
    for size in range(d):
        before = set(links)
        for i, k, j in before:
            pool = [(v, 0) for v in range(d) if (v, 0, j) in before and (v, 0) != (i, k)]
            fixed = [*past[j], *((v, lag + k) for v, lag in past[i])]
            if any(test((i, k), j, [*s, *fixed])[1] > alpha for s in combinations(pool, size)):
                links -= {(i, k, j), (j, 0, i)} if k == 0 else {(i, k, j)}
    return links
