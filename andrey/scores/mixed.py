"""The BIC of numbers and categories together, by a conditional Gaussian model (Lauritzen 1996).

The cost of a set of variables is that of the table of counts of its categories, plus that of its
numbers as Gaussians whose means the categories shift. A family costs what y adds to the set of its
parents, so equivalent DAGs cost the same. Among categories alone this is their own score, and among
numbers alone theirs.
"""

import math
from typing import NamedTuple

import numpy as np

from andrey.compiled import implements, routine
from andrey.scores import interface
from andrey.scores.bound import BoundScore
from andrey.scores.derived import is_candidate, removals_one_by_one, targets_one_by_one
from andrey.scores.gaussian import GaussianBic, gaussian_bic, hold
from andrey.statistics.cholesky import FLOOR
from andrey.statistics.embedding import Embedding, gather_block, log_determinant, with_own_space
from andrey.statistics.groups import Groups, bits_of, set_of

_NOBODY = -1
_UNFIT = 1e9  # the cost of a family that the rows are too few to fit


class MixedBic(NamedTuple):
    embedding: Embedding
    groups: Groups
    prices: np.ndarray  # [y, x]: the penalty of that edge, or 0 between two categories
    counts: BoundScore  # of the categories alone. With fewer than two, it is never called
    code: np.ndarray  # per variable: its number in `counts`, or -1 for the numbers, which come last
    # Working space.
    columns: GaussianBic  # holds a family's columns, to rate many additions at once
    coded: np.ndarray
    count_merits: np.ndarray
    trial: np.ndarray


def mixed_bic(
    embedding: Embedding, groups: Groups, prices: np.ndarray, counts: BoundScore, code: np.ndarray
) -> MixedBic:
    own = with_own_space(embedding)
    columns = gaussian_bic(own.correlation, own.rows, 0.0, len(own.members))
    coded, trial = np.empty((2, len(code)), int)
    count_merits = np.empty(np.count_nonzero(code >= 0))
    return MixedBic(own, groups, prices, counts, code, columns, coded, count_merits, trial)


@implements(interface.family_cost, MixedBic)
def _family_cost(score: MixedBic, y: int, parents: np.ndarray) -> float:
    cost = _cost_of_numbers(score, y, parents, _NOBODY)
    coded = score.coded[: _gather_codes(score, parents)]
    if score.code[y] >= 0 and len(coded):
        cost += interface.family_cost(score.counts, score.code[y], coded)
        cost -= interface.family_cost(score.counts, score.code[y], coded[:0])
    return cost


@implements(interface.scan_additions, MixedBic)
def _scan_additions(score: MixedBic, y: int, parents: np.ndarray, merits: np.ndarray) -> None:
    e, code, prices = score.embedding, score.code, score.prices[y]
    coded = score.coded[: _gather_codes(score, parents)]
    if code[y] >= 0 and len(score.count_merits) > 1:
        interface.scan_additions(score.counts, code[y], coded, score.count_merits)

    # What a single column gains is the share of its own variance that y explains.
    given = 0
    for parent in parents:
        given = gather_block(e, parent, given)
    count = gather_block(e, y, given)
    is_held = count < len(e.members) and not bits_of(score.groups, parents) | score.groups.bit[y]
    if is_held:
        hold(score.columns, e.members[:count])
    else:
        given = count = 0
    before, after = score.columns.variance[given], score.columns.variance[count]

    categories = len(score.count_merits)
    if is_held:
        column = e.first[categories]
        _rate(e.rows, before[column:], after[column:], prices[categories:], merits[categories:])
    is_plain = is_held and code[y] < 0  # then no merit needs the cost of the family
    for x in range(categories):
        is_plain &= e.first[x + 1] == e.first[x] + 1
    cost = np.nan if is_plain else _cost_of_numbers(score, y, parents, _NOBODY)
    for x in range(categories if is_held else len(merits)):
        column = e.first[x]
        if code[x] >= 0 and code[y] >= 0:
            merits[x] = score.count_merits[code[x]]
            if len(coded) < len(parents) and is_candidate(x, y, parents):
                merits[x] += cost - _cost_of_numbers(score, y, parents, x)
        elif is_held and e.first[x + 1] == column + 1:
            _rate(e.rows, before[column:], after[column:], prices[x:], merits[x : x + 1])
        else:
            merits[x] = cost - _cost_of_numbers(score, y, parents, x)
    merits[y] = -np.inf
    for parent in parents:
        merits[parent] = -np.inf


