"""Floors under a method: the least time, and graphs that need no causal reasoning."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..marks import from_adjacency as to_marks
from ..method import Fit, Method

_RIDGE = 1e-9  # so that a column which the others determine does not stop the regressions


def corrcoef() -> Fit:
    return lambda data: np.corrcoef(data, rowvar=False)


def empty() -> Fit:
    return lambda data: np.zeros((data.shape[1], data.shape[1]))


def _variances(data: np.ndarray, correlation: np.ndarray) -> np.ndarray:
    return np.log(data.var(axis=0))


def _explained(data: np.ndarray, correlation: np.ndarray) -> np.ndarray:
    """Rises with the R² of each column on all the others."""
    return np.log(np.diag(np.linalg.inv(correlation)))


def _sort_and_regress(criterion: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Fit:
    """After Reisach et al.: sort the columns, and take each one's parents from those before it."""

    def fit(data: np.ndarray) -> np.ndarray:
        n, d = data.shape
        if n <= d:
            raise ValueError("Sorting and regressing needs more rows than columns.")
        correlation = np.corrcoef(data, rowvar=False) + _RIDGE * np.eye(d)
        # Rounded, or the last bits of standardised columns would decide the order.
        order = np.argsort(np.round(criterion(data, correlation), 9), kind="stable")
        adjacency = np.zeros((d, d))
        for place in range(1, d):
            family = order[: place + 1]
            kept = _backward_selection(correlation[np.ix_(family, family)], n)
            adjacency[family[kept], family[-1]] = 1
        return adjacency

    return fit


def _backward_selection(correlation: np.ndarray, n: int) -> np.ndarray:
    """The predictors of the last column that are left when no drop lowers the BIC."""
    precision, kept = np.linalg.inv(correlation), np.arange(len(correlation) - 1)
    while len(kept):
        squared_partial = precision[-1, :-1] ** 2 / (np.diag(precision)[:-1] * precision[-1, -1])
        weakest = squared_partial.argmin()
        if squared_partial[weakest] > 1 - n ** (-1 / n):
            break
        precision -= np.outer(precision[weakest], precision[weakest] / precision[weakest, weakest])
        precision = np.delete(np.delete(precision, weakest, 0), weakest, 1)
        kept = np.delete(kept, weakest)
    return kept


METHODS = {
    "corrcoef": Method(None, corrcoef, {}, None),
    "empty": Method("dag", empty, {}, to_marks),
    "variance_sort": Method("dag", partial(_sort_and_regress, _variances), {}, to_marks),
    "r2_sort": Method("dag", partial(_sort_and_regress, _explained), {}, to_marks),
}
