"""One order search from start to end: the steps that BOSS and the default are made of."""

import numpy as np

from andrey.methods.orders.descent import BEST, descend, disturb
from andrey.methods.orders.start import start_from, start_greedily
from andrey.methods.orders.state import Ordering, new_ordering, new_saved, restore, save
from andrey.models.problem import Problem
from andrey.scores.bound import BoundScore
from andrey.scores.interface import TIE
from andrey.workers import Worker

BRIEF_VARIABLES = 30  # with a quick score, a search of so many needs no thread
KICKS_AT_LEAST = 50  # in a restart, which otherwise has one for each variable

# Both are in units of the penalty for one edge.
_GIVE_UP = 3.0  # after a kick, a variable is not moved on past a loss this large
_HEAT = 0.3  # a needless edge is then kept after one kick in thirty


class Chain:
    """Between calls, `state` is the best order that this chain has met."""

    def __init__(
        self,
        problem: Problem,
        score: BoundScore,
        penalty: float,
        max_parents: int,
        seed: int,
        number: int = 0,
    ) -> None:
        """`penalty` is about what a needless edge costs. Each `number` draws its own choices."""
        self.state = new_ordering(problem, max_parents, seed, number)
        self._saved = new_saved(self.state, 2)
        self._score = score
        self._tiers = problem.tiers()
        self._penalty = penalty

    @property
    def cost(self) -> float:
        return float(self.state.cost.sum())

    def search(self, worker: Worker) -> None:
        """BOSS: find a first order, and relocate every variable until a pass gains nothing."""
        start_greedily(self.state, self._score, self._tiers, worker)
        cost = np.inf
        while self.cost < cost - TIE and len(self.state.order) > 1:
            cost = self.cost
            self.state.awake[:] = True
            descend(self.state, self._score, np.inf, worker)

    def go_on_from(self, rough: Ordering, worker: Worker) -> None:
        """Descend from an order that is nearly right, so that no variable need move far."""
        start_from(self.state, self._score, rough, worker)
        descend(self.state, self._score, _GIVE_UP * self._penalty, worker)

    def restart(self, worker: Worker, kicks: int, spots: np.ndarray | None = None) -> None:
        """Spend half the kicks wandering, for better or worse, and half on settling down.

        Each falls on one of the variables `spots`, or else on any.
        """
        spots = np.arange(len(self.state.order)) if spots is None else spots
        give_up = _GIVE_UP * self._penalty
        save(self.state, self._saved, BEST)
        for heat in (_HEAT * self._penalty, 0.0):
            disturb(self.state, self._score, self._saved, spots, kicks // 2, heat, give_up, worker)
        if self.cost > self._saved.cost[BEST] + TIE:
            restore(self.state, self._score, self._saved, BEST)

    def follow(self, leader: "Chain") -> None:
        """Take over the order of another chain."""
        save(leader.state, self._saved, BEST)
        restore(self.state, self._score, self._saved, BEST)
