"""Deciding which unshielded triples are colliders, and how sure each verdict is."""

from typing import NamedTuple

import numpy as np

from andrey.independence.skeleton import EXCLUDED, Skeleton
from andrey.methods.constraints.passes import Passes

# Sets up to this much larger than the first that separated a pair have a say on its colliders.
# Larger ones cost exponentially more, and are no more accurate.
_EXTRA_SIZE = 1


class Verdicts(NamedTuple):
    triples: np.ndarray  # rows (x, z, y)
    is_collider: np.ndarray
    is_open: np.ndarray  # the rule could not decide; `is_collider` is then False
    strength: np.ndarray  # the log ratio of the best p-values for and against the verdict

    def strongest_first(self) -> "Verdicts":
        order = np.lexsort((-self.strength, self.is_open))
        return Verdicts(*(column[order] for column in self))


def judge_triples(
    triples: np.ndarray, degree: np.ndarray, skeleton: Skeleton, passes: Passes, rule: str
) -> Verdicts:
    """Apply a collider rule. Each asks whether z belongs to the sets that separate x and y.

    - sepsets: a collider if z is in none of the smallest (Spirtes, Glymour and Scheines 2000).
    - conservative: decided only if all agree (Ramsey, Zhang and Spirtes 2006).
    - majority: decided by a vote (Colombo and Maathuis 2014).
    - maxp: decided by the set with the highest p-value (Ramsey 2016).
    """
    triples = triples[np.lexsort(triples.T[[1, 2, 0]])]
    x, _, y = triples.T
    level = skeleton.removed_at[x, y].astype(int)
    largest = np.full(len(level), -1) if rule == "sepsets" else level + _EXTRA_SIZE
    # Knowledge removed these pairs untested, so any set may be the one that separates them.
    largest[level == EXCLUDED] = passes.max_size
    largest = np.minimum(np.minimum(largest, passes.max_size), np.maximum(degree[x], degree[y]))
    survey = passes.survey(skeleton, triples, largest)

    without, within = survey.separating.T
    with np.errstate(invalid="ignore"):
        lead = survey.best_log_p[:, 0] - survey.best_log_p[:, 1]
    if rule == "maxp":
        is_collider, is_open = lead > 0, ~(np.abs(lead) > 0)
    elif rule == "majority":
        is_collider, is_open = without > within, without == within
    else:
        is_collider, is_open = within == 0, (without > 0) & (within > 0) & (rule != "sepsets")
    is_open |= without + within == 0
    is_collider &= ~is_open
    return Verdicts(triples, is_collider, is_open, np.where(is_collider, lead, -lead))
