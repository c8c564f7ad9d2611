"""The default and PCMCI+ on series beyond the benchmark's regime."""

import numpy as np
import pandas as pd

import andrey
from andrey.datasets.series import LAGS, draw_slopes, graph_of_slopes
from andrey.graphs.structure import default_labels

D, SEEDS = 10, range(5)
SHAPES = (np.tanh, np.sin, lambda x: 1.5 * np.exp(-x * x / 2), np.abs)


def series(rng, steps=1000, units=1, noise="normal", is_curved=False):
    """As `[step, unit, series]`, and the truth. Half the links of a curved one are bent."""
    slopes = draw_slopes(D, 3, (0.1, 0.5), rng)
    size = (steps + 200, units, D)
    x = rng.standard_t(2.5, size) if noise == "heavy" else rng.normal(size=size)
    if noise == "skewed":
        x = np.exp(x) - 1.65
    if noise == "bursts":  # all series are calm or wild together
        calm = np.convolve(rng.normal(size=len(x)), 0.9 ** np.arange(40), "same")
        x *= np.exp(0.25 * calm)[:, None, None]
    within = np.linalg.matrix_power(np.eye(D) + (slopes[0] != 0), D)
    links = [
        (
            lag,
            i,
            j,
            SHAPES[rng.integers(4)] if is_curved and i != j and rng.random() < 0.5 else None,
        )
        for j in np.argsort((within > 0).sum(axis=0))
        for lag, i in np.argwhere(slopes[:, :, j])
    ]
    for t in range(LAGS, len(x)):
        for lag, i, j, shape in links:
            cause, slope = x[t - lag, :, i], slopes[lag, i, j]
            x[t, :, j] += slope * (cause if shape is None else 2 * shape(np.clip(cause, -4, 4)))
    return x[200:], graph_of_slopes(slopes, default_labels(D))


def single(change=None, **settings):
    def make(rng):
        x, truth = series(rng, **settings)
        return (x[:, 0] if change is None else change(x[:, 0], rng)), truth, {"lags": "auto"}

    return make


def panel(units, steps, has_own_terms=False):
    def make(rng):
        (x, truth), time = series(rng, steps, units), np.arange(steps)[:, None, None]
        x += rng.normal(0, 3, (units, 1)) + rng.normal(0, 2, (units, D))
        x += (0.05 * time + 2 * np.sin(2 * np.pi * time / 12)) * rng.uniform(0.5, 1.5, D)
        if has_own_terms:
            x += 0.1 * time * (rng.normal(size=(units, 1)) + rng.normal(size=(units, D)))
            x += 2 * np.sin(2 * np.pi * time / 12 + rng.normal(size=(units, 1)))
        frame = pd.DataFrame(x.reshape(-1, D), columns=default_labels(D))
        frame["when"], frame["who"] = np.divmod(np.arange(len(frame)), units)
        keywords = {"time": "when", "unit": "who", "lags": 3}
        return frame.sample(frac=0.95, random_state=rng), truth, keywords

    return make


def walks(steps, drift):
    def make(rng):
        moves = rng.normal(size=(steps, D)) + drift * rng.normal(size=D)
        return (
            moves.cumsum(axis=0),
            graph_of_slopes(np.eye(D) * [[[0]], [[1]]], default_labels(D)),
            {},
        )

    return make


def seasonal(x, rng):
    time = np.arange(len(x))[:, None]
    return x + (0.02 * time + 3 * np.sin(2 * np.pi * time / 12)) * rng.normal(size=D)


def with_spikes(x, rng):
    return x + (rng.random(x.shape) < 0.003) * rng.normal(0, 30, x.shape)


CASES = {
    "1,000 steps": single(),
    "200 steps": single(steps=200),
    "60 steps": single(steps=60),
    "Heavy tails (t, 2.5 degrees)": single(noise="heavy"),
    "Skewed noise": single(noise="skewed"),
    "Calm and wild spells": single(noise="bursts"),
    "Half the links curved": single(is_curved=True),
    "A trend and a season": single(seasonal),
    "0.3% of the cells misrecorded": single(with_spikes),
    "10% of the cells missing": single(
        lambda x, rng: np.where(rng.random(x.shape) < 0.1, np.nan, x)
    ),
    "Panel, 20 units of 100 steps": panel(20, 100),
    "Panel, as that, with trends and seasons of each unit's own": panel(20, 100, True),
    "Panel, 3 units of 400 steps": panel(3, 400),
    "Panel, 300 units of 12 steps": panel(300, 12),
    "Random walks of 300 steps, untold": walks(300, 0),
    "The same, with drift": walks(300, 0.3),
    "Random walks of 60 steps, untold": walks(60, 0),
}


def links(graph):
    table = andrey.StructureOutput(getattr(graph, "structure", graph), None, {}).edge_table()
    if "lag" not in table:
        table["lag"] = 0
    table = table[table.source != table.target]
    return set(zip(table.source, table.mark, table.target, table.lag, strict=True))


def judged(make, method, seed):
    """F1, which is NaN where there is no link to find, and the number of false links."""
    data, truth, keywords = make(np.random.default_rng(seed))
    true, own = links(truth), links(andrey.fit(data, method=method, **keywords))
    pairs = {(frozenset((a, b)), lag) for a, _, b, lag in true}
    false = sum((frozenset((a, b)), lag) not in pairs for a, _, b, lag in own)
    return 2 * len(own & true) / (len(own) + len(true)) if true else np.nan, false


def accuracy():
    headings = {
        "auto": ("F1", "False links"),
        "pcmciplus": ("F1 of `pcmciplus`", "Its false links"),
    }
    for name, make in CASES.items():
        row = {"Case": name}
        for method, (of_f1, of_false) in headings.items():
            f1, false = np.mean([judged(make, method, seed) for seed in SEEDS], axis=0)
            row |= {of_f1: None if np.isnan(f1) else f"{f1:.2f}", of_false: f"{false:.1f}"}
        yield row
