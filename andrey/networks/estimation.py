"""Estimating the distribution of one variable from the rows that are complete in its family."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from andrey.errors import InputError
from andrey.networks.distributions import (
    MOST_PROBABILITIES,
    Distribution,
    LinearGaussian,
    MultinomialLogit,
    ProbabilityTable,
)
from andrey.tables.table import Levels

# Of the normal prior on a logit's coefficients, per standard deviation of a continuous parent. It
# hardly moves an estimate, but keeps one finite where a parent separates the levels.
LOGIT_PRIOR_DEVIATION = 10.0
_MOST_CELLS = 20 * MOST_PROBABILITIES  # of a design matrix


class Column(NamedTuple):
    name: str
    values: np.ndarray  # without gaps
    levels: Levels  # some may not occur


def estimate(
    own: Column, parents: list[Column], weights: np.ndarray, prior_rows: float
) -> Distribution:
    """`weights` add up to the number of rows that the data are worth."""
    if not own.levels:
        return _regression(own, parents, weights)
    if all(parent.levels for parent in parents):
        return _table(own, parents, weights, prior_rows)
    return _logit(own, parents, weights)


def _table(
    own: Column, parents: list[Column], weights: np.ndarray, prior_rows: float
) -> ProbabilityTable:
    family = [*parents, own]
    shape = [len(column.levels or ()) for column in family]
    size = math.prod(shape)
    if size > MOST_PROBABILITIES:
        raise InputError(
            f"The table of {own.name!r} would have {size:,} cells, past {MOST_PROBABILITIES:,}."
        )
    cells = np.ravel_multi_index([column.values.astype(int) for column in family], shape)
    counts = np.bincount(cells, weights, size).reshape(shape) + prior_rows / size
    counts += counts.sum(axis=-1, keepdims=True) == 0
    names = tuple(parent.name for parent in parents)
    return ProbabilityTable(own.levels or (), names, counts / counts.sum(axis=-1, keepdims=True))


@dataclass(frozen=True)
class _Design:
    """The parents as centred columns, so that neither units nor the order of levels matter.

    A continuous parent is scaled to variance 1. A categorical one has an indicator for each level.
    """

    parents: list[Column]
    matrix: np.ndarray
    means: np.ndarray
    spreads: np.ndarray

    @classmethod
    def of(cls, own: Column, parents: list[Column], weights: np.ndarray) -> "_Design":
        widths = [len(parent.levels) if parent.levels else 1 for parent in parents]
        if sum(widths) * len(weights) > _MOST_CELLS:
            raise _too_many_coefficients(own, sum(widths))
        blocks = [
            values[:, None] == np.arange(len(levels)) if levels else values[:, None]
            for _, values, levels in parents
        ]
        matrix = np.hstack([np.empty((len(weights), 0)), *blocks])
        shares = weights / weights.sum()
        means, varies = shares @ matrix, np.ptp(matrix, axis=0) > 0
        matrix = (matrix - means) * varies
        is_continuous = np.repeat([not parent.levels for parent in parents], widths).astype(bool)
        spreads = np.where(is_continuous & varies, np.sqrt(shares @ matrix**2), 1)
        return cls(parents, matrix / spreads, means, spreads)

    def in_units(
        self, centre: np.ndarray, slopes: np.ndarray
    ) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """The intercept and each parent's coefficients, from a row of `slopes` for each column."""
        slopes = slopes / self.spreads[:, None]
        intercept, coefficients, start = centre - self.means @ slopes, {}, 0
        for name, _, levels in self.parents:
            if levels:
                coefficients[name] = slopes[start : start + len(levels)] - slopes[start]
                intercept = intercept + slopes[start]
            else:
                coefficients[name] = slopes[start]
            start += len(levels) if levels else 1
        return intercept, coefficients


def _regression(own: Column, parents: list[Column], weights: np.ndarray) -> LinearGaussian:
    """Weighted least squares. A level that never occurs shifts the mean as an average one does."""
    design, roots = _Design.of(own, parents, weights), np.sqrt(weights)
    centre = np.average(own.values, weights=weights, keepdims=True)
    target, matrix = (own.values - centre) * roots, design.matrix * roots[:, None]
    slopes, _, rank, _ = np.linalg.lstsq(matrix, target, rcond=1e-10)
    freedom = weights.sum() - rank - 1
    if freedom < 0.5:
        raise _too_many_coefficients(own, rank)
    residuals = target - matrix @ slopes
    deviation = math.sqrt(residuals @ residuals / freedom)
    if deviation == 0:
        raise InputError(f"{own.name!r} has no noise: it is constant, or its parents determine it.")
    intercept, coefficients = design.in_units(centre, slopes[:, None])
    plain = {p: c[:, 0] if c.ndim == 2 else float(c[0]) for p, c in coefficients.items()}
    return LinearGaussian(tuple(coefficients), float(intercept[0]), plain, deviation)


def _logit(own: Column, parents: list[Column], weights: np.ndarray) -> MultinomialLogit:
    """The posterior mode. Each level has coefficients of its own, so that none is special."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    design, levels = _Design.of(own, parents, weights), own.levels or ()
    matrix = np.column_stack([np.ones(len(weights)), design.matrix])
    shape, precision = (matrix.shape[1], len(levels)), LOGIT_PRIOR_DEVIATION**-2
    if len(weights) * len(levels) > _MOST_CELLS:
        raise _too_many_coefficients(own, math.prod(shape))
    is_own = own.values[:, None] == np.arange(len(levels))

    def cost_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(matrix @ flat.reshape(shape), axis=1)
        gradient = matrix.T @ (weights[:, None] * (np.exp(logs) - is_own))
        cost = precision * flat @ flat / 2 - weights @ logs[is_own]
        return cost, gradient.ravel() + precision * flat

    settings = {"ftol": 1e-14, "gtol": 1e-6, "maxcor": 30, "maxiter": 2000}
    start = np.zeros(math.prod(shape))
    best = minimize(cost_and_gradient, start, jac=True, method="L-BFGS-B", options=settings)
    found = best.x.reshape(shape)
    found = found - found[:, :1]
    intercept, coefficients = design.in_units(found[0], found[1:])
    return MultinomialLogit(levels, tuple(coefficients), intercept, coefficients)


def _too_many_coefficients(own: Column, count: int) -> InputError:
    return InputError(f"{own.name!r} would have {count:,} coefficients, too many for this table.")
