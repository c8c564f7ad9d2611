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

from andrey.compiled import implements, lean_kernel, routine, summing
from andrey.scores import interface
from andrey.scores.bound import BoundScore, bind
from andrey.scores.changes import RESCALED, SAME, SET, SHIFTED, bar_family
from andrey.scores.changing_noise import (
    MOST_LINES,
    Remains,
    add_means,
    add_rows,
    new_remains,
    noise_gain,
)
from andrey.scores.gaussian import gaussian_bic
from andrey.statistics.cholesky import FLOOR, add_row

_MOST_COLUMNS = 64  # of a family
_SUMS_KEPT = 2**25
_ROUNDS = 5
_WORTH_A_LOOK = 4.0  # no shift costs less
_UNFIT = 1e15


class Series(NamedTuple):
    """Each variable as a block of columns, with the rows grouped by environment."""

    centred: np.ndarray  # [column, row], about the mean of the row's environment
    means: np.ndarray  # [column, environment]
    alone: np.ndarray  # [column, environment]: the cost with a mean and a variance of its own
    floors: np.ndarray  # per column: ties put no variance below this
    pooled: np.ndarray  # the columns' correlations within environments
    starts: np.ndarray  # the first row of each environment, and then the end
    sizes: np.ndarray
    first: np.ndarray  # the first column of each variable, and then the end
    own: np.ndarray  # so many columns are the variable itself; any others are curves of it
    is_stop: np.ndarray  # per column: a parent's curve may end with it


class Terms(NamedTuple):
    changes: np.ndarray  # [variable, kind, environment]: the price, which may be infinite
    is_fixed: bool  # no environment has a choice
    anchors: np.ndarray  # per variable: an environment that is likely to leave it alone
    worths: np.ndarray  # [variable, environment]: the rows that its mean is worth, given any drift
    edge: float
    column: float  # for each coefficient of an edge beyond its first
    # A parent whose gain within environments is below the first is passed over. One above the
    # second is surely helpful. Between them the exact cost decides.
    doubtful: tuple[float, float]
    shapes: np.ndarray  # per variable: the price of a density for its noise, which may be infinite
    has_curves: bool  # and with them products, and noise of uneven spread


