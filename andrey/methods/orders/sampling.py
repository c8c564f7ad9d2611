"""Drawing orders by their posterior chance, each with its best DAG (Friedman and Koller 2003)."""

import math

import numpy as np

from andrey.compiled import lean_kernel
from andrey.knowledge import REQUIRED
from andrey.methods.orders.moves import replace_parent, tuck
from andrey.methods.orders.relocation import relocate
from andrey.methods.orders.state import Ordering, Saved, draw, restore, save, total_cost
from andrey.scores.interface import Score, scan_removals
from andrey.workers import Worker, must_stop

HEAT = 2.0  # a cost is -2 times a logarithm
_GIVE_UP = 8 * HEAT
_MOVES_FOR_A_REPLACEMENT = 4
# A family is the best of several, which flatters its edges. In simulations it doubles their odds.
_FOR_SELECTION = HEAT * math.log(2)


@lean_kernel
def sweep(s: Ordering, score: Score, saved: Saved, worker: Worker) -> None:
    """Draw each variable's place afresh, and offer to reverse or replace one of its edges.

    A single variable seldom can move past its parent, so reversals take its ancestors along.
    Without replacements, two parents that determine a third would keep that one out for good.
    """
    for v in range(len(s.order)):
        if must_stop(worker.stop):
            return
        relocate(s, score, v, HEAT, _GIVE_UP)
        if s.size[v] > 0:
            save(s, saved, 0)
            parent = s.parents[v, draw(s.random, s.size[v])]
            bearable = -HEAT * math.log((draw(s.random, 2**30) + 0.5) / 2**30)
            if draw(s.random, _MOVES_FOR_A_REPLACEMENT) == 0:
                replace_parent(s, score, parent, v)
            else:
                tuck(s, score, parent, v)
            if total_cost(s) > saved.cost[0] + bearable:
                restore(s, score, saved, 0)
        worker.done[0] += 1


@lean_kernel
def edge_surpluses(s: Ordering, score: Score, pairs: np.ndarray, surpluses: np.ndarray) -> None:
    """For each pair, what its edge earns beyond its penalty, or -inf if the DAG has none."""
    gains = s.ratings
    for k in range(len(pairs)):
        x, y = pairs[k, 0], pairs[k, 1]
        if s.place[x] > s.place[y]:
            x, y = y, x
        family, surpluses[k] = s.parents[y, : s.size[y]], -np.inf
        for slot in range(len(family)):
            if family[slot] == x and s.rules[x, y] == REQUIRED:
                surpluses[k] = np.inf
            elif family[slot] == x:
                scan_removals(score, y, family, gains)
                surpluses[k] = -gains[slot]


def edge_chances(surpluses: np.ndarray) -> np.ndarray:
    """Given the other edges. An order's best DAG has all that earn their penalty, even narrowly."""
    return (1 + np.tanh((surpluses - _FOR_SELECTION) / (2 * HEAT))) / 2
