"""One column's regression over environments of different weight, from their sums of products."""

import math
from typing import NamedTuple

import numpy as np

from andrey.compiled import routine, summing
from andrey.scores.changing.series import Series
from andrey.statistics.cholesky import FLOOR
from andrey.statistics.sums import dot

# The residual where nothing is changed: its mean and variance, and the rows behind each.
MEAN, VARIANCE, WORTH, ROWS = range(4)


class Fit(NamedTuple):
    """Working space, which also holds the result for the column last fitted."""

    members: np.ndarray  # the columns of the parents, and then that of the child
    slopes: np.ndarray  # the residual is the sum of these times the members, so the last is 1
    kinds: np.ndarray
    margins: np.ndarray  # how much more SAME would cost than the best change
    offsets: np.ndarray  # the residual's mean in each environment
    squares: np.ndarray  # its sum of squares about that
    usual: np.ndarray  # at MEAN, VARIANCE, WORTH and ROWS
    sums: np.ndarray  # [pair of members, environment]
    within: np.ndarray  # the weight of each environment's rows about their mean
    between: np.ndarray  # and of that mean
    apart: np.ndarray  # [member, environment]: its mean less the usual one
    lower: np.ndarray
    solved: np.ndarray


def new_fit(most: int, environments: int) -> Fit:
    """For up to `most` members."""
    margins, offsets, squares, within, between = np.zeros((5, environments))
    return Fit(
        members=np.zeros(most + 1, int),
        slopes=np.zeros(most),
        kinds=np.zeros(environments, int),
        margins=margins,
        offsets=offsets,
        squares=squares,
        usual=np.zeros(4),
        sums=np.empty((most * (most + 1) // 2, environments)),
        within=within,
        between=between,
        apart=np.empty((most, environments)),
        lower=np.empty((most + 1, most + 1)),
        solved=np.empty(most),
    )


@routine
def regress(s: Series, f: Fit, size: int) -> float:
    """Weighted least squares. Return the weighted sum of squares that is left."""
    lower, pair, total = f.lower, 0, max(total_of(f.between), FLOOR)
    left = 0.0
    for i in range(size):
        means = s.means[f.members[i]]
        centre = dot(f.between, means) / total
        for e in range(len(means)):
            f.apart[i, e] = means[e] - centre
        for j in range(i + 1):
            entry = left = _products(f.within, f.sums[pair], f.between, f.apart[i], f.apart[j])
            pair += 1
            for m in range(j):
                left -= lower[i, m] * lower[j, m]
            if j < i:
                lower[i, j] = left * lower[j, j]
            else:  # a reciprocal, or 0 for a member that the earlier ones determine
                lower[i, i] = 1 / math.sqrt(left) if left > 1e-13 * entry + FLOOR else 0.0
    f.slopes[size - 1] = 1.0
    for j in range(size - 2, -1, -1):
        slope = 0.0
        for i in range(j + 1, size):
            slope -= lower[i, j] * f.slopes[i]
        f.slopes[j] = slope * lower[j, j]
    return left


@routine
def find_residuals(s: Series, f: Fit, size: int) -> None:
    f.offsets[:] = 0.0
    f.squares[:] = 0.0
    pair = 0
    for i in range(size):
        means, slope = s.means[f.members[i]], f.slopes[i]
        for e in range(len(means)):
            f.offsets[e] += slope * means[e]
        for j in range(i + 1):
            sums, weight = f.sums[pair], slope * f.slopes[j] * (2 if j < i else 1)
            pair += 1
            for e in range(len(sums)):
                f.squares[e] += weight * sums[e]


@routine
def leverage_of(f: Fit, e: int, size: int) -> float:
    """The variance, in that of the noise, which uncertain slopes give its predicted mean."""
    total = 0.0
    for i in range(size - 1):
        left = f.apart[i, e]
        for j in range(i):
            left -= f.lower[i, j] * f.solved[j]
        f.solved[i] = left * f.lower[i, i]
        total += f.solved[i] ** 2
    return total


@summing
def total_of(a: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i]
    return total


@summing
def _products(
    within: np.ndarray, sums: np.ndarray, between: np.ndarray, a: np.ndarray, b: np.ndarray
) -> float:
    total = 0.0
    for e in range(len(sums)):
        total += within[e] * sums[e] + between[e] * a[e] * b[e]
    return total
