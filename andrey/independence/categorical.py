"""Pearson's chi-square and the likelihood ratio G², summed over the strata of the given variables.

Levels that a stratum lacks add no degrees of freedom. Where some cell expects few rows, the
statistics stray from that chi-square, and the p-value comes from what the margins allow by chance.
That is always judged by G², since one row in a nearly empty cell can make Pearson's any size.
"""

import math
from typing import NamedTuple

import numpy as np

from andrey.compiled import implements, routine
from andrey.independence.chi_square import ChiSquareTest, log_tail, statistic
from andrey.independence.pairings import exact_log_p, ratio_moments
from andrey.independence.verdict import NO_VERDICT, are_too_few
from andrey.statistics.codes import Counts
from andrey.statistics.counts import (
    COUNT,
    X_LEVEL,
    Y_LEVEL,
    Tally,
    entropy_terms,
    new_tally,
    stratum_end,
    tabulate,
)

_GRID = 2.0**-32  # sums of its multiples do not depend on the order of the strata
_WELL_FILLED = 5.0  # rows expected in every cell
_NORMAL_TAILS = 100.0  # with fewer than this, the chi-square is still too thin beyond `_FAR_TAIL`
_FAR_TAIL = math.log(0.001)
_BEYOND_DOUBT = 60.0  # chance gives G² a mean of at most 3 for each degree of freedom
_NO_VARIANCE = 1e-6


class Contingency(NamedTuple):
    tally: Tally
    is_likelihood_ratio: bool
    has_yates_correction: bool  # on a single table of two by two
    is_textbook: bool  # the p-value is the chi-square's, however few rows a cell expects
    terms: np.ndarray  # [n]: 2 n ln n, of which G² is made
    totals: np.ndarray  # working space: the two margins of one stratum, without their zeros
    slopes: np.ndarray  # working space: a number for each level


class _Sums(NamedTuple):
    """Over the strata of one test."""

    pearson: float
    ratio: float
    freedom: float
    least_expected: float  # in any cell of a stratum where both x and y vary
    last_start: int  # the first cell of the last such stratum
    spare_rows: int  # the rows, less one for each stratum after the first


class _ContingencyTest(ChiSquareTest):
    def as_textbook(self) -> ChiSquareTest:
        return ChiSquareTest(lambda: self.new_engine()._replace(is_textbook=True), self.effort)


def contingency_test(counts: Counts, name: str, *, yates: bool = False) -> ChiSquareTest:
    effort = 100 + counts.codes.shape[1] / 10
    return _ContingencyTest(lambda: new_contingency(counts, name, yates=yates), effort)


def new_contingency(counts: Counts, name: str = "chisq", *, yates: bool = False) -> Contingency:
    """One thread's engine, for `statistic`."""
    terms, levels = entropy_terms(counts.codes.shape[1], 1.0, _GRID), counts.levels.max()
    space = np.empty((2, levels + 1), int), np.empty(levels)
    return Contingency(new_tally(counts), name == "gsq", yates, False, terms, *space)


@implements(statistic, Contingency)
def _statistic(
    engine: Contingency, x: int, y: int, given: np.ndarray
) -> tuple[float, float, float]:
    t = engine.tally
    count = tabulate(t, given, x, y)
    sums = _sum_strata(engine, count)
    if are_too_few(sums.spare_rows, 2, len(engine.terms) - 1):
        return NO_VERDICT
    if sums.freedom == 0:
        # Either the given variables determine one of the two, or gaps leave it a single level.
        return (0.0, 0.0, 0.0) if _both_vary(t, count) else NO_VERDICT

    value = sums.ratio if engine.is_likelihood_ratio else sums.pearson
    has_yates = engine.has_yates_correction and not engine.is_likelihood_ratio
    if has_yates and len(given) == 0 and sums.freedom == 1:
        observed, height, width, rows = _first_cell(engine, 0, count)
        gap = abs(observed - height * width / rows)
        value *= (1 - 0.5 / gap) ** 2 if gap > 0.5 else 0.0
    if engine.is_textbook or sums.least_expected >= _NORMAL_TAILS:
        return value, sums.freedom, log_tail(value, sums.freedom)
    if sums.least_expected < _WELL_FILLED:
        return value, sums.freedom, _log_p_given_margins(engine, count, sums)
    log_p = log_tail(value, sums.freedom)
    if log_p < _FAR_TAIL:
        log_p = max(log_p, min(_log_p_given_margins(engine, count, sums), _FAR_TAIL))
    return value, sums.freedom, log_p


