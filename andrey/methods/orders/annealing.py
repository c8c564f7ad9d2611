"""BOSS in several chains, restarted with annealing until that stops paying."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from andrey.advice import is_offered, option
from andrey.compiled.timing import working_time
from andrey.meter import duration
from andrey.methods.orders.chain import Chain
from andrey.methods.orders.state import Ordering, families_of
from andrey.methods.scored import ScoredProblem
from andrey.notes import Topic, note
from andrey.scores.interface import TIE
from andrey.workers import EARLY_END, Clock, Worker, run_team

# Fixed, so that the result does not depend on how many threads there are to run them.
_CHAINS = 2
_KICKS_PER_VARIABLE = 4
_KICKS_AT_LEAST = 200
_WIDE, _FOR_A_TRIANGLE = 150, 16
_PATIENCE = 2  # restarts in a row that gain nothing
_MOST_RESTARTS = 30
_ROWS_FULLY_KICKED = 100_000
_SHARE_FOR_ROUGH = 0.7  # of a time limit


def anneal(scored: ScoredProblem, threads: int, clock: Clock | None = None) -> tuple[Ordering, str]:
    """The best order found, and a sentence on the search. A time limit is used in full."""
    clock, EARLY_END.is_possible = clock or Clock(), True
    best, restarts = _anneal(scored, min(threads, _CHAINS), clock, clock.is_limited)
    return best, f"BOSS in {_CHAINS} chains, each restarted {restarts} times with annealing"


def _anneal(
    scored: ScoredProblem, threads: int, clock: Clock, uses_all_time: bool
) -> tuple[Ordering, int]:
    d = len(scored.rules)
    kicks = max(_KICKS_PER_VARIABLE * d, _KICKS_AT_LEAST)
    if thinned := scored.rough():
        rough, _ = _anneal(thinned, threads, clock.share(_SHARE_FOR_ROUGH), False)
        team = _Team(scored, threads, clock)
        team.step(partial(_go_on_from, rough))
        kicks = int(kicks * min(1, _ROWS_FULLY_KICKED / scored.problem.rows))
    else:
        team = _Team(scored, threads, clock)
        team.step(Chain.search)
        if clock.is_limited and clock.has_run_out():
            scored.problem.notes.append(_out_of_time())

    # With counts or curves, a wrong order can also cost parameters and leave no triangle.
    is_focused = d > _WIDE and scored.model.is_equivalent and not scored.model.counts_levels
    restarts = fruitless = 0
    while d > 1 and not clock.has_run_out():
        if not uses_all_time and (fruitless >= _PATIENCE or restarts >= _MOST_RESTARTS):
            break
        restarts += 1
        spots = _spots(team.leader.state) if is_focused else None
        spent = kicks if spots is None else max(kicks * len(spots) // (_FOR_A_TRIANGLE * d), 2)
        is_better = team.step(
            partial(Chain.restart, kicks=spent, spots=spots), _PATIENCE - fruitless
        )
        fruitless = 0 if is_better else fruitless + 1
    return team.leader.state, restarts


def _go_on_from(rough: Ordering, chain: Chain, worker: Worker) -> None:
    chain.start(worker, rough)
    chain.descend(worker)


def _spots(s: Ordering) -> np.ndarray:
    """The variables to kick, each as often as it deserves.

    A wrong order makes up for itself with edges that shield colliders, and so close triangles. In a
    wide table most variables are in none, and get only a few kicks.
    """
    dag, shares = [set(parents) for parents in families_of(s)], np.ones(len(s.order), int)
    for y, parents in enumerate(dag):
        for x in parents:
            if shared := parents & dag[x]:
                shares[[x, y, *shared]] = _FOR_A_TRIANGLE
    return np.repeat(np.arange(len(dag)), shares)


class _Team:
    """Chains that take each step apart, and then all go on from the best of them."""

    def __init__(self, scored: ScoredProblem, threads: int, clock: Clock) -> None:
        self._chains = [scored.new_chain(number, clock) for number in range(_CHAINS)]
        # Among hundreds of categories, some family can nearly always be improved a little.
        is_wide = scored.model.counts_levels and self._chains[0].is_screened
        self._least_gain = scored.penalty if is_wide else TIE
        self._threads = threads
        self._clock = clock
        self._cost = math.inf
        self._restart_seconds = 0.0  # of the last one
        self.leader = self._chains[0]

    def step(self, action: Callable[[Chain, Worker], None], restarts_due: int = 0) -> bool:
        """Return whether the best order improved. `restarts_due` counts this step, if it is one."""
        started = working_time()

        def task(worker: Worker) -> None:
            for chain in self._chains[worker.number :: worker.team]:
                action(chain, worker)

        def report(_: int) -> str:
            line = f"Searching: the score is {self.leader.cost:,.0f}, and lower is better"
            if self._clock.is_limited:
                return f"{line}; {duration(self._clock.seconds_left())} left in this search"
            left = restarts_due * self._restart_seconds - (working_time() - started)
            if left >= 1:
                line += f"; at least {duration(left)} left"
            if is_offered("time_limit"):
                line += f". {option('time_limit')} bounds it"
            return line

        run_team(task, self._threads, report, clock=self._clock)
        if restarts_due:
            self._restart_seconds = working_time() - started
        for chain in self._chains:
            if chain.cost < self.leader.cost - TIE:
                self.leader = chain
        for chain in self._chains:
            if chain.cost > self.leader.cost + TIE:
                chain.follow(self.leader)
        is_better, self._cost = self.leader.cost < self._cost - self._least_gain, self.leader.cost
        return is_better


@note(Topic.SEARCH)
def _out_of_time() -> str:
    return "The time limit ended the first descent. Allow more time."
