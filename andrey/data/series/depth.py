"""How many steps back causes may lie, where nobody has said."""

import math

import numpy as np

from andrey.data.series.recipe import Recipe
from andrey.data.series.rows import Terms, Timeline
from andrey.statistics.stepwise import correlations_of, partial_out, select_forward

_USUAL = 3  # always searched if the rows allow, since the look below sees only lines
_FARTHEST = 25
_MOST_COLUMNS = 1500  # of the window that is looked at
_FEWEST_LOOKED_AT = 5
_ROWS_PER_LAG, _STEPS_PER_LAG = 15, 6
_ROWS_PER_NEAR_LAG = 2
_LEAST_SHARE_KEPT = 0.4
_FALSE_ALARMS = 0.02


def chosen_depth(values: np.ndarray, effects: list[int], line: Timeline, recipe: Recipe) -> int:
    """The greatest lag that clearly helps to predict any of the `effects`."""
    d, lost = values.shape[1], int(bool(recipe.differenced))
    farthest = min(_FARTHEST, max(_MOST_COLUMNS // max(d, 1), _FEWEST_LOOKED_AT))
    farthest = min(
        farthest, len(values) // _ROWS_PER_LAG, int(line.length - lost) // _STEPS_PER_LAG
    )
    while farthest > 1 and len(line.rows_with_past(farthest + lost)) < _LEAST_SHARE_KEPT * len(
        values
    ):
        farthest -= 1
    if farthest <= _USUAL or not d:
        return max(min(farthest, _USUAL), 1)
    rows = line.rows_with_past(farthest + lost)
    terms, values = Terms(line.at(rows), recipe), _without_spikes(values)
    correlation = correlations_of([terms.remove(values[rows - k]) for k in range(farthest + 1)])
    lags = np.arange(len(correlation)) // d
    # Near lags come cheap, or are all held fixed, so that a far one cannot stand in for them.
    strict = 2 * math.log(d * d * farthest / _FALSE_ALARMS)
    penalties = np.where(lags > _USUAL, strict, math.log(len(rows)))
    penalties[:d] = np.inf
    freedom = len(rows) - terms.count
    if freedom >= _ROWS_PER_NEAR_LAG * _USUAL * d:
        correlation = partial_out(correlation, slice(d, (_USUAL + 1) * d))
        penalties[lags <= _USUAL], freedom = np.inf, freedom - _USUAL * d
    found = [select_forward(correlation, y, freedom, penalties) for y in effects]
    return max([_USUAL, *(int(lags[x]) for chosen in found for x in chosen)])


def _without_spikes(values: np.ndarray) -> np.ndarray:
    """Two that happen to lie some steps apart would pass for a link at that lag."""
    low, high = np.nanquantile(values, [0.05, 0.95], axis=0)
    margin = np.where(high > low, (high - low) / 2, np.inf)
    return np.clip(values, low - margin, high + margin)
