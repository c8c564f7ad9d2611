"""How often RCoT rejects a true independence at level 0.05, given up to three variables."""

import math

import numpy as np

from andrey.independence.rcot import RandomFeatureTest

TRIALS = 400
CURVES = [lambda x: x, np.square, np.sin, np.tanh, np.abs]
DISTORTIONS = [lambda x: x, np.square, lambda x: x**3, np.tanh, lambda x: np.exp(-np.abs(x))]


def additive(rng: np.random.Generator, given: np.ndarray) -> np.ndarray:
    """Strong curves of each given variable, and a little noise."""
    curves = sum(CURVES[rng.integers(len(CURVES))](column) for column in given.T)
    return curves + 0.5 * rng.normal(size=len(given))


def distorted(rng: np.random.Generator, given: np.ndarray) -> np.ndarray:
    """The post-nonlinear model: noise first, and then a curve."""
    distortion = DISTORTIONS[rng.integers(len(DISTORTIONS))]
    return distortion(given.sum(axis=1) + rng.normal(size=len(given)))


def rejects(rng: np.random.Generator, model, rows: int, size: int) -> bool:
    given = rng.normal(size=(rows, size))
    values = np.column_stack([model(rng, given), model(rng, given), given])
    test = RandomFeatureTest((values - values.mean(axis=0)) / values.std(axis=0))
    return test.log_p(0, 1, range(2, size + 2)) < math.log(0.05)


def level():
    rng = np.random.default_rng(2026)
    for model in (additive, distorted):
        for rows in (200, 1000):
            row = {"Model": model.__name__, "Rows": rows}
            for size in range(4):
                share = np.mean([rejects(rng, model, rows, size) for _ in range(TRIALS)])
                row[f"Given {size}"] = f"{share:.1%}"
            yield row
