"""How sure each link and each arrow is: its share among the DAGs that the data leave plausible.

Those are drawn from the posterior, at the penalty that the graph's own density implies. The
search's penalty is stricter, which suits a single best graph. But an arrow often rests on the
absence of one edge, and where most pairs are linked, that absence is weak evidence.
"""

import math
from typing import NamedTuple

import numpy as np

from andrey.graphs.adjacency import skeleton_with
from andrey.graphs.marks import ARROW, NONE
from andrey.methods.orders.chain import BRIEF_VARIABLES, Chain
from andrey.methods.orders.sampling import edge_chances, edge_surpluses, sweep
from andrey.methods.orders.state import Ordering, edges_of
from andrey.methods.scored import ScoredProblem
from andrey.models import Model, ScoreSettings
from andrey.workers import Clock, Worker, run_team

_CHAINS = 2  # fixed, so that the result does not depend on the threads
_FEWEST_SWEEPS, _MOST_SWEEPS = 12, 100  # of each chain
_RELOCATIONS = 2400  # for each chain, within those limits
_LEAST_EFFECT, _MOST_EFFECT = 0.05, 2.0
_LEAST_PENALTY = 2.0
_PRIOR_ABSENT = 12  # pairs: a handful of columns cannot show that graphs are dense


class Shares(NamedTuple):
    """Of the DAGs drawn, for each of some pairs `(x, y)`."""

    forward: np.ndarray  # the class has x --> y
    backward: np.ndarray
    open: np.ndarray

    @property
    def link(self) -> np.ndarray:
        return self.forward + self.backward + self.open


class _Draw(NamedTuple):
    """For each pair: the marks in the class of one DAG, and what the edge earns in that."""

    at_x: np.ndarray
    at_y: np.ndarray
    surplus: np.ndarray


def weigh(
    scored: ScoredProblem, best: Ordering, pairs: np.ndarray, threads: int, clock: Clock
) -> Shares | None:
    """None if the time ran out before any DAG was drawn."""
    d = len(scored.rules)
    if not len(pairs):
        return Shares(*np.zeros((3, 0)))
    looser = scored.with_settings(_for_posterior(scored, best, pairs))
    chains = [looser.new_chain(_CHAINS + number, clock) for number in range(_CHAINS)]
    sweeps = min(max(_RELOCATIONS // d, _FEWEST_SWEEPS), _MOST_SWEEPS)
    draws: list[list[_Draw]] = [[] for _ in chains]

    def task(worker: Worker) -> None:
        for number in range(worker.number, _CHAINS, worker.team):
            chain = chains[number]
            chain.start(worker, best)
            chain.admit_missed(worker)
            for _ in range(sweeps):
                sweep(chain.state, chain.score, chain.saved, worker)
                if worker.stop[0]:
                    return
                draws[number].append(_draw_of(chain, scored.model, pairs))

    def report(done: int) -> str:
        return f"Weighing the edges: {done / (_CHAINS * sweeps * d):.0%}"

    # In a small search, the threads would mostly wait for Python's lock.
    team = 1 if scored.is_brief(BRIEF_VARIABLES) else min(threads, _CHAINS)
    run_team(task, team, report, clock=clock, total=_CHAINS * sweeps * d)
    drawn = [draw for own in draws for draw in own]
    return _shares_of(drawn) if drawn else None


def _draw_of(chain: Chain, model: Model, pairs: np.ndarray) -> _Draw:
    s, (xs, ys), surpluses = chain.state, pairs.T, np.empty(len(pairs))
    g = skeleton_with(edges_of(s), len(s.order))
    model.mark_equivalents(g, s.order)
    edge_surpluses(s, chain.score, pairs, surpluses)
    return _Draw(g.marks[xs, ys], g.marks[ys, xs], surpluses)


def _shares_of(drawn: list[_Draw]) -> Shares:
    at_x, at_y, surpluses = map(np.array, zip(*drawn, strict=True))
    is_open = (at_x != NONE) & (at_x != ARROW) & (at_y != ARROW)
    totals = (edge_chances(surpluses) * [at_y == ARROW, at_x == ARROW, is_open]).sum(axis=1)
    # Half a draw is held back, since no number of draws shows that a thing is certain.
    return Shares(*totals / (len(drawn) + 0.5))


def _for_posterior(scored: ScoredProblem, best: Ordering, pairs: np.ndarray) -> ScoreSettings:
    """An edge pays for its coefficient (Kass and Raftery 1995), and for the odds against it."""
    model, settings, d = scored.model, scored.settings, len(scored.rules)
    if settings.lambda_value is None:
        return settings  # a Bayesian score has its own prior
    edges, effect = int(best.size.sum()), _typical_effect(scored, best, pairs)
    possible = math.comb(d, 2) - math.comb(int(scored.problem.is_given.sum()), 2)
    odds = (possible - edges + _PRIOR_ABSENT) / (edges + 1)
    wanted = max(math.log(1 + effect * model.rows) + 2 * math.log(odds), _LEAST_PENALTY)
    usual = math.log(model.rows) + model.cost_of_width
    return model.relaxed(settings, max(usual - wanted, 0.0))


def _typical_effect(scored: ScoredProblem, best: Ordering, pairs: np.ndarray) -> float:
    """What the median edge explains, over what it leaves.

    Where effects are strong, it is less likely that an absent edge is merely too weak to see.
    """
    model, surpluses = scored.model, np.empty(len(pairs))
    edge_surpluses(best, scored.new_score(), pairs, surpluses)
    gains = surpluses[np.isfinite(surpluses)] + model.edge_penalty(scored.settings)
    typical = float(np.median(gains)) / model.rows if len(gains) else 0.0
    return max(math.expm1(min(typical, math.log1p(_MOST_EFFECT))), _LEAST_EFFECT)
