"""The first order of a search."""

import numpy as np

from andrey.compiled import kernel, routine
from andrey.knowledge import FORBIDDEN, REQUIRED
from andrey.methods.orders.state import NOBODY, Ordering, copy_family, refit, set_family
from andrey.scores.interface import TIE, Score, family_cost
from andrey.workers import Worker, must_stop


@kernel
def start_greedily(s: Ordering, score: Score, tiers: np.ndarray, worker: Worker) -> None:
    """Place next the variable that those already placed explain best.

    A variable then follows its strongest relatives, so that grow-shrink need not find weak links
    first (as in FLOP; Wienöbst, Henckel and Weichwald 2025). `tiers` has each variable's tier,
    or -1; earlier tiers are placed first.
    """
    d, (members, bounds) = len(s.order), s.candidates
    alone = np.empty(d)  # the cost with only the required parents
    waiting_for = np.zeros(d, np.int64)
    for y in range(d):
        family, size = s.families[0, 0], 0
        for x in members[bounds[y, 0] : bounds[y, 1]]:
            if s.rules[x, y] == REQUIRED:
                family[size] = x
                size += 1
        alone[y], waiting_for[y] = family_cost(score, y, family[:size]), size
        set_family(s, score, y, family[:size], alone[y])
        s.place[y] = d

    placed = _place_past(s, score, waiting_for, worker)
    for place in range(placed, d):
        open_tier = 2**62
        for y in range(d):
            if s.place[y] == d and 0 <= tiers[y] < open_tier:
                open_tier = tiers[y]
        best, best_gain = NOBODY, -np.inf
        for y in range(d):
            is_ready = s.place[y] == d and waiting_for[y] == 0 and tiers[y] <= open_tier
            if is_ready and alone[y] - s.cost[y] > best_gain + TIE:
                best, best_gain = y, alone[y] - s.cost[y]
        s.order[place], s.place[best] = best, place
        for y in members[bounds[best, 0] : bounds[best, 1]]:
            if s.place[y] == d and s.rules[best, y] != FORBIDDEN:
                waiting_for[y] -= s.rules[best, y] == REQUIRED
                is_new = s.helpful[y, best] or s.rules[best, y] == REQUIRED
                if is_new and waiting_for[y] == 0 and not must_stop(worker.stop):
                    refit(s, score, y)


@routine
def _place_past(s: Ordering, score: Score, waiting_for: np.ndarray, worker: Worker) -> int:
    """Place a window's past all at once, so that each family is fitted once. Return its size."""
    d, placed = len(s.order), 0
    for x in range(d):
        if s.is_given[x]:
            s.order[placed], s.place[x] = x, placed
            placed += 1
            for y in range(d):
                waiting_for[y] -= s.rules[x, y] == REQUIRED
    if placed == 0:
        return 0
    for y in range(d):
        if s.place[y] == d and waiting_for[y] == 0 and not must_stop(worker.stop):
            refit(s, score, y)
    return placed


@kernel
def start_from(s: Ordering, score: Score, other: Ordering, worker: Worker) -> None:
    """Take over an order that another score has found, and fit its families to this one."""
    for y in range(len(s.order)):
        s.order[y], s.place[y] = other.order[y], other.place[y]
    for y in range(len(s.order)):
        family = other.parents[y, : other.size[y]]
        if must_stop(worker.stop):
            set_family(s, score, y, family, family_cost(score, y, family))
        else:
            s.size[y] = copy_family(family, s.parents[y], y)
            refit(s, score, y)
