"""The directions within a step, as PCMCI+ finds them (Runge 2020, algorithms S2 and S3)."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, compress, pairwise

import numpy as np

from andrey.graphs.cycles import find_cycle
from andrey.knowledge import FORBIDDEN
from andrey.methods.series.momentary import Limits, Links, Momentary

Arrow = tuple[int, int]
Triple = tuple[int, int, int]  # x, z, y: only z is linked to both, and to y within the step


class Directions:
    """An edge that the tests would have point both ways is in conflict, and stays open."""

    def __init__(self, links: Links, rules: np.ndarray) -> None:
        self._neighbours = links.neighbours()
        self._links = links.is_linked.T.tolist()
        pairs = [(a, b) for a, own in enumerate(self._neighbours) for b in own]
        self._known = {(a, b) for a, b in pairs if rules[b, a] == FORBIDDEN}
        self.arrows: set[Arrow] = set(self._known)
        self.conflicts: set[Arrow] = set()  # both ways round
        self.undecided: set[Triple] = set()
        self._triples = [
            (x, z, y)
            for x, z in np.argwhere(links.is_linked).tolist()
            for y in self._neighbours[z]
            if x != y and not self._links[y][x]
        ]

    def find(self, momentary: Momentary, alpha: float, limits: Limits) -> None:
        self._add(set(self._colliders(momentary, alpha, limits)))
        rules = self._away_from_colliders, self._along_paths, self._between_colliders
        while sum(self._add(set(rule())) for rule in rules):
            pass
        while cycle := find_cycle(sorted(self.arrows)):
            arrows = set(pairwise(cycle)) - self._known or set(pairwise(cycle))
            self.arrows -= arrows
            self.conflicts |= arrows | {(b, a) for a, b in arrows}

    def _colliders(self, momentary: Momentary, alpha: float, limits: Limits) -> Iterator[Arrow]:
        """The majority rule (Colombo and Maathuis 2014), over the sets of each end's neighbours."""
        d = len(self._neighbours)
        pairs = sorted({(y, x) for x, _, y in self._triples if x > y})
        for v, askers in Counter(v for pair in pairs for v in pair if v < d).items():
            limits.fit(v, len(self._neighbours[v]), askers)
        subsets = [
            [given for size in range(min(len(own), most) + 1) for given in combinations(own, size)]
            for own, most in zip(self._neighbours, limits.reach.tolist(), strict=True)
        ]
        questions = (
            (x, y, given)
            for y, x in pairs
            for given in (subsets[y] if x >= d else {*subsets[y], *subsets[x]})
        )
        separators: dict[Arrow, list[tuple[int, ...]]] = {}
        for batch, answers in momentary.ask_each(questions, "to decide colliders"):
            found = zip(batch.xs.tolist(), batch.ys.tolist(), batch.sets, strict=True)
            for x, y, given in compress(found, (answers.p_values > alpha).tolist()):
                separators.setdefault((x, y), []).append(given)
        for x, z, y in self._triples:
            sets = separators.get((x, y) if x > y else (y, x), [])
            lead = 2 * len([given for given in sets if z in given]) - len(sets)
            if lead == 0:
                self.undecided.add((x, z, y))
            elif lead < 0:
                yield y, z

    def _away_from_colliders(self) -> Iterator[Arrow]:
        for x, z, y in self._triples:
            is_into = x >= len(self._neighbours) or (x, z) in self.arrows
            if is_into and self._is_open(z, y) and (x, z, y) not in self.undecided:
                yield z, y

    def _along_paths(self) -> Iterator[Arrow]:
        for x, z in self.arrows:
            for y in self._neighbours[z]:
                if (z, y) in self.arrows and self._is_open(x, y):
                    yield x, y

    def _between_colliders(self) -> Iterator[Arrow]:
        for a, x, b in self._triples:
            if a < b and self._is_open(a, x) and self._is_open(b, x):
                for y in self._neighbours[x] if (a, x, b) not in self.undecided else ():
                    if {(a, y), (b, y)} <= self.arrows and self._is_open(x, y):
                        yield x, y

    def _is_open(self, a: int, b: int) -> bool:
        is_marked = (a, b) in self.arrows or (b, a) in self.arrows or (a, b) in self.conflicts
        return self._links[b][a] and not is_marked

    def _add(self, arrows: set[Arrow]) -> bool:
        """Those of one rule all at once, so that the order of the columns does not matter."""
        arrows = {(a, b) for a, b in arrows if self._is_open(a, b)}
        clashes = {(a, b) for a, b in arrows if (b, a) in arrows}
        self.conflicts |= clashes
        self.arrows |= arrows - clashes
        return bool(arrows)
