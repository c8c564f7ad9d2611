"""Moving one variable to a better place in the order: the move of BOSS (Andrews et al. 2023).

A variable v walks left and right, and passes one variable u after another. That changes the
predecessors of only those two, and seldom the family of either. So the places fall into a few
stretches, in each of which the DAG is the same. The walks record these and change nothing.
"""

import math

import numpy as np

from andrey.compiled import lean_kernel, routine
from andrey.knowledge import FORBIDDEN, NO_TIER, REQUIRED
from andrey.methods.orders.state import (
    NOBODY,
    Ordering,
    copy_family,
    draw,
    flag_helpful,
    grow_shrink,
    is_screened,
    set_family,
)
from andrey.scores.interface import TIE, Score, is_among

_HOME = 0  # the stretch in which v starts
_PASSED, _OWN = 0, 1  # the two families that `Ordering.families` keeps for each stretch


@lean_kernel
def relocate(s: Ordering, score: Score, v: int, heat: float, give_up: float) -> None:
    """Move `v` to a place drawn with a chance in proportion to exp(-cost / heat).

    Without heat, that is one of the best. A walk ends once the cost has risen by `give_up`.
    """
    if s.is_given[v]:
        return
    home, count = s.stretches[_HOME], 1
    home.low = home.high = s.place[v]
    home.change, home.own = 0.0, NOBODY
    for step in range(-1, 2, 2):
        count = _walk(s, score, v, step, give_up, count)
    chosen = _draw_stretch(s, count, heat)
    stretch = s.stretches[chosen]
    _shift(s, v, stretch.low + draw(s.random, stretch.high - stretch.low + 1))

    if stretch.own != NOBODY:
        own = s.stretches[stretch.own]
        set_family(s, score, v, s.families[stretch.own, _OWN, : own.own_size], own.own_cost)
    while chosen != _HOME:
        stretch = s.stretches[chosen]
        if stretch.passed != NOBODY:
            family = s.families[chosen, _PASSED, : stretch.passed_size]
            set_family(s, score, stretch.passed, family, stretch.passed_cost)
        chosen = stretch.previous


@routine
def _walk(s: Ordering, score: Score, v: int, step: int, give_up: float, count: int) -> int:
    """Record the stretches on one side, after the `count` that there are. Return the new count."""
    start, reach = s.place[v], _reach(s, v, step)
    is_sparse = is_screened(s, v)
    stops = _list_distances(s, v, step, reach) if is_sparse else reach
    mine, cost, helpful = s.parents[v, : s.size[v]], s.cost[v], s.helpful[v]
    latest, own, change = _HOME, NOBODY, 0.0

    for stop in range(stops):
        distance = s.listed[stop] if is_sparse else stop + 1
        place = start + step * distance
        u = s.order[place]
        if step > 0:
            mine_changes = helpful[u] and s.rules[u, v] != FORBIDDEN
            theirs_changes = is_among(v, s.parents[u, : s.size[u]])
            is_blocked = theirs_changes and s.rules[v, u] == REQUIRED
        else:
            mine_changes = is_among(u, mine)
            theirs_changes = s.helpful[u, v] and s.rules[v, u] != FORBIDDEN
            is_blocked = mine_changes and s.rules[u, v] == REQUIRED
        if not mine_changes and not theirs_changes:
            continue

        new = s.stretches[count]
        new.passed = NOBODY
        if theirs_changes and not is_blocked:
            theirs = s.families[count, _PASSED]
            size = copy_family(s.parents[u, : s.size[u]], theirs, v)
            if step < 0 and size < len(theirs):
                theirs[size] = v
                size += 1
            new.passed_size, new.passed_cost = grow_shrink(s, score, u, theirs, size, place, v)
            new.passed = u
            change += new.passed_cost - s.cost[u]
        if mine_changes and not is_blocked:
            family = s.families[count, _OWN]
            size = copy_family(mine, family, u)
            before = place + 1 if step > 0 else place
            new.own_size, new.own_cost = grow_shrink(s, score, v, family, size, before, v)
            change += new.own_cost - cost
            mine, cost, own = family[: new.own_size], new.own_cost, count
            if step > 0:
                helpful = s.flags
                flag_helpful(s, score, v, mine, helpful)
        if is_blocked or change > give_up:
            reach = distance - 1
            break
        _end_stretch(s, latest, place - step, step)
        new.low = new.high = place
        new.change, new.own, new.previous = change, own, latest
        latest = count
        count += 1
    _end_stretch(s, latest, start + step * reach, step)
    return count


@routine
def _end_stretch(s: Ordering, number: int, place: int, step: int) -> None:
    if step > 0:
        s.stretches[number].high = place
    else:
        s.stretches[number].low = place


@routine
def _reach(s: Ordering, v: int, step: int) -> int:
    """How many places `v` may move: it passes neither the given variables nor another tier."""
    start = s.place[v]
    reach = len(s.order) - 1 - start if step > 0 else start - s.first_free
    if s.tiers[v] != NO_TIER:
        for distance in range(1, reach + 1):
            tier = s.tiers[s.order[start + step * distance]]
            if tier != NO_TIER and tier != s.tiers[v]:
                return distance - 1
    return reach


@routine
def _list_distances(s: Ordering, v: int, step: int, reach: int) -> int:
    """List how far the candidates of `v` are on one side, the nearest first. Return how many."""
    members, bounds = s.candidates
    count = 0
    for u in members[bounds[v, 0] : bounds[v, 1]]:
        distance = step * (s.place[u] - s.place[v])
        if 0 < distance <= reach:
            s.listed[count] = distance
            count += 1
    _sort(s.listed[:count])
    return count


@routine
def _sort(items: np.ndarray) -> None:
    """Shell's sort, which needs no memory, and is quick both on a few items and on a hub's."""
    gap = len(items)
    while gap > 1:
        gap = gap // 4 | 1
        for last in range(gap, len(items)):
            item, place = items[last], last
            while place >= gap and items[place - gap] > item:
                items[place] = items[place - gap]
                place -= gap
            items[place] = item


@routine
def _draw_stretch(s: Ordering, count: int, heat: float) -> int:
    lowest = total = 0.0
    for number in range(count):
        lowest = min(lowest, s.stretches[number].change)
    for number in range(count):
        stretch = s.stretches[number]
        if heat > 0:
            # Rounded, so that the last digits of a cost decide no draw.
            weight = math.exp(np.rint(16 * (lowest - stretch.change) / heat) / 16)
        else:
            weight = 1.0 if stretch.change <= lowest + TIE else 0.0
        total += weight * (stretch.high - stretch.low + 1)
        stretch.weight_so_far = total
    drawn, chosen = total * (draw(s.random, 2**30) + 0.5) / 2**30, 0
    while s.stretches[chosen].weight_so_far < drawn:
        chosen += 1
    return chosen


@routine
def _shift(s: Ordering, v: int, goal: int) -> None:
    step = 1 if goal > s.place[v] else -1
    for place in range(s.place[v], goal, step):
        u = s.order[place + step]
        s.order[place], s.place[u] = u, place
    s.order[goal], s.place[v] = v, goal
