"""ICA-LiNGAM (Shimizu et al. 2006): independent components, matched to variables, then ordered."""

from typing import Any, NamedTuple, Unpack

import numpy as np

from andrey.advice import is_offered, option
from andrey.methods.entry import method
from andrey.methods.keywords import TableKeywords
from andrey.methods.lingam.entropy import negentropies
from andrey.methods.lingam.fastica import fastica
from andrey.methods.lingam.pruning import extended_penalty, prune_order
from andrey.methods.lingam.regression import LEAST_VARIANCE, innovations
from andrey.methods.lingam.sample import Sample
from andrey.notes import Topic, note
from andrey.result import StructureOutput

_MOST_RUNS = 8
_UNCORRELATED = 1e-9


class Estimate(NamedTuple):
    score: float  # the extended BIC of the graph, with non-Gaussian noise; lower is better
    order: np.ndarray
    weights: np.ndarray
    converged: bool


@method
def ica_lingam(
    data: Any,
    *,
    prune: str | None = None,
    seed: int = 0,
    max_iter: int = 1000,
    **shared: Unpack[TableKeywords],
) -> StructureOutput:
    """Learn a weighted DAG from linear relations with non-Gaussian noise and no hidden cause.

    FastICA runs from a random start, and then again from the residuals of each graph that it gives.
    The graph of the best score is returned. `direct_lingam` is more accurate on few rows.

    Parameters
    ----------
    data : table
        Anything that `andrey.fit` takes.
    prune : {"bic", "adaptive_lasso"}, optional
        As for `direct_lingam`.
    seed : int
        The seed of the random start.
    max_iter : int
        The most iterations of FastICA, over all its runs.
    **shared
        The table keywords of `andrey.fit`.

    Returns
    -------
    StructureOutput
        A DAG with weights. The metadata hold `causal_order`, `iterations` and `converged`.

    Raises
    ------
    InputError
        If the table or a keyword does not suit the method.

    References
    ----------
    Shimizu et al. (2006). Hyvärinen (1999), for FastICA.

    Examples
    --------
    >>> simulated = andrey.data.simulate("lingam_sf", d=3, n=500)
    >>> andrey.ica_lingam(simulated.data).structure == simulated.truth
    True
    """
    prune = prune or "bic"
    sample = Sample.of(data)
    if len(sample.series) > 1:
        best, iterations = _search(sample, int(seed), int(max_iter))
    else:
        d = len(sample.series)
        best, iterations = Estimate(0.0, np.arange(d), np.zeros((d, d)), True), 0
    if not best.converged:
        sample.problem.notes.append(_not_converged(iterations))
    weights = best.weights if prune == "bic" else prune_order(sample, best.order, prune)
    params = {"prune": prune, "seed": seed, "max_iter": max_iter}
    return sample.output(
        best.order,
        weights,
        "dag",
        "ica_lingam",
        params,
        iterations=iterations,
        converged=best.converged,
    )


def _search(sample: Sample, seed: int, max_iter: int) -> tuple[Estimate, int]:
    d = len(sample.series)
    whitening = innovations(sample.correlation) * _canonical_signs(sample)[:, None]
    colouring = np.linalg.inv(whitening)
    whitened = whitening @ sample.series
    start = np.random.default_rng(seed).standard_normal((d, d))
    estimates: list[Estimate] = []
    iterations = 0
    while len(estimates) < _MOST_RUNS and iterations < max_iter:
        rotation = fastica(whitened, start, max_iter - iterations)
        iterations += rotation.iterations
        orders = _causal_orders(rotation.matrix @ whitening)
        orders.append(_purest_first(colouring @ rotation.matrix.T))
        estimate = min(
            (_estimate(sample, order, rotation.converged) for order in orders), key=_rank
        )
        weights = estimate.weights
        is_known = any(np.array_equal(weights != 0, seen.weights != 0) for seen in estimates)
        estimates.append(estimate)
        if is_known:
            break
        start = (np.eye(d) - weights.T) @ colouring
        start *= (np.sign(start.sum(axis=1)) / np.linalg.norm(start, axis=1))[:, None]
    return min(estimates, key=_rank), iterations


def _canonical_signs(sample: Sample) -> np.ndarray:
    """A sign for each variable that its data fix, up to one sign for all."""
    signs = np.ones(len(sample.series))
    for v in range(1, len(signs)):
        earlier = sample.correlation[v, :v] * signs[:v]
        evidence = earlier[np.abs(earlier).round(9).argmax()]
        if abs(evidence) < _UNCORRELATED:
            evidence = sample.series[v] ** 3 @ sample.series[0]
        signs[v] = np.copysign(1, evidence)
    return signs


def _causal_orders(unmixing: np.ndarray) -> list[np.ndarray]:
    """Give each variable its component, and read an order from the coefficients in two ways."""
    from scipy.optimize import linear_sum_assignment

    sizes = np.maximum(np.abs(unmixing), 1e-30)
    sizes = sizes[linear_sum_assignment(-np.log(sizes.T))[1]]
    # Against the variable's own coefficient, which finds a rough order even in poor components;
    # and against the standard error, which finds the exact one in good components.
    scales = sizes.diagonal()[:, None], np.linalg.norm(sizes, axis=0)
    # The fourth power lets one real coefficient outweigh many that are sampling error.
    return [_least_fed_first((sizes / scale) ** 4) for scale in scales]


def _least_fed_first(inflow: np.ndarray) -> np.ndarray:
    """`inflow[v, u]` is the evidence that u causes v."""
    np.fill_diagonal(inflow, 0)
    is_left = np.ones(len(inflow))
    order = np.empty(len(inflow), np.int64)
    for place in range(len(order)):
        order[place] = np.where(is_left, inflow @ is_left, np.inf).argmin()
        is_left[order[place]] = 0
    return order


def _purest_first(mixing: np.ndarray) -> np.ndarray:
    """Take as root the variable that is most nearly one component, regress it out, and repeat.

    A strong edge makes two variables nearly collinear, which magnifies the components' errors in
    the unmixing matrix until the wrong match wins. The angles read here are not magnified.
    """
    remaining, order = list(range(len(mixing))), []
    while remaining:
        mixing = mixing / np.linalg.norm(mixing, axis=1, keepdims=True)
        # Rounded, so that a tie falls to the canonical order and not to the last digits.
        place = int(np.abs(mixing).max(axis=1).round(9).argmax())
        order.append(remaining.pop(place))
        root, mixing = mixing[place], np.delete(mixing, place, axis=0)
        mixing -= np.outer(mixing @ root, root)
    return np.array(order)


def _estimate(sample: Sample, order: np.ndarray, converged: bool) -> Estimate:
    weights = prune_order(sample, order, "bic")
    residuals = sample.series - weights.T @ sample.series
    variances = np.maximum(residuals.var(axis=1), LEAST_VARIANCE**2)
    deviances = np.log(variances) - 2 * negentropies(residuals / np.sqrt(variances)[:, None])
    score = residuals.shape[1] * deviances.sum() + extended_penalty(sample) * np.sum(weights != 0)
    return Estimate(float(score), order, weights, converged)


def _rank(estimate: Estimate) -> tuple[float, bool]:
    return round(estimate.score, 4), not estimate.converged


@note(Topic.SEARCH)
def _not_converged(iterations: int) -> str:
    remedy = f"Raise {option('max_iter')}, or use" if is_offered("max_iter") else "Use"
    return (
        f"FastICA did not converge in {iterations:,} iteration{'s' * (iterations > 1)}, so the "
        f"directions are unreliable. {remedy} direct_lingam."
    )
