"""The class of DAGs that experiments leave open (Hauser and Bühlmann 2012)."""

import numpy as np

from andrey.compiled import kernel
from andrey.graphs.adjacency import Graph, direct, is_undirected
from andrey.graphs.meek import apply_meek_rules


def signatures_of(is_target: np.ndarray) -> np.ndarray:
    """From `[variable, environment]`: numbers that are equal where the environments are."""
    numbers: dict[bytes, int] = {}
    return np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in is_target], int)


@kernel
def mark_experiments(g: Graph, order: np.ndarray, signatures: np.ndarray) -> bool:
    """Narrow the class of the DAG that `order` gives. Say whether any arrow is new.

    An environment that changes one end of an edge and not the other shows its direction.
    """
    is_narrowed = False
    for x in order:  # an edge is met first at its cause
        for y in g.neighbours[: g.degree[x], x]:
            if signatures[x] != signatures[y] and is_undirected(g, x, y):
                direct(g, x, y)
                is_narrowed = True
    if is_narrowed:
        apply_meek_rules(g)
    return is_narrowed
