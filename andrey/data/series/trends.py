"""Growth, trends and unit roots."""

import math

import numpy as np

from andrey.data.series.own_past import OwnPast, usable_order
from andrey.data.series.recipe import Recipe
from andrey.data.series.rows import Terms, Timeline
from andrey.data.series.seasons import FALSE_ALARMS
from andrey.statistics.stepwise import correlations_of, gain_of, select_forward

_HIGHEST_DEGREE = 4
_STEPS_PER_DEGREE = 15
_PERSISTENT = 0.9
_CLEAR_GAIN = 30.0
_SPEEDING = 2.0  # a walk, or a series that returns, all but never reaches this
# Beside a unit root, a term gains this much more by chance than a chi-square would.
_ALLOWANCE = 6.0
_RETURNS = 16.0  # a squared Dickey-Fuller t, beyond its 0.2% point
_FEWEST_STEPS_FOR_LEVELS, _FEWEST_STEPS_TO_TELL = 30, 200
_MOST = 0.85  # of the series
_DRIFTS = 2.5  # standard errors


def growing(values: np.ndarray, line: Timeline) -> np.ndarray:
    """The persistent series whose changes are in proportion to their size (Box and Cox 1964)."""
    found = np.zeros(values.shape[1], bool)
    positive = np.flatnonzero(np.nanmin(values, axis=0) > 0)
    if len(positive):
        logs = np.log(values[:, positive])
        plain = OwnPast(values[:, positive], line, Recipe(), 1).fit()
        logged = OwnPast(logs, line, Recipe(), 1).fit()
        gains = logged.gain_over(plain) - 2 * logged.freedom * np.nanmean(
            logs[line.rows_with_past(1)], axis=0
        )
        # Where the noise does not tell, the growth itself may: it speeds up, unless in logarithms.
        speeding = _speeding(values[:, positive], line)
        compounds = (speeding > _SPEEDING) & (np.abs(_speeding(logs, line)) < speeding / 2)
        found[positive] = ((gains > _CLEAR_GAIN) | compounds) & (logged.slopes[:, 0] > _PERSISTENT)
    return found


def _speeding(values: np.ndarray, line: Timeline) -> np.ndarray:
    """The t statistic of each column's changes on its level, by White's standard error."""
    rows = line.rows_with_past(1)
    levels, changes = values[rows - 1], values[rows] - values[rows - 1]
    products = (levels - np.nanmean(levels, axis=0)) * (changes - np.nanmean(changes, axis=0))
    return np.nansum(products, axis=0) / (np.sqrt(np.nansum(products**2, axis=0)) + 1e-300)


def with_trend(values: np.ndarray, line: Timeline, recipe: Recipe) -> Recipe:
    """The lowest degree that no higher one clearly improves on, for any series."""
    order, span = usable_order(line, 2), int(np.ptp(line.steps))
    bar = 2 * math.log(values.shape[1] / FALSE_ALARMS) + _ALLOWANCE
    highest = min(_HIGHEST_DEGREE, max(span // _STEPS_PER_DEGREE, 1))
    past = OwnPast(values, line, recipe.changed(trend=highest), order)
    chosen, best = 0, past.fit(spared=highest)
    for degree in range(1, highest + 1):
        fit = past.fit(spared=highest - degree)
        if fit.gain_over(best).max() > bar + _ALLOWANCE * (degree - 1):
            chosen, best = degree, fit
    return recipe.changed(trend=chosen)


def wandering(values: np.ndarray, line: Timeline, recipe: Recipe) -> np.ndarray:
    """The series that have a unit root, and whose level bears on nothing. Their changes are read.

    The bound is about the 1% point of Dickey and Fuller's (1979) coefficient test, and falls with
    the number of units towards the mean that Harris and Tzavalis (1999) give.
    """
    slopes = OwnPast(values, line, recipe, usable_order(line, 2)).lag_slopes()
    pull = (1 - slopes.sum(axis=1)) / np.maximum(1 + slopes[:, 1:].sum(axis=1), 0.05)
    steps = line.length + 1
    usual, degree = (7.5 if recipe.unit_trends else 3), max(recipe.trend, recipe.unit_trends)
    bound = usual + (17 + 9 * degree) / math.sqrt(line.unit_count)
    found = (pull * steps < bound) & (pull - usual / steps < 1 - _PERSISTENT + 5 / steps)
    if steps < _FEWEST_STEPS_TO_TELL and found.mean() < _MOST:
        # So short a series cannot be told from a slow one, unless it drifts or its company does.
        changes = np.nan_to_num(line.changes(values))
        drifts = np.abs(changes.sum(axis=0)) > _DRIFTS * np.sqrt((changes**2).sum(axis=0))
        found &= drifts & (not recipe.date_levels)
    if found.any() and line.length >= _FEWEST_STEPS_FOR_LEVELS:
        found &= ~_levels_that_matter(values, line, recipe, found)
    return found


def _levels_that_matter(
    values: np.ndarray, line: Timeline, recipe: Recipe, wanders: np.ndarray
) -> np.ndarray:
    """A series that is drawn towards another's level needs both as they are (Engle and Granger
    1987). Their changes would show that one link at many lags."""
    d, lags, roots = values.shape[1], usable_order(line, 3), np.flatnonzero(wanders)
    rows = line.rows_with_past(lags + 1)
    matters = np.zeros(d, bool)
    if len(rows) < _FEWEST_STEPS_FOR_LEVELS:
        return matters
    terms, read = Terms(line.at(rows), recipe), np.where(wanders, line.changes(values), values)
    blocks = [*(read[rows - lag] for lag in range(lags + 1)), values[rows - 1][:, roots]]
    correlation = correlations_of([terms.remove(block) for block in blocks])
    first_level = d * (lags + 1)
    penalties = np.full(len(correlation), math.log(len(rows)) + 2 * math.log(d * lags))
    penalties[:d] = np.inf
    penalties[first_level:] = 2 * math.log(d * len(roots) / FALSE_ALARMS) + _ALLOWANCE
    for y in range(d):
        # Its own level, or its own last value, comes first: the gap between the two is what pulls.
        own = first_level + int(np.searchsorted(roots, y)) if wanders[y] else d + y
        chosen = select_forward(correlation, y, len(rows) - terms.count, penalties, [own])
        if others := [roots[x - first_level] for x in chosen[1:] if x >= first_level]:
            matters[[y, *others]] = True
        elif wanders[y]:
            # A series that only inherits its slowness returns quickly, once its causes are known.
            gain = gain_of(correlation, y, len(rows) - terms.count, own, chosen[1:])
            matters[y] |= -gain > _RETURNS + _ALLOWANCE * recipe.trend
    return matters
