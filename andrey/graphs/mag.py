"""Maximal ancestral graphs (Richardson and Spirtes 2002), from graphs with hidden causes."""

from collections.abc import Collection, Sequence
from itertools import permutations

from andrey.graphs.cycles import ancestor_bits
from andrey.graphs.marks import ARROW, TAIL
from andrey.graphs.mixed import Mixed, parents, spouses

Lists = Sequence[Collection[int]]


def mag_of_dag(dag: Mixed, observed: Sequence[int]) -> Mixed:
    """The MAG over the observed nodes, numbered by their place in `observed`."""
    number = {v: i for i, v in enumerate(observed)}
    causes: list[set[int]] = [set() for _ in observed]
    reached_from: dict[int, list[int]] = {}  # per hidden node, by paths that stay hidden
    for v in observed:
        queue, seen = [v], {v}
        for below in queue:
            for parent in parents(dag, below):
                if parent in number:
                    causes[number[v]].add(number[parent])
                elif parent not in seen:
                    seen.add(parent)
                    queue.append(parent)
                    reached_from.setdefault(parent, []).append(number[v])
    confounded: list[set[int]] = [set() for _ in observed]
    for effects in reached_from.values():
        for a, b in permutations(effects, 2):
            confounded[a].add(b)
    return mag_of(causes, confounded)


def mag_of(causes: Lists, confounded: Lists) -> Mixed:
    """The MAG with the ancestors and independences of acyclic arrows plus `<->` edges.

    Two nodes are adjacent if a path of colliders, each an ancestor of one of them, joins them. Such
    a path runs along `<->` edges, except perhaps for its first step (Hu and Evans 2020).
    """
    d = len(causes)
    ancestors = ancestor_bits(((u, v) for v in range(d) for u in causes[v]), d)
    m: Mixed = [{} for _ in range(d)]
    exits = {}  # per confounded node, the bits of the nodes one `<->` from its ancestral district
    for v in range(d):
        district = _district(confounded, v, ancestors[v])
        for member in district:
            for u in (member, *causes[member]):
                if u != v:
                    m[u][v], m[v][u] = TAIL, ARROW
        if confounded[v]:
            exits[v] = sum({1 << u for member in district for u in confounded[member]})
    for a, b in permutations(exits, 2):
        if a < b and exits[a] & ancestors[b] and exits[b] & ancestors[a] and b not in m[a]:
            if b in _district(confounded, a, ancestors[a] | ancestors[b]):
                m[a][b] = m[b][a] = ARROW
    return m


def missing_edge(m: Mixed) -> tuple[int, int] | None:
    """A pair that this ancestral graph leaves unjoined although nothing separates it."""
    nodes = range(len(m))
    closed = mag_of([parents(m, v) for v in nodes], [spouses(m, v) for v in nodes])
    return next(((a, b) for a in nodes for b in closed[a] if b not in m[a]), None)


def _district(confounded: Lists, start: int, allowed: int) -> list[int]:
    """The nodes that `<->` edges join to `start`, within the nodes whose bits are `allowed`."""
    members, seen = [start], {start}
    for v in members:
        for u in confounded[v]:
            if u not in seen and allowed >> u & 1:
                seen.add(u)
                members.append(u)
    return members
