"""Descending to a local optimum by relocations, and leaving it again by random kicks."""

import math

import numpy as np

from andrey.compiled import lean_kernel, routine
from andrey.methods.orders.moves import replace_parent, tuck
from andrey.methods.orders.relocation import relocate
from andrey.methods.orders.state import Ordering, Saved, draw, restore, save, total_cost
from andrey.scores.interface import TIE, Score
from andrey.workers import Worker, must_stop

CURRENT, BEST = 0, 1  # the two saved copies

_MOST_EDGES = 3


@lean_kernel
def descend(s: Ordering, score: Score, give_up: float, worker: Worker) -> float:
    """Relocate the variables that are awake until that gains nothing. Return the cost."""
    d = len(s.order)
    before, cost = np.inf, total_cost(s)
    while cost < before - TIE:
        first = draw(s.random, d)
        for turn in range(first, first + d):
            v = turn if turn < d else turn - d
            if s.awake[v] and not must_stop(worker.stop):
                relocate(s, score, v, 0.0, give_up)
                s.awake[v] = False
                worker.done[0] += 1
        before, cost = cost, total_cost(s)
    return cost


@lean_kernel
def disturb(
    s: Ordering,
    score: Score,
    saved: Saved,
    spots: np.ndarray,
    kicks: int,
    heat: float,
    give_up: float,
    worker: Worker,
) -> None:
    """Kick one of the `spots` and descend nearby, `kicks` times. `saved` keeps the best order.

    A result that is worse by c is kept with probability exp(-c / heat), and otherwise undone.
    Only the variables near a kick wake up, so it costs far less than a search afresh.
    """
    cost = total_cost(s)
    save(s, saved, CURRENT)
    for _ in range(kicks):
        if must_stop(worker.stop):
            return
        for v in range(len(s.order)):
            s.awake[v] = False
        if not _kick(s, score, spots[draw(s.random, len(spots))]):
            continue
        reached = descend(s, score, give_up, worker)
        chance = (draw(s.random, 2**30) + 1) / 2**30
        if reached <= cost + TIE - heat * math.log(chance):
            cost = reached
            save(s, saved, CURRENT)
            if cost < saved.cost[BEST] - TIE:
                save(s, saved, BEST)
        else:
            restore(s, score, saved, CURRENT)


@routine
def _kick(s: Ordering, score: Score, y: int) -> bool:
    """Tuck or replace a few edges that touch. False if `y` has no parent."""
    if s.size[y] == 0:
        return False
    for _ in range(1 + draw(s.random, _MOST_EDGES)):
        if s.size[y] > 0:
            x = s.parents[y, draw(s.random, s.size[y])]
            # An edge that the knowledge will not let turn round can still be replaced.
            if draw(s.random, 4) == 0 or not tuck(s, score, x, y):
                replace_parent(s, score, x, y)
            if s.size[y] == 0 or draw(s.random, 2) == 0:
                y = x
    return True
