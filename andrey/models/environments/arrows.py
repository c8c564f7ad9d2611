"""The arrows that curves and the shape of the noise add to a class of DAGs."""

import numpy as np

from andrey.graphs.adjacency import Graph
from andrey.graphs.equivalence import extension_order
from andrey.graphs.marks import ARROW, TAIL, index_pairs
from andrey.graphs.meek import apply_meek_rules
from andrey.models.directions import best_of_class
from andrey.models.environments.equations import Equations
from andrey.models.problem import Problem


def mark_by_shapes(
    g: Graph, order: np.ndarray, problem: Problem, equations: Equations, is_smooth: np.ndarray
) -> bool:
    """Direct an edge if every DAG without that arrow is clearly worse. Say whether any was."""
    before = g.marks.copy()
    best = best_of_class(g.marks, order.argsort(), problem.rules, equations.cost_with_shape)
    grounds = {
        (x, y): "curve" if equations.is_bent(y, best.dag[y]) else "noise"
        for x, y in best.sure
        if is_smooth[[x, y]].all()
    }
    for x, y in grounds:
        g.marks[x, y], g.marks[y, x] = TAIL, ARROW
    if not grounds or extension_order(g, problem.path_tiers()) is None:
        g.marks[:] = before  # the knowledge outranks shapes
        return False
    apply_meek_rules(g)
    for y, x in index_pairs(g.marks != before):
        problem.grounds[x, y] = grounds.get((x, y), "other arrows")
    return True
