"""Local projections (Jordà 2005): a regression for each later step, given the cause's past."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from andrey.data.series.recipe import Recipe
from andrey.data.series.rows import Terms, Timeline

Node = tuple[int, int]  # a column, and how many steps before the change

FEWEST_CLUSTERS = 30
_SPARE_ROWS = 10
_LONG_UNIT = 200  # steps, from which a unit's mean biases nothing
_FEWEST_STEPS_HALVED = 4
_NOTHING_LEFT = 1e-10


class Projection(NamedTuple):
    value: float
    standard_error: float
    freedom: float
    rows: int


class Projector:
    """`values` are those of the recipe, with a column of 0 or 1 for each level of a category."""

    def __init__(
        self, values: np.ndarray, line: Timeline, recipe: Recipe, x: int, y: int, is_summed: bool
    ) -> None:
        """With `is_summed`, the outcome is read as changes, and its level is wanted."""
        self._values, self._line, self._recipe = values, line, recipe
        self._x, self._y, self._is_summed = x, y, is_summed

    def at(self, step: int, given: Sequence[Node]) -> Projection | None:
        """None if the rows are too few, or if `given` fixes the cause."""
        values, line = self._values, self._line
        rows = line.rows_with_past(step + self._recipe.lags) - step
        later = range(0 if self._is_summed else step, step + 1)
        outcome = np.sum([values[rows + k, self._y] for k in later], axis=0)
        block = np.column_stack(
            [outcome, values[rows, self._x], *(values[rows - lag, j] for j, lag in given)]
        )
        is_complete = ~np.isnan(block).any(axis=1)
        block, line = block[is_complete], line.at(rows[is_complete])
        if (whole := self._regress(block, line)) is None:
            return None
        value, cause, left, freedom = whole
        scores = cause * left / (cause @ cause) * np.sqrt(len(block) / freedom)
        if line.unit_count >= FEWEST_CLUSTERS:
            sums = np.bincount(line.units, scores)
            variance, freedom = float(sums @ sums) * freedom / len(block), line.unit_count - 1
            variance *= line.unit_count / freedom
        else:
            variance = _long_run_variance(scores, line, step + 1)
        if self._recipe.unit_levels and _FEWEST_STEPS_HALVED <= line.length < _LONG_UNIT:
            value, variance = self._without_bias(value, variance, block, line)
        return Projection(value, float(np.sqrt(variance)), freedom, len(block))

    def _regress(
        self, block: np.ndarray, line: Timeline
    ) -> tuple[float, np.ndarray, np.ndarray, int] | None:
        """The slope, what is unexpected of the cause, the residuals, and their freedom."""
        if len(block) < block.shape[1] + _SPARE_ROWS:
            return None
        terms, sizes = Terms(line, self._recipe), block.std(axis=0)
        sizes[sizes == 0] = 1.0
        block = terms.remove(block / sizes)
        slopes, _, rank, _ = np.linalg.lstsq(block[:, 2:], block[:, :2], rcond=1e-9)
        outcome, cause = (block[:, :2] - block[:, 2:] @ slopes).T
        freedom = len(block) - terms.count - int(rank) - 2
        if freedom < _SPARE_ROWS or cause @ cause < _NOTHING_LEFT * len(block):
            return None
        outcome, cause = outcome * sizes[0], cause * sizes[1]
        slope = float(cause @ outcome / (cause @ cause))
        return slope, cause, outcome - slope * cause, freedom

    def _without_bias(
        self, value: float, variance: float, block: np.ndarray, line: Timeline
    ) -> tuple[float, float]:
        """A unit's mean holds part of the response, and twice as much in half of its steps
        (Dhaene and Jochmans 2015)."""
        _, first, counts = np.unique(line.units, return_index=True, return_counts=True)
        is_early = np.arange(len(block)) < np.repeat(first + counts / 2, counts)
        halves = [self._regress(block[half], line.at(half)) for half in (is_early, ~is_early)]
        if halves[0] is None or halves[1] is None:
            return value, variance
        # Each half spends a row of every unit on its level.
        inflation = 1 + 4 / (line.length - 2)
        return 2 * value - (halves[0][0] + halves[1][0]) / 2, variance * inflation


def _long_run_variance(scores: np.ndarray, line: Timeline, reach: int) -> float:
    """Newey and West's (1987), of the sums at each step, so that units may share shocks."""
    _, places = np.unique(line.steps, return_inverse=True)
    if places.max() < FEWEST_CLUSTERS:  # too few steps to be summed
        places = np.arange(len(scores))
    sums = np.bincount(places, scores)
    weights = 1 - np.arange(1, reach + 1) / (reach + 1)
    shared = np.array([sums[k:] @ sums[:-k] for k in range(1, reach + 1)])
    # Chance makes the sum too small in short series more often than dependence does.
    return float(sums @ sums) + max(2 * float(weights @ shared), 0.0)
