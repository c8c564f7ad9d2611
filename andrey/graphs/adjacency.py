"""The mutable graph that compiled code works on, and its elementary queries and edits."""

from typing import NamedTuple

import numpy as np

from andrey.compiled import kernel, routine
from andrey.graphs.marks import ARROW, NONE, TAIL


class Graph(NamedTuple):
    marks: np.ndarray  # int8, d by d
    # `neighbours[:degree[v], v]` are the nodes with a mark in row v, whatever the mark. Lists run
    # down the columns, so that a sparse graph touches only the first rows and the rest costs no
    # memory.
    neighbours: np.ndarray
    degree: np.ndarray


def graph_of(marks: np.ndarray) -> Graph:
    """A graph over a copy of `marks`, each node's neighbours in ascending order."""
    return _graph_over(np.array(marks, np.int8, order="C"))


def skeleton_with(edges: np.ndarray, d: int) -> Graph:
    """A graph of d nodes whose edges, the rows of `edges`, are yet to be marked."""
    marks = np.zeros((d, d), np.int8)
    marks[edges[:, 0], edges[:, 1]] = marks[edges[:, 1], edges[:, 0]] = TAIL
    return _graph_over(marks)


def _graph_over(marks: np.ndarray) -> Graph:
    d = len(marks)
    graph = Graph(marks, np.empty((d, d), int), np.zeros(d, int))
    _list_neighbours(graph)
    return graph


@kernel
def _list_neighbours(g: Graph) -> None:
    for v in range(len(g.degree)):
        for u in range(len(g.degree)):
            if g.marks[v, u] != NONE:
                g.neighbours[g.degree[v], v] = u
                g.degree[v] += 1


@routine
def adjacent(g: Graph, a: int, b: int) -> bool:
    return g.marks[a, b] != NONE


@routine
def is_directed(g: Graph, a: int, b: int) -> bool:
    """Whether `a --> b`."""
    return g.marks[a, b] == TAIL and g.marks[b, a] == ARROW


@routine
def is_undirected(g: Graph, a: int, b: int) -> bool:
    return g.marks[a, b] == TAIL and g.marks[b, a] == TAIL


@routine
def direct(g: Graph, a: int, b: int) -> None:
    """Make an existing edge `a --> b`."""
    g.marks[a, b] = TAIL
    g.marks[b, a] = ARROW


@routine
def undirect(g: Graph, a: int, b: int) -> None:
    g.marks[a, b] = TAIL
    g.marks[b, a] = TAIL


@routine
def add_arrow(g: Graph, a: int, b: int) -> None:
    """Add `a --> b` between nodes that are not adjacent."""
    for v, u in ((a, b), (b, a)):
        g.neighbours[g.degree[v], v] = u
        g.degree[v] += 1
    direct(g, a, b)


@routine
def remove_edge(g: Graph, a: int, b: int) -> None:
    for v, u in ((a, b), (b, a)):
        g.marks[v, u] = NONE
        g.degree[v] -= 1
        for slot in range(g.degree[v]):
            if g.neighbours[slot, v] == u:
                g.neighbours[slot, v] = g.neighbours[g.degree[v], v]


@routine
def copy_graph(source: Graph, target: Graph) -> None:
    """Make `target` equal to `source`, in time linear in their edges."""
    for v in range(len(source.degree)):
        for slot in range(target.degree[v]):
            target.marks[v, target.neighbours[slot, v]] = NONE
        target.degree[v] = source.degree[v]
        for slot in range(source.degree[v]):
            u = target.neighbours[slot, v] = source.neighbours[slot, v]
            target.marks[v, u] = source.marks[v, u]


@kernel
def unshielded_triples(g: Graph) -> np.ndarray:
    """Rows `(x, z, y)` with z adjacent to x and y, which are not, and x < y; sorted by x, y."""
    d = len(g.degree)
    most = 0
    for degree in g.degree:
        most += degree * (degree - 1) // 2
    triples = np.empty((most, 3), np.int64)
    two_steps_from = np.empty(d, np.int64)
    for y in range(d):
        two_steps_from[y] = -1
    count = 0
    for x in range(d):
        for z in g.neighbours[: g.degree[x], x]:
            for y in g.neighbours[: g.degree[z], z]:
                two_steps_from[y] = x
        for y in range(x + 1, d):
            if two_steps_from[y] == x and not adjacent(g, x, y):
                for z in g.neighbours[: g.degree[x], x]:
                    if adjacent(g, y, z):
                        triples[count, 0], triples[count, 1], triples[count, 2] = x, z, y
                        count += 1
    return triples[:count]
