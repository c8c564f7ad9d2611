"""The independences that a graph implies: its local Markov property, a pair at a time."""

from collections.abc import Iterator

import numpy as np

from andrey.graphs.cycles import reach
from andrey.graphs.marks import TAIL
from andrey.graphs.mixed import is_parent, spouses, to_mixed
from andrey.graphs.structure import GraphStructure

Given = tuple[int, ...]


class Implications:
    """Of one DAG or MAG of a class, which all imply the same independences."""

    def __init__(self, graph: GraphStructure, order: np.ndarray) -> None:
        """`order` lists the nodes in an order that the data fix, and decides which member."""
        labels = tuple(graph.labels[v] for v in order)
        member = GraphStructure(graph.to_numpy()[np.ix_(order, order)], graph.kind, labels).to_mag()
        back = np.argsort(order)
        m = self._m = to_mixed(member.to_numpy()[np.ix_(back, back)])
        self._rank = back.tolist()
        self._boundary = [[u for u in row if m[u][v] == TAIL] for v, row in enumerate(m)]
        self._above = [reach([v], self._boundary.__getitem__) for v in range(len(m))]

    def independences(self) -> Iterator[tuple[int, Given, list[int]]]:
        """Each `(v, given, others)`: v is independent of each of the others, given that set."""
        m = self._m
        for v in range(len(m)):
            below = reach([v], lambda a: (b for b in m[a] if is_parent(m, a, b)))
            others = [u for u in range(len(m)) if u not in below and u not in m[v]]
            if not spouses(m, v):
                yield v, tuple(self._boundary[v]), others
                continue
            groups: dict[Given, list[int]] = {}
            for u in others:
                groups.setdefault(self._blanket(v, u), []).append(u)
            yield from ((v, given, group) for given, group in groups.items())

    def rivals(self, a: int, b: int) -> Given:
        """The set that would separate two adjacent nodes, if their edge were not there."""
        if is_parent(self._m, b, a) or (
            not is_parent(self._m, a, b) and self._rank[b] < self._rank[a]
        ):
            a, b = b, a
        return self._blanket(b, a)

    def _blanket(self, v: int, other: int) -> Given:
        """The nodes that `<->` edges join to v among the ancestors of both, and their parents."""
        ancestors = (self._above[v] | self._above[other]) - {other}
        district = reach([v], lambda u: ancestors.intersection(spouses(self._m, u)))
        return tuple(sorted(district.union(*(self._boundary[u] for u in district)) - {v, other}))
