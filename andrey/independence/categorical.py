"""Pearson's chi-square and the likelihood ratio G², summed over the strata of the given variables.

Levels that a stratum lacks add no degrees of freedom. In a sparse table the statistic strays from
that chi-square, so the p-value comes from one with its mean and variance, given the margins.
"""

import math
from typing import NamedTuple

import numpy as np

from andrey.compiled import implements, routine
from andrey.independence.chi_square import ChiSquareTest, log_tail, statistic
from andrey.statistics.codes import Counts
from andrey.statistics.counts import (
    COUNT,
    X_LEVEL,
    Y_LEVEL,
    Tally,
    new_tally,
    stratum_end,
    tabulate,
)

_GRID = 2.0**-24  # sums of its multiples do not depend on the order of the strata
_SPARSE = 10  # rows per cell
_WIDE_SPREAD = 30.0  # from this variance of a count, its share of the mean of G² is the usual one


class Contingency(NamedTuple):
    tally: Tally
    is_likelihood_ratio: bool
    has_yates_correction: bool  # on a single table of two by two
    totals: np.ndarray  # working space: the two margins of one stratum, without their zeros


def contingency_test(counts: Counts, name: str, *, yates: bool = False) -> ChiSquareTest:
    effort = 100 + counts.codes.shape[1] / 20
    return ChiSquareTest(lambda: new_contingency(counts, name, yates=yates), effort)


def new_contingency(counts: Counts, name: str = "chisq", *, yates: bool = False) -> Contingency:
    """One thread's engine, for `statistic`."""
    totals = np.empty((2, counts.levels.max()), int)
    return Contingency(new_tally(counts), name == "gsq", yates, totals)


@implements(statistic, Contingency)
def _statistic(
    engine: Contingency, x: int, y: int, given: np.ndarray
) -> tuple[float, float, float]:
    t = engine.tally
    count = tabulate(t, given, x, y)
    value = freedom = size = counted = 0.0
    start = 0
    while start < count:
        end = stratum_end(t, start, count)
        rows = _add_margins(t, start, end)
        value += _departure(engine, start, end, rows)
        height, width = _take_margins(engine, start, end)
        freedom += (height - 1) * (width - 1)
        size, counted = size + height * width, counted + rows
        start = end

    if size * _SPARSE > counted and freedom > 1:
        mean, variance, start = 0.0, 0.0, 0
        while start < count:
            end = stratum_end(t, start, count)
            rows = _add_margins(t, start, end)
            height, width = _take_margins(engine, start, end)
            if min(height, width) > 1:
                own_mean, own_variance = _moments(engine, height, width, rows)
                mean += np.rint(own_mean / _GRID) * _GRID
                variance += np.rint(own_variance / _GRID) * _GRID
            start = end
        scale = 2 * mean / variance if variance > 0 else 0.0
        return max(value, 0.0), freedom, log_tail(value * scale, mean * scale)
    if (
        engine.has_yates_correction
        and len(given) == 0
        and size == 4
        and not engine.is_likelihood_ratio
    ):
        rows = _add_margins(t, 0, count)
        expected = t.margins[0, t.cells[0, Y_LEVEL]] * t.margins[1, t.cells[0, X_LEVEL]] / rows
        gap = abs(t.cells[0, COUNT] - expected)
        value *= (1 - 0.5 / gap) ** 2 if gap > 0.5 else 0.0
        _take_margins(engine, 0, count)
    return max(value, 0.0), freedom, log_tail(value, freedom)


@routine
def _add_margins(t: Tally, start: int, end: int) -> int:
    rows = 0
    for cell in range(start, end):
        t.margins[0, t.cells[cell, Y_LEVEL]] += t.cells[cell, COUNT]
        t.margins[1, t.cells[cell, X_LEVEL]] += t.cells[cell, COUNT]
        rows += t.cells[cell, COUNT]
    return rows


@routine
def _take_margins(engine: Contingency, start: int, end: int) -> tuple[int, int]:
    """Move the margins into `totals`, and return how many levels each has."""
    t, height, width = engine.tally, 0, 0
    for cell in range(start, end):
        row, column = t.cells[cell, Y_LEVEL], t.cells[cell, X_LEVEL]
        if t.margins[0, row]:
            engine.totals[0, height], t.margins[0, row] = t.margins[0, row], 0
            height += 1
        if t.margins[1, column]:
            engine.totals[1, width], t.margins[1, column] = t.margins[1, column], 0
            width += 1
    return height, width


@routine
def _departure(engine: Contingency, start: int, end: int, rows: int) -> float:
    """Both statistics can be summed over the occupied cells alone."""
    t, total = engine.tally, 0.0
    for cell in range(start, end):
        observed = t.cells[cell, COUNT]
        ratio = (
            observed
            * rows
            / (t.margins[0, t.cells[cell, Y_LEVEL]] * t.margins[1, t.cells[cell, X_LEVEL]])
        )
        total += observed * (2 * math.log(ratio) if engine.is_likelihood_ratio else ratio - 1)
    return total


@routine
def _moments(engine: Contingency, height: int, width: int, rows: int) -> tuple[float, float]:
    """The mean and variance in one stratum, over all pairings of its x's with its y's.

    They are exact for Pearson's statistic (Haldane 1940). G² has its own exact mean, and borrows
    Pearson's relative spread, up to that of a chi-square.
    """
    heights, widths = engine.totals[0, :height], engine.totals[1, :width]
    mean = (height - 1) * (width - 1) * rows / (rows - 1)
    even_x, uneven_x = _spread_terms(heights, rows)
    even_y, uneven_y = _spread_terms(widths, rows)
    variance = rows**2 / (rows - 1) * uneven_x * uneven_y
    if rows > 3:
        variance += 2 * rows / (rows - 3) * even_x * even_y
    if not engine.is_likelihood_ratio:
        return mean, variance
    own_mean = 0.0
    for in_row in heights:
        for in_column in widths:
            own_mean += _mean_of_cell(in_row, in_column, rows)
    return own_mean, (own_mean / mean) ** 2 * min(variance, 2 * mean)


@routine
def _spread_terms(totals: np.ndarray, rows: int) -> tuple[float, float]:
    levels, reciprocals = len(totals), 0.0
    for total in totals:
        reciprocals += rows / total
    uneven = (reciprocals - levels**2) / (rows - 2) if rows > 2 else 0.0
    return (levels - 1) * (rows - levels) / (rows - 1) - uneven, uneven


@routine
def _mean_of_cell(in_row: int, in_column: int, rows: int) -> float:
    """The mean of 2 o ln(o / e) for a hypergeometric count o with mean e."""
    expected = in_row * in_column / rows
    share = (1 - in_row / rows) * (1 - in_column / rows)
    if expected * share > _WIDE_SPREAD:
        return share
    reach = 8 + int(8 * math.sqrt(expected * share))
    lowest = max(0, in_row + in_column - rows, int(expected) - reach)
    weight, weights, total = 1.0, 0.0, 0.0
    for o in range(lowest, min(in_row, in_column, int(expected) + reach) + 1):
        weights += weight
        total += weight * 2 * o * math.log(max(o, 1) / expected)
        weight *= (in_row - o) * (in_column - o) / ((o + 1) * (rows - in_row - in_column + o + 1))
    return total / weights
