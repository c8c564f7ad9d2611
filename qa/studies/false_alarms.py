"""How often each rule of the audit speaks of a table that has nothing wrong with it."""

import re
from collections import Counter
from collections.abc import Callable

import numpy as np

import andrey

Shape = tuple[int, int]
Rng = np.random.Generator

SHAPES = [(8, 3), (15, 5), (30, 10), (30, 200), (60, 2000), (200, 30), (300, 290), (5000, 8)]
# These notes are true of any table whose distribution has a long tail.
ON_TAILS = ("Strong skew", "Far outliers")
_WIDEST_WITH_GAPS = 500  # beyond it, estimating the covariances takes many seconds a table
_MOST_TABLES, _MOST_CELLS = 100, 1_000_000  # of one kind and shape


def linked(rng: Rng, shape: Shape) -> np.ndarray:
    values = rng.normal(size=shape)
    for j in range(1, shape[1]):
        values[:, j] += 0.7 * values[:, rng.integers(j)]
    return values


def with_gaps(rng: Rng, shape: Shape) -> np.ndarray:
    values = linked(rng, shape)
    values[6:][rng.random(shape)[6:] < 0.1] = np.nan
    return values


def mixed(rng: Rng, shape: Shape) -> np.ndarray:
    values = linked(rng, shape)
    values[:, ::2] = np.digitize(values[:, ::2], [-2.5, 0, 1, 3])
    return values


def sparse_counts(rng: Rng, shape: Shape) -> np.ndarray:
    depths = rng.lognormal(0, 0.5, (shape[0], 1))
    return rng.poisson(depths * rng.gamma(0.5, 2, shape) * rng.lognormal(-1, 1.5, shape[1]))


def grades(rng: Rng, shape: Shape) -> np.ndarray:
    words = ["good", "average", "poor", "very good", "excellent", "awful"]
    shares = 0.4 ** np.arange(len(words))
    table = rng.choice(words, shape, p=shares / shares.sum()).astype(object)
    table[:, 0] = rng.normal(size=shape[0])
    return table


KINDS: dict[str, Callable[[Rng, Shape], np.ndarray]] = {
    "grades": grades,
    "normal": lambda rng, shape: rng.normal(size=shape),
    "linked": linked,
    "rounded": lambda rng, shape: linked(rng, shape).round(1),
    "gaps": with_gaps,
    "uniform": lambda rng, shape: rng.random(shape),
    "exponential": lambda rng, shape: rng.exponential(size=shape),
    "scores": lambda rng, shape: rng.normal(60, 15, shape).round().clip(0, 100),
    "whole": lambda rng, shape: rng.integers(0, 10 ** rng.integers(1, 5, shape[1]), shape),
    "counts": lambda rng, shape: rng.poisson(rng.uniform(1, 30, shape[1]), shape),
    "likert": lambda rng, shape: np.digitize(linked(rng, shape), [-1.5, -0.5, 0.5, 1.5]),
    "mixed": mixed,
    "flags": lambda rng, shape: rng.random(shape) < rng.uniform(0.2, 0.5, shape[1]),
}
LONG_TAILED: dict[str, Callable[[Rng, Shape], np.ndarray]] = {
    "lognormal": lambda rng, shape: np.exp(1.5 * rng.normal(size=shape)),
    "prices": lambda rng, shape: rng.lognormal(2.5, 1, shape).round(),
    "heavy": lambda rng, shape: rng.standard_t(3, shape),
    "sparse counts": sparse_counts,
    "mostly zero": lambda rng, shape: rng.exponential(size=shape) * (rng.random(shape) < 0.15),
    "rare flags": lambda rng, shape: rng.random(shape) < 0.02,
}


def alarms(kind: str, shape: Shape, tables: int, seed: int = 0) -> Counter[str]:
    """For each rule, by the start of its message, in how many of the tables it fired."""
    rng, found = np.random.default_rng([seed, *shape, *kind.encode()]), Counter[str]()
    true = ("Missing values", *(ON_TAILS if kind in LONG_TAILED else ()))
    if shape[0] < 10:
        # So few rows make no categories, and flags that coincide are then truly singular.
        true += ("Columns ",)
    for _ in range(tables):
        values = (KINDS | LONG_TAILED)[kind](rng, shape)
        said = andrey.inspect(values if values.dtype == object else values.astype(float))
        found.update(
            {_rule(text) for text in said.problems + said.notes if not text.startswith(true)}
        )
    return found


def _rule(message: str) -> str:
    message = re.sub(r"'[^']*'( and [\d,]+ more)?|-?\d[\d.,]*", "", message)
    return " ".join([word for word in re.findall(r"\w+", message) if word != "and"][:4])


def by_shape():
    for shape in SHAPES:
        tables = min(_MOST_TABLES, _MOST_CELLS // (shape[0] * shape[1]))
        kinds = [k for k in KINDS | LONG_TAILED if k != "gaps" or shape[1] <= _WIDEST_WITH_GAPS]
        found = {kind: alarms(kind, shape, tables) for kind in kinds}
        worst = max(count for own in found.values() for count in [0, *own.values()])
        yield {
            "Rows by columns": f"{shape[0]:,} by {shape[1]:,}",
            "Tables": tables * len(kinds),
            "Alarms": sum(own.total() for own in found.values()),
            "Most of one rule on one kind": f"{worst} of {tables}",
        }
