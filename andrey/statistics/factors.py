"""A linear DAG beside hidden factors: x = Bx + Λf + e, with f standard normal and e independent."""

from typing import NamedTuple

import numpy as np

from andrey.statistics.residuals import Families, Regressions, Regressor, regressions

_LEAST_NOISE = 1e-4  # of a variable's variance
_SETTLED = 0.3  # a gain of twice the log-likelihood
_FEW_VARIABLES = 300  # up to which all principal components take less time than a few would


class FactorFit(NamedTuple):
    loadings: np.ndarray  # Λ, a row for each variable
    total: np.ndarray  # the factors' effects along all paths, which is (I - B)⁻¹Λ
    slopes: Regressions  # B
    noise: np.ndarray  # the variances of e
    cost: float  # -2 times the log-likelihood of one row, less a constant


class Components(NamedTuple):
    """Principal components, the largest first."""

    variances: np.ndarray
    axes: np.ndarray  # a column for each


def leading_components(correlation: np.ndarray, count: int) -> Components:
    if len(correlation) <= max(_FEW_VARIABLES, 2 * count):
        variances, axes = np.linalg.eigh(correlation)
    else:
        from scipy.sparse.linalg import eigsh

        start = np.random.default_rng(0).standard_normal(len(correlation))
        variances, axes = eigsh(correlation, count, which="LA", v0=start, tol=1e-6)
    return Components(variances[::-1][:count], axes[:, ::-1][:, :count])


def principal_start(correlation: np.ndarray, components: Components, count: int) -> FactorFit:
    """Probabilistic principal components (Tipping and Bishop 1999)."""
    variances, d = components.variances[:count], len(correlation)
    rest = (d - variances.sum()) / (d - count)
    loadings = components.axes[:, :count] * np.sqrt(np.maximum(variances - rest, 1e-3))
    noise = np.maximum(1 - (loadings**2).sum(axis=1), 0.05)
    return FactorFit(loadings, loadings, regressions(correlation, [[]] * d), noise, np.inf)


def fitted_afresh(
    correlation: np.ndarray, dag: Families, count: int, rows: float, rounds: int
) -> FactorFit:
    """So many factors beside a DAG, starting from the principal components."""
    start = principal_start(correlation, leading_components(correlation, count), count)
    return improved(start, correlation, dag, rows, rounds)


def factors_given_row(fit: FactorFit) -> tuple[np.ndarray, np.ndarray]:
    """The weights that give a row's expected factors, and the covariances that those leave."""
    weighted = fit.loadings / fit.noise[:, None]
    spread = np.linalg.inv(np.eye(weighted.shape[1]) + weighted.T @ fit.loadings)
    return spread @ (weighted - fit.slopes.transposed().times(weighted)).T, spread


def improved(
    fit: FactorFit, correlation: np.ndarray, dag: Families, rows: float, rounds: int
) -> FactorFit:
    """Expectation-maximisation for the coefficients of a DAG and the loadings together."""
    weights, spread = factors_given_row(fit)
    regressor, shared, cost = Regressor(correlation, dag), weights @ correlation, np.inf
    for _ in range(rounds):
        # Maximisation, with the factors made standard again, which speeds it up (Liu et al. 1998).
        total = np.linalg.solve(np.linalg.cholesky(spread + shared @ weights.T), shared).T
        slopes = regressor.fit(total)
        noise = np.maximum(slopes.left, _LEAST_NOISE)
        fit = FactorFit(total - slopes.times(total), total, slopes, noise, np.inf)
        # Expectation: the factors' covariances with the variables.
        weights, spread = factors_given_row(fit)
        shared = weights @ correlation
        before, cost = cost, _cost(fit, spread, shared @ weights.T)
        if rows * (before - cost) < _SETTLED:
            break
    return fit._replace(cost=cost)


def cost_without_factors(correlation: np.ndarray, dag: Families) -> float:
    return float(np.log(np.maximum(regressions(correlation, dag).left, 1e-15)).sum()) + len(dag)


def varimax(loadings: np.ndarray) -> np.ndarray:
    """Kaiser's (1958) rotation. The largest factor comes first, and each one's largest loading is
    positive."""
    turned = loadings
    for _ in range(100):
        pull = turned**3 - turned * (turned**2).mean(axis=0)
        left, _, right = np.linalg.svd(loadings.T @ pull)
        before, turned = turned, loadings @ left @ right
        if np.abs(turned - before).max() < 1e-7:
            break
    turned = turned[:, np.argsort(-(turned**2).sum(axis=0))]
    return turned * np.sign(turned[np.abs(turned).argmax(axis=0), np.arange(turned.shape[1])])


def _cost(fit: FactorFit, spread: np.ndarray, of_expected: np.ndarray) -> float:
    """The residuals (I - B)x have the covariances ΛΛᵀ + D, inverted by Woodbury's identity.

    `of_expected` are the covariances of the rows' expected factors.
    """
    variances = fit.slopes.left + (fit.loadings**2).sum(axis=1)
    misfit = (variances / fit.noise).sum() - np.trace(np.linalg.solve(spread, of_expected))
    return float(np.log(fit.noise).sum() - np.linalg.slogdet(spread)[1] + misfit)
