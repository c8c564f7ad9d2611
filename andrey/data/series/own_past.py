"""Each series regressed on its own past, which is what trends and seasons must do better than."""

from typing import NamedTuple

import numpy as np

from andrey.data.series.recipe import Recipe
from andrey.data.series.rows import Terms, Timeline

_RIDGE = 1e-12
_LEAST_SHARE = 1e-12  # of a variance. What leaves less is rounding


class OwnPast(NamedTuple):
    rows: np.ndarray
    slopes: np.ndarray  # series by lags
    left: np.ndarray  # rows by series, and 0 where a gap is in the way
    variance: np.ndarray  # of `left`
    freedom: np.ndarray  # the rows of each series, less the coefficients

    def gain_over(self, plainer: "OwnPast") -> np.ndarray:
        """Twice the log-likelihood, for each series."""
        return self.freedom * np.log(plainer.variance / self.variance)


def fit_own_past(values: np.ndarray, line: Timeline, recipe: Recipe, order: int) -> OwnPast:
    rows = line.rows_with_past(order)
    terms = Terms(line.at(rows), recipe)
    lagged = np.stack([terms.remove(values[rows - lag]).T for lag in range(order + 1)], axis=1)
    is_gap = np.isnan(lagged).any(axis=1, keepdims=True)
    np.copyto(lagged, 0.0, where=is_gap)
    products = lagged @ lagged.transpose(0, 2, 1)
    sizes = products[:, :1, :1] + 1e-300
    ridge = _RIDGE * sizes * np.eye(order)
    slopes = np.linalg.solve(products[:, 1:, 1:] + ridge, products[:, 1:, :1])[:, :, 0]
    left = lagged[:, 0] - (slopes[:, None] @ lagged[:, 1:])[:, 0]
    seen = np.maximum(len(rows) - is_gap.sum(axis=(1, 2)), 1)
    floor = _LEAST_SHARE * np.nanvar(values, axis=0) + 1e-300
    variance = np.maximum(np.einsum("ij,ij->i", left, left) / seen, floor)
    return OwnPast(rows, slopes, left.T, variance, np.maximum(seen - order - terms.count - 1, 1))


def usable_order(line: Timeline, wanted: int) -> int:
    """Short series, and series with many holes, can spare fewer lags."""
    order = max(1, min(wanted, int(line.length // 10)))
    while order > 1 and 2 * len(line.rows_with_past(order)) < len(line.steps):
        order -= 1
    return order
