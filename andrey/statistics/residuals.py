"""What a DAG leaves unexplained, from the correlations or from the rows."""

from collections.abc import Iterator
from graphlib import TopologicalSorter
from itertools import chain
from typing import NamedTuple

import numpy as np

from andrey.statistics.cholesky import FLOOR

Families = list[list[int]]  # the parents of each variable

_RIDGE = 1e-13  # lets parents that determine each other be solved for
_SIZES_PER_BATCH = 8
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


class _Batch(NamedTuple):
    """Families that are solved together, each padded to the size of the largest."""

    members: np.ndarray  # for each: its parents, any padding, and the child
    is_parent: np.ndarray
    edges: np.ndarray  # the number of each parent's edge
    covariances: np.ndarray  # among the members


class Regressor:
    """The regressions of one DAG, ready to be fitted given any factors."""

    def __init__(self, covariance: np.ndarray, dag: Families) -> None:
        self._parents, self._children = edge_list(dag).T
        self._batches = []
        sizes = np.bincount(self._children, minlength=len(dag))
        firsts, batch_of = sizes.cumsum() - sizes, np.maximum(sizes - 1, 0) // _SIZES_PER_BATCH
        for batch in set(batch_of.tolist()):
            ys = np.flatnonzero(batch_of == batch)
            slots = np.arange(sizes[ys].max())
            is_parent = slots < sizes[ys, None]
            edges = (firsts[ys, None] + slots)[is_parent]
            members = np.tile(ys[:, None], len(slots) + 1)
            members[:, :-1][is_parent] = self._parents[edges]
            among = covariance[members[:, :, None], members[:, None]]
            self._batches.append(_Batch(members, is_parent, edges, among))
        self._variables = len(dag)

    def fit(self, loadings: np.ndarray | None = None) -> Regressions:
        """On the covariances that are left once factors with these `loadings` are taken out."""
        slopes, left = np.empty(len(self._parents)), np.empty(self._variables)
        for members, is_parent, edges, among in self._batches:
            if loadings is not None:
                among = among - loadings[members] @ loadings[members].transpose(0, 2, 1)
            identity = np.eye(is_parent.shape[1])
            are_parents = is_parent[:, :, None] & is_parent[:, None]
            of_parents = np.where(are_parents, among[:, :-1, :-1] + _RIDGE * identity, identity)
            shared = among[:, -1, :-1] * is_parent
            solved = np.linalg.solve(of_parents, shared[..., None])[..., 0]
            slopes[edges] = solved[is_parent]
            left[members[:, -1]] = among[:, -1, -1] - (solved * shared).sum(axis=1)
        return Regressions(self._children, self._parents, slopes, left)


def regressions(covariance: np.ndarray, dag: Families) -> Regressions:
    return Regressor(covariance, dag).fit()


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
