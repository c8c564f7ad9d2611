"""The adaptive lasso (Zou 2006), by following its path (Efron et al. 2004) to the best BIC."""

import numpy as np

from andrey.compiled import kernel, routine
from andrey.knowledge import FREE, REQUIRED
from andrey.methods.lingam.regression import LEAST_VARIANCE, Regression, choose, refit

# The path is left once it holds this many more predictors than a better model could afford.
_SPARE_PREDICTORS = 4


@kernel
def select_by_lasso(
    fit: Regression, target: int, rules: np.ndarray, sizes: np.ndarray, floor: float, reward: float
) -> None:
    """Leave in `fit` the predictors at the knot of the path that has the lowest score.

    `sizes` are the absolute coefficients of the full regression, and `floor` is its residual
    variance. A knot scores its count of predictors, plus `reward` times its variance over `floor`.
    Between knots, a chosen v's covariance with the residual is `level * pulls[v]`.
    """
    pulls, rates = np.zeros(target), np.zeros(target)
    speeds, best = np.zeros(target), np.zeros(target, np.bool_)
    for v in range(target):
        fit.is_chosen[v] = rules[v] == REQUIRED
    refit(fit, target)
    level, lowest, last = np.inf, np.inf, -1
    for _ in range(8 * target + 8):
        shrinkage = _find_direction(fit, target, pulls, rates, speeds)
        level, last, pull = _next_knot(fit, target, rules, sizes, rates, speeds, pulls, level, last)
        leaves = last >= 0 and fit.is_chosen[last]
        count = fit.size[0] - leaves
        score = count + reward * (fit.variances[target] + level * level * shrinkage) / floor
        if leaves:
            fit.is_chosen[last], pulls[last] = False, 0.0
        if score < lowest:
            lowest = score
            for v in range(target):
                best[v] = fit.is_chosen[v]
        if last < 0 or count + reward > lowest + _SPARE_PREDICTORS:
            break
        if leaves:
            refit(fit, target)
        else:
            pulls[last] = pull
            choose(fit, target, last)
    for v in range(target):
        fit.is_chosen[v] = best[v]
    refit(fit, target)


@routine
def _find_direction(
    fit: Regression, target: int, pulls: np.ndarray, rates: np.ndarray, speeds: np.ndarray
) -> float:
    """How the lasso departs from least squares on the chosen, per unit of level.

    Covariances with the residual rise by `rates`, and coefficients, by slot, fall by `speeds`.
    Returns the rise of the residual variance, per squared unit.
    """
    size = fit.size[0]
    for v in range(target):
        rates[v] = 0.0
    for slot in range(size):
        pull, slopes = pulls[fit.chosen[slot]], fit.slopes[slot]
        for v in range(target):
            rates[v] += pull * slopes[v]
    shrinkage = 0.0
    for slot in range(size):
        speeds[slot] = 0.0
        for other in range(size):
            speeds[slot] += fit.inverse[slot, other] * pulls[fit.chosen[other]]
        shrinkage += speeds[slot] * pulls[fit.chosen[slot]]
    return shrinkage


@routine
def _next_knot(
    fit: Regression,
    target: int,
    rules: np.ndarray,
    sizes: np.ndarray,
    rates: np.ndarray,
    speeds: np.ndarray,
    pulls: np.ndarray,
    level: float,
    last: int,
) -> tuple[float, int, float]:
    """The highest level below this at which a variable joins or leaves; which; and its pull."""
    highest, mover, pull = 0.0, -1, 0.0
    for v in range(target):
        if rules[v] != FREE or fit.is_chosen[v] or fit.variances[v] <= LEAST_VARIANCE:
            continue
        bound = np.copysign(1 / sizes[v], fit.covariances[v])
        at = fit.covariances[v] / (bound - rates[v])
        if at > highest and (v != last or at < level * (1 - 1e-9)):
            highest, mover, pull = at, v, bound
    for slot in range(fit.size[0]):
        v = fit.chosen[slot]
        if speeds[slot] * pulls[v] < 0 and v != last:
            at = fit.slopes[slot, target] / speeds[slot]
            if at > highest:
                highest, mover = at, v
    return min(highest, level), mover, pull