@implements(interface.scan_removals, MixedBic)
def _scan_removals(score: MixedBic, y: int, parents: np.ndarray, gains: np.ndarray) -> float:
    """A number whose parents have one column each is a plain regression."""
    e, count = score.embedding, len(parents)
    is_plain = score.code[y] < 0 and count < len(e.members)
    for parent in parents:
        is_plain &= e.first[parent + 1] == e.first[parent] + 1
    if not is_plain:
        return removals_one_by_one(score, y, parents, gains)
    for k in range(count):
        e.members[k] = e.first[parents[k]]
    cost = interface.scan_removals(score.columns, e.first[y], e.members[:count], gains)
    for k in range(count):
        gains[k] += score.prices[y, parents[k]]
        cost += score.prices[y, parents[k]]
    return cost


@implements(interface.scan_targets, MixedBic)
def _scan_targets(score: MixedBic, parents: np.ndarray, costs: np.ndarray) -> None:
    targets_one_by_one(score, parents, costs)


@routine
def _rate(
    rows: float, before: np.ndarray, after: np.ndarray, prices: np.ndarray, merits: np.ndarray
) -> None:
    """From the variance of each column, before and after y is among its regressors."""
    # First a bound, whose loop vectorises. A logarithm is only taken where that is positive.
    for x in range(len(merits)):
        left = max(after[x], FLOOR)
        most = rows * (before[x] - left) / left - prices[x]
        merits[x] = most if before[x] > FLOOR else -np.inf
    for x in range(len(merits)):
        if merits[x] > 0:
            merits[x] = rows * math.log(before[x] / max(after[x], FLOOR)) - prices[x]


@routine
def _gather_codes(score: MixedBic, parents: np.ndarray) -> int:
    count = 0
    for parent in parents:
        if score.code[parent] >= 0:
            score.coded[count] = score.code[parent]
            count += 1
    return count


@routine
def _cost_of_numbers(score: MixedBic, y: int, parents: np.ndarray, also: int) -> float:
    """All of the cost but that of the counts, with `also` as one more parent unless it is -1."""
    price, has_numbers = 0.0, False
    for k in range(len(parents) + (also >= 0)):
        x = parents[k] if k < len(parents) else also
        price += score.prices[y, x]
        has_numbers |= score.code[x] < 0
    if score.code[y] < 0:
        fit = _log_spread(score, parents, also, y)
    elif has_numbers:
        fit = _log_spread(score, parents, also, y) - _log_spread(score, parents, also, _NOBODY)
    else:
        fit = 0.0
    return price + (_UNFIT if np.isnan(fit) else score.embedding.rows * fit)


@routine
def _log_spread(score: MixedBic, parents: np.ndarray, also: int, y: int) -> float:
    """The log determinant that is left of a number y, given the others. For any other y, that of
    the numbers among them all, given the categories."""
    e, g = score.embedding, score.groups
    is_y_alone = y >= 0 and score.code[y] < 0
    bits = start = count = 0
    for takes_the_spread in (False, True):
        start = count
        for k in range(len(parents) + 2):
            v = parents[k] if k < len(parents) else also if k == len(parents) else y
            if v >= 0 and takes_the_spread == (
                k > len(parents) if is_y_alone else score.code[v] < 0
            ):
                count = gather_block(e, v, count)
                bits |= g.bit[v]
    number = set_of(g, bits)
    if number < 0 or count > len(e.members) or count + g.used[number] + 2 > e.rows:
        return np.nan
    total = log_determinant(
        Embedding(g.within[number], e.first, e.rows, e.members, e.factor), start, count
    )
    if number > 0:
        # Less what so many levels would explain by chance.
        by_chance = math.log(1 - g.used[number] / (e.rows - 1))
        for member in e.members[start:count]:
            total += g.log_shares[number, member] - by_chance
    return total
