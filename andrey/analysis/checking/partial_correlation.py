"""Tests of zero partial correlation that keep their level far out in the tail.

Among thousands of tests only that tail decides. There Fisher's z rejects too often on few rows, and
so does Student's t on skewed columns.
"""

import math
from typing import NamedTuple

import numpy as np

_DETERMINED = 1e-12  # with less of its variance left, a variable has nothing to test
_NO_SKEW = 1e-9
_TAIL = 2.0  # from this t, skewness is allowed for


class Measure(NamedTuple):
    statistic: float  # a chi-square, or the square of t
    dof: float
    log_p: float
    correlation: float | None  # partial, in a continuous table
    rows: int


def partial_tests(
    correlation: np.ndarray,
    rows: int,
    standard: np.ndarray | None,
    tested: list[int],
    given: list[int],
) -> list[Measure | None]:
    """The first of `tested` against each of the rest. `standard` holds the rows, if known."""
    from scipy.special import stdtr

    freedom = rows - len(given) - 2
    shared = correlation[np.ix_(given, tested)]
    try:
        slopes = np.linalg.solve(correlation[np.ix_(given, given)], shared)
    except np.linalg.LinAlgError:
        freedom = 0
    if freedom < 1:
        return [None] * (len(tested) - 1)
    left = 1 - (slopes * shared).sum(axis=0)
    is_valid = np.minimum(left[0], left[1:]) > _DETERMINED
    covariance = correlation[tested[0], tested[1:]] - slopes[:, 0] @ shared[:, 1:]
    partial = np.where(is_valid, covariance, 0) / np.sqrt(np.where(is_valid, left[0] * left[1:], 1))
    squares = np.minimum(partial**2, 1 - 1e-15)
    t = np.sqrt(freedom * squares / (1 - squares))

    reduced, far = t.copy(), np.flatnonzero(t > _TAIL)
    if standard is not None and len(far):
        own = np.append(0, far + 1)
        residuals = standard[:, np.take(tested, own)] - standard[:, given] @ slopes[:, own]
        skews = (residuals * residuals * residuals).mean(axis=0) / left[own] ** 1.5
        # Over all pairings of the rows, the correlation itself has about this skewness.
        skew = np.sign(partial[far]) * skews[0] * skews[1:] / math.sqrt(rows)
        far, skew = far[skew > _NO_SKEW], skew[skew > _NO_SKEW]
        reduced[far] = _unskewed(t[far], skew)
    log_p = np.log(np.maximum(2 * stdtr(freedom, -reduced), np.finfo(float).tiny))
    columns = (column.tolist() for column in (is_valid, t * t, log_p, partial))
    return [
        Measure(value, 1.0, log, r, rows) if valid else None
        for valid, value, log, r in zip(*columns, strict=True)
    ]


def _unskewed(t: np.ndarray, skew: np.ndarray) -> np.ndarray:
    """As far out in a symmetric distribution as t is in a gamma (Wilson and Hilferty 1931)."""
    return np.minimum(6 / skew * np.expm1(np.log1p(skew * t / 2) / 3) + skew / 6, t)
