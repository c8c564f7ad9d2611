"""Best order score search (Andrews, Ramsey, Sanchez-Romero, Camchong and Kummerfeld 2023)."""

from typing import Any

from andrey.knowledge import Knowledge
from andrey.methods.orders.chain import Chain
from andrey.methods.orders.output import order_output
from andrey.methods.scored import ScoredProblem
from andrey.result import StructureOutput
from andrey.tables.conversion import as_table
from andrey.workers import Worker, run_alone

BRIEF_VARIABLES = 30
_KICKS_AT_LEAST = 50


def boss(
    data: Any,
    *,
    lambda_value: float | None = None,
    edge_cost: float | None = None,
    score_func: str | None = None,
    equivalent_sample_size: float | None = None,
    max_parents: int | None = None,
    restarts: int = 4,
    seed: int = 0,
    knowledge: Knowledge | None = None,
) -> StructureOutput:
    """Learn a CPDAG by moving each variable to its best place in a causal order.

    lambda_value: the multiple of the textbook BIC penalty. By default it suits the table.
    restarts: each disturbs the best order in about as many places as there are variables, searches
        on from each, and keeps what is better.
    """
    scored = ScoredProblem.of(
        as_table(data),
        knowledge,
        lambda_value=lambda_value,
        edge_cost=edge_cost,
        score_func=score_func,
        equivalent_sample_size=equivalent_sample_size,
        max_parents=max_parents,
        restarts=restarts,
        seed=seed,
    )
    chain = Chain(scored, seed)
    d = len(scored.rules)

    def task(worker: Worker) -> None:
        chain.search(worker)
        for _ in range(restarts if d else 0):
            if worker.stop[0]:
                return
            chain.restart(worker, max(d, _KICKS_AT_LEAST))

    run_alone(
        task,
        scored.is_brief(BRIEF_VARIABLES) and restarts <= 10,
        lambda moves: f"BOSS: {moves:,} moves, score {chain.cost:,.0f}",
    )
    return order_output(scored, chain.state, "boss")
