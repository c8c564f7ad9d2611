"""What the residual of an additive fit may still hold: products, an uneven spread, and a shape.

Each function returns twice the log-likelihood that it gains, less its price, or else 0. The fitted
level serves beside the parents, since effects often multiply, and noise often grows with the level.
Without it, any other effect of the same causes would be taken as a parent to stand in for it.
"""

import math
from typing import NamedTuple

import numpy as np

from andrey.compiled import routine
from andrey.scores.additive import (
    LEAST_RESIDUAL,
    MOST_COLUMNS,
    Basis,
    Fit,
    add_multiple,
    least_columns,
    mean_product,
    standardise,
)
from andrey.statistics.entropy import density_space, shape_gain, sum_of_logs, sums_of_powers

_MOST_PARENTS_WITH_PRODUCTS = 8
_MOST_PRODUCTS = 6
_WORTH_A_LOOK = 0.5  # of its price, for a product before the regressors are taken out of it
_SPREAD_COLUMNS = 4  # of each parent
_LEAST_SPREAD = 0.25  # of the mean spread


class Noise(NamedTuple):
    """Series in single precision, all but the first of them working space."""

    residual: np.ndarray
    level: np.ndarray  # the fitted values and their squares, uncorrelated and standardised
    evened: np.ndarray
    first: np.ndarray
    second: np.ndarray
    density: np.ndarray
    slopes: np.ndarray


def new_noise(rows: int) -> Noise:
    residual, evened, first, second = np.zeros((4, rows), np.float32)
    level = np.zeros((2, rows), np.float32)
    return Noise(
        residual, level, evened, first, second, density_space(rows), np.empty(MOST_COLUMNS)
    )


@routine
def density_gain(n: Noise, series: np.ndarray, price: float) -> float:
    return max(shape_gain(series, n.first, n.second, n.density) - price, 0.0)


@routine
def fill_level(n: Noise, target: np.ndarray) -> None:
    level, square = n.level[0], n.level[1]
    for i in range(len(level)):
        level[i] = target[i] - n.residual[i]
    standardise(level)
    for i in range(len(level)):
        square[i] = level[i] * level[i] - np.float32(1)
    add_multiple(square, -mean_product(square, level), level)
    standardise(square)


@routine
def take_products(
    b: Basis, f: Fit, n: Noise, parents: np.ndarray, size: int, price: float
) -> float:
    """Take from the residual the products of two parents, or with the level, the best first."""
    count, rows, product, total = len(parents), len(n.residual), n.first, 0.0
    if not 2 <= count <= _MOST_PARENTS_WITH_PRODUCTS:
        return total
    for _ in range(_MOST_PRODUCTS):
        variance = max(mean_product(n.residual, n.residual), LEAST_RESIDUAL)
        best_p, best_q, best = -1, -1, _WORTH_A_LOOK * price * variance / rows
        # Place `count` stands for the level.
        for p in range(count + 1):
            for q in range(p + (p == count)):
                if _fill_product(b, f, n, parents, p, q):
                    explained = mean_product(product, n.residual) ** 2 / mean_product(
                        product, product
                    )
                    if explained > best:
                        best_p, best_q, best = p, q, explained
        if best_p < 0:
            break
        _fill_product(b, f, n, parents, best_p, best_q)
        _take_out_regressors(b, f, n.slopes, product, size)
        own, shared = mean_product(product, product), mean_product(product, n.residual)
        left = max(variance - shared**2 / max(own, LEAST_RESIDUAL), LEAST_RESIDUAL)
        gain = rows * math.log(variance / left) - price
        if gain <= 0 or own <= LEAST_RESIDUAL:
            break
        add_multiple(n.residual, -shared / own, product)
        total += gain
    return total


