"""Least squares from the correlation matrix, one predictor at a time."""

from typing import NamedTuple

import numpy as np

from andrey.compiled import routine

# A variance this small is rounding error in a correlation matrix.
LEAST_VARIANCE = 1e-15


class Regression(NamedTuple):
    """Every variable up to a target, regressed on the same chosen few.

    Variables are numbered in causal order. Arrays by slot follow the order of choosing.
    """

    correlation: np.ndarray
    size: np.ndarray  # one value: how many slots are in use
    chosen: np.ndarray  # by slot: the variable
    is_chosen: np.ndarray  # by variable
    slopes: np.ndarray  # [slot, v]: that predictor's coefficient for v
    inverse: np.ndarray  # [slot, slot]: of the predictors' correlation matrix
    variances: np.ndarray  # by variable: of its residual
    covariances: np.ndarray  # by variable: of its residual with the target's

    @classmethod
    def over(cls, correlation: np.ndarray) -> "Regression":
        d = len(correlation)
        size, chosen, is_chosen = np.zeros(1, np.int64), np.zeros(d, np.int64), np.zeros(d, bool)
        return cls(correlation, size, chosen, is_chosen, *np.empty((2, d, d)), *np.zeros((2, d)))


@routine
def refit(fit: Regression, target: int) -> None:
    """Start again, on the variables marked in `is_chosen`."""
    fit.size[0] = 0
    for v in range(target + 1):
        fit.variances[v], fit.covariances[v] = 1.0, fit.correlation[target, v]
    for v in range(target):
        if fit.is_chosen[v]:
            choose(fit, target, v)


@routine
def choose(fit: Regression, target: int, new: int) -> None:
    """Add a predictor, by one step of Gauss-Jordan elimination."""
    size, width = fit.size[0], target + 1
    pivot = max(fit.variances[new], LEAST_VARIANCE)
    row, correlations = fit.slopes[size], fit.correlation[new]
    for v in range(width):
        row[v] = correlations[v] / pivot
    for slot in range(size):
        earlier, factor = fit.slopes[slot], correlations[fit.chosen[slot]] / pivot
        for v in range(width):
            row[v] -= factor * earlier[v]
    for slot in range(size):
        factor = fit.slopes[slot, new] / pivot
        fit.inverse[slot, size] = fit.inverse[size, slot] = -factor
        for other in range(size):
            fit.inverse[slot, other] += factor * fit.slopes[other, new]
    for slot in range(size):
        earlier, factor = fit.slopes[slot], fit.slopes[slot, new]
        for v in range(width):
            earlier[v] -= factor * row[v]
    explained = row[target] * pivot
    for v in range(width):
        fit.variances[v] -= row[v] * row[v] * pivot
        fit.covariances[v] -= row[v] * explained
    fit.chosen[size], fit.is_chosen[new], fit.inverse[size, size] = new, True, 1 / pivot
    fit.size[0] = size + 1


def innovations(correlation: np.ndarray) -> np.ndarray:
    """Row v combines the variables up to v into v's residual on the earlier, of variance 1."""
    for ridge in (0.0, 1e-14):
        try:
            factor = np.linalg.cholesky(correlation + ridge * np.eye(len(correlation)))
            break
        except np.linalg.LinAlgError:
            continue
    else:
        factor = np.linalg.cholesky(correlation + 1e-11 * np.eye(len(correlation)))
    # Inverted as an upper triangle, which needs no pivoting and so keeps its zeros.
    return np.ascontiguousarray(np.linalg.inv(factor.T).T)
