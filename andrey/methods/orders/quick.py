"""One descent, for the steps that need a good DAG many times and no proof that it is the best."""

from andrey.knowledge import NO_TIER
from andrey.methods.orders.chain import BRIEF_VARIABLES, KICKS_AT_LEAST, Chain
from andrey.methods.orders.screening import screen
from andrey.methods.orders.state import families_of, ordering_of
from andrey.models import Families, Model, ScoreSettings
from andrey.workers import Clock, Worker, run_alone

_GIVE_UP = 10.0  # a variable is not moved on past a loss of so many edges


def find_dag(
    model: Model,
    settings: ScoreSettings,
    max_parents: int,
    clock: Clock,
    *,
    start: Families | None = None,
    restarts: int = 0,
) -> Families:
    """It starts from the DAG `start`, or else from a greedy order."""
    problem, d = model.problem, len(model.problem.columns)
    limit = min(max(d - 1, 0), max_parents)
    score, penalty = model.scores(settings, limit)(), model.edge_penalty(settings)
    chain = Chain(problem, score, penalty, limit, seed=0, pairs=screen(model, clock))

    def search(worker: Worker) -> None:
        if start is None or (chain.state.tiers != NO_TIER).any():  # the start may break those
            chain.start(worker)
        else:
            chain.start(worker, ordering_of(start, problem, limit))
        chain.descend(worker, _GIVE_UP)
        for _ in range(restarts):
            chain.restart(worker, max(d, KICKS_AT_LEAST))

    is_brief = model.is_quick and d <= BRIEF_VARIABLES
    run_alone(search, is_brief, lambda moves: f"A first search: {moves:,} moves", clock=clock)
    return families_of(chain.state)
