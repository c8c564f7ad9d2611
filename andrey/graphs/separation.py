"""d- and m-separation, by a walk over (node, whether it was entered at an arrowhead)."""

import numpy as np

from andrey.compiled import kernel
from andrey.graphs.adjacency import Graph
from andrey.graphs.marks import ARROW


@kernel
def connected_nodes(g: Graph, sources: np.ndarray, given: np.ndarray) -> np.ndarray:
    """Flag the nodes that are connected to `sources`. Both arguments flag nodes.

    A walk is open if its colliders are all given and its other nodes are not. A walk may go down
    to a given descendant and return, so descendants need no rule of their own.
    """
    d = len(given)
    entered = np.zeros(2 * d, np.bool_)  # at 2v by a tail, at 2v + 1 by an arrowhead
    reached = np.zeros(d, np.bool_)
    stack = np.empty(2 * d, np.int64)
    size = 0
    for v in range(d):
        if sources[v]:
            entered[2 * v] = True
            stack[size] = 2 * v
            size += 1
    while size > 0:
        size -= 1
        v, by_arrowhead = stack[size] // 2, stack[size] % 2 == 1
        reached[v] = True
        for u in g.neighbours[: g.degree[v], v]:
            is_collider = by_arrowhead and g.marks[v, u] == ARROW
            state = 2 * u + (g.marks[u, v] == ARROW)
            if is_collider == given[v] and not entered[state]:
                entered[state] = True
                stack[size] = state
                size += 1
    return reached
