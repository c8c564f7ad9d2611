"""The BIC of a table of chances that holds in most environments, and may be changed in any.

Where a category is set, it has chances of its own that ignore its parents. Where it is changed, it
has a whole table of its own. Environments leave the usual table one at a time, while that pays.
"""

from typing import NamedTuple

import numpy as np

from andrey.compiled import implements, lean_kernel, routine
from andrey.scores import interface
from andrey.scores.bound import BoundScore
from andrey.scores.changes import CHANGED, SAME, SET
from andrey.scores.derived import bar_family
from andrey.scores.interface import TIE

MOST_CELLS = 2**16
_UNFIT = 1e15
_PRICE_OF_A_CHANCE = 2.0  # of a changed table; a needless one gains about 1


class ChangingCounts(NamedTuple):
    """A stratum of the parents has a cell for each level of the child, and one for its total."""

    codes: np.ndarray  # [variable, row], with the rows grouped by environment
    levels: np.ndarray
    starts: np.ndarray  # the first row of each environment, and then the end
    prices: np.ndarray  # [variable, kind, environment], which may be infinite
    weight: float  # for each parameter
    edge_cost: float
    screen: BoundScore  # a lenient score of all rows together, which proposes parents
    entropy_terms: np.ndarray  # at c: 2 c ln c
    # For the family last fitted.
    kinds: np.ndarray
    margins: np.ndarray  # how much more SAME would cost than the best change
    own_costs: np.ndarray  # of each environment's best change, with its price
    own_kinds: np.ndarray
    usual: np.ndarray  # the counts of the environments that are SAME
    # The cells that occur in each environment, from `first_entry[e]` on, and their counts.
    first_entry: np.ndarray
    entry_cells: np.ndarray
    entry_counts: np.ndarray
    # Working space.
    strata: np.ndarray
    tally: np.ndarray  # all 0 between uses
    margin_tally: np.ndarray


def changing_counts(
    codes: np.ndarray,
    levels: np.ndarray,
    starts: np.ndarray,
    prices: np.ndarray,
    penalties: tuple[float, float],
    screen: BoundScore,
) -> ChangingCounts:
    """Its scans leave NaN where the costs must decide, so it belongs in `remembered`."""
    rows, environments = codes.shape[1], len(starts) - 1
    sizes = np.arange(rows + 1)
    return ChangingCounts(
        codes,
        levels,
        starts,
        prices,
        *penalties,
        screen,
        entropy_terms=2.0 * sizes * np.log(np.maximum(sizes, 1)),
        kinds=np.zeros(environments, int),
        margins=np.zeros(environments),
        own_costs=np.zeros(environments),
        own_kinds=np.zeros(environments, int),
        usual=np.zeros(MOST_CELLS, int),
        first_entry=np.zeros(environments + 1, int),
        entry_cells=np.empty(2 * rows, int),
        entry_counts=np.empty(2 * rows, int),
        strata=np.empty(rows, np.int32),
        tally=np.zeros(MOST_CELLS, int),
        margin_tally=np.zeros(levels.max(), int),
    )


@implements(interface.family_cost, ChangingCounts)
def _family_cost(score: ChangingCounts, y: int, parents: np.ndarray) -> float:
    return fit_counts(score, y, parents)


@implements(interface.scan_additions, ChangingCounts)
def _scan_additions(score: ChangingCounts, y: int, parents: np.ndarray, merits: np.ndarray) -> None:
    interface.scan_additions(score.screen, y, parents, merits)
    for x in range(len(merits)):
        if merits[x] > 0:
            merits[x] = np.nan
    bar_family(y, parents, merits)


@implements(interface.scan_removals, ChangingCounts)
def _scan_removals(score: ChangingCounts, y: int, parents: np.ndarray, gains: np.ndarray) -> float:
    return np.nan  # `andrey.scores.memory` works these out


@implements(interface.scan_targets, ChangingCounts)
def _scan_targets(score: ChangingCounts, parents: np.ndarray, costs: np.ndarray) -> None:
    costs[:] = np.nan


