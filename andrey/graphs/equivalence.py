"""Between a DAG and its Markov equivalence class. A DAG is a skeleton and an order of the nodes."""

import numpy as np

from andrey.compiled import kernel, routine
from andrey.graphs.adjacency import (
    Graph,
    adjacent,
    direct,
    graph_of,
    is_directed,
    is_undirected,
    undirect,
)
from andrey.graphs.marks import ARROW, NONE, TAIL

_WAITING, _QUEUED, _PLACED = 0, 1, 2


def extension_order(g: Graph) -> np.ndarray | None:
    """The order of a DAG with the skeleton, arrows and v-structures of `g`, if there is one."""
    order = np.empty(len(g.degree), int)
    return order if find_extension(g, order) else None


def dag_marks(marks: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The skeleton of `marks`, each edge pointing from earlier to later in `order`."""
    rank = np.argsort(order)
    return np.where(rank[:, None] > rank, np.int8(ARROW), np.int8(TAIL)) * (marks != NONE)


@kernel
def find_extension(g: Graph, order: np.ndarray) -> bool:
    """Fill `order` from the back with nodes that can be sinks (Dor and Tarsi 1992)."""
    d = len(order)
    state = np.empty(d, np.int64)
    stack = np.empty(d, np.int64)
    for v in range(d):
        state[v] = _QUEUED
        stack[v] = v
    stacked = unplaced = d
    while stacked > 0:
        stacked -= 1
        v = stack[stacked]
        state[v] = _WAITING
        if _can_be_sink(g, v, state):
            state[v] = _PLACED
            unplaced -= 1
            order[unplaced] = v
            for u in g.neighbours[: g.degree[v], v]:
                if state[u] == _WAITING:
                    state[u] = _QUEUED
                    stack[stacked] = u
                    stacked += 1
    return unplaced == 0


@routine
def _can_be_sink(g: Graph, v: int, state: np.ndarray) -> bool:
    """Whether pointing all remaining edges at `v` reverses no arrow and adds no v-structure."""
    for u in g.neighbours[: g.degree[v], v]:
        if state[u] != _PLACED and is_directed(g, v, u):
            return False
    for u in g.neighbours[: g.degree[v], v]:
        if state[u] != _PLACED and is_undirected(g, v, u):
            for w in g.neighbours[: g.degree[v], v]:
                if w != u and state[w] != _PLACED and not adjacent(g, u, w):
                    return False
    return True


@kernel
def mark_class(g: Graph, order: np.ndarray) -> None:
    """Re-mark `g` as the CPDAG of the DAG that `order` makes of its skeleton (Chickering 1995)."""
    rank = np.empty(len(order), np.int64)
    for place in range(len(order)):
        rank[order[place]] = place
    for y in order:
        x = -1  # the latest parent of y
        for parent in g.neighbours[: g.degree[y], y]:
            if rank[parent] < rank[y] and (x < 0 or rank[parent] > rank[x]):
                x = parent
        if x < 0:
            continue
        compelled = _all_parents_compelled(g, x, y, rank)
        for parent in g.neighbours[: g.degree[y], y]:
            if rank[parent] < rank[y]:
                if compelled or is_directed(g, parent, x):
                    direct(g, parent, y)
                else:
                    undirect(g, parent, y)


@routine
def _all_parents_compelled(g: Graph, x: int, y: int, rank: np.ndarray) -> bool:
    """Whether `x --> y` follows from a compelled arrow into `x`, or is in a v-structure."""
    for w in g.neighbours[: g.degree[x], x]:
        if rank[w] < rank[x] and is_directed(g, w, x) and not adjacent(g, w, y):
            return True
    for z in g.neighbours[: g.degree[y], y]:
        if rank[z] < rank[x] and not adjacent(g, z, x):
            return True
    return False


def is_cpdag(marks: np.ndarray) -> bool:
    """Whether these tails and arrowheads are exactly those of an equivalence class."""
    g = graph_of(marks)
    order = extension_order(g)
    if order is None:
        return False
    mark_class(g, order)
    return np.array_equal(g.marks, marks)
