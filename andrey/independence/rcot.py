"""A test for any smooth dependence: RCoT, of Strobl, Zhang and Visweswaran (2019).

A few Fourier features of x and of y are regressed on many random ones of the given variables. If x
and y are independent given those, what is left of the two is uncorrelated. All features are of
ranks, so no monotone change of a column's scale matters, and no outlier does.
"""

import functools
import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from andrey.independence.base import IndependenceTest
from andrey.independence.hsic import log_tail
from andrey.independence.verdict import NO_VERDICT

# Ranks run from -1 to 1. The features of x and y sample the spectrum of a smooth kernel.
_FREQUENCIES = np.array([1.0, 3.0, 5.5])
# Cosines, then sines. The middle cosine is what sees a change of spread alone.
_WEIGHTS = np.array([1.0, 0.5, 0.1, 1.0, 0.35, 0.1])
_SPREAD_OF_FREQUENCIES = 3.0  # of the random features, for one given variable
_RIDGE = 1e-7
_FEWEST_ROWS = 20
_CELLS_KEPT = 2**24
_NOTHING_LEFT = 1e-12
_LARGEST_ROUGH_ALPHA = 0.05  # nearer to the middle, the bounds on the tail do not hold


class _Fit(NamedTuple):
    """What a regression on some variables needs."""

    basis: np.ndarray  # nearly orthonormal features of them
    boost: np.ndarray  # per row: one that the fit follows closely shows too little of its own noise


class _Residual(NamedTuple):
    plain: np.ndarray  # [feature, row]
    boosted: np.ndarray  # in single precision, since it only gives the weights
    squares: np.ndarray  # of `boosted`


