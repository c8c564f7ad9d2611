"""What a DAG leaves unexplained, from the correlations or from the rows."""

from graphlib import TopologicalSorter

import numpy as np

from andrey.statistics.cholesky import FLOOR

Families = list[list[int]]  # the parents of each variable

_RIDGE = 1e-13  # lets parents that determine each other be solved for


def coefficients(covariance: np.ndarray, dag: Families) -> np.ndarray:
    """`[y, x]`: that of x in the regression of y on its parents."""
    found = np.zeros((len(dag), len(covariance)))
    sizes = np.array([len(parents) for parents in dag], int)
    for size in set(sizes.tolist()) - {0}:
        ys = np.flatnonzero(sizes == size)
        xs = np.array([dag[y] for y in ys])
        among = covariance[xs[:, :, None], xs[:, None]] + _RIDGE * np.eye(size)
        found[ys[:, None], xs] = np.linalg.solve(among, covariance[ys[:, None], xs, None])[..., 0]
    return found


def residuals(series: np.ndarray, slopes: np.ndarray, dag: Families) -> np.ndarray:
    """Each series less what its parents explain. A gap in a parent leaves a gap."""
    left = series.copy()
    for y, parents in enumerate(dag):
        if parents:
            left[y] -= slopes[y, parents] @ series[parents]
    return left


def causal_order(dag: Families) -> list[int]:
    return list(TopologicalSorter(dict(enumerate(dag))).static_order())


def ancestors(dag: Families) -> np.ndarray:
    """`[y, x]`: x is y or one of its ancestors."""
    found = np.eye(len(dag), dtype=bool)
    for y in causal_order(dag):
        for parent in dag[y]:
            found[y] |= found[parent]
    return found


def absent_gains(
    correlation: np.ndarray, dag: Families, rows: float, is_given: np.ndarray | None = None
) -> np.ndarray:
    """`[y, x]`: twice the log-likelihood that the edge x --> y would gain.

    Each pair without an edge has one entry, from the earlier variable. The others are NaN.
    Variables that are given come first, and no edge could enter them.
    """
    order, gains = causal_order(dag), np.full(correlation.shape, np.nan)
    place = np.argsort(order)
    if is_given is not None:
        place[is_given] = -1
    for y, parents in enumerate(dag):
        if place[y] < 0:
            continue
        shared, left = correlation[y], np.ones(len(dag))
        if parents:
            of_parents = correlation[parents]
            among = of_parents[:, parents] + _RIDGE * np.eye(len(parents))
            slopes = np.linalg.inv(among) @ of_parents
            shared = shared - of_parents[:, y] @ slopes
            left = np.maximum(1 - np.einsum("ij,ij->j", slopes, of_parents), FLOOR)
        is_absent = place < place[y]
        is_absent[parents] = False
        squares = shared[is_absent] ** 2 / (left[is_absent] * left[y])
        gains[y, is_absent] = -rows * np.log1p(-np.minimum(squares, 1 - FLOOR))
    return gains
