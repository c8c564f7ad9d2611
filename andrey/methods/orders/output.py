"""The result of an order search."""

from typing import Any

import numpy as np

from andrey.graphs.adjacency import graph_of
from andrey.methods.orders.state import Ordering
from andrey.methods.scored import ScoredProblem
from andrey.result import StructureOutput


def order_output(
    scored: ScoredProblem, s: Ordering, algorithm: str, **extra: Any
) -> StructureOutput:
    width = s.size.max(initial=0)
    children, slots = np.nonzero(np.arange(width) < s.size[:, None])
    parents = s.parents[children, slots]
    linked = np.zeros(s.helpful.shape, np.int8)
    linked[children, parents] = linked[parents, children] = 1
    searched = scored.problem.columns[s.order].tolist()
    constant = sorted(set(range(len(scored.problem.table.names))).difference(searched))
    cost = float(s.cost.sum())
    return scored.class_output(
        graph_of(linked), s.order, cost, algorithm, causal_order=searched + constant, **extra
    )