@routine
def _sum_strata(engine: Contingency, count: int) -> _Sums:
    """Both statistics can be summed over the occupied cells alone."""
    t, terms = engine.tally, engine.terms
    pearson = ratio = freedom = 0.0
    least_expected, last_start, spare_rows, start = np.inf, 0, 1, 0
    while start < count:
        end = stratum_end(t, start, count)
        rows = _add_margins(t, start, end)
        shares, own_ratio = 0.0, terms[rows]
        for cell in range(start, end):
            observed = t.cells[cell, COUNT]
            margins = t.margins[0, t.cells[cell, Y_LEVEL]] * t.margins[1, t.cells[cell, X_LEVEL]]
            shares += observed * (observed * rows - margins) / margins
            own_ratio += terms[observed]
        height, width = _take_margins(engine, start, end)
        if min(height, width) > 1:
            least_product = 1
            for side, levels in ((0, height), (1, width)):
                least = rows
                for total in engine.totals[side, :levels]:
                    own_ratio -= terms[total]
                    least = min(least, total)
                least_product *= least
            pearson, ratio = pearson + shares, ratio + own_ratio
            freedom += (height - 1) * (width - 1)
            least_expected, last_start = min(least_expected, least_product / rows), start
        spare_rows += rows - 1
        start = end
    pearson, ratio = max(pearson, 0.0), max(ratio, 0.0)
    return _Sums(pearson, ratio, freedom, least_expected, last_start, spare_rows)


@routine
def _log_p_given_margins(engine: Contingency, count: int, sums: _Sums) -> float:
    """Exact for two by two. Otherwise from a chi-square fitted to the mean and variance of G²."""
    if sums.ratio > 3 * sums.freedom + _BEYOND_DOUBT:
        return log_tail(sums.ratio, sums.freedom)
    if sums.freedom == 1 and sums.least_expected < _WELL_FILLED:
        observed, height, width, rows = _first_cell(engine, sums.last_start, count)
        return _on_grid(exact_log_p(observed, height, width, rows))
    mean, variance = _moments(engine, count)
    if variance < _NO_VARIANCE:
        return 0.0  # every pairing gives the same
    if variance <= 2 * mean:
        # Squeezing a chi-square would thin its tail, and that of G² is no thinner than the usual.
        return log_tail(sums.ratio - mean + variance / 2, variance / 2)
    # Rare meetings widen G², and raise it in steps. A smooth tail must be read before the step.
    step = variance / mean
    return log_tail((sums.ratio - (step - 2)) * 2 / step, mean * 2 / step)


@routine
def _moments(engine: Contingency, count: int) -> tuple[float, float]:
    mean, variance, start = 0.0, 0.0, 0
    while start < count:
        end = stratum_end(engine.tally, start, count)
        rows = _add_margins(engine.tally, start, end)
        height, width = _take_margins(engine, start, end)
        if min(height, width) > 1:
            heights, widths = engine.totals[0, :height], engine.totals[1, :width]
            own = ratio_moments(heights, widths, rows, engine.terms, engine.slopes)
            mean, variance = mean + _on_grid(own[0]), variance + _on_grid(own[1])
        start = end
    return mean, variance


@routine
def _on_grid(value: float) -> float:
    """Coarse enough that the order of the levels, and so of a sum, cannot break a tie."""
    return np.rint(value * 2.0**24) / 2.0**24


@routine
def _both_vary(t: Tally, count: int) -> bool:
    x_varies = y_varies = False
    for cell in range(count):
        x_varies |= t.cells[cell, X_LEVEL] != t.cells[0, X_LEVEL]
        y_varies |= t.cells[cell, Y_LEVEL] != t.cells[0, Y_LEVEL]
    return x_varies and y_varies


@routine
def _first_cell(engine: Contingency, start: int, count: int) -> tuple[int, int, int, int]:
    """The count in the first cell of a stratum, its two margins, and the stratum's rows."""
    end = stratum_end(engine.tally, start, count)
    rows = _add_margins(engine.tally, start, end)
    _take_margins(engine, start, end)
    return engine.tally.cells[start, COUNT], engine.totals[0, 0], engine.totals[1, 0], rows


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
        of_row, of_column = t.margins[0, row], t.margins[1, column]
        t.margins[0, row] = t.margins[1, column] = 0
        engine.totals[0, height], engine.totals[1, width] = of_row, of_column
        height, width = height + (of_row > 0), width + (of_column > 0)
    return height, width
