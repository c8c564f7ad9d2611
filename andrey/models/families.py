"""Each variable's fitted dependence on its parents, in the curved model."""

import functools
import math
from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np

from andrey.independence.hsic import Embedding, embed, residual_hsic_test
from andrey.scores.curved import CurvedBic, Described, describe_family

_MOST_ROWS_TESTED = 1500
_AS_GOOD = 2.0  # in edges
_LEAST_LOG_P = math.log(0.002)


class FamilyFit(NamedTuple):
    cost: float
    bent: float  # how much more lines alone would cost
    paid: int  # bits of `andrey.scores.curved`
    target: int  # this column of the basis is fitted by those `columns`, with these `slopes`
    columns: np.ndarray
    slopes: np.ndarray
    noise: np.ndarray  # what is left of some of the rows, evened out by any spread


class FamilyFits:
    """For one thread. The family of a category has no fit, and costs nothing."""

    def __init__(self, score: CurvedBic) -> None:
        self.basis = score.basis
        self._score = score
        self._straight = score._replace(is_straight=True)
        self._step = -(-score.basis.series.shape[1] // _MOST_ROWS_TESTED)
        self._known: dict[tuple[int, ...], FamilyFit] = {}
        self._embedded: dict[int, Embedding] = {}

    def of(self, y: int, parents: Sequence[int]) -> FamilyFit:
        key = (y, *sorted(parents))
        if key not in self._known:
            members, scales = np.array(key[1:], int), self._scales(y)
            straight = min(describe_family(self._straight, y, members, k).cost for k in scales)
            if len(scales) > 1:
                scales.sort(key=lambda k: describe_family(self._score, y, members, k).cost)
            cost, _, paid, size = describe_family(self._score, y, members, scales[0])
            f, noise = self._score.fit, self._score.noise.residual[:: self._step].copy()
            target, columns = int(f.members[f.starts[len(members)]]), f.members[f.chosen[:size]]
            bent = max(straight - cost, 0.0)
            self._known[key] = FamilyFit(
                cost, bent, paid, target, columns, f.slopes[:size].copy(), noise
            )
        return self._known[key]

    def needed(self, y: int, parents: Sequence[int], required: Container[int]) -> list[int]:
        """The parents that earn their price in the mean, on the scale that is additive in them.

        The others may only be making up for a wrong scale, or for a poor model of the spread.
        """
        if not self.basis.lines[y]:
            return list(parents)

        @functools.cache
        def fitted(members: tuple[int, ...], scale: int) -> Described:
            return describe_family(self._score, y, np.array(members, int), scale)

        scales, found = self._scales(y), []
        for scale in scales:
            kept = tuple(sorted(parents))
            while fewer := [tuple(v for v in kept if v != x) for x in kept if x not in required]:
                best = min(fewer, key=lambda members: fitted(members, scale).cost_of_mean)
                if fitted(best, scale).cost_of_mean > fitted(kept, scale).cost_of_mean:
                    break
                kept = best
            # A wrong scale can also hide a parent, but then another fits the rest far better.
            cost, lowest = fitted(kept, scale).cost, min(fitted(kept, k).cost for k in scales)
            is_beaten = cost > lowest + _AS_GOOD * self._score.prices.edge or not kept
            found.append((is_beaten, len(kept), cost, kept))
        return list(min(found)[-1])

    def _scales(self, y: int) -> list[int]:
        return np.flatnonzero(self._score.own_gains[y] < np.inf).tolist()

    def cost(self, y: int, parents: Sequence[int]) -> float:
        return self.of(y, parents).cost if parents and self.basis.lines[y] else 0.0

    def holds(self, y: int, parents: Sequence[int], x: int) -> bool:
        """Whether the noise seems independent of the parent x, as it is if the model is right."""
        if x not in self._embedded:
            self._embedded[x] = embed(self.basis.series[self.basis.first[x], :: self._step])
        verdict = residual_hsic_test(self._embedded[x], embed(self.of(y, parents).noise))
        return verdict.log_p_value > _LEAST_LOG_P
