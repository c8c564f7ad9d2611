"""Zhang's (2008) orientation rules. Each looks at one circle: that at `v` on the edge to `w`."""

from collections.abc import Callable
from itertools import combinations

from andrey.graphs.marks import ARROW, CIRCLE, TAIL
from andrey.graphs.mixed import Mixed, ends_collider_path, is_parent, parents

# Given the far end, the discriminated node and the last node of a discriminating path: is the
# discriminated node a collider on it?
Discriminator = Callable[[int, int, int], bool]
Rule = Callable[[Mixed, int, int], bool]


def add_arrowheads(m: Mixed, is_collider: Discriminator) -> None:
    """Rules 1 to 4, which find every arrowhead that the unshielded colliders imply."""

    def rules(m: Mixed, v: int, w: int) -> bool:
        if ARROW in m[v].values() and _rule_1(m, v, w):
            return True
        if m[v].keys().isdisjoint(m[w]):
            return False  # the other rules need a triangle
        return _rule_2(m, v, w) or _rule_3(m, v, w) or _rule_4(m, v, w, is_collider)

    _apply(m, rules)


def add_selection_tails(m: Mixed) -> None:
    """Rules 5 to 7, which apply only if some variables bear on which rows were selected."""
    _apply(m, _rule_5)
    _apply(m, _rule_6_or_7)


def add_tails(m: Mixed) -> None:
    """Rules 8 to 10, which turn `v o-> w` into `v --> w`."""
    _apply(m, _rule_8_9_or_10)


def _apply(m: Mixed, rule: Rule) -> None:
    circles = [(v, w) for v, row in enumerate(m) for w, mark in row.items() if mark == CIRCLE]
    while True:
        left = [(v, w) for v, w in circles if m[v][w] == CIRCLE and not rule(m, v, w)]
        if len(left) == len(circles):
            return
        circles = left[::-1]  # a chain that ran against this sweep runs with the next


def _rule_1(m: Mixed, v: int, w: int) -> bool:
    """`u *-> v o-* w`, with u and w not adjacent: `v --> w`."""
    for u, mark in m[v].items():
        if mark == ARROW and u not in m[w]:
            m[v][w], m[w][v] = TAIL, ARROW
            return True
    return False


def _rule_2(m: Mixed, v: int, w: int) -> bool:
    """`w --> u *-> v` or `w *-> u --> v`: an arrowhead at v."""
    for u, mark in m[v].items():
        if mark == ARROW and m[u].get(w) == ARROW and TAIL in (m[w][u], m[u][v]):
            m[v][w] = ARROW
            return True
    return False


def _rule_3(m: Mixed, v: int, w: int) -> bool:
    """`a *-> v <-* b` and `a *-o w o-* b`, with a and b not adjacent: an arrowhead at v."""
    sides = [u for u, mark in m[v].items() if mark == ARROW and m[w].get(u) == CIRCLE]
    if any(a not in m[b] for a, b in combinations(sides, 2)):
        m[v][w] = ARROW
        return True
    return False


def _rule_4(m: Mixed, v: int, w: int, is_collider: Discriminator) -> bool:
    """A path `far *-> ... u <-* v o-* w` discriminates v: `u <-> v <-> w`, or else `v --> w`."""
    for u in m[v]:
        if u in m[w] and m[u][v] == ARROW and is_parent(m, u, w):
            far = ends_collider_path(m, u, w)
            if far is not None:
                if is_collider(far, v, w):
                    m[v][u] = m[v][w] = m[w][v] = ARROW
                else:
                    m[v][w], m[w][v] = TAIL, ARROW
                return True
    return False


def _rule_5(m: Mixed, v: int, w: int) -> bool:
    """`v o-o w` lies on a chordless cycle of such edges: all of them are `---`.

    The paper asks only for an uncovered cycle. Each of those has a chordless one among its nodes,
    from which rules 6 and 7 then go round it.
    """
    if m[w][v] != CIRCLE:
        return False
    came_from, queue = {v: w}, [v]
    for a in queue:
        for b, mark in m[a].items():
            is_shortcut = (a, b) == (v, w) or (b in m[v] and b in m[w])
            if mark == m[b][a] == CIRCLE and b not in came_from and not is_shortcut:
                came_from[b] = a
                queue.append(b)
    if w not in came_from:
        return False
    a = w
    while m[a][came_from[a]] == CIRCLE:
        m[a][came_from[a]] = m[came_from[a]][a] = TAIL
        a = came_from[a]
    return True


def _rule_6_or_7(m: Mixed, v: int, w: int) -> bool:
    """`u --- v o-* w`, or `u --o v o-* w` with u and w not adjacent: a tail at v."""
    for u, mark in m[v].items():
        if u != w and m[u][v] == TAIL and (mark == TAIL or (mark == CIRCLE and u not in m[w])):
            m[v][w] = TAIL
            return True
    return False


def _rule_8_9_or_10(m: Mixed, v: int, w: int) -> bool:
    if m[w][v] != ARROW or len(m[v]) < 2 or len(m[w]) < 2:
        return False
    if _rule_8(m, v, w) or _rule_9(m, v, w) or _rule_10(m, v, w):
        m[v][w] = TAIL
        return True
    return False


def _rule_8(m: Mixed, v: int, w: int) -> bool:
    """`v --> u --> w` or `v --o u --> w`."""
    return any(m[v].get(u) == TAIL and m[u][v] != TAIL for u in parents(m, w))


def _rule_9(m: Mixed, v: int, w: int) -> bool:
    """An uncovered, possibly directed path from v to w starts at a node not adjacent to w."""
    return any(
        w in _uncovered_reach(m, v, first) for first in m[v] if first != w and first not in m[w]
    )


def _rule_10(m: Mixed, v: int, w: int) -> bool:
    """Such paths lead from v to two parents of w, and start at two nodes that are not adjacent."""
    causes = set(parents(m, w))
    if len(causes) < 2:
        return False
    ends = {first: causes & _uncovered_reach(m, v, first) for first in m[v] if first != w}
    return any(
        a not in m[b] and ends[a] and ends[b] and len(ends[a] | ends[b]) > 1
        for a, b in combinations(ends, 2)
    )


def _uncovered_reach(m: Mixed, start: int, first: int) -> set[int]:
    """The ends of the uncovered, possibly directed paths that begin `start, first`.

    The search is over edges, since whether a path may go on depends on where it came from.
    """
    if m[start][first] == ARROW or m[first][start] == TAIL:
        return set()
    steps, seen = [(start, first)], {(start, first)}
    for a, b in steps:
        for c, mark in m[b].items():
            if mark != ARROW and m[c][b] != TAIL and c != a and c != start and c not in m[a]:
                if (b, c) not in seen:
                    seen.add((b, c))
                    steps.append((b, c))
    return {b for _, b in steps}
