"""The default method: what `andrey.fit` runs unless it is told otherwise."""

from typing import Any

from andrey.knowledge import Knowledge
from andrey.methods.orders.annealing import anneal
from andrey.methods.orders.output import order_output
from andrey.methods.scored import ScoredProblem
from andrey.parameters import check_parameters
from andrey.result import StructureOutput
from andrey.tables.conversion import as_table
from andrey.workers import thread_budget


def auto(
    data: Any,
    *,
    lambda_value: float | None = None,
    edge_cost: float | None = None,
    score_func: str | None = None,
    equivalent_sample_size: float | None = None,
    max_parents: int | None = None,
    time_limit: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    knowledge: Knowledge | None = None,
) -> StructureOutput:
    """Learn a CPDAG by BOSS, restarting it with annealing until that stops paying.

    lambda_value: the multiple of the textbook BIC penalty. By default it suits the table.
    time_limit: search for this many seconds, and return the best graph so far. Without it, the
        same data and seed always give the same graph.
    """
    check_parameters(threads=threads)
    scored = ScoredProblem.of(
        as_table(data),
        knowledge,
        lambda_value=lambda_value,
        edge_cost=edge_cost,
        score_func=score_func,
        equivalent_sample_size=equivalent_sample_size,
        max_parents=max_parents,
        time_limit=time_limit,
        seed=seed,
    )
    best, search = anneal(scored, thread_budget(threads), time_limit)
    return order_output(scored, best, "auto", search=search)