class Fit(NamedTuple):
    """Working space, which also holds the result for the column last fitted."""

    members: np.ndarray  # the columns of the parents, and then that of the child
    slopes: np.ndarray  # the residual is the sum of these times the members, so the last is 1
    kinds: np.ndarray
    margins: np.ndarray  # how much more SAME would cost than the best change
    offsets: np.ndarray  # the residual's mean in each environment
    squares: np.ndarray  # its sum of squares about that
    usual: np.ndarray  # its mean and its variance where nothing is changed, and the rows of each
    sums: np.ndarray  # [pair of members, environment]
    within: np.ndarray  # the weight of each environment's rows about their mean
    between: np.ndarray  # and of that mean
    apart: np.ndarray  # [member, environment]: its mean less the usual one
    lower: np.ndarray
    solved: np.ndarray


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
    margins, offsets, squares, within, between = np.zeros((5, environments))
    fit = Fit(
        members=np.zeros(most + 1, int),
        slopes=np.zeros(most),
        kinds=np.zeros(environments, int),
        margins=margins,
        offsets=offsets,
        squares=squares,
        usual=np.zeros(4),
        sums=np.empty((most * (most + 1) // 2, environments)),
        within=within,
        between=between,
        apart=np.empty((most, environments)),
        lower=np.empty((most + 1, most + 1)),
        solved=np.empty(most),
    )
    slots = min(columns * (columns + 1) // 2, _SUMS_KEPT // environments) + 1
    screen = bind(gaussian_bic(series.pooled, series.sizes.sum(), 0.0, most))
    pairs = np.zeros(slots, int), np.empty((slots, environments))
    remains = new_remains(environments, series.starts[-1] if np.isfinite(terms.shapes).any() else 1)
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
    merits[:] = 0.0 if count >= 0 else -np.inf
    for k in range(s.own[y] if count >= 0 else 0):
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
    return np.nan  # `remembered` works these out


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
    """The cost of column k of y, given `count` members and its own earlier columns.

    It alternates between the usual equation and each environment's cheapest kind.
    """
    s, t, f = score.series, score.terms, score.fit
    column, size, prices = s.first[y] + k, count + k + 1, t.changes[y]
    f.members[size - 1] = column
    _gather_sums(score, size)
    cost, free = 0.0, 0
    for e in range(len(s.sizes)):
        is_set = prices[SET, e] == 0
        f.kinds[e], f.margins[e] = SET if is_set else SAME, np.inf
        f.within[e], f.between[e] = 0.0 if is_set else 1.0, 0.0
        cost += s.alone[column, e] if is_set else 0.0
        free += 0 if is_set else s.starts[e + 1] - s.starts[e]
    if free == 0:
        return cost
    anchor = t.anchors[y]
    f.between[anchor] = 1.0  # which only makes its means the usual ones
    left = _regress(s, f, size)
    if t.is_fixed:
        return cost + free * (1 + math.log(max(left / free, FLOOR)))

    _find_residuals(s, f, size)
    f.usual[0] = f.offsets[anchor]
    f.usual[1] = max(f.squares[anchor] / s.sizes[anchor], s.floors[column])
    f.usual[2], f.usual[3] = t.worths[y, anchor], s.sizes[anchor]
    f.kinds[:] = RESCALED
    f.kinds[anchor] = SAME
    _choose_kinds(s, t, f, y, size)
    for _ in range(_ROUNDS):
        _weigh_environments(s, t, f, y, column)
        _regress(s, f, size)
        _find_residuals(s, f, size)
        _find_usual(s, f)
        cost, has_moved = _choose_kinds(s, t, f, y, size)
        if not has_moved:
            break
    return cost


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
        variance = f.usual[1] if f.kinds[e] <= SHIFTED else f.squares[e] / s.sizes[e]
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
                    kept[e] = _dot(s.centred[a][start:end], s.centred[b][start:end])
            for e in range(len(kept)):
                f.sums[pair, e] = kept[e]
            pair += 1


@routine
def _regress(s: Series, f: Fit, size: int) -> float:
    """Weighted least squares. Return the weighted sum of squares that is left."""
    lower, pair, total = f.lower, 0, max(_sum(f.between), FLOOR)
    left = 0.0
    for i in range(size):
        means = s.means[f.members[i]]
        centre = _dot(f.between, means) / total
        for e in range(len(means)):
            f.apart[i, e] = means[e] - centre
        for j in range(i + 1):
            entry = left = _products(f.within, f.sums[pair], f.between, f.apart[i], f.apart[j])
            pair += 1
            for m in range(j):
                left -= lower[i, m] * lower[j, m]
            if j < i:
                lower[i, j] = left * lower[j, j]
            else:  # a reciprocal, or 0 for a member that the earlier ones determine
                lower[i, i] = 1 / math.sqrt(left) if left > 1e-13 * entry + FLOOR else 0.0
    f.slopes[size - 1] = 1.0
    for j in range(size - 2, -1, -1):
        slope = 0.0
        for i in range(j + 1, size):
            slope -= lower[i, j] * f.slopes[i]
        f.slopes[j] = slope * lower[j, j]
    return left


@routine
def _find_residuals(s: Series, f: Fit, size: int) -> None:
    f.offsets[:] = 0.0
    f.squares[:] = 0.0
    pair = 0
    for i in range(size):
        means, slope = s.means[f.members[i]], f.slopes[i]
        for e in range(len(means)):
            f.offsets[e] += slope * means[e]
        for j in range(i + 1):
            sums, weight = f.sums[pair], slope * f.slopes[j] * (2 if j < i else 1)
            pair += 1
            for e in range(len(sums)):
                f.squares[e] += weight * sums[e]


@routine
def _weigh_environments(s: Series, t: Terms, f: Fit, y: int, column: int) -> None:
    """If all are changed, the first that can be becomes the usual one."""
    same, heir = 0, t.anchors[y]
    for e in range(len(f.kinds) - 1, -1, -1):
        same += f.kinds[e] == SAME
        if f.kinds[e] != SET and t.changes[y, SAME, e] == 0:
            heir = e
    if same == 0:
        f.kinds[heir] = SAME
        f.usual[1] = max(f.squares[heir] / s.sizes[heir], s.floors[column])
    for e in range(len(f.kinds)):
        f.between[e] = t.worths[y, e] if f.kinds[e] == SAME else 0.0
        f.within[e] = 0.0 if f.kinds[e] == SET else 1.0
        if f.kinds[e] == RESCALED:
            f.within[e] = f.usual[1] / max(f.squares[e] / s.sizes[e], s.floors[column])


@routine
def _find_usual(s: Series, f: Fit) -> None:
    mean = _dot(f.between, f.offsets) / _sum(f.between)
    squares = rows = 0.0
    for e in range(len(f.kinds)):
        if f.kinds[e] <= SHIFTED:
            squares += f.squares[e] + f.between[e] * (f.offsets[e] - mean) ** 2
            rows += s.sizes[e]
    f.usual[0], f.usual[1] = mean, max(squares / rows, 1e-13)
    f.usual[2], f.usual[3] = _sum(f.between), rows


@routine
def _choose_kinds(s: Series, t: Terms, f: Fit, y: int, size: int) -> tuple[float, bool]:
    """Return the cost, and whether any environment has a new kind.

    The usual equation would give way to an environment that joined it. So the gain of a present
    change is discounted by that environment's pull: its share of the rows, and its leverage.
    """
    column = f.members[size - 1]
    prices, alone, floor, worths = t.changes[y], s.alone[column], s.floors[column], t.worths[y]
    mean, precision, log_variance = f.usual[0], 1 / f.usual[1], math.log(f.usual[1])
    usual_worth, usual_rows = f.usual[2], f.usual[3]
    total, has_moved = 0.0, False
    for e in range(len(f.kinds)):
        rows, scaled, old = s.sizes[e], f.squares[e] * precision, f.kinds[e]
        shifted = rows * log_variance + scaled
        for_mean = worths[e] * precision * (f.offsets[e] - mean) ** 2
        same, share = shifted + for_mean, 1.0
        if old != SAME:
            leverage = _leverage(f, e, size) if for_mean > _WORTH_A_LOOK else 0.0
            for_mean /= 1 + worths[e] * (1 / usual_worth + leverage)
            share = usual_rows / (usual_rows + rows) if old != SHIFTED else 1.0
        kind, cost, gain = SHIFTED, shifted, -prices[SHIFTED, e]
        # A bound on what another variance can gain spares nearly every logarithm.
        if (scaled - rows) ** 2 > scaled * (prices[RESCALED, e] - prices[SHIFTED, e]):
            variance = max(f.squares[e] / rows, floor)
            rescaled = rows * math.log(variance) + f.squares[e] / variance
            if share * (shifted - rescaled) - prices[RESCALED, e] > gain:
                kind, cost = RESCALED, rescaled
                gain = share * (shifted - rescaled) - prices[RESCALED, e]
        if share * (shifted - alone[e]) - prices[SET, e] > gain:
            kind, cost, gain = SET, alone[e], share * (shifted - alone[e]) - prices[SET, e]
        f.margins[e] = for_mean + gain
        if f.margins[e] + prices[SAME, e] <= 0:
            kind, cost = SAME, same
        has_moved |= kind != old
        f.kinds[e] = kind
        total += cost + prices[kind, e]
    return total, has_moved


@routine
def _leverage(f: Fit, e: int, size: int) -> float:
    """The variance, in that of the noise, which uncertain slopes give its predicted mean."""
    total = 0.0
    for i in range(size - 1):
        left = f.apart[i, e]
        for j in range(i):
            left -= f.lower[i, j] * f.solved[j]
        f.solved[i] = left * f.lower[i, i]
        total += f.solved[i] ** 2
    return total


@summing
def _sum(a: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i]
    return total


@summing
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@summing
def _products(
    within: np.ndarray, sums: np.ndarray, between: np.ndarray, a: np.ndarray, b: np.ndarray
) -> float:
    total = 0.0
    for e in range(len(sums)):
        total += within[e] * sums[e] + between[e] * a[e] * b[e]
    return total
