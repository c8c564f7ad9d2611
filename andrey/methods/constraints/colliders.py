"""Deciding which unshielded triples are colliders, and how sure each verdict is."""

from typing import NamedTuple

import numpy as np

from andrey.compiled import kernel
from andrey.graphs.marks import ARROW
from andrey.independence.skeleton import Skeleton
from andrey.methods.constraints.passes import Passes

# Sets up to this much larger than the first that separated a pair have a say on its colliders.
# Larger ones cost exponentially more, and are no more accurate.
_EXTRA_SIZE = 1

_RULES = ("maxp", "majority", "conservative", "sepsets")
_MAX_P, _MAJORITY, _CONSERVATIVE = range(3)


class Verdicts(NamedTuple):
    triples: np.ndarray  # rows (x, z, y)
    is_collider: np.ndarray
    is_open: np.ndarray  # the rule could not decide; `is_collider` is then False
    strength: np.ndarray  # the log ratio of the best p-values for and against the verdict

    def strongest_first(self) -> "Verdicts":
        """Ties go by the triples' ends, and then by their middles."""
        x, z, y = self.triples.T
        return self.at(np.lexsort((z, y, x, -self.strength, self.is_open)))

    def at(self, places: np.ndarray) -> "Verdicts":
        return Verdicts(*(column[places] for column in self))

    def joined(self, other: "Verdicts") -> "Verdicts":
        return Verdicts(*map(np.concatenate, zip(self, other, strict=True)))

    def open_at(self, pairs: list[tuple[int, int]]) -> "Verdicts":
        """The same, but undecided for each triple whose ends are one of these pairs, in order."""
        if not pairs:
            return self
        ends = set(pairs)
        is_blind = np.array([(x, y) in ends for x, _, y in self.triples.tolist()], bool)
        strength = np.where(is_blind, -np.inf, self.strength)
        return Verdicts(
            self.triples, self.is_collider & ~is_blind, self.is_open | is_blind, strength
        )


def judge_triples(triples: np.ndarray, skeleton: Skeleton, passes: Passes, rule: str) -> Verdicts:
    """Apply a collider rule. Each asks whether z belongs to the sets that separate x and y.
    The triples of one pair must be together.

    - sepsets: a collider if z is in none of the smallest (Spirtes, Glymour and Scheines 2000).
    - conservative: decided only if all agree (Ramsey, Zhang and Spirtes 2006).
    - majority: decided by a vote (Colombo and Maathuis 2014).
    - maxp: decided by the set with the highest p-value (Ramsey 2016).
    """
    survey = passes.survey(skeleton, triples, None if rule == "sepsets" else _EXTRA_SIZE)
    return Verdicts(triples, *_decide(survey.best_log_p, survey.separating, _RULES.index(rule)))


@kernel
def _decide(
    best_log_p: np.ndarray, separating: np.ndarray, rule: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    count = len(separating)
    is_collider, is_open = np.empty(count, np.bool_), np.empty(count, np.bool_)
    strength = np.empty(count)
    for t in range(count):
        without, within = separating[t, 0], separating[t, 1]
        lead = best_log_p[t, 0] - best_log_p[t, 1]
        if without + within == 0:
            vote = 0.0
        elif rule == _MAX_P:
            vote = lead
        elif rule == _MAJORITY:
            vote = without - within
        elif rule == _CONSERVATIVE and without > 0 and within > 0:
            vote = 0.0
        else:
            vote = -1.0 if within else 1.0
        is_collider[t], is_open[t] = vote > 0, vote == 0
        strength[t] = lead if vote > 0 else -lead
    return is_collider, is_open, strength


@kernel
def sort_out(verdicts: Verdicts, marks: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The colliders that `marks` lack, those they have against a verdict, and the open triples."""
    triples = verdicts.triples
    lists = np.empty((3, len(triples), 3), np.int64)
    counts = np.zeros(3, np.int64)
    for t in range(len(triples)):
        x, z, y = triples[t, 0], triples[t, 1], triples[t, 2]
        is_drawn = marks[z, x] == ARROW and marks[z, y] == ARROW
        if verdicts.is_open[t] or is_drawn != verdicts.is_collider[t]:
            k = 2 if verdicts.is_open[t] else 1 if is_drawn else 0
            lists[k, counts[k], 0], lists[k, counts[k], 1], lists[k, counts[k], 2] = x, z, y
            counts[k] += 1
    return lists[0, : counts[0]], lists[1, : counts[1]], lists[2, : counts[2]]
