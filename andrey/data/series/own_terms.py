"""Trends and seasons that differ between the units of a panel."""

import math

import numpy as np

from andrey.data.series.own_past import OwnPast, usable_order
from andrey.data.series.recipe import Recipe
from andrey.data.series.rows import Timeline
from andrey.data.series.seasons import main_periods, with_seasons

_FEWEST_STEPS = 20
_FEWEST_CYCLES = 3
# What a term gains by chance. Beside a slow series a line gains far more than 1 (Dickey and
# Fuller 1979), and a short one looks quicker than it is.
_CHANCE, _CHANCE_IF_SLOW = 1.6, 5.0
_SLOW = 15  # its pull towards its level, times its steps
_DEVIATIONS, _MARGIN = 5.0, 12.0


def with_own_terms(values: np.ndarray, line: Timeline, recipe: Recipe) -> Recipe:
    """Each is taken for all series, if any clearly needs it."""
    if not recipe.unit_levels or line.length < _FEWEST_STEPS:
        return recipe
    seasons = recipe.seasons
    if recipe.date_levels:
        seasons = with_seasons(
            values, line, recipe.changed(date_levels=False, unit_seasons=[])
        ).seasons
    recipe = recipe.changed(unit_trends=False, unit_seasons=[])
    order = usable_order(line, 2)
    best = OwnPast(values, line, recipe, order).fit()

    periods = [p for p in main_periods(seasons) if _FEWEST_CYCLES * p <= line.length]
    for period in [p / k for p in periods for k in (1, 2, 3) if p / k >= 2]:
        trial = recipe.changed(unit_seasons=[*recipe.unit_seasons, period])
        fit = OwnPast(values, line, trial, order).fit()
        if fit.gain_over(best).max() > _bar(2 * line.unit_count, _CHANCE):
            recipe, best = trial, fit

    trial = recipe.changed(unit_trends=True)
    fit = OwnPast(values, line, trial, order).fit()
    is_slow = (1 - fit.slopes[:, :order].sum(axis=1)) * line.length < _SLOW
    bars = np.where(is_slow, *(_bar(line.unit_count, c) for c in (_CHANCE_IF_SLOW, _CHANCE)))
    return trial if (fit.gain_over(best) > bars).any() else recipe


def _bar(terms: int, chance: float) -> float:
    return chance * (terms + _DEVIATIONS * math.sqrt(terms)) + _MARGIN