@lean_kernel
def fit_counts(score: ChangingCounts, y: int, parents: np.ndarray) -> float:
    c, width, strata = score, score.levels[y] + 1, 1
    for x in parents:
        strata *= c.levels[x]
        if strata * width > MOST_CELLS:
            return _UNFIT
    c.strata[:] = 0
    for x in parents:
        codes, levels = c.codes[x], np.int32(c.levels[x])
        for row in range(len(codes)):
            c.strata[row] = c.strata[row] * levels + codes[row]
    c.usual[: strata * width] = 0
    cost, staying = c.weight * (width - 2) * strata + c.edge_cost * len(parents), 0
    for e in range(len(c.kinds)):
        _count_environment(c, y, e)
        if c.prices[y, SET, e] == 0:
            c.kinds[e] = c.own_kinds[e]
            cost += c.own_costs[e]
        else:
            c.kinds[e], staying = SAME, staying + 1
            cost += _rise(c, e, width, 1)
            _move(c, e, 1)

    while staying > 0:
        best, best_gain = -1, TIE
        for e in range(len(c.kinds) - 1, -1, -1):  # of two equals, the earlier stays usual
            sign = -1 if c.kinds[e] == SAME else 1
            c.margins[e] = sign * _rise(c, e, width, sign) - c.own_costs[e]
            gain = -sign * (c.margins[e] + c.prices[y, SAME, e])
            if gain > best_gain + TIE and staying + sign > 0:
                best, best_gain = e, gain
        if best < 0:
            break
        sign = -1 if c.kinds[best] == SAME else 1
        _move(c, best, sign)
        c.kinds[best] = SAME if sign > 0 else c.own_kinds[best]
        cost, staying = cost - best_gain, staying + sign
    return cost


@routine
def _count_environment(c: ChangingCounts, y: int, e: int) -> None:
    """List its cells, and find its cheapest change."""
    codes, width, end = c.codes[y], c.levels[y] + 1, c.first_entry[e]
    c.margin_tally[: width - 1] = 0
    for row in range(c.starts[e], c.starts[e + 1]):
        cell = c.strata[row] * width + codes[row]
        if c.tally[cell] == 0:
            c.entry_cells[end] = cell
            end += 1
        c.tally[cell] += 1
    for entry in range(c.first_entry[e], end):
        cell = c.entry_cells[entry]
        total = cell - cell % width + width - 1
        if c.tally[total] == 0:
            c.entry_cells[end] = total
            end += 1
        c.tally[total] += c.tally[cell]
        c.margin_tally[cell % width] += c.tally[cell]
    c.first_entry[e + 1] = end

    changed = c.prices[y, CHANGED, e]
    for entry in range(c.first_entry[e], end):
        cell = c.entry_cells[entry]
        c.entry_counts[entry], c.tally[cell] = c.tally[cell], 0
        if cell % width == width - 1:
            changed += c.entropy_terms[c.entry_counts[entry]] + _PRICE_OF_A_CHANCE * (width - 2)
        else:
            changed -= c.entropy_terms[c.entry_counts[entry]]
    alone = c.prices[y, SET, e] + c.entropy_terms[c.starts[e + 1] - c.starts[e]]
    for count in c.margin_tally[: width - 1]:
        alone -= c.entropy_terms[count]
    alone += _PRICE_OF_A_CHANCE * (width - 2)
    c.own_costs[e], c.own_kinds[e] = min(alone, changed), SET if alone <= changed + TIE else CHANGED
    c.margins[e] = np.inf


@routine
def _rise(c: ChangingCounts, e: int, width: int, sign: int) -> float:
    """The rise in the usual table's misfit if it gains (1) or loses (-1) that environment."""
    rise = 0.0
    for entry in range(c.first_entry[e], c.first_entry[e + 1]):
        cell = c.entry_cells[entry]
        after = c.usual[cell] + sign * c.entry_counts[entry]
        change = c.entropy_terms[after] - c.entropy_terms[c.usual[cell]]
        rise += change if cell % width == width - 1 else -change
    return rise


@routine
def _move(c: ChangingCounts, e: int, sign: int) -> None:
    for entry in range(c.first_entry[e], c.first_entry[e + 1]):
        c.usual[c.entry_cells[entry]] += sign * c.entry_counts[entry]
