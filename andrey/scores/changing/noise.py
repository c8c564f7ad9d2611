"""What the residual of an equation may still hold, over the environments in which it applies.

A sum of curves with Gaussian noise would explain products, an uneven spread or a skewed noise by
reversed and extra edges. So a family may pay for those, as in `andrey.scores.noise`. Here the rows
are those of some environments, each about its own mean and in units of its own noise.
"""

import math
from typing import NamedTuple

import numpy as np

from andrey.compiled import routine, summing
from andrey.scores.additive import LEAST_RESIDUAL, add_multiple, mean_product, standardise
from andrey.statistics.entropy import density_space, shape_gain, sum_of_logs, sums_of_powers

MOST_LINES = 6
_FEWEST_ROWS = 60
_CLIP = 2.5  # deviations, beyond which a cause widens the noise no further
_LEAST_SPREAD = 0.25  # of the mean spread


class Remains(NamedTuple):
    """Every series holds the rows of the environments that are used, one after another."""

    scales: np.ndarray  # per environment: 1 over the deviation of its noise, or 0 if it is not used
    left: np.ndarray
    lines: np.ndarray  # the parents' values, and then the fitted level
    first: np.ndarray
    second: np.ndarray
    density: np.ndarray


def new_remains(environments: int, rows: int) -> Remains:
    left, first, second = np.zeros((3, rows), np.float32)
    lines = np.zeros((MOST_LINES + 1, rows), np.float32)
    return Remains(np.zeros(environments), left, lines, first, second, density_space(rows))


@routine
def add_rows(
    r: Remains,
    starts: np.ndarray,
    total: np.ndarray,
    series: np.ndarray,
    weight: float,
    is_scaled: bool,
) -> int:
    """Add the used rows of `series` to `total`, times the weight. Return their count."""
    rows = 0
    for e in range(len(r.scales)):
        if r.scales[e] > 0:
            part = series[starts[e] : starts[e + 1]]
            factor = weight * (r.scales[e] if is_scaled else 1)
            own = total[rows : rows + len(part)]
            for i in range(len(part)):
                own[i] += factor * part[i]
            rows += len(part)
    return rows


@routine
def add_means(
    r: Remains, starts: np.ndarray, total: np.ndarray, means: np.ndarray, weight: float
) -> None:
    rows = 0
    for e in range(len(r.scales)):
        if r.scales[e] > 0:
            own = total[rows : rows + starts[e + 1] - starts[e]]
            mean = np.float32(weight * means[e])
            for i in range(len(own)):
                own[i] += mean
            rows += len(own)


@routine
def noise_gain(r: Remains, starts: np.ndarray, rows: int, lines: int, price: float) -> float:
    """Twice the log-likelihood gained, less the prices. Without `lines`, by the density alone."""
    if rows < _FEWEST_ROWS:
        return 0.0
    for k in range(lines):
        _centre(r.lines[k][:rows])
        standardise(r.lines[k][:rows])
    gain = _take_products(r, starts, rows, lines, price) if lines > 2 else 0.0
    even = _density_gain(r, rows, price)
    uneven = _even_out(r, rows, lines, price)
    if uneven != 0:
        return gain + max(even, uneven + _density_gain(r, rows, price))
    return gain + even


@routine
def _density_gain(r: Remains, rows: int, price: float) -> float:
    return max(shape_gain(r.left[:rows], r.first[:rows], r.second[:rows], r.density) - price, 0.0)


@routine
def _take_products(r: Remains, starts: np.ndarray, rows: int, lines: int, price: float) -> float:
    """Of each two parents, which leaves out the level."""
    left, product, total = r.left[:rows], r.first[:rows], 0.0
    for p in range(lines - 1):
        for q in range(p):
            one, other = r.lines[p][:rows], r.lines[q][:rows]
            for i in range(rows):
                product[i] = one[i] * other[i]
            for k in range(lines):
                add_multiple(product, -mean_product(product, r.lines[k][:rows]), r.lines[k][:rows])
            _centre_within(r, starts, product)
            own, shared = mean_product(product, product), mean_product(product, left)
            share = shared**2 / max(own * mean_product(left, left), LEAST_RESIDUAL)
            gain = -rows * math.log(max(1 - share, LEAST_RESIDUAL)) - price
            if gain > 0:
                add_multiple(left, -shared / own, product)
                total += gain
    return total


@routine
def _even_out(r: Remains, rows: int, lines: int, price: float) -> float:
    """Divide the residual by one factor for each line that its size follows, the best first."""
    left, sizes, spread = r.left[:rows], r.first[:rows], r.second[:rows]
    before, cost = sums_of_powers(left)[0], 0.0
    for _ in range(lines):
        squares, total = sums_of_powers(left)
        variance = max(squares / rows - (total / rows) ** 2, LEAST_RESIDUAL)
        for i in range(rows):
            sizes[i] = abs(left[i])
        best, best_slope = -1, math.sqrt(price * variance / rows)
        for k in range(lines):
            slope = mean_product(sizes, r.lines[k][:rows])
            if abs(slope) > abs(best_slope):
                best, best_slope = k, slope
        if best < 0:
            break
        line, slope = r.lines[best][:rows], best_slope * rows / total
        for i in range(rows):
            spread[i] = max(1 + slope * min(max(line[i], -_CLIP), _CLIP), _LEAST_SPREAD)
            left[i] /= spread[i]
        cost += 2 * sum_of_logs(spread) + price
    return rows * math.log(before / sums_of_powers(left)[0]) - cost if cost else 0.0


@routine
def _centre_within(r: Remains, starts: np.ndarray, series: np.ndarray) -> None:
    rows = 0
    for e in range(len(r.scales)):
        if r.scales[e] > 0:
            _centre(series[rows : rows + starts[e + 1] - starts[e]])
            rows += starts[e + 1] - starts[e]


@summing
def _centre(series: np.ndarray) -> None:
    total = 0.0
    for i in range(len(series)):
        total += series[i]
    mean = np.float32(total / len(series))
    for i in range(len(series)):
        series[i] -= mean
