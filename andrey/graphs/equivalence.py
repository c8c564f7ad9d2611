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
ABOVE_ALL_TIERS = 2**62


def extension_order(g: Graph, tiers: np.ndarray | None = None) -> np.ndarray | None:
    """The order of a DAG with the skeleton, arrows and v-structures of `g`, if there is one."""
    order = np.empty(len(g.degree), int)
    tiers = np.full(len(order), -1) if tiers is None else tiers
    return order if find_tiered_extension(g, tiers, order) else None


def dag_marks(marks: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The skeleton of `marks`, each edge pointing from earlier to later in `order`."""
    rank = np.argsort(order)
    return np.where(rank[:, None] > rank, np.int8(ARROW), np.int8(TAIL)) * (marks != NONE)


@kernel
def find_extension(g: Graph, order: np.ndarray) -> bool:
    tiers = np.empty(len(order), np.int64)
    for v in range(len(order)):
        tiers[v] = -1
    return find_tiered_extension(g, tiers, order)


@kernel
def find_tiered_extension(g: Graph, tiers: np.ndarray, order: np.ndarray) -> bool:
    """Fill `order` from the back with nodes that can be sinks (Dor and Tarsi 1992).

    The order follows the nodes' `tiers`, in which -1 is free. Taking off a sink never spoils the
    rest, so this finds such an order whenever there is one.
    """
    d = len(order)
    state = np.empty(d, np.int64)
    stack = np.empty(d, np.int64)
    for v in range(d):
        state[v] = _QUEUED
        stack[v] = v
    stacked = unplaced = d
    open_tier, members = tier_below(tiers, ABOVE_ALL_TIERS)
    while stacked > 0:
        stacked -= 1
        v = stack[stacked]
        state[v] = _WAITING
        if not 0 <= tiers[v] < open_tier and _can_be_sink(g, v, state):
            state[v] = _PLACED
            unplaced -= 1
            order[unplaced] = v
            for u in g.neighbours[: g.degree[v], v]:
                if state[u] == _WAITING:
                    state[u] = _QUEUED
                    stack[stacked] = u
                    stacked += 1
            if tiers[v] >= 0:
                members -= 1
                if members == 0:
                    open_tier, members = tier_below(tiers, open_tier)
                    for u in range(d):
                        if tiers[u] == open_tier and state[u] == _WAITING:
                            state[u] = _QUEUED
                            stack[stacked] = u
                            stacked += 1
    return unplaced == 0


@routine
def tier_below(tiers: np.ndarray, bound: int) -> tuple[int, int]:
    """The latest tier before `bound` and the number of its members; -1 if there is none."""
    latest, members = -1, 0
    for tier in tiers:
        if latest < tier < bound:
            latest, members = tier, 0
        members += tier == latest
    return latest, members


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
