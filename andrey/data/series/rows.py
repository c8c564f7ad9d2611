"""Series side by side, sorted by unit and step, and the terms that time and unit give them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from andrey.data.series.recipe import Recipe
from andrey.statistics.groups import less_means

_SWEEPS = 4
_FLAT = 1e-9  # a singular value this small, beside the largest, belongs to no term


@dataclass(frozen=True, eq=False)
class Timeline:
    steps: np.ndarray
    units: np.ndarray

    @cached_property
    def ages(self) -> np.ndarray:
        """For each row, how many of its unit's rows lead up to it without a hole."""
        places = np.arange(len(self.steps))
        follows = (np.diff(self.steps, prepend=0) == 1) & (np.diff(self.units, prepend=-1) == 0)
        return places - np.maximum.accumulate(np.where(follows, 0, places))

    @cached_property
    def unit_count(self) -> int:
        return int(np.count_nonzero(np.diff(self.units))) + 1

    @property
    def length(self) -> float:
        """The rows of the average unit."""
        return len(self.steps) / self.unit_count

    def rows_with_past(self, lags: int) -> np.ndarray:
        return np.flatnonzero(self.ages >= lags)

    def at(self, rows: np.ndarray) -> "Timeline":
        return Timeline(self.steps[rows], self.units[rows])

    def changes(self, values: np.ndarray) -> np.ndarray:
        """From the step before, or NaN where there is none."""
        changes = np.diff(values, axis=0, prepend=np.nan)
        changes[self.ages == 0] = np.nan
        return changes


class Terms:
    """Takes a recipe's levels, trend and seasons out of columns over these rows.

    Taken out of the present and of every lag alike, they are as good as parents of every series
    (Frisch and Waugh 1933).
    """

    def __init__(self, line: Timeline, recipe: Recipe) -> None:
        groupings = [line.units] * recipe.unit_levels + [line.steps] * recipe.date_levels
        self._groupings = [np.unique(codes, return_inverse=True)[1] for codes in groupings]
        self._starts = np.flatnonzero(np.diff(line.units, prepend=-1))
        self._sizes = np.diff(self._starts, append=len(line.units))
        self._own = self._own_terms(line, recipe)
        design = design_of(line, recipe)
        basis, sizes, _ = np.linalg.svd(self._less_levels(design), full_matrices=False)
        self._basis = basis[:, sizes > _FLAT * sizes.max(initial=0)]
        self.count = self._basis.shape[1] + sum(int(codes.max()) for codes in self._groupings)
        self.count += len(self._own) * (len(self._starts) - 1)

    def remove(self, values: np.ndarray) -> np.ndarray:
        """Gaps stay gaps."""
        left, basis = self._less_levels(values), self._basis
        if not basis.shape[1]:
            return left
        slopes = basis.T @ left
        for j in np.flatnonzero(np.isnan(slopes[0])):
            is_seen = ~np.isnan(left[:, j])
            slopes[:, j] = np.linalg.lstsq(basis[is_seen], left[is_seen, j])[0]
        return left - basis @ slopes

    def _less_levels(self, values: np.ndarray) -> np.ndarray:
        is_seen = ~np.isnan(values)
        left = values - values.sum(axis=0, where=is_seen) / np.maximum(is_seen.sum(axis=0), 1)
        if self._groupings:
            sizes = np.abs(left).max(axis=0, where=is_seen, initial=0)
            own = np.flatnonzero(sizes)
            scaled = left[:, own] / sizes[own]
            scaled = less_means(scaled, self._groupings, None)[0]
            # Alternating projections, which holes and gaps keep from being done at once.
            for _ in range(_SWEEPS if self._own else 0):
                for term in self._own:
                    scaled = self._less_in_each_unit(scaled, term)
                scaled = less_means(scaled, self._groupings, None, sweeps=1)[0]
            left[:, own] = scaled * sizes[own]
        return left

    def _own_terms(self, line: Timeline, recipe: Recipe) -> list[np.ndarray]:
        """Columns for which each unit has a slope of its own, orthogonal within each."""
        design = design_of(line, Recipe(trend=int(recipe.unit_trends), seasons=recipe.unit_seasons))
        terms = [np.ones((len(design), 1))]
        for column in design.T:
            term = column[:, None]
            for earlier in terms:
                term = self._less_in_each_unit(term, earlier)
            if np.abs(term).max() > _FLAT:
                terms.append(term)
        return terms[1:]

    def _less_in_each_unit(self, values: np.ndarray, term: np.ndarray) -> np.ndarray:
        products = np.add.reduceat(np.nan_to_num(values) * term, self._starts)
        squares = np.add.reduceat(~np.isnan(values) * term**2, self._starts)
        return values - (products / (squares + _FLAT)).repeat(self._sizes, axis=0) * term


def design_of(line: Timeline, recipe: Recipe) -> np.ndarray:
    """A column for each wave of the seasons, and then for each power of the trend."""
    columns = [np.zeros((len(line.steps), 0)), *(waves(line.steps, p) for p in recipe.seasons)]
    if recipe.trend:
        time = 2 * (line.steps - line.steps.min()) / max(np.ptp(line.steps), 1) - 1
        columns.append(np.polynomial.legendre.legvander(time, recipe.trend)[:, 1:])
    return np.hstack(columns)


def waves(steps: np.ndarray, period: float) -> np.ndarray:
    angles = 2 * np.pi * (steps % period) / period
    return np.column_stack([np.cos(angles), np.sin(angles)])
