"""The BIC of a regression that holds in most environments, and may be changed in any.

In each environment a variable follows its usual equation, or has another intercept (it is shifted),
or another intercept and noise (rescaled), or ignores its parents (set). A family costs the least
that any choice of these does, each change at a price. So one search finds graph and targets.

No matrix is kept for an environment. The products of a pair of columns are summed over each
environment when a family first needs them, and remembered.
"""

import math
from typing import NamedTuple

import numpy as np

from andrey.compiled import implements, lean_kernel, routine
from andrey.scores import interface
from andrey.scores.bound import BoundScore, bind
from andrey.scores.changes import SET, SHIFTED
from andrey.scores.changing.equation import fit_equation
from andrey.scores.changing.noise import (
    MOST_LINES,
    Remains,
    add_means,
    add_rows,
    new_remains,
    noise_gain,
)
from andrey.scores.changing.regression import VARIANCE, Fit, new_fit
from andrey.scores.changing.series import Series, Terms
from andrey.scores.derived import bar_family
from andrey.scores.gaussian import gaussian_bic
from andrey.statistics.cholesky import add_row
from andrey.statistics.sums import dot

_MOST_COLUMNS = 64  # of a family
_SUMS_KEPT = 2**25
_UNFIT = 1e15


class ChangingBic(NamedTuple):
    series: Series
    terms: Terms
    fit: Fit
    pair_keys: np.ndarray
    pair_sums: np.ndarray
    screen: BoundScore  # of `pooled`, without a penalty
    shares: np.ndarray
    remains: Remains


