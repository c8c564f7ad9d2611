"""What a DAG leaves unexplained, from the correlations or from the rows."""

from collections.abc import Iterator
from graphlib import TopologicalSorter
from itertools import chain
from typing import NamedTuple

import numpy as np

from andrey.statistics.cholesky import FLOOR

Families = list[list[int]]  # the parents of each variable

_RIDGE = 1e-13  # lets parents that determine each other be solved for
_CELLS_PER_BLOCK = 2**16
_MOST_CHILDREN = 500  # whose absent edges are examined


class Regressions(NamedTuple):
    """Of each variable on its parents. The first three list the edges, in the DAG's own order.

    They stand for the sparse matrix B that has `B[child, parent] = slope`.
    """

    children: np.ndarray
    parents: np.ndarray
    slopes: np.ndarray
    left: np.ndarray  # the residual variance of each variable

    def times(self, matrix: np.ndarray) -> np.ndarray:
        """B times a matrix of a few columns."""
        product = np.zeros(matrix.shape)
        np.add.at(product, self.children, self.slopes[:, None] * matrix[self.parents])
        return product

    def transposed(self) -> "Regressions":
        return self._replace(children=self.parents, parents=self.children)


class AbsentGains(NamedTuple):
    """Twice the log-likelihood that each of some absent edges would gain."""

    gains: np.ndarray
    share: float  # of all absent edges. In a wide table, only some children's are examined


def edge_list(dag: Families) -> np.ndarray:
    """A row for each parent and its child."""
    children = np.arange(len(dag)).repeat([len(parents) for parents in dag])
    return np.column_stack([np.fromiter(chain.from_iterable(dag), int), children])


def regressions(
    covariance: np.ndarray, dag: Families, loadings: np.ndarray | None = None
) -> Regressions:
    """With `loadings`, on the covariances that are left once those factors are taken out."""

    def between(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        found = covariance[rows[:, :, None], columns[:, None]]
        if loadings is None:
            return found
        return found - loadings[rows] @ loadings[columns].transpose(0, 2, 1)

    parents, children = edge_list(dag).T
    everyone, slopes = np.arange(len(dag))[:, None], np.empty(len(parents))
    left = between(everyone, everyone).ravel()
    for ys, edges in _by_family_size(children):
        xs = parents[edges]
        shared = between(xs, ys[:, None])
        solved = np.linalg.solve(between(xs, xs) + _RIDGE * np.eye(xs.shape[1]), shared)
        slopes[edges] = solved[..., 0]
        left[ys] -= (solved * shared).sum(axis=(1, 2))
    return Regressions(children, parents, slopes, left)


def _by_family_size(children: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The children that have equally many parents, and for each the numbers of its edges."""
    sizes = np.bincount(children)
    firsts = sizes.cumsum() - sizes
    for size in sorted(set(sizes.tolist()) - {0}):
        ys = np.flatnonzero(sizes == size)
        yield ys, firsts[ys, None] + np.arange(size)


def residuals(series: np.ndarray, fitted: Regressions) -> np.ndarray:
    """Each series less what its parents explain. A gap in a parent leaves a gap."""
    left = series.copy()
    for y, x, slope in zip(fitted.children, fitted.parents, fitted.slopes, strict=True):
        left[y] -= slope * series[x]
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
    correlation: np.ndarray,
    dag: Families,
    rows: float,
    scarcity: np.ndarray,
    is_given: np.ndarray,
) -> AbsentGains:
    """Each pair without an edge counts once, with the earlier variable as the parent.

    A gain is divided by its pair's `scarcity`, unless that is empty. Variables that are given come
    first, and no edge could enter them.
    """
    place = np.where(is_given, -1, np.argsort(causal_order(dag)))
    free = np.flatnonzero(~is_given)
    examined = free[:: len(free) // _MOST_CHILDREN + 1]
    found = [np.zeros(0)]
    for ys, xs in _blocks_of_families(dag, examined):
        of_parents, block = correlation[xs], np.arange(len(ys))
        among = correlation[xs[:, :, None], xs[:, None]] + _RIDGE * np.eye(xs.shape[1])
        slopes = np.linalg.inv(among) @ of_parents
        shared = correlation[ys] - np.einsum("yk,ykx->yx", of_parents[block, :, ys], slopes)
        left = np.maximum(1 - np.einsum("ykx,ykx->yx", slopes, of_parents), FLOOR)
        squares = shared**2 / (left * left[block, ys, None])
        is_absent = place < place[ys, None]
        is_absent[block[:, None], xs] = False
        gains = -rows * np.log1p(-np.minimum(squares[is_absent], 1 - FLOOR))
        found.append(gains / scarcity[ys][is_absent] if scarcity.size else gains)
    return AbsentGains(np.concatenate(found), len(examined) / max(len(free), 1))


def _blocks_of_families(
    dag: Families, children: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Some children with equally many parents, and those parents. A block fits in the cache."""
    sizes = np.array([len(dag[y]) for y in children.tolist()], int)
    for size in sorted(set(sizes.tolist())):
        alike, step = children[sizes == size], _CELLS_PER_BLOCK // (len(dag) * (size + 1)) + 1
        for start in range(0, len(alike), step):
            ys = alike[start : start + step]
            yield ys, np.array([dag[y] for y in ys.tolist()], int)
