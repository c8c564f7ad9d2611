"""A dear score, with a memory of the families and scans that a search has asked for."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from andrey.compiled import implements, routine
from andrey.scores import interface
from andrey.scores.bound import BoundScore, bind
from andrey.scores.derived import family_key, insert_sorted, removals_one_by_one, targets_one_by_one
from andrey.scores.interface import Score

_FAMILIES_KEPT = 2**18
_MERITS_KEPT = 2**24


class Remembered(NamedTuple):
    """A key adds up random numbers: row 0 for the variable, and row 1 for each parent."""

    score: BoundScore  # it is given its parents sorted, so that a cost depends on the set alone
    random: np.ndarray
    # All threads share these two, without a lock. A check is its key mixed with the bits of its
    # cost, so an entry that is half written fails it (Hyatt and Mann 2002).
    family_checks: np.ndarray
    family_costs: np.ndarray
    scan_keys: np.ndarray
    scans: np.ndarray
    trial: np.ndarray
    ranked: np.ndarray


def remembering(make_score: Callable[[], Score], d: int) -> Callable[[], Remembered]:
    """A maker of the same scores, for d variables. What one of them has rated, all know."""
    random = np.random.default_rng(0).integers(1, 2**63, (2, d), np.uint64)
    families = np.zeros(_FAMILIES_KEPT, np.uint64), np.zeros(_FAMILIES_KEPT)
    slots = min(_MERITS_KEPT // max(d, 1), 1000 * d) + 1

    def make() -> Remembered:
        scans = np.zeros(slots, np.uint64), np.empty((slots, d), np.float32)
        return Remembered(bind(make_score()), random, *families, *scans, *np.empty((2, d), int))

    return make


@implements(interface.family_cost, Remembered)
def _family_cost(r: Remembered, y: int, parents: np.ndarray) -> float:
    key = family_key(r.random, y, parents)
    slot = key % np.uint64(_FAMILIES_KEPT)
    cost = r.family_costs[slot]
    if r.family_checks[slot] != key ^ np.float64(cost).view(np.uint64):
        _sort(parents, r.ranked)
        cost = interface.family_cost(r.score, y, r.ranked[: len(parents)])
        r.family_checks[slot], r.family_costs[slot] = key ^ np.float64(cost).view(np.uint64), cost
    return cost


@implements(interface.scan_additions, Remembered)
def _scan_additions(r: Remembered, y: int, parents: np.ndarray, merits: np.ndarray) -> None:
    """The score's own scan need only estimate: where it gives NaN, the costs decide."""
    key = family_key(r.random, y, parents)
    slot = key % np.uint64(len(r.scan_keys))
    kept, size = r.scans[slot], len(parents)
    if r.scan_keys[slot] != key:
        _sort(parents, r.ranked)
        interface.scan_additions(r.score, y, r.ranked[:size], merits)
        for k in range(size):
            r.trial[k] = parents[k]
        for x in range(len(merits)):
            if np.isnan(merits[x]):
                r.trial[size] = x
                with_x = interface.family_cost(r, y, r.trial[: size + 1])
                merits[x] = interface.family_cost(r, y, parents) - with_x
            kept[x] = merits[x]
        r.scan_keys[slot] = key
    for x in range(len(merits)):
        merits[x] = kept[x]


@implements(interface.scan_removals, Remembered)
def _scan_removals(r: Remembered, y: int, parents: np.ndarray, gains: np.ndarray) -> float:
    return removals_one_by_one(r, y, parents, gains)


@implements(interface.scan_targets, Remembered)
def _scan_targets(r: Remembered, parents: np.ndarray, costs: np.ndarray) -> None:
    targets_one_by_one(r, parents, costs)


@routine
def _sort(items: np.ndarray, ranked: np.ndarray) -> None:
    for size in range(len(items)):
        insert_sorted(ranked, size, items[size])
