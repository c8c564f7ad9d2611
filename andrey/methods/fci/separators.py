"""What separates each pair that is not adjacent, whichever stage found it."""

import math
from collections.abc import Callable, Collection, Iterable

import numpy as np

from andrey.graphs.adjacency import Graph, unshielded_triples
from andrey.independence.skeleton import ADJACENT, EXCLUDED, SETTLED, Skeleton
from andrey.methods.constraints.colliders import Verdicts, judge_triples
from andrey.methods.constraints.tested import TestedProblem

Separator = Callable[[int, int], Collection[int]]


class Separators:
    def __init__(self, tested: TestedProblem, skeleton: Skeleton, first: Separator | None) -> None:
        """`first` gives a set for each pair that is SETTLED from the start."""
        self.skeleton = skeleton
        self.passes = tested.passes
        self._rule = tested.rule
        self._first = first
        self._minimal: dict[frozenset[int], frozenset[int]] = {}

    def separates(self, x: int, y: int, given: Iterable[int]) -> bool:
        members = sorted(given)
        if len(members) > self.passes.max_size:
            self.passes.cut_short = True
            return False
        test, alpha = self.passes.test, self.passes.alpha
        return test.weighed_log_p(self.skeleton, x, y, members, alpha) > math.log(alpha)

    def connects(self, x: int, y: int, given: Iterable[int]) -> bool:
        """Whether a test shows dependence. Without a verdict it neither connects nor separates."""
        return self.passes.test.log_p(x, y, sorted(given)) <= math.log(self.passes.alpha)

    def remove_edge(self, x: int, y: int, given: Collection[int]) -> None:
        self.skeleton.removed_at[x, y] = self.skeleton.removed_at[y, x] = SETTLED
        self._minimal[frozenset((x, y))] = self._minimised(x, y, given)

    def minimal(self, x: int, y: int) -> frozenset[int]:
        """A separating set with no member to spare, so all its members are ancestors of x or y.

        It is empty also where none is known.
        """
        pair, level = frozenset((x, y)), self.skeleton.removed_at[x, y]
        if level in (0, EXCLUDED, ADJACENT):
            return frozenset()
        if pair not in self._minimal:
            if level == SETTLED:
                self._minimal[pair] = self._minimised(x, y, self._settled_by(x, y))
            else:
                best = self.passes.test.separator(self.skeleton, x, y, self.passes.alpha)
                self._minimal[pair] = frozenset(best)
        return self._minimal[pair]

    def judge(self, triples: np.ndarray) -> Verdicts:
        """For each (x, z, y), whether z is outside the sets that separate x and y."""
        is_settled = self.skeleton.removed_at[triples[:, 0], triples[:, 2]] == SETTLED
        surveyed = judge_triples(triples[~is_settled], self.skeleton, self.passes, self._rule)
        if not is_settled.any():
            return surveyed
        settled = triples[is_settled]
        outside = np.array([z not in self._settled_by(x, y) for x, z, y in settled.tolist()])
        sure = Verdicts(
            settled, outside, np.zeros(len(outside), bool), np.full(len(outside), np.inf)
        )
        return Verdicts(*map(np.concatenate, zip(sure, surveyed, strict=True)))

    def judge_unshielded(self, g: Graph) -> Verdicts:
        return self.judge(unshielded_triples(g))

    def _settled_by(self, x: int, y: int) -> Collection[int]:
        pair = frozenset((x, y))
        return (
            self._minimal[pair] if pair in self._minimal or not self._first else self._first(x, y)
        )

    def _minimised(self, x: int, y: int, given: Collection[int]) -> frozenset[int]:
        """A set is minimal once no single member can go (Tian, Paz and Pearl 1998)."""
        kept = frozenset(given)
        while True:
            spare = next((v for v in sorted(kept) if self.separates(x, y, kept - {v})), None)
            if spare is None:
                return kept
            kept -= {spare}
