"""The textbook orientation, in which the first collider by column order wins a conflict.

Where verdicts conflict, the order of the steps shapes the graph. It is causal-learn's order here.
"""

import numpy as np

from andrey.compiled import kernel
from andrey.graphs.adjacency import (
    Graph,
    adjacent,
    direct,
    has_directed_path,
    is_directed,
    is_undirected,
)
from andrey.graphs.marks import ARROW, NONE, positions
from andrey.graphs.meek import rule_2, rule_3


def orient_by_textbook(g: Graph, colliders: np.ndarray, columns: np.ndarray) -> None:
    """Orient `g` in place. `columns` gives each node's position in the user's table."""
    x, z, y = columns[colliders].T
    _add_colliders(g, colliders[np.lexsort((np.maximum(x, y), np.minimum(x, y), z))])
    a, b = positions(g.marks != NONE)
    order = np.lexsort((columns[a], columns[b], g.marks[b, a] == ARROW))
    _propagate(g, a[order], b[order], np.zeros(len(columns), bool), np.empty(len(columns), int))


@kernel
def _add_colliders(g: Graph, colliders: np.ndarray) -> None:
    for t in range(len(colliders)):
        x, z, y = colliders[t, 0], colliders[t, 1], colliders[t, 2]
        if not is_directed(g, z, x) and not is_directed(g, z, y):
            direct(g, x, z)
            direct(g, y, z)


@kernel
def _propagate(
    g: Graph, starts: np.ndarray, ends: np.ndarray, seen: np.ndarray, queue: np.ndarray
) -> None:
    """Sweep Meek's rules 1, 2 and 3 over the edges in turn, adding no arrow that closes a cycle."""
    changed = True
    while changed:
        changed = False
        for e in range(len(starts)):
            a, b = starts[e], ends[e]
            if is_directed(g, a, b):
                for c in g.neighbours[: g.degree[b], b]:
                    if is_undirected(g, b, c) and not adjacent(g, a, c):
                        if not has_directed_path(g, c, b, seen, queue):
                            direct(g, b, c)
                            changed = True
        for rule in (2, 3):
            for e in range(len(starts)):
                a, b = starts[e], ends[e]
                if is_undirected(g, a, b) and (rule_2(g, a, b) if rule == 2 else rule_3(g, a, b)):
                    if not has_directed_path(g, b, a, seen, queue):
                        direct(g, a, b)
                        changed = True