def changing_bic(series: Series, terms: Terms) -> ChangingBic:
    """Its scans leave NaN where the costs must decide, so it belongs in `remembered`."""
    columns, environments = series.means.shape
    most = min(columns, _MOST_COLUMNS)
    slots = min(columns * (columns + 1) // 2, _SUMS_KEPT // environments) + 1
    screen = bind(gaussian_bic(series.pooled, series.sizes.sum(), 0.0, most))
    pairs = np.zeros(slots, int), np.empty((slots, environments))
    remains = new_remains(environments, series.starts[-1] if np.isfinite(terms.shapes).any() else 1)
    fit = new_fit(most, environments)
    return ChangingBic(series, terms, fit, *pairs, screen, np.empty(columns), remains)


@implements(interface.family_cost, ChangingBic)
def _family_cost(score: ChangingBic, y: int, parents: np.ndarray) -> float:
    own, t = score.series.own[y], score.terms
    count = choose_members(score, y, parents)
    if count < 0:
        return _UNFIT
    cost = t.edge * len(parents) + t.column * (own * count - len(parents))
    for k in range(own):
        cost += fit_column(score, y, k, count)
    return cost - gain_of_noise(score, y, parents, count)


@implements(interface.scan_additions, ChangingBic)
def _scan_additions(score: ChangingBic, y: int, parents: np.ndarray, merits: np.ndarray) -> None:
    s, t = score.series, score.terms
    count, rows = choose_members(score, y, parents), s.starts[-1]
    if count < 0:
        merits[:] = -np.inf
        return
    merits[:] = 0.0
    for k in range(s.own[y]):
        interface.scan_additions(
            score.screen, s.first[y] + k, score.fit.members[:count], score.shares
        )
        for x in range(len(merits)):
            gain = best = 0.0
            for column in range(s.first[x], s.first[x + 1]):
                gain += rows * max(score.shares[column], 0.0) - (column > s.first[x]) * 2.0
                best = max(best, gain)
            merits[x] += best
    for x in range(len(merits)):
        if merits[x] < t.doubtful[0]:
            merits[x] -= t.edge
        elif merits[x] < t.doubtful[1]:
            merits[x] = np.nan
    bar_family(y, parents, merits)


@implements(interface.scan_removals, ChangingBic)
def _scan_removals(score: ChangingBic, y: int, parents: np.ndarray, gains: np.ndarray) -> float:
    return np.nan  # `andrey.scores.memory` works these out


@implements(interface.scan_targets, ChangingBic)
def _scan_targets(score: ChangingBic, parents: np.ndarray, costs: np.ndarray) -> None:
    costs[:] = np.nan


@lean_kernel
def choose_members(score: ChangingBic, y: int, parents: np.ndarray) -> int:
    """List the parents' columns, with as much of each curve as pays. -1 if they are too many."""
    s, members, lower = score.series, score.fit.members, score.fit.lower
    room, count = len(score.fit.slopes) - s.own[y], 0
    for x in parents:
        if count + s.own[x] > room:
            return -1
        for column in range(s.first[x], s.first[x] + s.own[x]):
            members[count] = column
            count += 1
    factorised = 0
    for x in parents:
        curves = s.first[x] + s.own[x]
        if curves == s.first[x + 1] or s.own[y] > 1:
            continue
        for i in range(factorised, count):
            add_row(s.pooled, members[:i], members[i], lower)
        least = s.starts[-1] * math.log(add_row(s.pooled, members[:count], s.first[y], lower))
        before = size = count
        for column in range(curves, min(s.first[x + 1], curves + room - count)):
            add_row(s.pooled, members[:size], column, lower)
            members[size] = column
            size += 1
            if s.is_stop[column]:
                left = add_row(s.pooled, members[:size], s.first[y], lower)
                cost = s.starts[-1] * math.log(left) + score.terms.column * (size - before)
                if cost < least:
                    least, count = cost, size
        factorised = count
    return count


@lean_kernel
def fit_column(score: ChangingBic, y: int, k: int, count: int) -> float:
    """The cost of column k of y, given `count` members and its own earlier columns."""
    size = count + k + 1
    score.fit.members[size - 1] = score.series.first[y] + k
    _gather_sums(score, size)
    return fit_equation(score.series, score.terms, score.fit, y, size)


@lean_kernel
def gain_of_noise(score: ChangingBic, y: int, parents: np.ndarray, count: int) -> float:
    """For the number just fitted. The rows in which it is set have a density of their own."""
    s, f, r, price = score.series, score.fit, score.remains, score.terms.shapes[y]
    if price == np.inf:
        return 0.0
    column, floor, rows = s.first[y], s.floors[s.first[y]], 0
    for e in range(len(f.kinds)):
        variance = math.exp(s.alone[column, e] / s.sizes[e] - 1)
        r.scales[e] = variance**-0.5 if f.kinds[e] == SET and variance > floor else 0.0
    r.left[:] = 0.0
    rows = add_rows(r, s.starts, r.left, s.centred[column], 1.0, True)
    gain = noise_gain(r, s.starts, rows, 0, price)

    for e in range(len(f.kinds)):
        variance = f.usual[VARIANCE] if f.kinds[e] <= SHIFTED else f.squares[e] / s.sizes[e]
        r.scales[e] = variance**-0.5 if f.kinds[e] != SET and variance > floor else 0.0
    r.left[:] = 0.0
    for i in range(count + 1):
        rows = add_rows(r, s.starts, r.left, s.centred[f.members[i]], f.slopes[i], True)
    lines = min(len(parents), MOST_LINES) if score.terms.has_curves else 0
    for k in range(lines):
        r.lines[k][:] = 0.0
        _add_column(s, r, r.lines[k], s.first[parents[k]], 1.0)
    if lines > 1 or (lines > 0 and count > 1):
        r.lines[lines][:] = 0.0
        for i in range(count):
            _add_column(s, r, r.lines[lines], f.members[i], f.slopes[i])
        lines += 1
    return gain + noise_gain(r, s.starts, rows, lines, price)


@routine
def _add_column(s: Series, r: Remains, total: np.ndarray, column: int, weight: float) -> None:
    add_rows(r, s.starts, total, s.centred[column], weight, False)
    add_means(r, s.starts, total, s.means[column], weight)


@routine
def _gather_sums(score: ChangingBic, size: int) -> None:
    s, f, pair = score.series, score.fit, 0
    for i in range(size):
        for j in range(i + 1):
            a, b = max(f.members[i], f.members[j]), min(f.members[i], f.members[j])
            key = a * (a + 1) // 2 + b + 1
            slot = key % len(score.pair_keys)
            kept = score.pair_sums[slot]
            if score.pair_keys[slot] != key:
                score.pair_keys[slot] = key
                for e in range(len(kept)):
                    start, end = s.starts[e], s.starts[e + 1]
                    kept[e] = dot(s.centred[a][start:end], s.centred[b][start:end])
            for e in range(len(kept)):
                f.sums[pair, e] = kept[e]
            pair += 1
