"""BIC, BDeu and K2 for categorical columns, as -2 times their usual logarithmic values."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from andrey.compiled import implements, routine
from andrey.scores import interface
from andrey.scores.derived import family_key, is_candidate, removals_one_by_one
from andrey.statistics.bits import count_common
from andrey.statistics.codes import Counts
from andrey.statistics.counts import (
    COUNT,
    SIDE,
    STRATUM,
    X_LEVEL,
    Tally,
    entropy_terms,
    fill_buckets,
    mask_groups,
    new_tally,
    sort_rows,
    stratum_end,
    suits_masks,
    tabulate,
)
from andrey.statistics.sweep import Sweep, count_levels, new_sweep, pack_levels

SCORES = ("bic", "bdeu", "k2")
_BIC, _BDEU, _K2 = range(3)

# Terms are rounded to multiples of this, so that their sum is exact in any order of the levels.
_GRID = 2.0**-24
_FAMILIES_PER_VARIABLE, _MOST_FAMILIES = 2**10, 2**20  # that are kept
_MERITS_KEPT = 2**25
_MOST_STRATA = 1e200
_FEW_CELLS = 24


class CategoricalScore(NamedTuple):
    tally: Tally
    kind: int
    weight: float  # BIC's penalty for each parameter, or BDeu's equivalent sample size
    edge_cost: float
    worth: float
    entropy_terms: np.ndarray  # at c: 2 c ln c, times the worth of a row
    # Costs and scans already computed, each in the slot that its key leads to. The key of a family
    # adds up random numbers: row 0 for the variable, row 1 for each parent.
    random: np.ndarray
    family_keys: np.ndarray
    family_costs: np.ndarray
    # A slot for a scan only says where in `scans` it is. Those are filled in turn, so that a short
    # search touches little memory; the last slot says whose turn it is.
    scan_places: np.ndarray
    scan_keys: np.ndarray
    scans: np.ndarray  # NaN for a variable that no search has asked about yet
    # Those that a scan of y rates are `candidates[bounds[y, 0] : bounds[y, 1]]`; see `screened`.
    candidates: np.ndarray
    bounds: np.ndarray
    trial: np.ndarray
    sweep: Sweep
    in_stratum: np.ndarray  # per level of any variable: its rows so far in the stratum being swept
    misfits: np.ndarray  # and its share of the cost of y, if its variable were one more parent


def categorical_scores(
    counts: Counts, name: str, weight: float, edge_cost: float, worth: float = 1.0
) -> Callable[[], CategoricalScore]:
    """A maker of scores, one for each thread. The table must have no gaps.

    Each row counts as `worth` rows.
    """
    d, rows = len(counts.levels) - 1, counts.codes.shape[1]
    terms = entropy_terms(rows, worth, _GRID)
    slots, packed = min(_MERITS_KEPT // max(d, 1), 2000 * d) + 1, pack_levels(counts)
    families = min(_FAMILIES_PER_VARIABLE * (d + 1), _MOST_FAMILIES)
    return lambda: CategoricalScore(
        new_tally(counts),
        SCORES.index(name),
        float(weight),
        float(edge_cost),
        float(worth),
        terms,
        np.random.default_rng(0).integers(1, 2**63, (2, d + 1), np.uint64),
        np.zeros(families, np.uint64),
        np.empty(families),
        np.zeros(slots + 1, np.uint32),
        np.zeros(slots, np.uint64),
        np.empty((slots, d), np.float32),
        np.arange(d),
        np.tile((0, d), (d, 1)),
        np.empty(d, int),
        new_sweep(packed),
        np.zeros(len(counts.masks), np.uint32),
        np.empty(len(counts.masks)),
    )


@implements(interface.family_cost, CategoricalScore)
def _family_cost(score: CategoricalScore, y: int, parents: np.ndarray) -> float:
    key = family_key(score.random, y, parents)
    slot = key % np.uint64(len(score.family_keys))
    if score.family_keys[slot] != key:
        last = parents[-1] if len(parents) else len(score.trial)
        score.family_keys[slot] = key
        score.family_costs[slot] = _cost(score, y, parents[: max(len(parents) - 1, 0)], last)
    return score.family_costs[slot]


@implements(interface.scan_additions, CategoricalScore)
def _scan_additions(
    score: CategoricalScore, y: int, parents: np.ndarray, merits: np.ndarray
) -> None:
    kept = score.scans[_place_of_scan(score, y, parents)]
    candidates = score.candidates[score.bounds[y, 0] : score.bounds[y, 1]]
    unrated = 0
    for x in candidates:
        merits[x] = kept[x]
        unrated += np.isnan(kept[x])
    if unrated:
        _rate(score, y, parents, candidates, unrated, kept)
        for x in candidates:
            merits[x] = kept[x]


@routine
def _place_of_scan(score: CategoricalScore, y: int, parents: np.ndarray) -> int:
    """Its row of `scans`. A new scan takes the oldest row, with every variable unrated."""
    key = family_key(score.random, y, parents)
    slot, places = key % np.uint64(len(score.scan_keys)), score.scan_places
    if score.scan_keys[places[slot]] != key:
        places[slot] = places[-1] = (places[-1] + 1) % len(score.scans)
        score.scan_keys[places[slot]] = key
        kept = score.scans[places[slot]]
        for x in range(len(kept)):
            kept[x] = np.nan
        kept[y] = -np.inf
        for parent in parents:
            kept[parent] = -np.inf
    return places[slot]


@routine
def _rate(
    score: CategoricalScore,
    y: int,
    parents: np.ndarray,
    candidates: np.ndarray,
    unrated: int,
    kept: np.ndarray,
) -> None:
    """Fill in the merits of the candidates that are still unrated."""
    levels, strata = score.tally.counts.levels, _strata(score, parents)
    first_level = score.tally.counts.first_mask
    is_swept = score.kind == _BIC and _sweep_pays(score, strata * levels[y], unrated / len(kept))
    groups = -1
    if is_swept:
        _sweep(score, y, parents)
        # The constant variable's one level comes last.
        cost = _least_cost(score, y, strata, len(parents)) + score.misfits[-1]
    else:
        cost = interface.family_cost(score, y, parents)
        if score.kind == _BIC:
            groups = mask_groups(score.tally, parents, y)
    for x in candidates:
        if not np.isnan(kept[x]):
            continue
        with_x = _least_cost(score, y, strata * levels[x], len(parents) + 1)
        if with_x >= cost:
            pass  # not even a perfect fit would pay
        elif is_swept and first_level[x] >= 0:
            misfit = 0.0
            for level in range(first_level[x], first_level[x] + levels[x]):
                misfit += score.misfits[level]
            with_x += misfit
        elif suits_masks(score.tally.counts, groups, x):
            with_x += _misfit_by_masks(score.tally, groups, x, score.entropy_terms)
        else:
            with_x = _cost(score, y, parents, x)
        kept[x] = cost - with_x


@implements(interface.scan_removals, CategoricalScore)
def _scan_removals(
    score: CategoricalScore, y: int, parents: np.ndarray, gains: np.ndarray
) -> float:
    if _strata(score, parents) * score.tally.counts.levels[y] > _FEW_CELLS:
        _remember_margins(score, y, parents)
    return removals_one_by_one(score, y, parents, gains)


@routine
def _remember_margins(score: CategoricalScore, y: int, parents: np.ndarray) -> None:
    """Where masks would be slow, one table of the whole family serves every removal."""
    levels, strata = score.tally.counts.levels, _strata(score, parents)
    key, stride = family_key(score.random, y, parents), 1
    for out in range(len(parents), -1, -1):
        is_whole = out == len(parents)  # the first turn removes nothing
        size = 1 if is_whole else levels[parents[out]]
        less = key if is_whole else key - score.random[1, parents[out]]
        slot = less % np.uint64(len(score.family_keys))
        if score.family_keys[slot] != less:
            if not fill_buckets(score.tally, parents, y):
                return
            edges = len(parents) if is_whole else len(parents) - 1
            score.family_keys[slot] = less
            score.family_costs[slot] = _cost_of_margin(score, y, int(strata), stride, size, edges)
        stride *= size


@implements(interface.scan_targets, CategoricalScore)
def _scan_targets(score: CategoricalScore, parents: np.ndarray, costs: np.ndarray) -> None:
    strata = _strata(score, parents)
    for y in range(len(costs)):
        alone = interface.family_cost(score, y, parents[:0])
        least = _least_cost(score, y, strata, len(parents))
        if least > alone or not is_candidate(y, -1, parents):
            costs[y] = least + alone
        else:
            costs[y] = _cost(score, y, parents, len(costs))


@routine
def _sweep_pays(score: CategoricalScore, groups: float, share: float) -> bool:
    """Masks cost a pass for each group and level; a sweep one pass, but over whole rows.

    `share` is that of the variables to be rated. The times are in nanoseconds, roughly.
    """
    levels, words = score.tally.counts.masks.shape
    by_masks = share * groups * (levels - len(score.trial)) * (10 + words / 8)
    rows, width = score.sweep.packed.shape
    return by_masks > rows * (4 + width / 6) + groups * levels and groups < rows / 4


@routine
def _sweep(score: CategoricalScore, y: int, parents: np.ndarray) -> None:
    """Fill in `misfits`: the terms of `_cost`, for every x at once."""
    t, sizes, terms = score.tally, score.sweep.sizes, score.entropy_terms
    misfits, in_stratum = score.misfits, score.in_stratum
    for level in range(len(misfits)):
        misfits[level] = 0.0
    count, runs, start = sort_rows(t, parents, y), t.runs, 0
    for group in range(count):
        rows = t.rows[1, start : start + runs[group, COUNT]]
        start += len(rows)
        is_first = group == 0 or runs[group - 1, STRATUM] != runs[group, STRATUM]
        is_last = group == count - 1 or runs[group + 1, STRATUM] != runs[group, STRATUM]
        if is_first and is_last:
            continue  # y is certain here, whatever x is
        count_levels(score.sweep, rows)
        for level in range(len(misfits)):
            misfits[level] -= terms[sizes[level]]
            in_stratum[level] += sizes[level]
        if is_last:
            for level in range(len(misfits)):
                misfits[level] += terms[in_stratum[level]]
                in_stratum[level] = 0


@routine
def _misfit_by_masks(t: Tally, count: int, x: int, terms: np.ndarray) -> float:
    """The BIC's terms of `_cost`, from so many masked groups and without listing the cells."""
    groups, masks = t.groups[t.state[SIDE]], t.masks[t.state[SIDE]]
    first, last, margin = t.counts.first_mask[x], t.counts.levels[x] - 1, t.margins[1]
    misfit = 0.0
    for group in range(count):
        is_first = group == 0 or groups[group - 1, STRATUM] != groups[group, STRATUM]
        is_last = group == count - 1 or groups[group + 1, STRATUM] != groups[group, STRATUM]
        if is_first and is_last:
            continue  # y is certain here, whatever x is
        left = groups[group, COUNT]
        for level in range(last):
            size = count_common(masks[group], t.counts.masks[first + level], None)
            misfit -= terms[size]
            margin[level] += size
            left -= size
        misfit -= terms[left]
        margin[last] += left
        if is_last:
            for level in range(last + 1):
                misfit += terms[margin[level]]
                margin[level] = 0
    return misfit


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
    t, kind, terms, worth = score.tally, score.kind, score.entropy_terms, score.worth
    levels, margin = t.counts.levels, t.margins[1]
    strata = _strata(score, parents) * levels[x]
    prior = 1.0 if score.kind == _K2 else score.weight / (strata * levels[y])
    count = tabulate(t, parents, y, x)
    total, start = 0.0, 0
    while start < count:
        end = stratum_end(t, start, count)
        for cell in range(start, end):
            margin[t.cells[cell, X_LEVEL]] += t.cells[cell, COUNT]
            total -= _term(kind, terms, worth, t.cells[cell, COUNT], prior)
        for cell in range(start, end):
            level = t.cells[cell, X_LEVEL]
            total += _term(kind, terms, worth, margin[level], prior * levels[y])
            margin[level] = 0
        start = end
    return total + _least_cost(score, y, strata, len(parents) + (x < len(score.trial)))


@routine
def _cost_of_margin(
    score: CategoricalScore, y: int, strata: int, stride: int, size: int, edges: int
) -> float:
    """`_cost` from the buckets, less the parent of `size` levels that is `stride` strata apart."""
    kind, terms, worth = score.kind, score.entropy_terms, score.worth
    table, levels = score.tally.buckets[0], score.tally.counts.levels[y]
    prior = 1.0 if score.kind == _K2 else score.weight / (strata / size * levels)
    total = 0.0
    for block in range(0, strata, stride * size):
        for stratum in range(block, block + stride):
            margin = 0
            for level in range(levels):
                count = 0
                for k in range(size):
                    count += table[(stratum + k * stride) * levels + level]
                total -= _term(kind, terms, worth, count, prior)
                margin += count
            total += _term(kind, terms, worth, margin, prior * levels)
    return total + _least_cost(score, y, strata / size, edges)


@routine
def _term(kind: int, terms: np.ndarray, worth: float, count: int, prior: float) -> float:
    if kind == _BIC or count == 0:
        return terms[count]
    return np.rint(2 * (math.lgamma(worth * count + prior) - math.lgamma(prior)) / _GRID) * _GRID
