"""One descent, for the steps that need a good DAG many times and no proof that it is the best."""

from andrey.knowledge import NO_TIER
from andrey.methods.orders.chain import BRIEF_VARIABLES, KICKS_AT_LEAST, Chain
from andrey.methods.orders.descent import descend
from andrey.methods.orders.start import start_from, start_greedily
from andrey.methods.orders.state import families_of, ordering_of
from andrey.models import Families, Model, ScoreSettings
from andrey.scores.bound import bind
from andrey.workers import Clock, Worker, run_alone

_GIVE_UP = 10.0  # a variable is not moved on past a loss of so many parameters and edges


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
    score = bind(model.scores(settings, limit)())
    chain = Chain(problem, score, model.edge_penalty(settings), limit, 0)
    give_up = _GIVE_UP * (model.parameter_penalty(settings) + (settings.edge_cost or 0))

    def search(worker: Worker) -> None:
        if start is None or (chain.state.tiers != NO_TIER).any():  # the start may break those
            start_greedily(chain.state, score, problem.tiers(), worker)
        else:
            start_from(chain.state, score, ordering_of(start, problem, limit), worker)
        descend(chain.state, score, give_up, worker)
        for _ in range(restarts if d > 1 else 0):
            chain.restart(worker, max(d, KICKS_AT_LEAST))

    is_brief = model.is_quick and d <= BRIEF_VARIABLES
    run_alone(search, is_brief, lambda moves: f"A first search: {moves:,} moves", clock=clock)
    return families_of(chain.state)
