"""Each series regressed on its own past, which is what trends and seasons must do better than."""

from typing import NamedTuple

import numpy as np

from andrey.compiled import kernel
from andrey.data.series.recipe import Recipe
from andrey.data.series.rows import Terms, Timeline, design_of
from andrey.statistics.sums import dot

_RIDGE = 1e-12
_LEAST_SHARE = 1e-12  # of a variance. What leaves less is rounding


class Fit(NamedTuple):
    """For each series."""

    slopes: np.ndarray  # of its lags, and then of the terms
    variance: np.ndarray  # of what is left
    freedom: np.ndarray  # its rows, less the coefficients

    def gain_over(self, plainer: "Fit") -> np.ndarray:
        """Twice the log-likelihood."""
        return self.freedom * np.log(plainer.variance / self.variance)


class OwnPast:
    """With a recipe's terms. Each series has the rows in which no gap is in its way."""

    def __init__(self, values: np.ndarray, line: Timeline, recipe: Recipe, order: int) -> None:
        self.rows, self._order = line.rows_with_past(order), order
        own = line.at(self.rows)
        design, self._spent = design_of(own, recipe), 0
        self._lagged = np.empty((order + 1, values.shape[1], len(self.rows)))
        for lag, block in enumerate(self._lagged):
            np.take(values.T, self.rows - lag, axis=1, out=block, mode="clip")
        if recipe.unit_levels or recipe.date_levels:
            levels = Terms(own, recipe.changed(trend=0, seasons=[]))
            design, self._spent = levels.remove(design), levels.count
            for block in self._lagged:
                block[:] = levels.remove(block.T).T
        self._design = np.vstack([np.ones(len(self.rows)), design.T])
        self._products = _products(self._lagged, np.ascontiguousarray(self._design))

    def fit(self, spared: int = 0) -> Fit:
        """Without so many of the trend's highest powers."""
        size = self._products.shape[1] - spared
        products = self._products[:, :size, :size]
        whole, seen = (
            products[:, 0, 0],
            np.maximum(products[:, self._order + 1, self._order + 1], 1),
        )
        ridge = _RIDGE * (products[:, 1:, 1:] + 1e-200) * np.eye(size - 1)
        ridge[:, self._order :] += _RIDGE * np.eye(size - 1)[self._order :]
        slopes = np.linalg.solve(products[:, 1:, 1:] + ridge, products[:, 1:, :1])[:, :, 0]
        left = whole - np.einsum("ij,ij->i", slopes, products[:, 0, 1:])
        variance = np.maximum(left, _LEAST_SHARE * whole + 1e-300) / seen
        return Fit(slopes, variance, np.maximum(seen - size + 1 - self._spent, 1))

    def lag_slopes(self) -> np.ndarray:
        return self.fit().slopes[:, : self._order]

    def left(self) -> np.ndarray:
        """Series by rows, and 0 where a gap is in the way."""
        slopes, order = self.fit().slopes, self._order
        left = self._lagged[0] - slopes[:, order:] @ self._design
        left -= np.einsum("ik,kij->ij", slopes[:, :order], self._lagged[1:])
        left[np.isnan(left)] = 0.0
        return left


def usable_order(line: Timeline, wanted: int) -> int:
    """Short series, and series with many holes, can spare fewer lags."""
    order = max(1, min(wanted, int(line.length // 10)))
    while order > 1 and 2 * len(line.rows_with_past(order)) < len(line.steps):
        order -= 1
    return order


@kernel
def _products(lagged: np.ndarray, design: np.ndarray) -> np.ndarray:
    """For each series, the sums of products of its lags and the design. It centres `lagged`."""
    depth, d, rows = lagged.shape
    size = depth + len(design)
    products, block, is_seen = np.empty((d, size, size)), np.empty((size, rows)), np.empty(rows)
    for j in range(d):
        for t in range(rows):
            is_seen[t] = 1.0
        for lag in range(depth):
            for t in range(rows):
                is_seen[t] *= lagged[lag, j, t] == lagged[lag, j, t]
        for t in range(rows):
            block[0, t] = lagged[0, j, t] if is_seen[t] else 0.0
        mean = dot(block[0], is_seen) / max(dot(is_seen, is_seen), 1.0)
        for a in range(depth):
            for t in range(rows):
                lagged[a, j, t] -= mean
                block[a, t] = lagged[a, j, t] if is_seen[t] else 0.0
        for a in range(depth, size):
            for t in range(rows):
                block[a, t] = design[a - depth, t] * is_seen[t]
        for a in range(size):
            for b in range(a + 1):
                products[j, a, b] = products[j, b, a] = dot(block[a], block[b])
    return products
