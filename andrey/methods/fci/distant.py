"""Removing the edges that only variables beyond the neighbours can separate.

FCI tries every subset of a large set for each edge. This follows FCI+ (Claassen, Mooij and Heskes
2013): take some neighbours of the two ends, and keep adding the minimal sets that separate pairs
among what is there. That finds every such edge, with a number of tests that is polynomial for a
bounded degree.

If x and y need a distant variable, neither is an ancestor of the other, and a path of colliders
`x <-> u <-* ...` leaves x through an ancestor u of y; likewise from y. Only edges that show this
pattern are tried, and in a sparse graph that is almost none.
"""

from collections.abc import Callable, Iterator

import numpy as np

from andrey.graphs.adjacency import graph_of, unshielded_triples
from andrey.graphs.marks import index_pairs
from andrey.independence.base import Pair
from andrey.independence.skeleton import ADJACENT, EXCLUDED
from andrey.knowledge import REQUIRED
from andrey.messages import say
from andrey.methods.constraints.colliders import Verdicts
from andrey.methods.fci.separators import Separators
from andrey.workers import Progress

# Sets tried for one edge. That is all of them if its ends have up to 11 neighbours that matter.
MOST_SETS = 2**9


def remove_distant_links(separators: Separators) -> tuple[Verdicts, list[Pair]]:
    """Return the verdicts on the final skeleton, and the edges that `MOST_SETS` left unsettled."""
    search = _Search(separators)
    # The quick look comes first, since chance edges would send the full search after many others.
    while search.remove_by(search.blanket_separator) or search.remove_by(search.distant_separator):
        pass
    return search.verdicts, search.unsettled


