"""A dear score, with a memory of the families and scans that a search has asked for."""

from typing import NamedTuple

import numpy as np

from andrey.compiled import implements, routine
from andrey.scores import interface
from andrey.scores.bound import BoundScore
from andrey.scores.derived import family_key, insert_sorted, removals_one_by_one, targets_one_by_one

_FAMILIES_KEPT = 2**18
_MERITS_KEPT = 2**24


class Remembered(NamedTuple):
    """A key adds up random numbers: row 0 for the variable, and row 1 for each parent."""

    score: BoundScore  # it is given its parents sorted, so that a cost depends on the set alone
    random: np.ndarray
    family_keys: np.ndarray
    family_costs: np.ndarray
    scan_keys: np.ndarray
    scans: np.ndarray
    trial: np.ndarray
    ranked: np.ndarray


def remembered(score: BoundScore, d: int) -> Remembered:
    random = np.random.default_rng(0).integers(1, 2**63, (2, d), np.uint64)
    slots = min(_MERITS_KEPT // max(d, 1), 1000 * d) + 1
    families = np.zeros(_FAMILIES_KEPT, np.uint64), np.empty(_FAMILIES_KEPT)
    scans = np.zeros(slots, np.uint64), np.empty((slots, d), np.float32)
    return Remembered(score, random, *families, *scans, np.empty(d, int), np.empty(d, int))


@implements(interface.family_cost, Remembered)
def _family_cost(r: Remembered, y: int, parents: np.ndarray) -> float:
    key = family_key(r.random, y, parents)
    slot = key % np.uint64(_FAMILIES_KEPT)
    if r.family_keys[slot] != key:
        _sort(parents, r.ranked)
        r.family_costs[slot] = interface.family_cost(r.score, y, r.ranked[: len(parents)])
        r.family_keys[slot] = key
    return r.family_costs[slot]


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
