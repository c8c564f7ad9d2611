"""The cost of a variable as a sum of curves of its parents, plus noise of any shape.

A line with skewed, heavy or uneven noise is curved when it is read backwards, and a score of curves
with Gaussian noise rewards that with reversed and extra edges. So a family may also pay for
products of its parents, for a spread that follows them, and for the density of its noise. The true
direction then fits at least as well, with less.

The target is the variable's values or the normal scores of its ranks, whichever fits better. Costs
are relative to that of no parents, and so estimate a mutual information, which has no scale.
"""

import math
from typing import NamedTuple

import numpy as np

from andrey.compiled import implements, lean_kernel, routine
from andrey.scores import interface
from andrey.scores.additive import (
    LEAST_RESIDUAL,
    Basis,
    Fit,
    column_of,
    fill_residual,
    fit_mean,
    least_columns,
    new_fit,
)
from andrey.scores.bound import BoundScore
from andrey.scores.derived import bar_family
from andrey.scores.noise import (
    Noise,
    density_gain,
    fill_level,
    new_noise,
    spread_and_density_gain,
    take_products,
)

# What a family has paid for, as bits.
CURVE, PRODUCT, SPREAD = 1, 2, 4

_UNFIT = 1e9
# An estimate of a parent's gain decides only outside these multiples of its price.
_DOUBTFUL, _CERTAIN = 0.45, 3.0


class Prices(NamedTuple):
    edge: float  # with its line
    column: float  # each further one
    extra: float  # a product, a parent's part in the spread, or the density of the noise


class Described(NamedTuple):
    cost: float
    cost_of_mean: float  # as if the noise were Gaussian and of one spread, and on its own scale
    paid: int
    size: int  # of the regression


class CurvedBic(NamedTuple):
    basis: Basis
    prices: Prices
    is_straight: bool  # lines alone, with any noise of one spread
    # [v, scale]: what the variable's own density gains over a Gaussian; inf rules that scale out.
    own_gains: np.ndarray
    categories: BoundScore  # scores the families of categories. Without any, it is never called
    # Working space.
    fit: Fit
    noise: Noise
    shared: np.ndarray


def curved_bic(
    basis: Basis, prices: Prices, is_straight: bool, own_gains: np.ndarray, categories: BoundScore
) -> CurvedBic:
    columns, rows = basis.series.shape
    space = new_noise(rows), np.empty(columns)
    fit = new_fit(len(own_gains))
    return CurvedBic(basis, prices, is_straight, own_gains, categories, fit, *space)


@implements(interface.family_cost, CurvedBic)
def _family_cost(score: CurvedBic, y: int, parents: np.ndarray) -> float:
    if score.basis.lines[y] == 0:
        return interface.family_cost(score.categories, y, parents)
    if len(parents) == 0:
        return 0.0
    best = np.inf
    for scale in range(2):
        if score.own_gains[y, scale] < np.inf:
            best = min(best, describe_family(score, y, parents, scale).cost)
    return best


@implements(interface.scan_additions, CurvedBic)
def _scan_additions(score: CurvedBic, y: int, parents: np.ndarray, merits: np.ndarray) -> None:
    """Estimates, from the covariances of the residual with every column, and NaN where in doubt."""
    b, f, shared, prices = score.basis, score.fit, score.shared, score.prices
    if b.lines[y] == 0:
        interface.scan_additions(score.categories, y, parents, merits)
        return
    for x in range(len(merits)):
        merits[x] = -np.inf
    rows = b.series.shape[1]
    for scale in range(2):
        if score.own_gains[y, scale] == np.inf:
            continue
        size, variance = fit_mean(b, f, y, parents, scale, prices.column)
        if size < 0:
            return
        products = b.products[column_of(b, y, 0, scale)]
        for column in range(len(shared)):
            shared[column] = products[column]
        for k in range(size):
            slope, products = f.slopes[k], b.products[f.members[f.chosen[k]]]
            for column in range(len(shared)):
                shared[column] -= slope * products[column]
        for x in range(len(merits)):
            merits[x] = max(merits[x], _worth(score, x, scale, size, rows / variance))
    for x in range(len(merits)):
        is_in_doubt = _DOUBTFUL < merits[x] < _CERTAIN
        merits[x] = np.nan if is_in_doubt else (merits[x] - 1) * prices.edge
    bar_family(y, parents, merits)


@implements(interface.scan_removals, CurvedBic)
def _scan_removals(score: CurvedBic, y: int, parents: np.ndarray, gains: np.ndarray) -> float:
    return np.nan  # `andrey.scores.memory` answers these two from the costs that it has


@implements(interface.scan_targets, CurvedBic)
def _scan_targets(score: CurvedBic, parents: np.ndarray, costs: np.ndarray) -> None:
    pass


@routine
def _worth(score: CurvedBic, x: int, scale: int, size: int, weight: float) -> float:
    """About what x would gain as a parent, as a multiple of an edge's price."""
    b, f, prices = score.basis, score.fit, score.prices
    # The parents may explain much of its line, which then says more than it seems to.
    line, left, loadings = column_of(b, x, 0, scale), 1.0, f.small[0]
    for i in range(min(size, len(loadings))):
        place = f.chosen[i]
        loadings[i] = b.products[f.members[place], line]
        for earlier in range(i):
            loadings[i] -= f.pivots[earlier, place] * loadings[earlier]
        left -= loadings[i] ** 2 / f.variances[i]
    gain = weight * score.shared[line] ** 2 / max(left, LEAST_RESIDUAL)
    best = gain if b.lines[x] else -np.inf
    for k in range(1, b.first[x + 1] - b.first[x]):
        column = column_of(b, x, k, scale)
        if k < b.lines[x]:  # the other line, less what it shares with the first
            overlap = b.products[line, column]
            new = score.shared[column] - overlap * score.shared[line]
            gain += weight * new**2 / max(1 - overlap**2, LEAST_RESIDUAL)
        else:
            gain += weight * score.shared[column] ** 2
        if b.is_stop[column]:
            best = max(best, gain - 0.7 * prices.column * k)
    return (gain if best == -np.inf else best) / prices.edge


@lean_kernel
def describe_family(score: CurvedBic, y: int, parents: np.ndarray, scale: int) -> Described:
    """Of a number, on one scale. `score.fit` and `score.noise.residual` are left as it has them."""
    b, f, prices, noise = score.basis, score.fit, score.prices, score.noise
    rows, price = len(noise.residual), np.inf if score.is_straight else prices.column
    size, variance = fit_mean(b, f, y, parents, scale, price)
    if size < 0 or size + 3 > rows:
        return Described(_UNFIT, _UNFIT, 0, 0)
    of_mean, paid, gain = rows * math.log(variance), 0, 0.0
    for p in range(len(parents)):
        is_curved = f.taken[p] > least_columns(b, parents[p])
        of_mean += prices.edge + prices.column * (f.taken[p] - 1 + is_curved)
        paid |= CURVE * is_curved
    fill_residual(b, f, size, f.starts[len(parents)], noise.residual)
    if not score.is_straight:
        fill_level(noise, b.series[f.members[f.starts[len(parents)]]])
        products = take_products(b, f, noise, parents, size, prices.extra)
        of_mean, paid = of_mean - products, paid | PRODUCT * (products > 0)
    if b.is_smooth[y] and score.is_straight:
        gain = density_gain(noise, noise.residual, prices.extra)
    elif b.is_smooth[y]:
        gain, is_uneven = spread_and_density_gain(b, noise, parents, prices.column, prices.extra)
        paid |= SPREAD * is_uneven
    return Described(of_mean - gain + score.own_gains[y, scale], of_mean, paid, size)