class RandomFeatureTest(IndependenceTest):
    budget = 5_000

    def __init__(self, standard: np.ndarray) -> None:
        """`standard` is rows by variables, each of mean 0, with NaN in the gaps."""
        self._ranks = np.array([_signed_ranks(column) for column in standard.T])
        self._has_gaps = np.isnan(self._ranks).any(axis=1).tolist()
        rows = len(standard)

        def kept(features: int) -> int:
            return max(_CELLS_KEPT // (rows * max(features, 1)), 2)

        # A cache for each size of set, so that the large fits do not drive out the small ones.
        self._fits = [
            functools.lru_cache(kept(3 * _feature_count(rows, size)))(self._fit_of_all_rows)
            for size in (1, 2, 3)
        ]
        self._features = functools.lru_cache(kept(24))(lambda v: _features(self._ranks[v]))
        self._residual = functools.lru_cache(kept(18))(self._residual_of_all_rows)
        self._measure = functools.lru_cache(2**18)(self._measure_afresh)

    def log_p(self, x: int, y: int, given: Sequence[int]) -> float:
        return self.measure(x, y, given)[2]

    def measure(self, x: int, y: int, given: Sequence[int]) -> tuple[float, float, float]:
        return self._measure(min(x, y), max(x, y), tuple(sorted(given)))

    def rough_log_p(self, x: int, y: int, given: Sequence[int], alpha: float) -> float:
        members = tuple(sorted(given))
        if alpha <= _LARGEST_ROUGH_ALPHA and self._is_complete(x, y, *members):
            log_p = _compare_roughly(self._residual(x, members), self._residual(y, members), alpha)
            if log_p is not None:
                return log_p
        return self.log_p(x, y, given)

    def _is_complete(self, *variables: int) -> bool:
        return not any(self._has_gaps[v] for v in variables)

    def _measure_afresh(self, x: int, y: int, given: tuple[int, ...]) -> tuple[float, float, float]:
        if self._is_complete(x, y, *given):
            return _compare(self._residual(x, given), self._residual(y, given))
        ranks = self._ranks[[x, y, *given]]
        ranks = ranks[:, ~np.isnan(ranks).any(axis=0)]
        if ranks.shape[1] < _FEWEST_ROWS or not np.ptp(ranks[:2], axis=1).all():
            return NO_VERDICT
        fit = _fit(ranks[2:])
        return _compare(_residual(_features(ranks[0]), fit), _residual(_features(ranks[1]), fit))

    def _fit_of_all_rows(self, given: tuple[int, ...]) -> _Fit:
        return _fit(self._ranks[list(given)])

    def _residual_of_all_rows(self, v: int, given: tuple[int, ...]) -> _Residual:
        fits = self._fits[min(max(len(given), 1), 3) - 1]
        return _residual(self._features(v), fits(given))


def _signed_ranks(column: np.ndarray) -> np.ndarray:
    """From -1 to 1, with the longer tail on top so that a change of sign changes nothing."""
    ranks, is_seen = column.copy(), ~np.isnan(column)
    seen = column[is_seen]
    _, places, sizes = np.unique(seen, return_inverse=True, return_counts=True)
    middles = (2 * sizes.cumsum() - sizes) / len(seen) - 1
    ranks[is_seen] = middles[places] * (-1 if np.mean(seen**3) < -1e-9 else 1)
    return ranks


def _feature_count(rows: int, given: int) -> int:
    """More rows show a smaller misfit of the regression as dependence, so they need more."""
    return int(min(rows / 3, (0.8, 2.4, 6.0)[min(given, 3) - 1] * math.sqrt(rows), 400))


def _fit(ranks: np.ndarray) -> _Fit:
    from scipy.linalg import blas, lapack

    given, rows = ranks.shape
    pairs = max(_feature_count(rows, given) // 2, 1) if given else 0
    features = np.empty((1 + 2 * given + 2 * pairs, rows))
    features[0] = 1.0
    if given:
        spread = _SPREAD_OF_FREQUENCIES * (rows / 1000) ** 0.15 / given**0.5
        angles = (spread * _random_frequencies(pairs, given) @ ranks).astype(np.float32)
        # Ranks squeeze the tails, where these follow a function that is smooth in the values.
        features[1 : 1 + given] = tails = np.arctanh(ranks)
        features[1 + given : 1 + 2 * given] = np.abs(tails)
        features[-2 * pairs : -pairs], features[-pairs:] = np.cos(angles), np.sin(angles)
    products = features @ features.T + _RIDGE * rows * np.eye(len(features))
    whitening = lapack.dtrtri(np.linalg.cholesky(products).T)[0]
    basis = blas.dtrmm(1.0, whitening, features.T, side=1, overwrite_b=True).T
    left = np.maximum(1 - np.einsum("ij,ij->j", basis, basis), 1e-3)
    return _Fit(basis, 1 / np.sqrt(np.sqrt(left)))


@functools.lru_cache
def _random_frequencies(pairs: int, given: int) -> np.ndarray:
    return np.random.default_rng(given).standard_normal((pairs, given))


def _features(ranks: np.ndarray) -> np.ndarray:
    angles = np.outer(_FREQUENCIES, ranks)
    features = _WEIGHTS[:, None] * np.vstack([np.cos(angles), np.sin(angles)])
    return features - features.mean(axis=1, keepdims=True)


def _residual(features: np.ndarray, fit: _Fit) -> _Residual:
    plain = features - (features @ fit.basis.T) @ fit.basis
    boosted = (plain * fit.boost).astype(np.float32)
    return _Residual(plain, boosted, boosted * boosted)


def _statistic(of_x: _Residual, of_y: _Residual) -> float:
    """Under independence, it is a weighted sum of squared standard normals."""
    products = (of_x.plain @ of_y.plain.T).ravel()
    return float(products @ products)


def _compare(of_x: _Residual, of_y: _Residual) -> tuple[float, float, float]:
    """The statistic and degrees of freedom are those of the nearest chi-square; ln p is finer."""
    value = _statistic(of_x, of_y)
    products = (of_x.boosted[:, None] * of_y.boosted).reshape(-1, of_x.boosted.shape[1])
    weights = np.maximum(np.linalg.eigvalsh((products @ products.T).astype(float)), 0)
    if weights.sum() < _NOTHING_LEFT:
        return 0.0, 1.0, 0.0  # the given variables fix x or y
    scale = weights.sum() / (weights @ weights)
    # Rounded, so that the order of the rows breaks no tie.
    return value * scale, weights.sum() * scale, round(log_tail(value, weights), 4)


def _compare_roughly(of_x: _Residual, of_y: _Residual, alpha: float) -> float | None:
    """0 or -inf, if the diagonal of the weights' matrix shows on which side of alpha p lies.

    The diagonal gives the sum's mean, and less than its variance. The sum's tail is thicker than a
    normal's, and thinner than that of a single square.
    """
    diagonal = (of_x.squares @ of_y.squares.T).ravel()
    value, mean = _statistic(of_x, of_y), float(diagonal.sum())
    if mean < _NOTHING_LEFT:
        return 0.0
    near, far = _bounds(alpha)
    if value < mean + near * math.sqrt(2 * (diagonal @ diagonal)):
        return 0.0
    return -math.inf if value > mean * far else None


@functools.lru_cache
def _bounds(alpha: float) -> tuple[float, float]:
    """The quantiles of a normal and of its square, with room for the error of `log_tail`."""
    quantile = NormalDist().inv_cdf
    return -quantile(alpha) - 0.2, 1.05 * quantile(max(alpha / 2, 5e-324)) ** 2