class _Search:
    """Rounds over the edges. Each sees the neighbours and the verdicts as it found them."""

    def __init__(self, separators: Separators) -> None:
        skeleton = separators.skeleton
        self._separators, self._removed_at = separators, skeleton.removed_at
        self._is_hub = (skeleton.reach < ADJACENT).tolist()
        self._depends = [row.tobytes() for row in skeleton.removed_at != 0]  # given nothing
        self._neighbours: list[set[int]] = [set() for _ in self._is_hub]
        is_linked, is_required = skeleton.removed_at == ADJACENT, skeleton.rules == REQUIRED
        for x, y in index_pairs(is_linked):
            self._neighbours[x].add(y)
        is_open = is_linked & ~(is_required | is_required.T)
        self._edges = [(x, y) for x, y in index_pairs(is_open) if x < y]
        self._progress = Progress()
        self._failed: set[tuple[int, int, frozenset[int]]] = set()
        self._take(separators.judge(self._triples()))

    def remove_by(self, find: Callable[[int, int], frozenset[int] | None]) -> bool:
        """One round. Return whether it removed any edge."""
        removed = []
        for number, (x, y) in enumerate(self._edges, 1):
            if (given := find(x, y)) is not None:
                self._separators.remove_edge(x, y, given)
                removed.append((x, y))
            if self._progress.is_due():
                name = self._separators.passes.name
                say(f"{name}: distant sets, edge {number:,} of {len(self._edges):,}")
        if removed:
            self._do_without(removed)
        return bool(removed)

    def _do_without(self, removed: list[Pair]) -> None:
        """Only a triple with an end at one of those edges can be new, gone or judged otherwise."""
        for x, y in removed:
            self._neighbours[x].remove(y)
            self._neighbours[y].remove(x)
        self._edges = [(x, y) for x, y in self._edges if y in self._neighbours[x]]
        is_touched = np.zeros(len(self._neighbours), bool)
        is_touched[np.array(removed)] = True
        old, new = self.verdicts.triples, self._triples()
        kept = self.verdicts.at(~(is_touched[old[:, 0]] | is_touched[old[:, 2]]))
        judged = self._separators.judge(new[is_touched[new[:, 0]] | is_touched[new[:, 2]]])
        self._take(kept.joined(judged))

    def _triples(self) -> np.ndarray:
        return unshielded_triples(graph_of(self._removed_at == ADJACENT))

    def _take(self, verdicts: Verdicts) -> None:
        self.verdicts = verdicts
        self.unsettled: list[Pair] = []
        # At [x][z]: each y for which (x, z, y) may be a collider.
        self._across: list[dict[int, list[int]]] = [{} for _ in self._neighbours]
        for x, z, y in verdicts.triples[verdicts.is_collider | verdicts.is_open].tolist():
            self._across[x].setdefault(z, []).append(y)
            self._across[y].setdefault(z, []).append(x)
        self._confirmed: dict[Pair, bool] = {}

    def blanket_separator(self, x: int, y: int) -> frozenset[int] | None:
        """An edge that chance let through points at both its ends, so it gets a second look."""
        if y in self._across[x] and x in self._across[y]:
            for given in self._blankets(x, y):
                if len(given) <= self._separators.passes.max_size and self._separates(x, y, given):
                    return given
        return None

    def distant_separator(self, x: int, y: int) -> frozenset[int] | None:
        if self._is_hub[x] or self._is_hub[y]:
            return None  # not even the neighbours were tried in full, and a note says so
        if not (near_x := self._gates(x, y)) or not (near_y := self._gates(y, x)):
            return None
        # Once without tests, and then with them for the few edges that are left.
        for confirm in (False, True):
            near_x = [u for u in near_x if self._may_be_ancestor(u, y, x, confirm)]
            near_y = [v for v in near_y if near_x and self._may_be_ancestor(v, x, y, confirm)]
            if not any(u != v for u in near_x for v in near_y):
                return None

        for count, members in enumerate(self._hierarchies(x, y, sorted(near_x), sorted(near_y))):
            if count == MOST_SETS:
                self.unsettled.append((x, y))
                break
            given = members - {x, y}
            is_near = given <= self._neighbours[x] or given <= self._neighbours[y]
            if not is_near and self._separates(x, y, given):
                return given
        return None

    def _separates(self, x: int, y: int, given: frozenset[int]) -> bool:
        """A set that fails is remembered, since later rounds mostly come to the same sets."""
        if (x, y, given) in self._failed:
            return False
        self._failed.add((x, y, given))
        return self._separators.separates(x, y, given)

    def _blankets(self, x: int, y: int) -> list[frozenset[int]]:
        """The neighbours of both ends; those of either with the colliders' other sides; and all."""
        of_x, of_y, ends = self._blanket(x, y), self._blanket(y, x), frozenset((x, y))
        return [
            frozenset(self._neighbours[x] | self._neighbours[y]) - ends,
            of_x,
            of_y,
            of_x | of_y,
        ]

    def _blanket(self, x: int, y: int) -> frozenset[int]:
        members = self._neighbours[x].copy()
        for z, others in self._across[x].items():
            if z != y:
                members.update(others)
        members.discard(y)
        return frozenset(members)

    def _gates(self, x: int, y: int) -> list[int]:
        """The neighbours of x that may be colliders on a path from x, and that depend on y."""
        around, across, depends = self._neighbours[x], self._across[x], self._depends[y]
        gates = []
        for u in around:
            if u != y and depends[u] and (u in across or (around & self._neighbours[u]) - {y}):
                gates.append(u)
        return gates

    def _may_be_ancestor(self, u: int, y: int, avoided: int, confirm: bool) -> bool:
        """Whether a path that could be directed leads from u to y, not through `avoided`."""
        queue, seen, on_u, on_y = [u], {u, avoided}, self._depends[u], self._depends[y]
        for a in queue:
            for b in self._neighbours[a]:
                if on_y[b] and on_u[b] and b not in seen:
                    if confirm and self._is_no_ancestor(a, b):
                        continue
                    if b == y:
                        return True
                    seen.add(b)
                    queue.append(b)
        return False

    def _is_no_ancestor(self, z: int, x: int) -> bool:
        if (z, x) not in self._confirmed:
            self._confirmed[z, x] = self._confirm_arrowhead(z, x)
        return self._confirmed[z, x]

    def _confirm_arrowhead(self, z: int, x: int) -> bool:
        """Whether z is certainly no ancestor of x: adding it spoils a set that separates x.

        A collider verdict alone is not enough, since one of its edges may yet prove false.
        """
        for y in self._across[x].get(z, ()):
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
            for v in self._neighbours[end]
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
        minimal = self._separators.minimal
        for a in waiting:
            new = frozenset().union(*[minimal(a, b) for b in done]) - members
            members |= new
            waiting += new
            done.append(a)
        return frozenset(members)
