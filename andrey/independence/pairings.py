"""What chance gives in one contingency table: all pairings of its x's with its y's.

The margins `heights` and `widths` have two or more levels each and no zeros, and sum to `rows`.
"""

import math

import numpy as np

from andrey.compiled import routine

_SMOOTH = 5.0  # from this expected count, a series gives the moments of a cell
_LEAST_WEIGHT = 1e-6  # of a count, in those moments
_NEGLIGIBLE = 1e-9


@routine
def ratio_moments(
    heights: np.ndarray, widths: np.ndarray, rows: int, terms: np.ndarray, space: np.ndarray
) -> tuple[float, float]:
    """The exact mean of G², and nearly its variance. `terms[n]` is 2 n ln n.

    G² is the sum of the cells' terms, less a constant. Each term is a line in its count plus a
    bend. The lines' sum has an exact variance (Hoeffding 1951), and is uncorrelated with the bends.
    """
    mean, bends, lines, overall = terms[rows], 0.0, 0.0, 0.0
    slopes_of_column = space[: len(widths)]
    for j in range(len(widths)):
        slopes_of_column[j] = 0.0
        mean -= terms[widths[j]]
    for height in heights:
        slopes_of_row = 0.0
        for j in range(len(widths)):
            term, slope, bend = _cell_moments(height, widths[j], rows, terms)
            mean, bends = mean + term, bends + bend
            lines += height * widths[j] * slope * slope
            slopes_of_row += widths[j] * slope
            slopes_of_column[j] += height * slope
        mean -= terms[height]
        lines -= height * slopes_of_row**2 / rows
        overall += height * slopes_of_row / rows
    for j in range(len(widths)):
        lines -= widths[j] * slopes_of_column[j] ** 2 / rows
    return mean, bends + max(lines + overall**2, 0.0) / (rows - 1)


@routine
def _cell_moments(
    height: int, width: int, rows: int, terms: np.ndarray
) -> tuple[float, float, float]:
    """The mean of a cell's term, its slope on the count, and what its bend adds to the variance.

    The margins tie the cells' bends together, so each counts for more than its own variance. The
    factor is the one that gives a large table the variance of a chi-square.
    """
    if min(height, width) == 1:
        return 0.0, 0.0, 0.0  # the terms of 0 and 1 are both 0
    expected = height * width / rows
    freedom = (rows - height) * (rows - width) / (rows * (rows - 1))  # the cell's share of it
    if expected >= _SMOOTH:
        lean = (rows - 2 * height) * (rows - 2 * width) / (rows * (rows - 2))
        log = math.log(expected)
        term = 2 * expected * log + freedom * (1 + (freedom / 2 - lean / 3) / expected)
        return term, 2 * log + 2 + (lean - freedom) / expected, 2 * freedom
    weight, weights, total, squares, products = 1.0, 0.0, 0.0, 0.0, 0.0
    for count in range(max(0, height + width - rows), min(height, width) + 1):
        weights += weight
        total += weight * terms[count]
        squares += weight * terms[count] ** 2
        products += weight * terms[count] * (count - expected)
        weight *= _next_chance(count, height, width, rows)
        if weight < _LEAST_WEIGHT * weights:
            break
    term, covariance = total / weights, products / weights
    slope = covariance / (expected * freedom)
    return term, slope, max(squares / weights - term**2 - slope * covariance, 0.0) / freedom


@routine
def exact_log_p(count: int, height: int, width: int, rows: int) -> float:
    """Fisher's two-sided test of two by two, from one cell and its margins."""
    # Go to the cell of the two rarer levels, whose count can be 0.
    if 2 * height > rows:
        count, height = width - count, rows - height
    if 2 * width > rows:
        count, width = height - count, rows - width
    observed = 0.0  # the chances are logarithms, and relative to that of 0
    for k in range(count):
        observed += math.log(_next_chance(k, height, width, rows))
    chance = everything = as_rare = 0.0
    for k in range(min(height, width) + 1):
        everything += math.exp(chance)
        if chance <= observed + _NEGLIGIBLE:
            as_rare += math.exp(chance - observed)
        chance += math.log(_next_chance(k, height, width, rows))
        if k >= count and chance < min(observed, 0.0) + math.log(_NEGLIGIBLE):
            break
    return min(observed + math.log(as_rare / everything), 0.0)


@routine
def _next_chance(count: int, height: int, width: int, rows: int) -> float:
    """The hypergeometric chance of `count + 1`, over that of `count`."""
    return (height - count) * (width - count) / ((count + 1) * (rows - height - width + count + 1))
