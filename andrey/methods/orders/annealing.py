"""BOSS in several chains, restarted with annealing until that stops paying."""

import math
import time
from collections.abc import Callable

import numpy as np

from andrey.methods.orders.chain import Chain
from andrey.methods.orders.state import Ordering
from andrey.methods.scored import ScoredProblem
from andrey.scores.interface import TIE
from andrey.workers import Progress, Worker, run_team

# Fixed, so that the result does not depend on how many threads there are to run them.
_CHAINS = 2
_KICKS_PER_VARIABLE = 4
_KICKS_AT_LEAST = 200
_PATIENCE = 2  # restarts in a row that gain nothing
_MOST_RESTARTS = 30


def anneal(
    scored: ScoredProblem, threads: int, time_limit: float | None = None
) -> tuple[Ordering, str]:
    """The best order found, and a sentence on the search. A time limit is used in full."""
    team = _Team(scored, scored.params["seed"], min(threads, _CHAINS))
    if time_limit is not None:
        team.set_time_limit(time_limit)
    team.step(Chain.search)
    if team.is_out_of_time():
        scored.problem.notes.append("The time limit ended the first descent. Allow more time.")

    d = len(scored.rules)
    kicks = max(_KICKS_PER_VARIABLE * d, _KICKS_AT_LEAST)
    restarts = fruitless = 0
    while d > 1 and not team.is_out_of_time():
        if time_limit is None and (fruitless >= _PATIENCE or restarts >= _MOST_RESTARTS):
            break
        restarts += 1
        is_better = team.step(lambda chain, worker: chain.restart(worker, kicks))
        fruitless = 0 if is_better else fruitless + 1
    search = f"BOSS in {_CHAINS} chains, each restarted {restarts} times with annealing"
    return team.leader.state, search


class _Team:
    """Chains that take each step apart, and then all go on from the best of them."""

    def __init__(self, scored: ScoredProblem, seed: int, threads: int) -> None:
        self._chains = [Chain(scored, seed, number) for number in range(_CHAINS)]
        self._threads = threads
        self._deadline = math.inf
        self._progress = Progress()
        self._cost = math.inf
        self.leader = self._chains[0]

    def set_time_limit(self, seconds: float) -> None:
        """Start the clock once the kernels are compiled, or a first run would search nothing."""
        random = self.leader.state.random.copy()
        stopped = Worker(0, 1, np.ones(1, np.int64), np.zeros(1, np.int64))
        self.leader.search(stopped)
        self.leader.restart(stopped, 0)
        self.leader.follow(self.leader)
        self.leader.state.random[:] = random
        self._deadline = time.monotonic() + seconds

    def is_out_of_time(self) -> bool:
        return time.monotonic() > self._deadline

    def step(self, action: Callable[[Chain, Worker], None]) -> bool:
        """Return whether the best order improved."""

        def task(worker: Worker) -> None:
            for chain in self._chains[worker.number :: worker.team]:
                action(chain, worker)

        def report(_: int) -> str:
            return f"Searching: the score is {self.leader.cost:,.0f}, and lower is better"

        run_team(task, self._threads, report, deadline=self._deadline, progress=self._progress)
        for chain in self._chains:
            if chain.cost < self.leader.cost - TIE:
                self.leader = chain
        for chain in self._chains:
            if chain.cost > self.leader.cost + TIE:
                chain.follow(self.leader)
        is_better, self._cost = self.leader.cost < self._cost - TIE, self.leader.cost
        return is_better
