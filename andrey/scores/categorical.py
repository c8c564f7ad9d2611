"""BIC, BDeu and K2 for categorical columns, as -2 times their usual logarithmic values."""

import math
from typing import NamedTuple

import numpy as np

from andrey.compiled import implements, routine
from andrey.data.codes import Counts
from andrey.data.counts import COUNT, X_LEVEL, Tally, new_tally, stratum_end, tabulate
from andrey.scores import interface
from andrey.scores.derived import is_candidate, removals_one_by_one

SCORES = ("bic", "bdeu", "k2")
_BIC, _BDEU, _K2 = range(3)

# Terms are rounded to multiples of this, so that their sum is exact in any order of the levels.
_GRID = 2.0**-24
_FAMILIES_KEPT = 2**17
_MERITS_KEPT = 2**25
_MOST_STRATA = 1e200


class CategoricalScore(NamedTuple):
    tally: Tally
    kind: int
    weight: float  # BIC's penalty for each parameter, or BDeu's equivalent sample size
    edge_cost: float
    entropy_terms: np.ndarray  # at c: 2 c ln c
    # Costs and scans already computed, each in the slot that its key leads to. The key of a family
    # adds up random numbers: row 0 for the variable, row 1 for each parent.
    random: np.ndarray
    family_keys: np.ndarray
    family_costs: np.ndarray
    scan_keys: np.ndarray
    scans: np.ndarray
    trial: np.ndarray


def categorical_score(
    counts: Counts, name: str, weight: float, edge_cost: float
) -> CategoricalScore:
    d, rows = len(counts.levels) - 1, counts.codes.shape[1]
    sizes = np.arange(rows + 1)
    slots = min(_MERITS_KEPT // max(d, 1), 2000 * d) + 1
    return CategoricalScore(
        new_tally(counts),
        SCORES.index(name),
        float(weight),
        float(edge_cost),
        np.rint(2 * sizes * np.log(np.maximum(sizes, 1)) / _GRID) * _GRID,
        np.random.default_rng(0).integers(1, 2**63, (2, d + 1), np.uint64),
        np.zeros(_FAMILIES_KEPT, np.uint64),
        np.empty(_FAMILIES_KEPT),
        np.zeros(slots, np.uint64),
        np.empty((slots, d), np.float32),
        np.empty(d, int),
    )


@implements(interface.family_cost, CategoricalScore)
def _family_cost(score: CategoricalScore, y: int, parents: np.ndarray) -> float:
    key = _key(score, y, parents)
    slot = key % np.uint64(_FAMILIES_KEPT)
    if score.family_keys[slot] != key:
        last = parents[-1] if len(parents) else len(score.trial)
        score.family_keys[slot] = key
        score.family_costs[slot] = _cost(score, y, parents[: max(len(parents) - 1, 0)], last)
    return score.family_costs[slot]


@implements(interface.scan_additions, CategoricalScore)
def _scan_additions(
    score: CategoricalScore, y: int, parents: np.ndarray, merits: np.ndarray
) -> None:
    key = _key(score, y, parents)
    slot = key % np.uint64(len(score.scan_keys))
    kept = score.scans[slot]
    if score.scan_keys[slot] != key:
        score.scan_keys[slot] = key
        cost = interface.family_cost(score, y, parents)
        levels, strata = score.tally.counts.levels, _strata(score, parents)
        for x in range(len(kept)):
            least = _least_cost(score, y, strata * levels[x], len(parents) + 1)
            if not is_candidate(x, y, parents):
                kept[x] = -np.inf
            else:
                kept[x] = cost - (least if least >= cost else _cost(score, y, parents, x))
    for x in range(len(kept)):
        merits[x] = kept[x]


@implements(interface.scan_removals, CategoricalScore)
def _scan_removals(
    score: CategoricalScore, y: int, parents: np.ndarray, gains: np.ndarray
) -> float:
    return removals_one_by_one(score, y, parents, gains)


@implements(interface.scan_targets, CategoricalScore)
def _scan_targets(score: CategoricalScore, parents: np.ndarray, costs: np.ndarray) -> None:
    strata = _strata(score, parents)
    for y in range(len(costs)):
        alone, least = (
            interface.family_cost(score, y, parents[:0]),
            _least_cost(score, y, strata, len(parents)),
        )
        if least > alone or not is_candidate(y, -1, parents):
            costs[y] = least + alone
        else:
            costs[y] = _cost(score, y, parents, len(costs))


@routine
def _key(score: CategoricalScore, y: int, parents: np.ndarray) -> int:
    key = score.random[0, y]
    for parent in parents:
        key += score.random[1, parent]
    return key


@routine
def _strata(score: CategoricalScore, parents: np.ndarray) -> float:
    strata = 1.0
    for parent in parents:
        strata = min(strata * score.tally.counts.levels[parent], _MOST_STRATA)
    return strata


@routine
def _least_cost(score: CategoricalScore, y: int, strata: float, edges: int) -> float:
    """The cost of a perfect fit."""
    parameters = strata * (score.tally.counts.levels[y] - 1)
    return score.edge_cost * edges + (score.weight * parameters if score.kind == _BIC else 0.0)


@routine
def _cost(score: CategoricalScore, y: int, parents: np.ndarray, x: int) -> float:
    """Of y with `parents` and x. Each setting of them adds a term, and each cell takes one off."""
    t = score.tally
    levels, margin = t.counts.levels, t.margins[1]
    strata = _strata(score, parents) * levels[x]
    prior = 1.0 if score.kind == _K2 else score.weight / (strata * levels[y])
    count = tabulate(t, parents, y, x)
    total, start = 0.0, 0
    while start < count:
        end = stratum_end(t, start, count)
        for cell in range(start, end):
            margin[t.cells[cell, X_LEVEL]] += t.cells[cell, COUNT]
            total -= _term(score.kind, score.entropy_terms, t.cells[cell, COUNT], prior)
        for cell in range(start, end):
            level = t.cells[cell, X_LEVEL]
            total += _term(score.kind, score.entropy_terms, margin[level], prior * levels[y])
            margin[level] = 0
        start = end
    return total + _least_cost(score, y, strata, len(parents) + (x < len(score.trial)))


@routine
def _term(kind: int, entropy_terms: np.ndarray, count: int, prior: float) -> float:
    if kind == _BIC or count == 0:
        return entropy_terms[count]
    return np.rint(2 * (math.lgamma(count + prior) - math.lgamma(prior)) / _GRID) * _GRID
