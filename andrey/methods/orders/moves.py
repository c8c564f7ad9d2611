"""The moves of an order search that start from an edge: replacing it, and reversing it."""

from andrey.compiled import routine
from andrey.knowledge import NO_TIER, REQUIRED
from andrey.methods.orders.state import Ordering, copy_family, grow_shrink, refit, set_family
from andrey.scores.interface import Score, is_among


@routine
def replace_parent(s: Ordering, score: Score, x: int, y: int) -> None:
    """Make `y` do without its parent `x` for a moment, so that others may take its place."""
    if s.rules[x, y] != REQUIRED:
        family = s.families[0, 0]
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
    if not _flag_those_to_move(s, x, y):
        return False

    end_of_moved, passed = first, 0
    for place in range(first, last + 1):
        v = s.order[place]
        if s.flags[v]:
            s.order[end_of_moved], s.place[v] = v, end_of_moved
            end_of_moved += 1
        else:
            s.listed[passed] = v
            passed += 1
    for i in range(passed):
        v = s.listed[i]
        s.order[end_of_moved + i], s.place[v] = v, end_of_moved + i

    # The moved variables have lost predecessors, and those they passed have gained them.
    members, bounds = s.candidates
    for u in s.order[first:end_of_moved]:
        s.flags[u] = is_among(x, s.parents[u, : s.size[u]])
        for v in members[bounds[u, 0] : bounds[u, 1]]:
            if end_of_moved <= s.place[v] <= last and s.helpful[v, u]:
                s.flags[v] = True
    for v in s.order[first : last + 1]:
        if s.flags[v]:
            refit(s, score, v)
    return True


@routine
def _flag_those_to_move(s: Ordering, x: int, y: int) -> bool:
    """Set `s.flags` for the variables from x to y. False if one of them cannot pass x."""
    is_moved = s.flags
    for v in range(len(is_moved)):
        is_moved[v] = False
    is_moved[y] = True
    latest = NO_TIER  # among the moved. Members of an earlier tier must stay ahead, and so move too
    for place in range(s.place[y], s.place[x], -1):
        v = s.order[place]
        if is_moved[v] or (latest != NO_TIER and NO_TIER < s.tiers[v] < latest):
            is_moved[v], latest = True, max(latest, s.tiers[v])
            if s.rules[x, v] == REQUIRED or NO_TIER < s.tiers[x] < latest:
                return False
            for parent in s.parents[v, : s.size[v]]:
                is_moved[parent] = parent != x
    return True
