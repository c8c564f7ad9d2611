"""The mean of one variable as a sum of curves of its parents, from their splines' products."""

import math
from typing import NamedTuple

import numpy as np

from andrey.compiled import routine, summing

MOST_COLUMNS = 160  # of one family's blocks
_LEAST_VARIANCE = 1e-7  # a column with less left is one of the others
LEAST_RESIDUAL = 1e-7  # the series are in single precision


class Basis(NamedTuple):
    """The blocks of `andrey.statistics.splines`, one after another."""

    series: np.ndarray  # [column, row], in single precision
    products: np.ndarray  # their mean products
    first: np.ndarray  # the block of variable v is `first[v] : first[v + 1]`
    is_stop: np.ndarray  # per column: a model may end its variable's block here
    lines: np.ndarray  # per variable
    is_smooth: np.ndarray  # per variable


class Fit(NamedTuple):
    """One regression, and working space. Its target is the last of `members`."""

    members: np.ndarray  # the parents' blocks, as columns of the basis
    starts: np.ndarray  # per parent: where its block starts in `members`
    taken: np.ndarray  # per parent: how many of its columns the regression has
    left: np.ndarray  # the members' covariances, given those columns
    chosen: np.ndarray  # those columns as places in `members`, in the order of their entry
    pivots: np.ndarray  # for each: its row of `left` on entry, over its own variance then
    variances: np.ndarray  # for each: that variance
    slopes: np.ndarray  # for each
    small: np.ndarray


def new_fit(d: int) -> Fit:
    size = MOST_COLUMNS + 1
    members, chosen = np.empty((2, size), int)
    starts, taken = np.empty((2, d + 1), int)
    variances, slopes = np.empty((2, size))
    left, pivots = np.empty((2, size, size))
    return Fit(members, starts, taken, left, chosen, pivots, variances, slopes, np.empty((34, 34)))


@routine
def column_of(b: Basis, v: int, k: int, scale: int) -> int:
    """Column k of a block. On the scale of ranks, which is 1, its two lines change places."""
    return b.first[v] + (1 - k if scale and k < 2 and b.lines[v] == 2 else k)


@routine
def least_columns(b: Basis, v: int) -> int:
    return 1 if b.lines[v] else b.first[v + 1] - b.first[v]


@routine
def fit_mean(
    b: Basis, f: Fit, y: int, parents: np.ndarray, scale: int, price: float
) -> tuple[int, float]:
    """Each parent enters with its line, and then the curves that earn `price` a column.

    Return how many columns were chosen, or -1 if too many are needed, and the variance left.
    """
    rows, count = b.series.shape[1], 0
    for p in range(len(parents)):
        x, f.starts[p] = parents[p], count
        for k in range(b.first[x + 1] - b.first[x]):
            if count == MOST_COLUMNS:
                return -1, 1.0
            f.members[count] = column_of(b, x, k, scale)
            count += 1
    f.starts[len(parents)], f.members[count] = count, column_of(b, y, 0, scale)
    for i in range(count + 1):
        products, row = b.products[f.members[i]], f.left[i]
        for j in range(count + 1):
            row[j] = products[np.uint64(f.members[j])]

    size = 0
    for p in range(len(parents)):
        f.taken[p] = 0
        size = _extend(f, p, least_columns(b, parents[p]), size, count)
    while True:
        best, best_columns, best_gain = -1, 0, 0.0
        for p in range(len(parents)):
            columns, gain = _best_extension(b, f, p, count, price, rows - size)
            if gain > best_gain and 4 * (size + columns) < rows:
                best, best_columns, best_gain = p, columns, gain
        if best < 0:
            break
        size = _extend(f, best, best_columns, size, count)

    for i in range(size - 1, -1, -1):
        f.slopes[i] = f.pivots[i, count]
        for later in range(i + 1, size):
            f.slopes[i] -= f.pivots[i, f.chosen[later]] * f.slopes[later]
    return size, max(f.left[count, count], LEAST_RESIDUAL)


@routine
def _extend(f: Fit, p: int, columns: int, size: int, count: int) -> int:
    """Regress all members on the next columns of parent p. Return the regression's new size."""
    for place in range(f.starts[p] + f.taken[p], f.starts[p] + f.taken[p] + columns):
        if f.left[place, place] > _LEAST_VARIANCE:
            pivot, own, scale = f.pivots[size], f.left[place], 1 / f.left[place, place]
            for j in range(count + 1):
                pivot[j] = own[j] * scale
            for i in range(count + 1):
                row, weight = f.left[i], f.left[i, place]
                for j in range(count + 1):
                    row[j] -= weight * pivot[j]
            f.chosen[size], f.variances[size] = place, 1 / scale
            size += 1
    f.taken[p] += columns
    return size


@routine
def _best_extension(
    b: Basis, f: Fit, p: int, count: int, price: float, rows: int
) -> tuple[int, float]:
    """How many more columns of parent p gain the most over their price, and that gain."""
    start, lower = f.starts[p] + f.taken[p], f.small
    whole = left = max(f.left[count, count], LEAST_RESIDUAL)
    of_y, best, best_gain = lower[-1], 0, 0.0
    for i in range(f.starts[p + 1] - start):
        own, shared = f.left[start + i, start + i], f.left[start + i, count]
        for j in range(i):
            entry = f.left[start + i, start + j]
            for m in range(j):
                entry -= lower[i, m] * lower[j, m]
            lower[i, j] = entry * lower[j, j]
            own, shared = own - lower[i, j] ** 2, shared - lower[i, j] * of_y[j]
        lower[i, i] = 1 / math.sqrt(own) if own > _LEAST_VARIANCE else 0.0
        of_y[i] = shared * lower[i, i]
        left = max(left - of_y[i] ** 2, LEAST_RESIDUAL)
        if b.is_stop[f.members[start + i]]:
            gain = rows * math.log(whole / left) - price * (i + 1 + (f.taken[p] == 1))
            if gain > best_gain:
                best, best_gain = i + 1, gain
    return best, best_gain


@routine
def fill_residual(b: Basis, f: Fit, size: int, count: int, residual: np.ndarray) -> None:
    target = b.series[f.members[count]]
    for i in range(len(residual)):
        residual[i] = target[i]
    for k in range(size):
        add_multiple(residual, -f.slopes[k], b.series[f.members[f.chosen[k]]])


@routine
def add_multiple(total: np.ndarray, weight: float, series: np.ndarray) -> None:
    single = np.float32(weight)
    for i in range(len(total)):
        total[i] += single * series[i]


@routine
def standardise(centred: np.ndarray) -> None:
    variance = mean_product(centred, centred)
    scale = np.float32(1 / math.sqrt(variance) if variance > LEAST_RESIDUAL else 0.0)
    for i in range(len(centred)):
        centred[i] *= scale


@summing
def mean_product(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total / len(a)
