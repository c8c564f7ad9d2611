"""The default method: what `andrey.fit` runs unless it is told otherwise."""

from typing import Any, Unpack

from andrey.methods.entry import method
from andrey.methods.keywords import ScoreKeywords
from andrey.methods.orders.annealing import anneal
from andrey.methods.orders.boss import search_orders
from andrey.methods.orders.output import order_output
from andrey.methods.orders.state import families_of
from andrey.methods.scored import ScoredProblem
from andrey.result import StructureOutput
from andrey.workers import Clock, thread_budget


@method
def auto(
    data: Any,
    *,
    restarts: int | None = None,
    time_limit: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    **shared: Unpack[ScoreKeywords],
) -> StructureOutput:
    """Learn a CPDAG by BOSS, restarting it with annealing until that stops paying.

    lambda_value: the multiple of the textbook BIC penalty. By default it suits the table.
    time_limit: search for this many seconds, and return the best graph so far. Without it, the
        same data and seed always give the same graph.
    """
    clock = Clock(time_limit)
    own = {"restarts": restarts, "time_limit": time_limit, "seed": seed}
    scored = ScoredProblem.of(data, shared, clock=clock, **own).for_classes()
    if restarts is None:
        best, search = anneal(scored, thread_budget(threads), clock)
    else:
        best, search = search_orders(scored, restarts), f"BOSS, restarted {restarts} times"
    result = order_output(scored, best, "auto", search=search)
    names = scored.problem.names()
    strengths = scored.model.strengths(families_of(best))
    return result.with_attribute(
        "strength", {(names[x], names[y]): s for (x, y), s in strengths.items()}
    )
