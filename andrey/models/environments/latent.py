"""Scales, counts and flags as coarse readings of latent numbers, which are drawn in their place.

The draws are Gibbs sampling within the stretch that each reading stands for (Hoff 2007).
"""

from typing import NamedTuple

import numpy as np

from andrey.statistics.mixture import mixture_scores

_SWEEPS = 2
_FARTHEST = 6.0  # deviations


class Gaussian(NamedTuple):
    """One equation in each environment: the sum of slopes times members has a mean and variance."""

    members: np.ndarray
    slopes: np.ndarray  # [member, environment]
    means: np.ndarray
    variances: np.ndarray

    def residuals(self, columns: np.ndarray, rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """`codes` are the environments of those rows."""
        terms = self.slopes[:, codes] * columns[np.ix_(self.members, rows)]
        return terms.sum(axis=0) - self.means[codes]


class Reading(NamedTuple):
    rows: np.ndarray  # those without a gap
    levels: np.ndarray  # of each, from 0

    @classmethod
    def of(cls, values: np.ndarray) -> "Reading":
        rows = np.flatnonzero(~np.isnan(values))
        return cls(rows, np.unique(values[rows], return_inverse=True)[1])

    def untie(self, values: np.ndarray, rng: np.random.Generator) -> None:
        values[self.rows] = self.levels + rng.random(len(self.rows))

    def bounds(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each row, halfway to the draws of the levels below and above its own."""
        ranked, starts = np.sort(values[self.rows]), np.bincount(self.levels).cumsum()[:-1]
        cuts = np.concatenate([[-np.inf], (ranked[starts - 1] + ranked[starts]) / 2, [np.inf]])
        return cuts[self.levels], cuts[self.levels + 1]


def redraw(
    columns: np.ndarray,
    readings: dict[int, Reading],
    equations: list[Gaussian],
    codes: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """In place. `readings` go by the column, and `codes` give each row's environment."""
    from scipy.special import ndtr, ndtri

    holding: dict[int, list[tuple[Gaussian, np.ndarray]]] = {column: [] for column in readings}
    for q in equations:
        for column, slopes in zip(q.members.tolist(), q.slopes, strict=True):
            if column in readings:
                holding[column].append((q, slopes))
    for _ in range(_SWEEPS):
        for column, reading in readings.items():
            rows, own = reading.rows, codes[reading.rows]
            precision, pull = np.zeros((2, len(rows)))
            for q, slopes in holding[column]:
                precision += (slopes**2 / q.variances)[own]
                pull += (slopes / q.variances)[own] * q.residuals(columns, rows, own)
            mean, deviation = columns[column, rows] - pull / precision, precision**-0.5
            bounds = reading.bounds(columns[column])
            low, high = (
                ndtr(np.clip((b - mean) / deviation, -_FARTHEST, _FARTHEST)) for b in bounds
            )
            drawn = mean + deviation * ndtri(rng.uniform(low, high))
            columns[column, rows] = np.clip(drawn, *bounds)
    # That moves the cuts between levels too, which the draws alone would hardly do.
    for column in readings:
        columns[column] = mixture_scores(columns[column], codes, is_near=True)
