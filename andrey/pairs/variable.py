"""One variable, and what the coefficients need of it, each computed when first asked for.

Nothing here depends on the variable's offset, unit, sign or row order.
"""

import math
from functools import cached_property

import numpy as np

from andrey.independence.hsic import Embedding, embed
from andrey.pairs.smoothing import Spline

_RESOLUTION = 1e-9  # values closer than this many standard deviations are tied
_LEAST_DENSITY_RATIO = 1e-3  # bounds what a point mass takes from the entropy
_OFFSETS = (0.05, 0.2, 0.7, 2.5)  # from the extreme value to a logarithm's zero, in deviations


class Variable:
    def __init__(self, numbers: np.ndarray):
        centred = numbers / (np.abs(numbers).max() or 1)  # so that squares cannot overflow
        centred -= centred.mean()
        self.values: np.ndarray = centred / (centred.std() or 1)
        self.rows = len(numbers)

    @cached_property
    def _grouping(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self.values)
        ranked = self.values[order]
        starts = np.concatenate([[True], np.diff(ranked) > _RESOLUTION])
        codes = np.empty(self.rows, np.intp)
        codes[order] = np.cumsum(starts) - 1
        return ranked[starts], codes

    @property
    def levels(self) -> np.ndarray:
        """The distinct values, increasing."""
        return self._grouping[0]

    @property
    def codes(self) -> np.ndarray:
        """Each row's position in `levels`."""
        return self._grouping[1]

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes)

    @property
    def span(self) -> float:
        """The range, in standard deviations."""
        return float(self.levels[-1] - self.levels[0])

    @cached_property
    def _level_ranks(self) -> np.ndarray:
        return (np.cumsum(self.counts) - self.counts / 2) / self.rows

    @cached_property
    def ranks(self) -> "Variable":
        """Tied rows share their mean rank."""
        return Variable(self._level_ranks[self.codes])

    @cached_property
    def bell_scores(self) -> "Variable":
        """The ranks as quantiles of Tukey's lambda distribution, in its nearly normal form."""
        return Variable((self._level_ranks**0.14 - (1 - self._level_ranks) ** 0.14)[self.codes])

    @cached_property
    def logarithms(self) -> list[tuple["Variable", float]]:
        """Shifted logarithms from either end, each with the mean log of its slope."""
        if len(self.levels) <= 2:
            return []  # every scale is the same one
        distances = self.values - self.levels[0], self.levels[-1] - self.values
        scales = [np.log(distance + offset) for distance in distances for offset in _OFFSETS]
        return [(Variable(logs), -logs.mean() - math.log(logs.std())) for logs in scales]

    @property
    def unskewed(self) -> "Variable":
        """On the scale, its own or a logarithm, where it is likeliest to be normal."""
        if abs(self.values**2 @ self.values) < _RESOLUTION * self.rows:
            return self  # the two ends would tie
        return max([(self, 0.0), *self.logarithms], key=lambda option: option[1])[0]

    @cached_property
    def embedding(self) -> Embedding:
        return embed(self.values)

    @cached_property
    def spline(self) -> Spline:
        # Knots follow the rows, but leave some for a long tail.
        places = 3 * _unit_range(self._level_ranks) + _unit_range(self.levels)
        count = min(max(round(2 * self.rows**0.3), 5), 24)
        return Spline(self.values, np.interp(np.linspace(0, 4, count), places, self.levels))

    @cached_property
    def entropy(self) -> float:
        """Of the standardised values, from the spacings of their quantiles (Vasicek 1976).

        Quantiles are interpolated between levels, so rounding a variable hardly changes this.
        """
        if len(self.levels) == 1:
            return math.log(_LEAST_DENSITY_RATIO)
        cells = min(round(math.sqrt(self.rows)), 64)
        places = np.linspace(0, 1, cells + 1)
        quantiles = np.interp(places, _unit_range(self._level_ranks), self.levels)
        return float(np.log(np.diff(quantiles) * cells + _LEAST_DENSITY_RATIO).mean())


def _unit_range(increasing: np.ndarray) -> np.ndarray:
    return (increasing - increasing[0]) / (increasing[-1] - increasing[0])
