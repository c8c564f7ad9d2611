"""Removing the edges that only variables beyond the neighbours can separate.

FCI tries every subset of a large set for each edge. This follows FCI+ (Claassen, Mooij and Heskes
2013): take some neighbours of the two ends, and keep adding the minimal sets that separate pairs
among what is there. That finds every such edge, with a number of tests that is polynomial for a
bounded degree.

If x and y need a distant variable, neither is an ancestor of the other, and a path of colliders
`x <-> u <-* ...` leaves x through an ancestor u of y; likewise from y. Only edges that show this
pattern are tried, and in a sparse graph that is almost none.
"""

import functools
from collections.abc import Iterator

from andrey.graphs.adjacency import graph_of
from andrey.graphs.mixed import to_mixed
from andrey.independence.skeleton import ADJACENT, EXCLUDED
from andrey.knowledge import REQUIRED
from andrey.messages import say
from andrey.methods.constraints.colliders import Verdicts
from andrey.methods.fci.separators import Separators
from andrey.workers import Progress

# Sets tried for one edge. That is all of them if its ends have up to 11 neighbours that matter.
MOST_SETS = 2**9


def remove_distant_links(separators: Separators) -> tuple[Verdicts, list[tuple[int, int]]]:
    """Return the verdicts on the final skeleton, and the edges that `MOST_SETS` left unsettled."""
    skeleton, progress = separators.skeleton, Progress()
    while True:
        g = graph_of(skeleton.removed_at == ADJACENT)
        verdicts = separators.judge_unshielded(g)
        search = _Round(separators, to_mixed(g.marks), verdicts)
        has_removed = False
        for x, row in enumerate(search.neighbours):
            if progress.is_due():
                say(f"{separators.passes.name}: distant sets, variable {x + 1} of {len(g.degree)}")
            for y in row:
                if x < y and (given := search.find_separator(x, y)) is not None:
                    separators.remove_edge(x, y, given)
                    has_removed = True
        if not has_removed:
            return verdicts, search.unsettled


class _Round:
    """One look at every edge of a skeleton."""

    def __init__(
        self, separators: Separators, neighbours: list[dict[int, int]], verdicts: Verdicts
    ) -> None:
        self.neighbours = neighbours
        self.unsettled: list[tuple[int, int]] = []
        self._separators = separators
        self._removed_at, self._rules = separators.skeleton.removed_at, separators.skeleton.rules
        self._reach = separators.skeleton.reach.tolist()
        # At (z, x): each y for which (x, z, y) may be a collider.
        self._colliders: dict[tuple[int, int], list[int]] = {}
        for x, z, y in verdicts.triples[verdicts.is_collider | verdicts.is_open].tolist():
            self._colliders.setdefault((z, x), []).append(y)
            self._colliders.setdefault((z, y), []).append(x)
        self._minimal = functools.cache(separators.minimal)
        self._is_no_ancestor = functools.cache(self._confirm_arrowhead)

    def find_separator(self, x: int, y: int) -> frozenset[int] | None:
        if self._rules[x, y] == REQUIRED or self._rules[y, x] == REQUIRED:
            return None
        if (x, y) in self._colliders and (y, x) in self._colliders:
            # An edge that chance let through points at both its ends, so it gets a second look.
            for given in self._blankets(x, y):
                if len(given) <= self._separators.passes.max_size and self._separators.separates(
                    x, y, given
                ):
                    return given
        if min(self._reach[x], self._reach[y]) < ADJACENT:
            return None  # not even the neighbours were tried in full, and a note says so
        near_x = self._gates(x, y)
        near_y = self._gates(y, x) if near_x else []
        if not near_y:
            return None
        # Once without tests, and then with them for the few edges that are left.
        for confirm in (False, True):
            near_x = [u for u in near_x if self._may_be_ancestor(u, y, x, confirm)]
            near_y = [v for v in near_y if near_x and self._may_be_ancestor(v, x, y, confirm)]
            if not any(u != v for u in near_x for v in near_y):
                return None

        for count, members in enumerate(self._hierarchies(x, y, near_x, near_y)):
            if count == MOST_SETS:
                self.unsettled.append((x, y))
                break
            given = members - {x, y}
            is_near = given <= self.neighbours[x].keys() or given <= self.neighbours[y].keys()
            if not is_near and self._separators.separates(x, y, given):
                return given
        return None

    def _blankets(self, x: int, y: int) -> set[frozenset[int]]:
        """The neighbours of both ends, and those of either with the colliders' other sides."""
        sets = [frozenset((*self.neighbours[x], *self.neighbours[y]))]
        for end in (x, y):
            around = self.neighbours[end].keys() - {x, y}
            sets.append(
                frozenset(around.union(*(self._colliders.get((z, end), ()) for z in around)))
            )
        sets.append(frozenset().union(*sets))
        return {given - {x, y} for given in sets}

    def _gates(self, x: int, y: int) -> list[int]:
        """The neighbours of x that may be colliders on a path from x, and that depend on y."""
        around = self.neighbours[x].keys()
        return [
            u
            for u in around
            if u != y
            and (
                (u, x) in self._colliders or not around.isdisjoint(self.neighbours[u].keys() - {y})
            )
            and self._removed_at[u, y] != 0
        ]

    def _may_be_ancestor(self, u: int, y: int, avoided: int, confirm: bool) -> bool:
        """Whether a path that could be directed leads from u to y, not through `avoided`."""
        queue, seen = [u], {u, avoided}
        for a in queue:
            for b in self.neighbours[a]:
                if b in seen or self._removed_at[b, y] == 0 or self._removed_at[b, u] == 0:
                    continue
                if not (confirm and self._is_no_ancestor(a, b)):
                    if b == y:
                        return True
                    seen.add(b)
                    queue.append(b)
        return False

    def _confirm_arrowhead(self, z: int, x: int) -> bool:
        """Whether z is certainly no ancestor of x: adding it spoils a set that separates x.

        A collider verdict alone is not enough, since one of its edges may yet prove false.
        """
        for y in self._colliders.get((z, x), ()):
            given = self._separators.minimal(x, y)
            is_usable = (
                self._removed_at[x, y] != EXCLUDED and len(given) < self._separators.passes.max_size
            )
            if is_usable and z not in given and self._separators.connects(x, y, given | {z}):
                return True
        return False

    def _hierarchies(
        self, x: int, y: int, near_x: list[int], near_y: list[int]
    ) -> Iterator[frozenset[int]]:
        """One closed set for each guess at which neighbours are ancestors of x or y.

        Many guesses close to the same set, so the sets grow from each other and none comes twice.
        """
        pool = {
            v
            for end, other in ((x, y), (y, x))
            for v in self.neighbours[end]
            if v != other
            and (not self._is_no_ancestor(v, end) or self._may_be_ancestor(v, other, end, True))
        }
        seeds = [(u, v) for u in near_x for v in near_y if u != v]
        queue: list[tuple[frozenset[int], tuple[int, ...]]] = [
            (frozenset((x, y)), s) for s in seeds
        ]
        seen = set()
        for start, added in queue:
            members = self._closure(start, added)
            if members not in seen:
                seen.add(members)
                yield members
                queue += [(members, (v,)) for v in sorted(pool - members)]

    def _closure(self, closed: frozenset[int], added: tuple[int, ...]) -> frozenset[int]:
        """Add variables, then whatever separates a pair of the members, until nothing is new."""
        members, done, waiting = {*closed, *added}, list(closed), list(added)
        for a in waiting:
            new = frozenset().union(*[self._minimal(a, b) for b in done]) - members
            members |= new
            waiting += new
            done.append(a)
        return frozenset(members)
