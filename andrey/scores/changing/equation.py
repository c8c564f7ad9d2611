"""One column's usual equation, and the kind of change that each environment makes to it."""

import math

import numpy as np

from andrey.compiled import routine
from andrey.scores.changes import RESCALED, SAME, SET, SHIFTED
from andrey.scores.changing.regression import (
    MEAN,
    ROWS,
    VARIANCE,
    WORTH,
    Fit,
    find_residuals,
    leverage_of,
    regress,
    total_of,
)
from andrey.scores.changing.series import Series, Terms
from andrey.statistics.cholesky import FLOOR
from andrey.statistics.sums import dot

_ROUNDS = 5
_WORTH_A_LOOK = 4.0  # no shift costs less


@routine
def fit_equation(s: Series, t: Terms, f: Fit, y: int, size: int) -> float:
    """The cost of the last of `size` members, a column of y, whose sums are in `f`.

    It alternates between the usual equation and each environment's cheapest kind.
    """
    column, prices = f.members[size - 1], t.changes[y]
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
    left = regress(s, f, size)
    if t.is_fixed:
        return cost + free * (1 + math.log(max(left / free, FLOOR)))

    find_residuals(s, f, size)
    f.usual[MEAN] = f.offsets[anchor]
    f.usual[VARIANCE] = max(f.squares[anchor] / s.sizes[anchor], s.floors[column])
    f.usual[WORTH], f.usual[ROWS] = t.worths[y, anchor], s.sizes[anchor]
    f.kinds[:] = RESCALED
    f.kinds[anchor] = SAME
    _choose_kinds(s, t, f, y, size)
    for _ in range(_ROUNDS):
        _weigh_environments(s, t, f, y, column)
        regress(s, f, size)
        find_residuals(s, f, size)
        _find_usual(s, f)
        cost, has_moved = _choose_kinds(s, t, f, y, size)
        if not has_moved:
            break
    return cost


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
        f.usual[VARIANCE] = max(f.squares[heir] / s.sizes[heir], s.floors[column])
    for e in range(len(f.kinds)):
        f.between[e] = t.worths[y, e] if f.kinds[e] == SAME else 0.0
        f.within[e] = 0.0 if f.kinds[e] == SET else 1.0
        if f.kinds[e] == RESCALED:
            f.within[e] = f.usual[VARIANCE] / max(f.squares[e] / s.sizes[e], s.floors[column])


@routine
def _find_usual(s: Series, f: Fit) -> None:
    mean = dot(f.between, f.offsets) / total_of(f.between)
    squares = rows = 0.0
    for e in range(len(f.kinds)):
        if f.kinds[e] <= SHIFTED:
            squares += f.squares[e] + f.between[e] * (f.offsets[e] - mean) ** 2
            rows += s.sizes[e]
    f.usual[MEAN], f.usual[VARIANCE] = mean, max(squares / rows, 1e-13)
    f.usual[WORTH], f.usual[ROWS] = total_of(f.between), rows


@routine
def _choose_kinds(s: Series, t: Terms, f: Fit, y: int, size: int) -> tuple[float, bool]:
    """Return the cost, and whether any environment has a new kind.

    The usual equation would give way to an environment that joined it. So the gain of a present
    change is discounted by that environment's pull: its share of the rows, and its leverage.
    """
    column = f.members[size - 1]
    prices, alone, floor, worths = t.changes[y], s.alone[column], s.floors[column], t.worths[y]
    mean, precision, log_variance = (
        f.usual[MEAN],
        1 / f.usual[VARIANCE],
        math.log(f.usual[VARIANCE]),
    )
    usual_worth, usual_rows = f.usual[WORTH], f.usual[ROWS]
    total, has_moved = 0.0, False
    for e in range(len(f.kinds)):
        rows, scaled, old = s.sizes[e], f.squares[e] * precision, f.kinds[e]
        shifted = rows * log_variance + scaled
        for_mean = worths[e] * precision * (f.offsets[e] - mean) ** 2
        same, share = shifted + for_mean, 1.0
        if old != SAME:
            leverage = leverage_of(f, e, size) if for_mean > _WORTH_A_LOOK else 0.0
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
