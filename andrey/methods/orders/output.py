"""The result of an order search."""

from typing import Any

from andrey.methods.orders.state import Ordering, families_of
from andrey.methods.scored import ScoredProblem
from andrey.models import Families
from andrey.models.classes import skeleton_of
from andrey.result import StructureOutput


def order_output(
    scored: ScoredProblem, s: Ordering, algorithm: str, dag: Families | None = None, **extra: Any
) -> StructureOutput:
    """`dag` is the pruned DAG of `s`, if that is at hand."""
    dag = dag or scored.model.pruned(families_of(s))
    searched = scored.problem.columns[s.order].tolist()
    constant = sorted(set(range(len(scored.problem.table.names))).difference(searched))
    cost = float(s.cost.sum())
    return scored.class_output(
        skeleton_of(dag), s.order, cost, algorithm, causal_order=searched + constant, **extra
    )
