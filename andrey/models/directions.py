"""The directions that curves and non-Gaussian noise give, beyond those of the independences.

The DAGs of a class differ by reversals of covered edges (Chickering 1995). Each set of connected
open edges is searched from its best DAG outwards, and an arrow is kept only if every DAG without it
is clearly worse, and if its own model fits: a better of two wrong models shows nothing.
"""

import heapq
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from andrey.graphs.adjacency import Graph
from andrey.graphs.cycles import reach
from andrey.graphs.equivalence import extension_order
from andrey.graphs.marks import ARROW, TAIL
from andrey.graphs.meek import apply_meek_rules
from andrey.knowledge import FORBIDDEN
from andrey.models.classes import mark_known_class
from andrey.models.families import FamilyFits
from andrey.models.problem import Problem
from andrey.scores.curved import CURVE, PRODUCT, SPREAD
from andrey.statistics.residuals import Families

Arrow = tuple[int, int]
Arrows = frozenset[Arrow]
Cost = Callable[[int, Sequence[int]], float]

_CLEARLY_WORSE = 16.0  # as twice a log-likelihood
_MOST_DAGS = 400  # for each set of open edges


class Directions(NamedTuple):
    dag: Families  # the best of the class
    sure: list[Arrow]  # its open arrows that every DAG nearly as good has too


def best_of_class(
    marks: np.ndarray, place: np.ndarray, rules: np.ndarray, cost: Cost
) -> Directions:
    """`marks` are those of the class of the DAG whose variables are at `place` in its order."""
    is_open = (marks == TAIL) & (marks.T == TAIL)
    fixed = [frozenset(np.flatnonzero(row == ARROW).tolist()) for row in marks]

    def family(y: int, arrows: Arrows) -> tuple[int, ...]:
        return tuple(sorted(fixed[y].union(a for a, b in arrows if b == y)))

    found = Directions([sorted(parents) for parents in fixed], [])
    for members in _components(is_open):
        edges = [(a, b) for a in members for b in np.flatnonzero(is_open[a]).tolist()]
        start = frozenset((a, b) for a, b in edges if place[a] < place[b])
        best, sure = _search(start, family, cost, rules != FORBIDDEN)
        found.sure.extend(sorted(sure))
        for y in members:
            found.dag[y] = list(family(y, best))
    return found


def mark_identified(g: Graph, order: np.ndarray, problem: Problem, fits: FamilyFits) -> str:
    """Mark the class of the DAG, and then the arrows that the shapes identify. Return the kind.

    What each such arrow rests on goes into `problem.grounds`.
    """
    kind = mark_known_class(g, order, problem)
    is_open = (g.marks == TAIL) & (g.marks.T == TAIL)
    dag, sure = best_of_class(g.marks, order.argsort(), problem.rules, fits.cost)
    grounds = {}
    for x, y in sure:
        # A column with many ties has no density to compare.
        if fits.basis.is_smooth[[x, y]].all() and fits.holds(y, dag[y], x):
            paid = fits.of(y, dag[y]).paid
            if paid & SPREAD and _is_a_line_backwards(fits, dag, x, y):
                continue
            grounds[x, y] = (
                "curve" if paid & (CURVE | PRODUCT) else "spread" if paid & SPREAD else "noise"
            )
    if not grounds:
        return kind
    before = g.marks.copy()
    for x, y in grounds:
        g.marks[x, y], g.marks[y, x] = TAIL, ARROW
    if extension_order(g, problem.path_tiers()) is None:  # the knowledge outranks them
        g.marks[:] = before
        return kind
    apply_meek_rules(g)
    for y, x in np.argwhere(is_open & (g.marks == ARROW)).tolist():
        problem.grounds[x, y] = grounds.get((x, y), "other arrows")
    return "pdag"


def is_identified_if_open(fits: FamilyFits, dag: Families, x: int, y: int) -> bool:
    """Whether shapes would give x --> y even in a graph whose further edges left it open."""
    shared = sorted({*dag[x], *dag[y]} - {x, y})
    if x not in dag[y] or not fits.basis.is_smooth[[x, y]].all():
        return False
    forward = fits.cost(x, shared) + fits.cost(y, [*shared, x])
    backward = fits.cost(y, shared) + fits.cost(x, [*shared, y])
    return backward > forward + _CLEARLY_WORSE and fits.holds(y, dag[y], x)


def _is_a_line_backwards(fits: FamilyFits, dag: Families, x: int, y: int) -> bool:
    """A line with bounded noise has an uneven spread the wrong way round, and may fit as well."""
    reverse = sorted({*dag[x], *dag[y]} - {x} | {y})
    return not fits.of(x, reverse).paid and fits.holds(x, reverse, y)


def _search(
    start: Arrows,
    family: Callable[[int, Arrows], tuple[int, ...]],
    cost: Cost,
    is_free: np.ndarray,
) -> tuple[Arrows, Arrows]:
    """The best DAG, and its arrows that every DAG nearly as good shares. Best first."""
    costs = {start: 0.0}
    waiting, lowest = [(0.0, 0, start)], 0.0
    while waiting and waiting[0][0] < lowest + _CLEARLY_WORSE:
        if len(costs) > _MOST_DAGS:
            return start, frozenset()
        total, _, arrows = heapq.heappop(waiting)
        for x, y in sorted(arrows):
            of_x, of_y = family(x, arrows), family(y, arrows)
            turned = arrows - {(x, y)} | {(y, x)}
            if set(of_y) == {*of_x, x} and is_free[y, x] and turned not in costs:
                change = cost(x, (*of_x, y)) + cost(y, of_x)
                costs[turned] = total + change - cost(x, of_x) - cost(y, of_y)
                lowest = min(lowest, costs[turned])
                heapq.heappush(waiting, (costs[turned], len(costs), turned))
    rivals = [arrows for arrows, total in costs.items() if total < lowest + _CLEARLY_WORSE]
    return min(rivals, key=costs.__getitem__), frozenset.intersection(*rivals)


def _components(is_linked: np.ndarray) -> list[list[int]]:
    seen: set[int] = set()
    found = []
    for v in np.flatnonzero(is_linked.any(axis=1)).tolist():
        if v not in seen:
            members = reach([v], lambda u: np.flatnonzero(is_linked[u]).tolist())
            seen |= members
            found.append(sorted(members))
    return found
