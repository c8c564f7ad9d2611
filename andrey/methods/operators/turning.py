"""Turning an edge that the class leaves open (Hauser and Bühlmann 2012, Proposition 31).

The engine's own reversals turn the arrows that every DAG of the class has.
"""

from collections.abc import Iterator

import numpy as np

from andrey.compiled import kernel
from andrey.graphs.adjacency import copy_graph, graph_of
from andrey.graphs.cycles import reach
from andrey.graphs.equivalence import extension_order
from andrey.graphs.marks import ARROW, NONE, TAIL, index_pairs
from andrey.knowledge import FORBIDDEN
from andrey.methods.operators.editing import mark_searched_class
from andrey.methods.operators.state import Search
from andrey.scores.interface import TIE, Score, family_cost
from andrey.workers import Worker

Nodes = frozenset[int]


def turn_open_edge(s: Search, score: Score, worker: Worker) -> bool:
    """Make the best such move that lowers the cost, and say whether there was one."""
    for _, u, v, clique, shared in sorted(_turns(s, score, worker), key=lambda turn: -turn[0]):
        # A DAG of the class in which v has the parents C, and u has v and those of C that it can.
        g = graph_of(s.graph.marks)
        for end, parents in ((v, clique), (u, shared | {v})):
            for w in _open_neighbours(s.graph.marks, end):
                g.marks[end, w], g.marks[w, end] = (ARROW, TAIL) if w in parents else (TAIL, ARROW)
        if (order := extension_order(g)) is None:
            continue
        place = order.argsort()
        g.marks[(g.marks != NONE) & (place[:, None] > place)] = ARROW
        g.marks[u, v], g.marks[v, u] = TAIL, ARROW
        copy_graph(g, s.graph)
        if (order := extension_order(g)) is not None and mark_searched_class(s, order):
            copy_graph(s.graph, s.rated)
            return True
        copy_graph(s.rated, s.graph)
    return False


def _turns(
    s: Search, score: Score, worker: Worker
) -> Iterator[tuple[float, int, int, Nodes, Nodes]]:
    """The gain of turning v --> u into u --> v, with u, v, and the paper's C and C ∩ N."""
    marks = s.graph.marks

    def cost(y: int, more: Nodes) -> float:
        parents = sorted(more.union(np.flatnonzero(marks[y] == ARROW).tolist()))
        return _cost(score, y, np.array(parents, int)) if len(parents) <= s.max_parents else np.inf

    for u, v in index_pairs((marks == TAIL) & (marks.T == TAIL) & (s.rules != FORBIDDEN)):
        others = _open_neighbours(marks, v) - {u}
        near = frozenset(w for w in others if marks[u, w] != NONE)
        if others == near:
            continue
        for clique in _cliques(marks, sorted(others)):
            if worker.stop[0]:
                return
            shared = clique & near
            if clique == shared or _is_linked(marks, clique - near, near - clique, others - shared):
                continue
            gain = cost(v, clique) + cost(u, shared | {v}) - cost(v, clique | {u}) - cost(u, shared)
            if gain > TIE:
                yield gain, u, v, clique, shared


def _open_neighbours(marks: np.ndarray, v: int) -> Nodes:
    return frozenset(np.flatnonzero((marks[v] == TAIL) & (marks[:, v] == TAIL)).tolist())


def _cliques(marks: np.ndarray, pool: list[int]) -> Iterator[Nodes]:
    yield frozenset()
    for k, w in enumerate(pool):
        for rest in _cliques(marks, [x for x in pool[k + 1 :] if marks[w, x] != NONE]):
            yield rest | {w}


def _is_linked(marks: np.ndarray, some: Nodes, others: Nodes, within: Nodes) -> bool:
    return bool(others & reach(some, lambda w: [x for x in within if marks[w, x] != NONE]))


@kernel
def _cost(score: Score, y: int, parents: np.ndarray) -> float:
    return family_cost(score, y, parents)
