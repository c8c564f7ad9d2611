"""The moves of an order search: relocating a variable, replacing a parent, tucking an edge."""

import math

import numpy as np

from andrey.compiled import routine
from andrey.knowledge import FORBIDDEN, NO_TIER, REQUIRED
from andrey.methods.orders.state import (
    Ordering,
    copy_family,
    draw,
    flag_helpful,
    grow_shrink,
    refit,
    set_family,
)
from andrey.scores.interface import TIE, Score, is_among


@routine
def relocate(s: Ordering, score: Score, v: int, give_up: float) -> None:
    """Move `v` to its best place, drawn at random among equals.

    A direction is abandoned once the cost has risen by `give_up`.
    """
    left, left_change = _walk(s, score, v, 0, give_up, False)
    right, right_change = _walk(s, score, v, len(s.order) - 1, give_up, False)
    is_tie = abs(left_change - right_change) <= TIE
    go_left = draw(s.random, 2) == 0 if is_tie else left_change < right_change
    _walk(s, score, v, left if go_left else right, np.inf, True)


@routine
def relocate_at_random(s: Ordering, score: Score, v: int, heat: float, give_up: float) -> None:
    """Move `v` to a place drawn with a chance in proportion to exp(-cost / heat)."""
    changes = s.changes
    for place in range(len(changes)):
        changes[place] = np.inf
    changes[s.place[v]] = 0.0
    lowest = min(
        _walk(s, score, v, 0, give_up, False)[1],
        _walk(s, score, v, len(changes) - 1, give_up, False)[1],
    )
    # Each change becomes the total weight up to its place. Most places cost what the last did.
    total, weight, last = 0.0, 0.0, np.inf
    for place in range(len(changes)):
        if changes[place] != last:
            last = changes[place]
            # Rounded, so that the last digits of a cost decide no draw.
            weight = math.exp(np.rint(16 * (lowest - last) / heat) / 16)
        total += weight
        changes[place] = total
    drawn, goal = total * (draw(s.random, 2**30) + 0.5) / 2**30, 0
    while changes[goal] < drawn:
        goal += 1
    _walk(s, score, v, goal, np.inf, True)


@routine
def _walk(
    s: Ordering, score: Score, v: int, goal: int, give_up: float, for_real: bool
) -> tuple[int, float]:
    """Swap `v` with its neighbour until it is at `goal`. Return the best place and its change.

    A swap changes the predecessors of only its two variables. So a trial, which leaves everything
    as it was, need remember no family but that of `v`.
    """
    start = s.place[v]
    step = 1 if goal > start else -1
    mine, theirs = s.families[1], s.families[0]
    size, cost = copy_family(s.parents[v, : s.size[v]], mine, v), s.cost[v]
    helpful = s.helpful[v]
    is_refitted = False
    change = best_change = 0.0
    first_best = last_best = start  # the ends of the last run of best places

    for place in range(start + step, goal + step, step):
        u = s.order[place]
        if s.is_given[u] or s.is_given[v]:
            break
        if s.tiers[v] != NO_TIER and s.tiers[u] != NO_TIER and s.tiers[u] != s.tiers[v]:
            break
        if step > 0:
            mine_changes = helpful[u] and s.rules[u, v] != FORBIDDEN
            theirs_changes = is_among(v, s.parents[u, : s.size[u]])
            if theirs_changes and s.rules[v, u] == REQUIRED:
                break
        else:
            mine_changes = is_among(u, mine[:size])
            theirs_changes = s.helpful[u, v] and s.rules[v, u] != FORBIDDEN
            if mine_changes and s.rules[u, v] == REQUIRED:
                break
        if theirs_changes:
            count = copy_family(s.parents[u, : s.size[u]], theirs, v)
            if step < 0 and count < len(theirs):
                theirs[count] = v
                count += 1
            count, their_cost = grow_shrink(s, score, u, theirs, count, place, v)
            change += their_cost - s.cost[u]
            if for_real:
                set_family(s, score, u, theirs[:count], their_cost)
        if mine_changes:
            change -= cost
            size = copy_family(mine[:size], mine, u)
            size, cost = grow_shrink(s, score, v, mine, size, place + (step > 0), v)
            change += cost
            is_refitted = True
            if step > 0:
                helpful = s.flags
                flag_helpful(s, score, v, mine[:size], helpful)
        s.changes[place] = change
        if change <= best_change + TIE:
            if change < best_change - TIE or last_best != place - step:
                first_best = place
            last_best, best_change = place, min(change, best_change)
        elif change > give_up:
            break

    if for_real:
        for place in range(start, goal, step):
            s.order[place] = s.order[place + step]
            s.place[s.order[place]] = place
        s.order[goal], s.place[v] = v, goal
        if is_refitted:
            set_family(s, score, v, mine[:size], cost)
    return first_best + step * draw(s.random, abs(last_best - first_best) + 1), best_change


@routine
def replace_parent(s: Ordering, score: Score, x: int, y: int) -> None:
    """Make `y` do without its parent `x` for a moment, so that others may take its place."""
    if s.rules[x, y] != REQUIRED:
        family = s.families[0]
        size = copy_family(s.parents[y, : s.size[y]], family, x)
        size, _ = grow_shrink(s, score, y, family, size, s.place[y], x)
        size, cost = grow_shrink(s, score, y, family, size, s.place[y], y)
        set_family(s, score, y, family[:size], cost)


@routine
def tuck(s: Ordering, score: Score, x: int, y: int) -> bool:
    """Move `y`, and its ancestors that follow `x`, to just before `x`. That reverses `x --> y`.

    Lam, Andrews and Ramsey (2022). Returns False, changing nothing, if the knowledge prevents it.
    """
    if s.is_given[x]:
        return False
    first, last = s.place[x], s.place[y]
    is_moved, passed = s.flags, s.nodes
    for place in range(first, last + 1):
        is_moved[s.order[place]] = place == last
    latest = NO_TIER  # among the moved. Members of an earlier tier must stay ahead, and so move too
    for place in range(last, first, -1):
        v = s.order[place]
        if is_moved[v] or NO_TIER < s.tiers[v] < latest:
            is_moved[v], latest = True, max(latest, s.tiers[v])
            if s.rules[x, v] == REQUIRED or NO_TIER < s.tiers[x] < latest:
                return False
            for parent in s.parents[v, : s.size[v]]:
                is_moved[parent] = parent != x

    end_of_moved, count = first, 0
    for place in range(first, last + 1):
        v = s.order[place]
        if is_moved[v]:
            s.order[end_of_moved], s.place[v] = v, end_of_moved
            end_of_moved += 1
        else:
            passed[count] = v
            count += 1
    for i in range(count):
        s.order[end_of_moved + i], s.place[passed[i]] = passed[i], end_of_moved + i

    # The moved variables have lost predecessors, and those they passed have gained them.
    for v in s.order[first : last + 1]:
        if s.place[v] < end_of_moved:
            changes = is_among(x, s.parents[v, : s.size[v]])
        else:
            changes = False
            for u in s.order[first:end_of_moved]:
                changes |= s.helpful[v, u]
        if changes:
            refit(s, score, v)
    return True
