"""The equivalence class of a search's DAG, narrowed by the user's knowledge."""

import numpy as np

from andrey.graphs.adjacency import Graph, skeleton_with
from andrey.graphs.equivalence import extension_order, mark_class
from andrey.graphs.marks import ARROW, NONE, TAIL, index_pairs, positions
from andrey.graphs.meek import apply_meek_rules
from andrey.knowledge import FORBIDDEN, NO_TIER
from andrey.models.problem import Problem
from andrey.statistics.residuals import Families, edge_list


def skeleton_of(dag: Families) -> Graph:
    return skeleton_with(edge_list(dag), len(dag))


def mark_known_class(g: Graph, order: np.ndarray, problem: Problem) -> str:
    """Mark the class of the DAG given by `order`, which obeys the knowledge. Return its kind."""
    mark_class(g, order)
    if not problem.rules.any():
        return "cpdag"
    if is_narrowed := add_known_arrows(g, problem.rules):
        apply_meek_rules(g)
    is_narrowed |= _add_arrows_for_paths(g, problem.path_tiers())
    return "pdag" if is_narrowed else "cpdag"


def _add_arrows_for_paths(g: Graph, tiers: np.ndarray) -> bool:
    """Direct each edge whose reverse leaves no DAG in the tiers' order. Say if there was any."""
    if (tiers == NO_TIER).all() or (order := extension_order(g, tiers)) is None:
        return False
    rank, forced = order.argsort(), []
    for a, b in index_pairs((g.marks == TAIL) & (g.marks.T == TAIL) & (rank[:, None] < rank)):
        g.marks[a, b] = ARROW
        if extension_order(g, tiers) is None:
            forced.append((a, b))
        g.marks[a, b] = TAIL
    for a, b in forced:
        g.marks[b, a] = ARROW
    return bool(forced)


def known_arrows(g: Graph, rules: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The causes and effects of the edges whose other direction is forbidden."""
    effects, causes = positions((g.marks != NONE) & (rules == FORBIDDEN))
    return causes, effects


def add_known_arrows(g: Graph, rules: np.ndarray) -> bool:
    """Draw the known arrows, and say whether any was new."""
    causes, effects = known_arrows(g, rules)
    is_new = (g.marks[effects, causes] != ARROW).any()
    g.marks[causes, effects], g.marks[effects, causes] = TAIL, ARROW
    return bool(is_new)
