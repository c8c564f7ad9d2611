"""Thinning a causal order to a weighted graph, from the correlation matrix alone."""

import math

import numpy as np

from andrey.compiled import kernel
from andrey.knowledge import FORBIDDEN, FREE, REQUIRED
from andrey.messages import say
from andrey.methods.lingam.lasso import select_by_lasso
from andrey.methods.lingam.regression import (
    LEAST_VARIANCE,
    Regression,
    choose,
    innovations,
    refit,
)
from andrey.methods.lingam.sample import Sample
from andrey.workers import Progress


def extended_penalty(sample: Sample) -> float:
    """What an edge costs in the extended BIC (Chen and Chen 2008)."""
    d, rows = sample.series.shape
    return math.log(rows) + 2 * math.log(max(d, 1))


def prune_order(
    sample: Sample, order: np.ndarray, rule: str, penalty: float | None = None, unordered: int = 0
) -> np.ndarray:
    """Least-squares weights `[cause, effect]` of the parents that `rule` picks for each variable.

    `penalty` replaces the rule's own cost of an edge. The first `unordered` get no parents.
    """
    d, rows = sample.series.shape
    if penalty is None:
        penalty = extended_penalty(sample) if rule == "bic" else math.log(rows)
    correlation = sample.correlation.take(order, 0).take(order, 1)
    rules_by_effect = sample.problem.rules.T.take(order, 0).take(order, 1)
    is_restricted = np.tril(rules_by_effect == FORBIDDEN, -1).any(axis=1)
    residuals = innovations(correlation)
    precisions = np.cumsum(residuals**2, axis=0)
    fit = Regression.over(correlation)
    weights = np.zeros((d, d))
    progress = Progress()
    for v in range(max(unordered, 1), d):
        rules, residual = rules_by_effect[v], residuals[v]
        if rule == "bic":
            # Those that matter given all the others: alone, parents whose effects cancel show none.
            is_clear = residual**2 * (rows - v - 1) > penalty * precisions[v - 1]
            _select_by_bic(fit, v, rules, is_clear, math.exp(penalty / rows))
        else:
            allowed = np.append(np.flatnonzero(rules[:v] != FORBIDDEN), v)
            if is_restricted[v]:
                residual = np.zeros(d)
                residual[allowed] = innovations(correlation[np.ix_(allowed, allowed)])[-1]
            sizes, floor = np.abs(residual / residual[v]), residual[v] ** -2
            select_by_lasso(fit, v, rules, sizes, floor, max(rows - len(allowed), 1) / penalty)
        size = fit.size[0]
        slopes = fit.slopes[:size, v]
        # A required edge stays an edge even if its coefficient is exactly zero.
        weights[order[fit.chosen[:size]], order[v]] = np.where(slopes, slopes, LEAST_VARIANCE)
        if progress.is_due():
            say(f"LiNGAM: {v + 1:,} of {d:,} variables have their parents.")
    return weights


def select_predictors(sample: Sample, target: int, others: np.ndarray) -> np.ndarray:
    """Those of `others` that the textbook BIC keeps in a regression of `target`."""
    rows, last = sample.series.shape[1], len(others)
    variables = np.append(others, target)
    fit = Regression.over(sample.correlation.take(variables, 0).take(variables, 1))
    _select_by_bic(
        fit, last, np.full(last, FREE, np.int8), np.zeros(last, bool), rows ** (1 / rows)
    )
    return others[fit.is_chosen[:last]]


@kernel
def _select_by_bic(
    fit: Regression, target: int, rules: np.ndarray, start: np.ndarray, worth: float
) -> None:
    """Drop and add predictors until each divides the residual variance by `worth`, and no other."""
    for v in range(target):
        fit.is_chosen[v] = rules[v] == REQUIRED or (start[v] and rules[v] == FREE)
    refit(fit, target)
    # Every step lowers the score. The cap only ends a cycle of rounding errors.
    for _ in range(4 * target + 4):
        variance = max(fit.variances[target], LEAST_VARIANCE)
        weakest, least = -1, variance * (worth - 1)
        for slot in range(fit.size[0]):
            loss = fit.slopes[slot, target] ** 2 / fit.inverse[slot, slot]
            if loss < least and rules[fit.chosen[slot]] == FREE:
                weakest, least = fit.chosen[slot], loss
        if weakest >= 0:
            fit.is_chosen[weakest] = False
            refit(fit, target)
            continue
        strongest, most = -1, variance * (1 - 1 / worth)
        for v in range(target):
            if rules[v] == FREE and not fit.is_chosen[v] and fit.variances[v] > LEAST_VARIANCE:
                gain = fit.covariances[v] ** 2 / fit.variances[v]
                if gain > most:
                    strongest, most = v, gain
        if strongest < 0:
            return
        choose(fit, target, strongest)
