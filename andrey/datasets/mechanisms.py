"""How a simulated variable follows from its causes, and how it is then recorded."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

Generator = np.random.Generator
Columns = list[np.ndarray]

# Each has mean 0 and variance 1.
NOISES: dict[str, Callable[[Generator, int], np.ndarray]] = {
    "gaussian": lambda rng, n: rng.standard_normal(n),
    "uniform": lambda rng, n: rng.uniform(-(3**0.5), 3**0.5, n),
    "laplace": lambda rng, n: rng.laplace(0, 0.5**0.5, n),
    "exponential": lambda rng, n: rng.standard_exponential(n) - 1,
    "student": lambda rng, n: rng.standard_t(3, n) / 3**0.5,
}

# Of a standardised cause: saturating, periodic, U-shaped, kinked, growing and straight.
_SHAPES: list[Callable[[np.ndarray], np.ndarray]] = [
    lambda x: np.tanh(2 * x),
    lambda x: np.sin(2 * x),
    lambda x: x * x,
    lambda x: np.maximum(x, 0),
    lambda x: np.exp(0.7 * np.clip(x, -4, 4)),
    lambda x: x,
]
_MONOTONE: list[Callable[[np.ndarray], np.ndarray]] = [
    np.exp,
    lambda x: x**3 + 0.3 * x,
    lambda x: 1 / (1 + np.exp(-2 * x)),
    lambda x: np.logaddexp(0, 3 * x),
    lambda x: -np.exp(-0.7 * x),
]
_WAVES = 100  # that stand for one draw of a Gaussian process
_FACTOR_LOADING = 0.6
_OUTLYING_SHARE, _OUTLYING_SIZE = 0.01, 10


def standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() or 1)


class Mechanism(NamedTuple):
    """Each variable is a weighted sum of standardised terms, plus noise, and is standardised."""

    is_curved: bool = False
    has_uneven_spread: bool = False
    has_products: bool = False
    factors: int = 0

    def draw(
        self,
        parents: Columns,
        noise: np.ndarray,
        hidden: np.ndarray,
        weights: tuple[float, float],
        rng: Generator,
    ) -> np.ndarray:
        terms = parents
        if self.is_curved:
            terms = [_SHAPES[rng.integers(len(_SHAPES))](parent) for parent in parents]
        if self.has_products and len(parents) > 1:
            first, second = rng.choice(len(parents), 2, replace=False)
            terms = [*terms, parents[first] * parents[second]]
        if self.has_uneven_spread and parents:
            noise = noise * np.exp(0.8 * np.tanh(parents[rng.integers(len(parents))]))
            noise /= noise.std()
        total = rng.uniform(0.6, 1) * noise + hidden @ rng.normal(0, _FACTOR_LOADING, self.factors)
        for term in terms:
            total += rng.choice([-1, 1]) * rng.uniform(*weights) * standardised(term)
        return standardised(total)


class GaussianProcess(NamedTuple):
    """Each variable is a sum of draws from a Gaussian process, one for each parent, plus noise.

    The kernel is Gaussian, of bandwidth 1, as in Bühlmann, Peters and Ernest (2014).
    """

    is_joint: bool = False  # one draw of all the parents together, in place of the sum
    is_distorted: bool = False  # by a monotone function, after the noise
    factors: int = 0

    def draw(
        self,
        parents: Columns,
        noise: np.ndarray,
        hidden: np.ndarray,
        weights: tuple[float, float],
        rng: Generator,
    ) -> np.ndarray:
        if not parents:
            return rng.uniform(1, 2) ** 0.5 * noise
        total = rng.uniform(0.4, 0.8) ** 0.5 * noise
        for group in [parents] if self.is_joint else [[parent] for parent in parents]:
            causes = np.column_stack(group)
            for _ in range(_WAVES):
                angles = causes @ rng.standard_normal(len(group)) + rng.uniform(0, 2 * np.pi)
                total += (2 / _WAVES) ** 0.5 * rng.standard_normal() * np.cos(angles)
        return standardised(distorted(standardised(total), rng)) if self.is_distorted else total


def distorted(column: np.ndarray, rng: Generator) -> np.ndarray:
    return _MONOTONE[rng.integers(len(_MONOTONE))](column)


def on_a_scale(column: np.ndarray, rng: Generator) -> np.ndarray:
    """Five ordered levels, which need not be equally common."""
    cuts = np.array([-1.3, -0.45, 0.45, 1.3]) + rng.uniform(-0.6, 0.6)
    return 1.0 + np.searchsorted(cuts, column)


def as_counts(column: np.ndarray, rng: Generator) -> np.ndarray:
    return np.floor(np.exp(rng.uniform(0.8, 1.2) * column + rng.uniform(0, 0.8)))


def as_flag(column: np.ndarray, rng: Generator) -> np.ndarray:
    return (column > rng.uniform(-0.8, 0.8)).astype(float)


def in_any_form(column: np.ndarray, rng: Generator) -> np.ndarray:
    forms = [distorted, on_a_scale, as_counts, as_flag, lambda column, _: column]
    return forms[rng.integers(len(forms))](column, rng)


def spoil_rows(values: np.ndarray, rng: Generator) -> None:
    count = max(round(_OUTLYING_SHARE * len(values)), 1)
    values[rng.choice(len(values), count, replace=False)] *= _OUTLYING_SIZE
