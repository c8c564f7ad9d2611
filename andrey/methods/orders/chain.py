"""One order search from start to end: the steps that BOSS and the default are made of."""

import numpy as np

from andrey.methods.orders.descent import BEST, descend, disturb
from andrey.methods.orders.screening import missed_pairs, missed_stand_ins, nearby_pairs
from andrey.methods.orders.start import start_from, start_greedily
from andrey.methods.orders.state import (
    NOBODY,
    Ordering,
    edges_of,
    new_ordering,
    new_saved,
    restore,
    save,
)
from andrey.models.problem import Problem
from andrey.scores.bound import bind
from andrey.scores.interface import TIE, Score
from andrey.scores.screened import candidates_of, screened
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
        score: Score,
        penalty: float,
        max_parents: int,
        seed: int,
        number: int = 0,
        pairs: np.ndarray | None = None,
    ) -> None:
        """`penalty` is about what a needless edge costs. Each `number` draws its own choices.

        With the `pairs` of a screen, it considers those first, and others as it finds them missing.
        """
        self.state = new_ordering(problem, max_parents, seed, number)
        self.saved = new_saved(self.state, 2)
        self.score = self._score_of_all = bind(score)
        self._unbound = score
        self._tiers = problem.tiers()
        self._problem = problem
        self._penalty = penalty
        self._screen = pairs
        if pairs is not None:
            self._consider(pairs)

    @property
    def cost(self) -> float:
        return float(self.state.cost.sum())

    @property
    def is_screened(self) -> bool:
        return self._screen is not None

    def start(self, worker: Worker, other: Ordering | None = None) -> None:
        """From a greedy order, or from the `other` order, which need not be of this score."""
        if other is None:
            start_greedily(self.state, self.score, self._tiers, worker)
        else:
            self._consider_near(other)
            start_from(self.state, self.score, other, worker)

    def descend(self, worker: Worker, give_up: float = _GIVE_UP) -> None:
        """To a local optimum. No variable is moved on past a loss of `give_up` edges."""
        descend(self.state, self.score, give_up * self._penalty, worker)
        self._look_past_screen(worker, give_up)

    def search(self, worker: Worker) -> None:
        """BOSS: find a first order, and relocate every variable until a pass gains nothing."""
        self.start(worker)
        cost = np.inf
        while self.cost < cost - TIE and len(self.state.order) > 1:
            cost = self.cost
            self.state.awake[:] = True
            descend(self.state, self.score, np.inf, worker)
        self._look_past_screen(worker, np.inf)

    def restart(self, worker: Worker, kicks: int, spots: np.ndarray | None = None) -> None:
        """Spend half the kicks wandering, for better or worse, and half on settling down.

        Each falls on one of the variables `spots`, or else on any.
        """
        if len(self.state.order) < 2:
            return
        if spots is None:
            spots = np.arange(len(self.state.order))
        give_up, before = _GIVE_UP * self._penalty, self.cost
        save(self.state, self.saved, BEST)
        for heat in (_HEAT * self._penalty, 0.0):
            disturb(self.state, self.score, self.saved, spots, kicks // 2, heat, give_up, worker)
        if self.cost > self.saved.cost[BEST] + TIE:
            restore(self.state, self.score, self.saved, BEST)
        if self.cost < before - TIE:
            self._look_past_screen(worker, _GIVE_UP)

    def follow(self, leader: "Chain") -> None:
        """Take over the order of another chain."""
        if self._screen is not None:
            self._consider_near(leader.state)
            self.state.stamp[:] = NOBODY  # so that every family rates its new candidates
        save(leader.state, self.saved, BEST)
        restore(self.state, self.score, self.saved, BEST)

    def admit_missed(self, worker: Worker) -> bool:
        """Check every family against all variables, and say whether the screen had missed any."""
        if self._screen is None:
            return False
        missed = missed_pairs(self.state, self._score_of_all, worker)
        if all(self._problem.table.levels[j] for j in self._problem.columns):
            stand_ins = missed_stand_ins(self.state, self._score_of_all, worker)
            missed = np.concatenate([missed, stand_ins])
        if len(missed):
            self._screen = np.concatenate([self._screen, missed])
            self.start(worker, self.state)
        return bool(len(missed))

    def _look_past_screen(self, worker: Worker, give_up: float) -> None:
        """Descend among the pairs near the graph while that pays, and then check all the others."""
        if self._screen is None:
            return
        while not worker.stop[0]:
            before = self.cost
            self.start(worker, self.state)
            descend(self.state, self.score, give_up * self._penalty, worker)
            if self.cost > before - TIE:
                before = self.cost
                if not self.admit_missed(worker) or self.cost > before - TIE:
                    return

    def _consider_near(self, s: Ordering) -> None:
        if self._screen is not None:
            self._consider(np.concatenate([self._screen, nearby_pairs(edges_of(s), len(s.order))]))

    def _consider(self, pairs: np.ndarray) -> None:
        candidates = candidates_of(pairs, len(self.state.order))
        self.state = self.state._replace(candidates=candidates)
        self.score = bind(screened(self._unbound, candidates))
