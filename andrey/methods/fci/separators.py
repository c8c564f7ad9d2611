"""What separates each pair that is not adjacent, whichever stage found it."""

import math
from collections.abc import Callable, Collection, Iterable

import numpy as np

from andrey.independence.base import Pair
from andrey.independence.skeleton import ADJACENT, DISTANT, EXCLUDED, SETTLED, Skeleton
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
        self._log_alpha = math.log(tested.passes.alpha)
        self._minimal: dict[Pair, frozenset[int]] = {}  # the lower variable first

    def separates(self, x: int, y: int, given: Iterable[int]) -> bool:
        members, passes = sorted(given), self.passes
        if len(members) > passes.max_size:
            passes.cut_short = True
            return False
        return (
            passes.test.weighed_log_p(self.skeleton, x, y, members, passes.alpha) > self._log_alpha
        )

    def connects(self, x: int, y: int, given: Iterable[int]) -> bool:
        """Whether a test shows dependence. Without a verdict it neither connects nor separates."""
        return self.passes.test.log_p(x, y, sorted(given)) <= self._log_alpha

    def remove_edge(self, x: int, y: int, given: Collection[int]) -> None:
        self.skeleton.removed_at[x, y] = self.skeleton.removed_at[y, x] = DISTANT
        self._minimal[min(x, y), max(x, y)] = self._minimised(x, y, given)

    def minimal(self, x: int, y: int) -> frozenset[int]:
        """A separating set with no member to spare, so all its members are ancestors of x or y.

        It is empty also where none is known.
        """
        pair = (x, y) if x < y else (y, x)
        if pair not in self._minimal:
            level = self.skeleton.removed_at[pair]
            if level == ADJACENT:
                return frozenset()
            if level in (0, EXCLUDED):
                found: Iterable[int] = ()
            elif level == SETTLED:
                found = self._minimised(x, y, self._settled_by(x, y))
            else:
                found = self.passes.test.separator(self.skeleton, x, y, self.passes.alpha)
            self._minimal[pair] = frozenset(found)
        return self._minimal[pair]

    def judge(self, triples: np.ndarray) -> Verdicts:
        """For each (x, z, y), whether z is outside the sets that separate x and y."""
        levels = self.skeleton.removed_at[triples[:, 0], triples[:, 2]]
        is_settled = (levels == SETTLED) | (levels == DISTANT)
        surveyed = judge_triples(triples[~is_settled], self.skeleton, self.passes, self._rule)
        if not is_settled.any():
            return surveyed
        settled = triples[is_settled]
        outside = np.array([z not in self._settled_by(x, y) for x, z, y in settled.tolist()])
        sure = Verdicts(
            settled, outside, np.zeros(len(outside), bool), np.full(len(outside), np.inf)
        )
        return sure.joined(surveyed)

    def _settled_by(self, x: int, y: int) -> Collection[int]:
        pair = min(x, y), max(x, y)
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