@routine
def _fill_product(b: Basis, f: Fit, n: Noise, parents: np.ndarray, p: int, q: int) -> bool:
    """Put the centred product in `n.first`. A category of more than two levels has none."""
    for k in (p, q):
        if k < len(parents) and least_columns(b, parents[k]) > 1:
            return False
    one = b.series[f.members[f.starts[p]]] if p < len(parents) else n.level[0]
    other = b.series[f.members[f.starts[q]]] if q < len(parents) else n.level[0]
    mean, product = np.float32(mean_product(one, other)), n.first
    for i in range(len(product)):
        product[i] = one[i] * other[i] - mean
    return True


@routine
def _take_out_regressors(
    b: Basis, f: Fit, slopes: np.ndarray, series: np.ndarray, size: int
) -> None:
    for i in range(size):
        slopes[i] = mean_product(series, b.series[f.members[f.chosen[i]]])
        for earlier in range(i):
            slopes[i] -= f.pivots[earlier, f.chosen[i]] * slopes[earlier]
    for i in range(size - 1, -1, -1):
        slopes[i] /= f.variances[i]
        for later in range(i + 1, size):
            slopes[i] -= f.pivots[i, f.chosen[later]] * slopes[later]
        add_multiple(series, -slopes[i], b.series[f.members[f.chosen[i]]])


@routine
def spread_and_density_gain(
    b: Basis, n: Noise, parents: np.ndarray, column_price: float, price: float
) -> tuple[float, bool]:
    """Also say whether the spread is uneven. If so, the residual is left evened out."""
    rows, even = len(n.residual), density_gain(n, n.residual, price)
    for i in range(rows):
        n.evened[i] = n.residual[i]
    # The spread is a product of one factor for the level and one for each parent, the best first.
    cost, is_uneven = 0.0, False
    for _ in range(len(parents) + 1):
        best, best_gain, best_price = -1, 0.0, 0.0
        for i in range(rows):
            n.first[i] = abs(n.evened[i])
        for p in range(len(parents) + (len(parents) > 1)):
            gain, paid = _fit_spread(b, n, parents, p, column_price, False)
            if gain - paid - price > best_gain:
                best, best_gain, best_price = p, gain - paid - price, paid + price
        if best < 0:
            break
        _fit_spread(b, n, parents, best, column_price, True)
        for i in range(rows):
            n.second[i] = max(n.second[i], np.float32(_LEAST_SPREAD))
            n.evened[i] /= n.second[i]
        cost, is_uneven = cost + 2 * sum_of_logs(n.second) + best_price, True
    if not is_uneven:
        return even, False
    gain = rows * math.log(sums_of_powers(n.residual)[0] / sums_of_powers(n.evened)[0]) - cost
    gain += density_gain(n, n.evened, price)
    if not gain > even:
        return even, False
    for i in range(rows):
        n.residual[i] = n.evened[i]
    return gain, True


@routine
def _fit_spread(
    b: Basis, n: Noise, parents: np.ndarray, p: int, column_price: float, fills: bool
) -> tuple[float, float]:
    """The chi-square and the price of the sizes in `n.first` on the columns of parent p, or on the
    level if p is past the last. With `fills`, put the fitted spread in `n.second`."""
    if p == len(parents):
        columns = n.level
    else:
        # The line of its ranks if it has one, and its smoothest splines, which hardly overlap.
        x = parents[p]
        start = b.first[x] + max(b.lines[x] - 1, 0)
        stop = min(start + _SPREAD_COLUMNS, b.first[x + 1]) if b.lines[x] else b.first[x + 1]
        columns = b.series[start:stop]
    sizes, rows = n.first, len(n.first)
    squares, mean = sums_of_powers(sizes)
    mean /= rows
    variance, gain, price = squares / rows - mean**2, 0.0, 0.0
    if fills:
        for i in range(rows):
            n.second[i] = 1.0
    for k in range(len(columns)):
        slope = mean_product(sizes, columns[k])
        if rows * slope**2 > column_price * variance:
            gain, price = gain + rows * slope**2 / variance, price + column_price
            if fills:
                add_multiple(n.second, slope / mean, columns[k])
    return gain, price
