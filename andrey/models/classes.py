"""The equivalence class of a search's DAG, narrowed by the user's knowledge."""

import numpy as np

from andrey.graphs.adjacency import Graph
from andrey.graphs.equivalence import mark_class
from andrey.graphs.marks import ARROW, NONE, TAIL, positions
from andrey.graphs.meek import apply_meek_rules
from andrey.knowledge import FORBIDDEN


def mark_known_class(g: Graph, order: np.ndarray, rules: np.ndarray) -> str:
    """Mark the class of the DAG given by `order`, which obeys `rules`. Return the graph's kind."""
    mark_class(g, order)
    if not (rules.any() and add_known_arrows(g, rules)):
        return "cpdag"
    apply_meek_rules(g)
    return "pdag"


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
