"""The Hilbert-Schmidt independence criterion (Gretton et al. 2008), linear in the rows.

A few features stand in for each series' Gaussian kernel. They are not random, and do not depend on
the series' row order, offset, unit or sign. Embed a series once to test it against many.
"""

import math
from typing import NamedTuple

import numpy as np

from andrey.errors import InputError

_RANK = 8
_LANDMARKS = 16
_REACH = 7.0  # how far from the median landmarks go, in bandwidths
_RIDGE = 1e-7  # lets the kernel matrix of close landmarks factorise
_FEWEST_ROWS = 6


class Embedding(NamedTuple):
    """A series as the leading principal components of its kernel features."""

    features: np.ndarray  # rank by rows; centred and uncorrelated
    variances: np.ndarray  # of each feature
    # With respect to the standardised series, each feature's:
    covariances: np.ndarray
    mean_slopes: np.ndarray


class Verdict(NamedTuple):
    statistic: float  # the rows times the biased estimate of HSIC
    log_p_value: float  # still ranks dependences whose p-values would all be 0

    @property
    def p_value(self) -> float:
        return math.exp(self.log_p_value)


def embed(series: np.ndarray) -> Embedding:
    """Nyström features on evenly spaced landmarks. The bandwidth is half the quartiles' range."""
    series = np.asarray(series, float)
    if series.ndim != 1 or len(series) < _FEWEST_ROWS or not np.isfinite(series).all():
        raise InputError(f"HSIC needs a series of at least {_FEWEST_ROWS} finite numbers.")
    rows = len(series)
    lowest, lower, median, upper, highest = _quartiles(series)
    if lowest == highest:
        return Embedding(np.zeros((_RANK, rows)), *np.zeros((3, _RANK)))
    # The second keeps the bandwidth above zero where most values are tied.
    bandwidth = max(upper - lower, np.abs(series - median).mean()) / 2
    scaled = (series - median) / bandwidth
    ends = np.clip((np.array([lowest, highest]) - median) / bandwidth, -_REACH, _REACH)
    landmarks = ends[0] + (ends[1] - ends[0]) / (_LANDMARKS - 1) * np.arange(_LANDMARKS)

    kernel = _kernel(landmarks, scaled)
    means = kernel.mean(axis=1)
    kernel -= means[:, None]
    among = _kernel(landmarks, landmarks) + _RIDGE * np.eye(_LANDMARKS)
    whitening = np.linalg.inv(np.linalg.cholesky(among))
    variances, axes = np.linalg.eigh(whitening @ (kernel @ kernel.T / rows) @ whitening.T)
    basis = axes[:, -_RANK:].T @ whitening

    products, deviation = kernel @ scaled / rows, scaled.std()
    slopes = (landmarks - scaled.mean()) * means - products
    return Embedding(
        basis @ kernel,
        np.maximum(variances[-_RANK:], 0),
        basis @ products / deviation,
        basis @ slopes * deviation,
    )


def hsic_test(x: Embedding, y: Embedding) -> Verdict:
    """Test two series for independence."""
    return _verdict(x, y, np.outer(x.variances, y.variances).ravel())


def residual_hsic_test(predictor: Embedding, residual: Embedding) -> Verdict:
    """Test a least-squares residual against one of its predictors, or a linear blend of them.

    The fit leaves the two uncorrelated, which removes most of what `hsic_test` expects by chance.
    This test allows for that: against the linear part of the predictor's features, each of the
    residual's counts without the share that the fitted slope takes from it.
    """
    linear = np.outer(predictor.covariances, predictor.covariances)
    taken = np.outer(residual.mean_slopes, residual.mean_slopes / 2 - residual.covariances)
    change = np.einsum("ac,bd->abcd", linear, taken + taken.T).reshape(_RANK**2, _RANK**2)
    covariance = change + np.diag(np.outer(predictor.variances, residual.variances).ravel())
    return _verdict(predictor, residual, np.linalg.eigvalsh(covariance))


def _verdict(x: Embedding, y: Embedding, null_weights: np.ndarray) -> Verdict:
    rows = x.features.shape[1]
    if y.features.shape[1] != rows:
        raise InputError(f"The series differ in length: {rows} and {y.features.shape[1]}.")
    statistic = float(np.square(x.features @ y.features.T).sum()) / rows
    return Verdict(statistic, log_tail(statistic * (rows - 1) / rows, null_weights))


def log_tail(value: float, weights: np.ndarray) -> float:
    """ln P(a sum of squared standard normals with these weights > value).

    By the saddlepoint approximation (Kuonen 1999), which holds far out in the tail.
    """
    largest = weights.max()
    if largest <= 0 or value <= 1e-9 * largest:
        return 0.0
    value, weights = value / largest, np.maximum(weights / largest, 0)
    # Newton's method on the reciprocal of the tilted mean, from the right of the root.
    tilt = 1 - 1 / value
    for _ in range(100):
        tilted = weights / (1 - tilt * weights)
        mean, half_variance = tilted.sum(), tilted @ tilted
        if mean - value < 1e-10 * value:
            break
        tilt -= mean * (mean / value - 1) / half_variance
    deviance = tilt * value + np.log1p(-tilt * weights).sum()
    if deviance < 1e-6:  # at the mean, where the formula is 0 / 0
        score = (tilted**3).sum() * math.sqrt(8) / half_variance**1.5 / 6
    else:
        root = math.copysign(math.sqrt(deviance), tilt)
        score = root + math.log(tilt * math.sqrt(half_variance / 2) / root) / root
    if score > 30:
        return -score * score / 2 - math.log(score * math.sqrt(2 * math.pi))
    return math.log(math.erfc(score / math.sqrt(2)) / 2)


def _quartiles(series: np.ndarray) -> np.ndarray:
    places = np.arange(5) * (len(series) - 1) / 4
    ranked = np.sort(series)
    return ranked[np.floor(places).astype(int)] / 2 + ranked[np.ceil(places).astype(int)] / 2


def _kernel(landmarks: np.ndarray, values: np.ndarray) -> np.ndarray:
    kernel = np.subtract.outer(landmarks, values)
    kernel *= kernel
    kernel *= -0.5
    return np.exp(kernel, out=kernel)
