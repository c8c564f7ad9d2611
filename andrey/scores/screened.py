"""Scores that rate only a few candidates as further parents of each variable."""

from typing import NamedTuple

import numpy as np

from andrey.compiled import implements
from andrey.scores import interface
from andrey.scores.categorical import CategoricalScore
from andrey.scores.gaussian import GaussianBic, factorise
from andrey.scores.interface import Score
from andrey.statistics.cholesky import FLOOR

# Rating one candidate takes about as long as this many entries of a whole scan.
_DEARER = 12


class Candidates(NamedTuple):
    """Those of y are `members[bounds[y, 0] : bounds[y, 1]]`, in ascending order.

    The relation is symmetric. Only without any screen is a variable among its own candidates.
    """

    members: np.ndarray
    bounds: np.ndarray


class ScreenedBic(NamedTuple):
    whole: GaussianBic
    candidates: Candidates


def everyone(d: int) -> Candidates:
    bounds = np.zeros((d, 2), int)
    bounds[:, 1] = d
    return Candidates(np.arange(d), bounds)


def candidates_of(pairs: np.ndarray, d: int) -> Candidates:
    """`pairs` has two columns. A pair may come twice, and in either order."""
    xs, ys = pairs[pairs[:, 0] != pairs[:, 1]].T
    owners, members = np.divmod(np.unique(np.append(xs * d + ys, ys * d + xs)), d)
    ends = owners.searchsorted(np.arange(d + 1))
    return Candidates(members, np.column_stack([ends[:-1], ends[1:]]))


def pairs_of(candidates: Candidates) -> np.ndarray:
    """The inverse of `candidates_of`."""
    sizes = candidates.bounds[:, 1] - candidates.bounds[:, 0]
    return np.column_stack([np.arange(len(sizes)).repeat(sizes), candidates.members])


def screened(score: Score, candidates: Candidates) -> Score:
    """The same score, whose `scan_additions` may leave the merits of all others as they were."""
    if isinstance(score, CategoricalScore):
        return score._replace(candidates=candidates.members, bounds=candidates.bounds)
    return ScreenedBic(score, candidates) if isinstance(score, GaussianBic) else score


@implements(interface.scan_additions, ScreenedBic)
def _scan_additions(score: ScreenedBic, y: int, parents: np.ndarray, merits: np.ndarray) -> None:
    """Each candidate x extends the Cholesky factor of the parents by one row."""
    whole, (members, bounds) = score
    if _DEARER * (bounds[y, 1] - bounds[y, 0]) > len(merits):
        interface.scan_additions(whole, y, parents, merits)
        return
    k, lower, correlation = len(parents), whole.small, whole.correlation
    of_y = factorise(correlation, y, parents, lower)
    of_y = of_y if of_y > FLOOR else np.inf
    for x in members[bounds[y, 0] : bounds[y, 1]]:
        of_x, shared = 1.0, correlation[y, x]
        for j in range(k):
            entry = correlation[parents[j], x]
            for m in range(j):
                entry -= lower[k + 1, m] * lower[j, m]
            lower[k + 1, j] = entry = entry * lower[j, j]
            of_x -= entry * entry
            shared -= entry * lower[k, j]
        merits[x] = shared * shared / (of_x * of_y) - whole.break_even if of_x > FLOOR else -np.inf
        if len(whole.raised):
            merits[x] -= whole.raised[y, x]
    for parent in parents:
        merits[parent] = -np.inf


@implements(interface.family_cost, ScreenedBic)
def _family_cost(score: ScreenedBic, y: int, parents: np.ndarray) -> float:
    return interface.family_cost(score.whole, y, parents)


@implements(interface.scan_removals, ScreenedBic)
def _scan_removals(score: ScreenedBic, y: int, parents: np.ndarray, gains: np.ndarray) -> float:
    return interface.scan_removals(score.whole, y, parents, gains)


@implements(interface.scan_targets, ScreenedBic)
def _scan_targets(score: ScreenedBic, parents: np.ndarray, costs: np.ndarray) -> None:
    interface.scan_targets(score.whole, parents, costs)
