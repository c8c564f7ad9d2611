"""Between a MAG and the PAG of its Markov equivalence class."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np

from andrey.graphs.adjacency import graph_of
from andrey.graphs.equivalence import dag_marks, extension_order
from andrey.graphs.marks import ARROW, CIRCLE, TAIL
from andrey.graphs.mixed import Mixed, ends_collider_path, parents
from andrey.graphs.zhang import add_arrowheads, add_selection_tails, add_tails


def pag_of(mag: Mixed, known: Iterable[tuple[int, int]] = ()) -> Mixed:
    """The marks that all equivalent MAGs share. `known` lists ends (at, to) to reveal as well."""
    m = [dict.fromkeys(row, CIRCLE) for row in mag]
    for v, row in enumerate(mag):
        for a, b in combinations([u for u, mark in row.items() if mark == ARROW], 2):
            if a not in mag[b]:
                m[v][a] = m[v][b] = ARROW
    for at, to in known:
        m[at][to] = mag[at][to]
    # On a discriminating path, the node is a collider exactly if it is no ancestor of the last.
    add_arrowheads(m, lambda _, v, last: mag[v][last] == ARROW)
    if any(mark == mag[u][v] == TAIL for v, row in enumerate(mag) for u, mark in row.items()):
        add_selection_tails(m)
    add_tails(m)
    return m


def mag_marks_in(pag: np.ndarray) -> np.ndarray | None:
    """One MAG of a PAG (Zhang 2008): no new `<->`, and no collider among the `o-o` edges."""
    circles = pag == CIRCLE
    open_edges = circles & circles.T
    order = extension_order(graph_of(open_edges))
    if order is None:
        return None
    opposite = np.where(pag.T == ARROW, np.int8(TAIL), np.int8(ARROW))
    return np.where(open_edges, dag_marks(open_edges, order), np.where(circles, opposite, pag))


def visible_arrows(m: Mixed) -> list[tuple[int, int]]:
    """The edges `a --> b` that cannot also hide a common cause of a and b (Zhang 2008)."""
    return [
        (a, b)
        for b in range(len(m))
        for a in parents(m, b)
        if ends_collider_path(m, a, b) is not None
    ]
