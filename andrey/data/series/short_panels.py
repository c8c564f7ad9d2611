"""The levels of many short units, without the bias of taking out their means (Nickell 1981).

A unit's mean holds some of every shock, so the past would seem to know of the present's noise.
Instead, a level is what the unit's first values foretell, plus a random part (Blundell and Smith
1991; Bai 2013). That part is taken out by generalised least squares. After a hole, a unit starts
afresh.
"""

import numpy as np

from andrey.data.series.recipe import Recipe
from andrey.data.series.rows import Timeline, design_of

_LONGEST = 50  # steps of a unit, beyond which the bias is too small to make links
_RUNS_PER_COLUMN = 2
_RATIOS = (0.0, *np.geomspace(0.004, 16, 19))  # of the random part's variance to the noise's
_FLAT = 1e-9
_MOST_ROUNDS, _SETTLED = 60, 1e-3
_MOST_WORK = 3e9  # for a round. Beyond it, one ratio must do for all series


def without_levels(
    blocks: np.ndarray, line: Timeline, recipe: Recipe
) -> tuple[np.ndarray, int] | None:
    """`blocks`, which is lags by series by rows, less all terms, and how many those are.

    None if the units are long, or too few to learn what first values foretell.
    """
    depth, d, rows = blocks.shape
    starts = np.flatnonzero(line.ages == 0)
    is_suited = line.length <= _LONGEST and len(starts) >= _RUNS_PER_COLUMN * d * (depth - 1)
    if not is_suited or recipe.unit_trends or recipe.unit_seasons or np.isnan(blocks).any():
        return None
    deviations = blocks[0].std(axis=1)
    scales = np.tile(np.where(deviations > 0, deviations, 1.0), depth)
    values = blocks.reshape(-1, rows).T / scales
    values -= values.mean(axis=0)
    sizes = np.diff(starts, append=rows)
    dates = (
        line.steps[:, None] == np.unique(line.steps) if recipe.date_levels else np.ones((rows, 1))
    )
    terms = np.hstack([dates, design_of(line, recipe)])
    # The first values hold the trend and season of their date, which foretell nothing.
    design = np.hstack([terms, np.hstack([terms, values[:, d:]])[starts].repeat(sizes, axis=0)])
    columns = np.hstack([design, values[:, d:], values[:, :d]])
    runs = _Runs(columns, starts, d)
    ratio, width = min(_RATIOS, key=runs.cost), design.shape[1]
    columns -= (runs.means * (1 - (1 + ratio * sizes[:, None]) ** -0.5)).repeat(sizes, axis=0)
    slopes, _, rank, _ = np.linalg.lstsq(columns[:, :width], columns[:, width:], rcond=_FLAT)
    past, present = np.split(columns[:, width:] - columns[:, :width] @ slopes, [-d], axis=1)
    if d * columns.shape[1] ** 3 <= _MOST_WORK and rows - len(starts) > _RUNS_PER_COLUMN * d:
        slopes, noise = runs.fit_each_level(ratio)
        present = _with_fit(present, past, slopes[width:], noise)
    return (np.hstack([present, past]) * scales).T.reshape(blocks.shape), int(rank)


class _Runs:
    """The regression of the last `d` columns on the others, with a random level for each run."""

    def __init__(self, columns: np.ndarray, starts: np.ndarray, d: int) -> None:
        self._d, self._rows, sizes = d, len(columns), np.diff(starts, append=len(columns))
        self.means = np.add.reduceat(columns, starts) / sizes[:, None]
        self._sizes, self._counts = np.unique(sizes, return_counts=True)
        groups = [self.means[sizes == size] for size in self._sizes]
        self._between = np.array([means.T @ means for means in groups])
        self._within = columns.T @ columns - np.tensordot(self._sizes, self._between, 1)
        self._within += _FLAT * len(columns) * np.eye(columns.shape[1])

    def cost(self, ratio: float) -> float:
        """If the levels had the noise's covariances, times this ratio."""
        pivots = np.linalg.cholesky(self._products(ratio)).diagonal()[-self._d :]
        spread = self._counts @ np.log1p(ratio * self._sizes)
        return 2 * self._rows * np.log(pivots).sum() + self._d * spread

    def fit_each_level(self, ratio: float) -> tuple[np.ndarray, np.ndarray]:
        """The slopes and the noise's covariances, if the levels may have any covariances.

        In the directions that diagonalise both, each equation has a ratio of its own.
        """
        from scipy.linalg import eigh

        d, weights = self._d, (self._sizes / (1 + ratio * self._sizes)) ** 2
        ratios, directions = np.full(d, ratio), np.eye(d)
        slopes: np.ndarray = np.zeros(d)
        for _ in range(_MOST_ROUNDS):
            turned = [
                np.linalg.solve(products[:-d, :-d], products[:-d, -d:] @ direction)
                for products, direction in zip(
                    map(self._products, ratios), directions.T, strict=True
                )
            ]
            slopes, last = np.linalg.solve(directions.T, turned).T, slopes
            left = np.vstack([-slopes, np.eye(d)])
            noise = left.T @ self._within @ left / (self._rows - self._counts.sum())
            levels = left.T @ np.tensordot(weights, self._between, 1) @ left
            levels -= noise * (self._counts @ (weights / self._sizes))
            ratios, directions = eigh(levels / (self._counts @ weights), noise)
            ratios = np.maximum(ratios, 0)
            if np.abs(slopes - last).max() < _SETTLED:
                break
        return slopes, noise

    def _products(self, ratio: float) -> np.ndarray:
        return self._within + np.tensordot(
            self._sizes / (1 + ratio * self._sizes), self._between, 1
        )


def _with_fit(
    present: np.ndarray, past: np.ndarray, slopes: np.ndarray, noise: np.ndarray
) -> np.ndarray:
    """The present, changed as little as gives least squares these slopes and covariances."""
    left = present - past @ np.linalg.lstsq(past, present, rcond=_FLAT)[0]
    sizes = np.sqrt(noise.diagonal())
    own, wanted = (m / np.outer(sizes, sizes) for m in (left.T @ left / len(left), noise))
    return past @ slopes + left / sizes @ _power(own, -0.5) @ _power(wanted, 0.5) * sizes


def _power(matrix: np.ndarray, exponent: float) -> np.ndarray:
    values, vectors = np.linalg.eigh(matrix)
    return vectors * np.maximum(values, _FLAT) ** exponent @ vectors.T
