"""A linear DAG beside hidden factors: x = Bx + Λf + e, with f standard normal and e independent."""

from typing import NamedTuple

import numpy as np

from andrey.statistics.residuals import Families, coefficients

_LEAST_NOISE = 1e-4  # of a variable's variance
_SETTLED = 0.3  # a gain of twice the log-likelihood


class FactorFit(NamedTuple):
    loadings: np.ndarray  # Λ, a row for each variable
    given: np.ndarray  # the expected covariances of the variables, given the factors
    slopes: np.ndarray  # B
    noise: np.ndarray  # the variances of e
    cost: float  # -2 times the log-likelihood of one row, less a constant


def principal_start(
    correlation: np.ndarray, variances: np.ndarray, axes: np.ndarray, count: int
) -> FactorFit:
    """Probabilistic principal components (Tipping and Bishop 1999), from the leading `axes`."""
    rest = (len(correlation) - variances[:count].sum()) / (len(correlation) - count)
    loadings = axes[:, :count] * np.sqrt(np.maximum(variances[:count] - rest, 1e-3))
    noise = np.maximum(1 - (loadings**2).sum(axis=1), 0.05)
    return FactorFit(loadings, correlation, np.zeros(correlation.shape), noise, np.inf)


def fitted_afresh(
    correlation: np.ndarray, dag: Families, count: int, rows: float, rounds: int
) -> FactorFit:
    """So many factors beside a DAG, starting from the principal components."""
    variances, axes = np.linalg.eigh(correlation)
    start = principal_start(correlation, variances[::-1], axes[:, ::-1], count)
    return improved(start, correlation, dag, rows, rounds)


def factors_given_row(
    loadings: np.ndarray, slopes: np.ndarray, noise: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The weights that give a row's expected factors, and the covariances that those leave."""
    weighted = loadings.T / noise
    spread = np.linalg.inv(np.eye(len(weighted)) + weighted @ loadings)
    return spread @ (weighted - weighted @ slopes), spread


def improved(
    fit: FactorFit, correlation: np.ndarray, dag: Families, rows: float, rounds: int
) -> FactorFit:
    """Expectation-maximisation for the coefficients of a DAG and the loadings together."""
    loadings, _, slopes, noise, _ = fit
    cost = np.inf
    for _ in range(rounds):
        # Expectation: the factors' covariances with the variables, and with each other.
        reading, spread = factors_given_row(loadings, slopes, noise)
        shared = reading @ correlation
        among = spread + shared @ reading.T
        # Maximisation, with the factors made standard again, which speeds it up (Liu et al. 1998).
        total = np.linalg.solve(np.linalg.cholesky(among), shared).T
        given = correlation - total @ total.T
        slopes = coefficients(given, dag)
        loadings = total - slopes @ total
        noise = np.maximum(given.diagonal() - np.einsum("ij,ij->i", slopes, given), _LEAST_NOISE)
        before, cost = cost, _cost(correlation, slopes, loadings, noise)
        if rows * (before - cost) < _SETTLED:
            break
    return FactorFit(loadings, given, slopes, noise, cost)


def cost_without_factors(correlation: np.ndarray, dag: Families) -> float:
    slopes = coefficients(correlation, dag)
    noise = np.maximum(1 - np.einsum("ij,ij->i", slopes, correlation), 1e-15)
    return float(np.log(noise).sum()) + len(dag)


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


def _cost(
    correlation: np.ndarray, slopes: np.ndarray, loadings: np.ndarray, noise: np.ndarray
) -> float:
    """The residuals (I - B)x have the covariances ΛΛᵀ + D, inverted by Woodbury's identity."""
    weighted = loadings.T / noise
    inner = np.eye(len(weighted)) + weighted @ loadings
    reading = weighted - weighted @ slopes
    explained = slopes @ correlation
    variances = 1 - 2 * explained.diagonal() + np.einsum("ij,ij->i", explained, slopes)
    fit = (variances / noise).sum() - np.trace(
        np.linalg.solve(inner, reading @ correlation @ reading.T)
    )
    return float(np.log(noise).sum() + np.linalg.slogdet(inner)[1] + fit)
