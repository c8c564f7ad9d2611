"""The distribution of one variable of a network, given its parents.

Each takes its parents' columns in any shapes that broadcast, and draws with `n` random numbers
along the last axis.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from andrey.tables.table import Levels

MOST_PROBABILITIES = 10**7  # in one table

Columns = dict[str, np.ndarray]  # a categorical column holds positions in its levels


class ProbabilityTable(NamedTuple):
    """A categorical variable whose parents are all categorical."""

    levels: tuple[str, ...]
    parents: tuple[str, ...]
    probabilities: np.ndarray  # an axis for each parent, and last the variable's own

    def log_density(self, own: np.ndarray, columns: Columns) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return np.log(self.probabilities[(*(columns[p] for p in self.parents), own)])

    def draw(self, n: int, columns: Columns, rng: np.random.Generator) -> np.ndarray:
        settings = tuple(columns[parent] for parent in self.parents)
        cumulative = self.probabilities.cumsum(axis=-1)
        chance = rng.random(n) * cumulative[(*settings, -1)]
        drawn = np.zeros(chance.shape, int)
        for level in range(len(self.levels) - 1):
            drawn += chance >= cumulative[(*settings, level)]
        return drawn


class MultinomialLogit(NamedTuple):
    """A categorical variable with a continuous parent: each level's log-odds are linear."""

    levels: tuple[str, ...]
    parents: tuple[str, ...]
    intercept: np.ndarray  # for each level, against the first
    # The same for the slope of a continuous parent. A categorical one has a row for each level of
    # its own, of which the first is 0.
    coefficients: dict[str, np.ndarray]

    def log_probabilities(self, columns: Columns) -> np.ndarray:
        """The last axis is that of the levels."""
        scores = self.intercept + sum(
            c[columns[p]] if c.ndim == 2 else c * columns[p][..., None]
            for p, c in self.coefficients.items()
        )
        scores -= scores.max(axis=-1, keepdims=True)
        return scores - np.log(np.exp(scores).sum(axis=-1, keepdims=True))

    def log_density(self, own: np.ndarray, columns: Columns) -> np.ndarray:
        is_own = own[..., None] == np.arange(len(self.levels))
        return np.where(is_own, self.log_probabilities(columns), 0).sum(axis=-1)

    def draw(self, n: int, columns: Columns, rng: np.random.Generator) -> np.ndarray:
        cumulative = np.exp(self.log_probabilities(columns)).cumsum(axis=-1)
        return (rng.random((n, 1)) >= cumulative[..., :-1]).sum(axis=-1)


class LinearGaussian(NamedTuple):
    """A continuous variable."""

    parents: tuple[str, ...]
    intercept: float
    # A slope for a continuous parent; for a categorical one a shift by level, 0 at the first.
    coefficients: dict[str, Any]
    deviation: float  # of the noise
    levels: Levels = None

    def mean(self, columns: Columns) -> Any:
        terms = self.coefficients.items()
        return self.intercept + sum(
            c[columns[p]] if np.ndim(c) else c * columns[p] for p, c in terms
        )

    def log_density(self, own: np.ndarray, columns: Columns) -> np.ndarray:
        scaled = (own - self.mean(columns)) / self.deviation
        return -(scaled**2) / 2 - math.log(self.deviation * math.sqrt(2 * math.pi))

    def draw(self, n: int, columns: Columns, rng: np.random.Generator) -> np.ndarray:
        return self.mean(columns) + self.deviation * rng.standard_normal(n)


Distribution = ProbabilityTable | MultinomialLogit | LinearGaussian
