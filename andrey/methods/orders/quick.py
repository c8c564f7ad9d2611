"""One descent, for the steps that need a good DAG many times and no proof that it is the best."""

from andrey.methods.orders.descent import descend
from andrey.methods.orders.start import start_greedily
from andrey.methods.orders.state import families_of, new_ordering
from andrey.models import Families, Model, ScoreSettings
from andrey.scores.bound import bind
from andrey.workers import Clock, Worker, run_team

_GIVE_UP = 10.0  # a variable is not moved on past a loss of so many parameters and edges


def find_dag(model: Model, settings: ScoreSettings, max_parents: int, clock: Clock) -> Families:
    problem = model.problem
    limit = min(max(len(problem.columns) - 1, 0), max_parents)
    state, score = new_ordering(problem, limit, 0), bind(model.scores(settings, limit)())
    give_up = _GIVE_UP * (model.parameter_penalty(settings) + (settings.edge_cost or 0))

    def search(worker: Worker) -> None:
        start_greedily(state, score, problem.tiers(), worker)
        descend(state, score, give_up, worker)

    run_team(search, 1, lambda moves: f"A first search: {moves:,} moves", clock=clock)
    return families_of(state)
