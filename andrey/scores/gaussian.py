"""The BIC of a linear-Gaussian model: n ln(residual variance), plus a penalty for each parent."""

import math
from typing import NamedTuple

import numpy as np

from andrey.compiled import implements, routine
from andrey.scores import interface
from andrey.scores.interface import NO_GAPS
from andrey.statistics.cholesky import FLOOR, add_row


class GaussianBic(NamedTuple):
    correlation: np.ndarray
    rows: float
    penalty: float
    break_even: float  # the squared partial correlation at which a parent earns its penalty
    # [y, x]: what that parent pays beyond `penalty`, for the gaps in either, and how far that
    # raises `break_even`. Both are empty if there are no gaps.
    surcharge: np.ndarray
    raised: np.ndarray
    # The parents last regressed out of all variables, then -1. A scan redoes only those rows of
    # the next two matrices that follow the first parent to differ.
    held: np.ndarray
    factor: np.ndarray  # [k, x]: the Cholesky entry of x under held parent k
    variance: np.ndarray  # [k, x]: what the first k held parents leave of the variance of x
    small: np.ndarray  # the Cholesky factor of one family, y last, and a spare row


def gaussian_bic(
    correlation: np.ndarray, rows: float, penalty: float, most: int, scarcity: np.ndarray = NO_GAPS
) -> GaussianBic:
    """A score for families of up to `most` parents."""
    factor, variance = np.empty((2, most + 1, len(correlation)))
    variance[0] = 1.0
    held, small = np.full(most + 1, -1), np.empty((most + 2, most + 1))
    break_even = -math.expm1(-penalty / rows)
    gaps = penalty * (scarcity - 1), -np.expm1(-penalty * scarcity / rows) - break_even
    return GaussianBic(
        correlation, float(rows), penalty, break_even, *gaps, held, factor, variance, small
    )


@implements(interface.family_cost, GaussianBic)
def _family_cost(score: GaussianBic, y: int, parents: np.ndarray) -> float:
    return _cost(score, factorise(score.correlation, y, parents, score.small), y, parents)


@implements(interface.scan_removals, GaussianBic)
def _scan_removals(score: GaussianBic, y: int, parents: np.ndarray, gains: np.ndarray) -> float:
    k, lower = len(parents), score.small
    residual = factorise(score.correlation, y, parents, lower)
    column = lower[k + 1]
    for j in range(k):
        # Column j of the inverse factor gives parent j's coefficient and that one's variance.
        column[j] = lower[j, j]
        coefficient, spread = column[j] * lower[k, j], column[j] ** 2
        for i in range(j + 1, k):
            total = 0.0
            for m in range(j, i):
                total -= lower[i, m] * column[m]
            column[i] = total * lower[i, i]
            coefficient += column[i] * lower[k, i]
            spread += column[i] ** 2
        explained = coefficient**2 / spread if spread > 0 else 0.0
        gains[j] = score.penalty - score.rows * math.log(1 + explained / residual)
        if len(score.surcharge):
            gains[j] += score.surcharge[y, parents[j]]
    return _cost(score, residual, y, parents)


@implements(interface.scan_additions, GaussianBic)
def _scan_additions(score: GaussianBic, y: int, parents: np.ndarray, merits: np.ndarray) -> None:
    k = len(parents)
    hold(score, parents)
    _residual_covariances(score.correlation, score.factor, k, y, merits)
    variance = score.variance[k]
    of_y = variance[y] if variance[y] > FLOOR else np.inf
    for x in range(len(merits)):
        merit = merits[x] * merits[x] / (variance[x] * of_y) - score.break_even
        merits[x] = merit if variance[x] > FLOOR else -np.inf
    for x in range(len(score.raised)):
        merits[x] -= score.raised[y, x]
    merits[y] = -np.inf
    for parent in parents:
        merits[parent] = -np.inf


@implements(interface.scan_targets, GaussianBic)
def _scan_targets(score: GaussianBic, parents: np.ndarray, costs: np.ndarray) -> None:
    hold(score, parents)
    for y in range(len(costs)):
        left = score.variance[len(parents), y]
        costs[y] = _cost(score, max(left, FLOOR), y, parents)


@routine
def _cost(score: GaussianBic, residual: float, y: int, parents: np.ndarray) -> float:
    cost = score.rows * math.log(residual) + score.penalty * len(parents)
    if len(score.surcharge):
        for parent in parents:
            cost += score.surcharge[y, parent]
    return cost


@routine
def factorise(correlation: np.ndarray, y: int, parents: np.ndarray, lower: np.ndarray) -> float:
    """Factorise the family, with reciprocals on the diagonal. Return y's residual variance."""
    for i in range(len(parents)):
        add_row(correlation, parents[:i], parents[i], lower)
    return add_row(correlation, parents, y, lower)


@routine
def hold(score: GaussianBic, parents: np.ndarray) -> None:
    for k in range(len(parents)):
        parent = parents[k]
        if score.held[k] == parent:
            continue
        score.held[k], score.held[k + 1] = parent, -1
        row, before, after = score.factor[k], score.variance[k], score.variance[k + 1]
        _residual_covariances(score.correlation, score.factor, k, parent, row)
        scale = 1 / math.sqrt(before[parent]) if before[parent] > FLOOR else 0.0
        for x in range(len(row)):
            row[x] *= scale
            after[x] = before[x] - row[x] * row[x]


@routine
def _residual_covariances(
    correlation: np.ndarray, factor: np.ndarray, k: int, v: int, out: np.ndarray
) -> None:
    """The covariance of `v` with every variable, given the first `k` held parents."""
    # Several rows in one pass, since storing `out` takes longer than the arithmetic does.
    source = correlation[v]
    if k % 2:
        row, weight = factor[0], factor[0, v]
        for x in range(len(out)):
            out[x] = source[x] - weight * row[x]
    else:
        for x in range(len(out)):
            out[x] = source[x]
    for j in range(k % 2, k, 2):
        row, weight = factor[j], factor[j, v]
        next_row, next_weight = factor[j + 1], factor[j + 1, v]
        for x in range(len(out)):
            out[x] = out[x] - weight * row[x] - next_weight * next_row[x]
